import pytest

from functions import load_config


@pytest.fixture
def config(home):
    path = home / "loopback.toml"
    path.write_text('[network]\nonly_hosts = ["127.0.0.1"]\n[request_defaults]\nrender_mode = "http"\n')
    return load_config(path)
