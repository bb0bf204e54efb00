"""What one deployment differs from another by."""

from dataclasses import dataclass
from pathlib import Path

from functions.model.config import Config, config_path, load_config
from functions.model.errors import ConfigError


@dataclass(frozen=True, slots=True)
class Settings:
    config: Config
    config_text: str
    built: Path | None
    """The built bundles, or None for stand-ins."""
    out: Path
    requests_per_second: int

    @property
    def model_keys(self) -> list[str]:
        """The variables that hold the providers' keys. Each is a secret in Secrets Manager."""
        return sorted({each.api_key_env for each in self.config.extraction.llm.providers if each.api_key_env})

    @property
    def site_tokens(self) -> list[str]:
        """The same for `[[credentials]]`."""
        return sorted({each.auth_token_env for each in self.config.credentials if each.auth_token_env})


def deployment_config(path: str | None) -> tuple[Config, str]:
    """The config and its text. Raises `ConfigError` if it holds a key, which would be deployed in the clear."""
    config, file = load_config(path), config_path(path)
    inline = [("api_key", each.name) for each in config.extraction.llm.providers if each.api_key]
    inline += [("auth_token", each.hosts[0]) for each in config.credentials if each.auth_token]
    if inline:
        key, owner = inline[0]
        raise ConfigError(
            f"{file}: AWS does not take an inline {key} ({owner})."
            f' Write {key}_env = "NAME", and store the value in Secrets Manager as web-fetch/NAME.'
        )
    return config, file.read_text(encoding="utf-8-sig") if file.exists() else ""
