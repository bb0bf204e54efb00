"""The one request model of the library, CLI, HTTP API, MCP tool and Lambda events."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, SecretStr

from functions.model.document import ExtractionMode, Options


class RequestSettings(BaseModel):
    """Every field but the URL, which is also what `[request_defaults]` may hold."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    scheme_policy: Literal["auto", "https", "http"] = "auto"
    render_mode: Literal["auto", "http", "browser"] = "auto"
    selector: str | None = None
    whole_page: bool = False
    timeout_ms: int = Field(15_000, ge=1)
    headers: dict[str, str] = Field(default_factory=dict, repr=False)
    auth_token: SecretStr | None = None
    user_agent: str | None = None
    retries: int = Field(1, ge=0)
    max_body_size: int = Field(25 * 2**20, ge=1)
    cache_mode: Literal["default", "refresh", "only-if-cached"] = "default"
    prefer_cache: bool = True
    cache_ttl_secs: int = Field(1800, ge=0)
    cache_dir: str | None = None
    output_format: Literal["json", "md", "both", "report"] = "json"
    links: Literal["domains", "full"] = "domains"
    inline_links: bool = True
    images: bool = True
    strict: bool = False
    llms_txt: bool = True
    max_words: int | None = Field(None, ge=1)
    max_tokens: int | None = Field(None, ge=1)
    cursor: str | None = None
    outline: bool = False
    section: str | None = None
    query: str | None = None
    extraction_mode: ExtractionMode = "heuristic"

    @property
    def options(self) -> Options:
        return Options(self.selector, self.whole_page, self.extraction_mode)


class FetchRequest(RequestSettings):
    url: str
