import pytest

from functions.model.config import Config, default_config_path, default_config_text, load_config
from functions.model.errors import ConfigError
from functions.model.request import parse_request


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "c.toml").write_text(text, encoding="utf-8", newline="")
        return load_config(tmp_path / "c.toml")

    return load


def test_the_default_file_holds_the_defaults(load):
    assert load(default_config_text()).model_dump() == Config().model_dump() == load_config().model_dump()


def test_a_named_file_wins_over_the_variable_which_wins_over_the_default_path(tmp_path, monkeypatch):
    default_config_path().parent.mkdir(parents=True)
    for port, path in enumerate([default_config_path(), tmp_path / "env", tmp_path / "named"]):
        path.write_text(f"[server]\nport = {port}")
    assert load_config().server.port == 0
    monkeypatch.setenv("WEB_FETCH_CONFIG", str(tmp_path / "env"))
    assert (load_config().server.port, load_config(tmp_path / "named").server.port) == (1, 2)
    (tmp_path / "env").unlink()
    with pytest.raises(ConfigError, match="Cannot read"):
        load_config()


def test_a_request_wins_over_the_config_even_with_a_default_value(load):
    config = load('\ufeff[request_defaults]\r\nretries = 3\r\ntimeout_ms = 900\r\n[extraction]\r\nmode = "llm"')
    request = config.with_defaults(parse_request({"url": "a.test", "retries": 1, "timeout_ms": None}))
    assert (request.retries, request.timeout_ms, request.extraction_mode) == (1, 900, "llm")


def test_providers_keep_their_order_and_hide_their_keys(load):
    provider = '[[extraction.llm.providers]]\nname = "{}"\nbase_url = "http://x"\nmodel = "m"\napi_key = "s3cret"\n'
    config = load(provider.format("a") + provider.format("b") + "extra_body = { x = { y = 1 } }")
    assert [(p.name, p.extra_body) for p in config.extraction.llm.providers] == [("a", {}), ("b", {"x": {"y": 1}})]
    assert "s3cret" not in repr(config)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[network]\nallow_host = []", "did you mean 'network.allow_hosts'"),
        ("allow_hosts = []", "did you mean 'network.allow_hosts'"),
        ("[netwrok]", "did you mean 'network'"),
        ("[[extraction.llm.providers]]\nmodle = 1", "did you mean 'extraction.llm.providers.model'"),
        ('[network]\nonly_hosts = ["https://a.test/x"]', "not a host"),
        ("[server]\nport = 70000", "server.port"),
        ("[server", "not valid TOML"),
        ('[request_defaults]\nauth_token = "s3cret"', "[[credentials]]"),
        ('[request_defaults]\nheaders = { X-Key = "s3cret" }', "[[credentials]]"),
        ('[[credentials]]\nauth_token = "s3cret"', "hosts' is required"),
    ],
)
def test_a_bad_config_gets_one_line_that_names_the_cause(load, text, cause):
    with pytest.raises(ConfigError) as caught:
        load(text)
    assert cause in str(caught.value) and "\n" not in str(caught.value) and "s3cret" not in str(caught.value)
