"""The stack is synthesized and deployed once for all these tests."""

import json
import os

import pytest

from tests.support.aws import deployed, require_cdk, synthesize
from tests.support.provider import ScriptedProvider

CONFIG = """
[network]
only_hosts = ["127.0.0.1", "127.0.1.0/24"]
[server]
token_env = "API_TOKEN"
request_timeout_ms = 60000
[request_defaults]
timeout_ms = 26000
[browser]
worker_url = "{first}"  # which AWS ignores
[[credentials]]
hosts = ["https://127.0.0.1:1"]
auth_token_env = "SITE_TOKEN"
[extraction]
processing_timeout_ms = 15000
[[extraction.llm.providers]]
name = "first"
base_url = "{first}"
model = "small"
[[extraction.llm.providers]]
name = "second"
base_url = "{second}"
model = "small"
api_key_env = "MODEL_KEY"
"""
RUNTIME = json.loads(os.environ.get("LAMBDA_RUNTIME", "null"))
"""`python -m layers.check` sets it, so that the functions run from their built bundles."""
SECRETS = {"API_TOKEN": "s3cret-api", "SITE_TOKEN": "s3cret-site", "MODEL_KEY": "s3cret-model"}


@pytest.fixture(scope="session")
def providers():
    with ScriptedProvider() as first, ScriptedProvider() as second:
        yield first, second


@pytest.fixture(scope="session")
def deployment(tmp_path_factory, providers):
    require_cdk()
    folder = tmp_path_factory.mktemp("stack")
    config = CONFIG.format(first=providers[0].url, second=providers[1].url)
    template = synthesize(folder, config, *([] if RUNTIME else ["--stand-in"]))
    with deployed(template, folder, RUNTIME) as deployment:
        for name, value in SECRETS.items():
            deployment.client("secretsmanager").create_secret(Name=f"web-fetch/{name}", SecretString=value)
        yield deployment


@pytest.fixture
def aws(deployment):
    """The deployment. The test fails if a handler made a call that its role does not grant."""
    yield deployment
    for function in deployment.functions.values():
        function.before = None
    deployment.empty_cache()
    assert deployment.ungranted() == []
