"""What the template must say, since moto would run it either way."""

import json

import pytest

from functions.model.errors import ConfigError
from infra.settings import deployment_config
from tests.aws.conftest import SECRETS
from tests.support.aws import sample


def properties(aws, kind):
    return [each["Properties"] for each in aws.resources(kind).values()]


def actions(aws, name):
    listed = [each["Action"] for each in aws.statements(name)]
    return {action for each in listed for action in ([each] if isinstance(each, str) else each)}


def test_the_render_function_has_no_grant_no_config_and_no_secret(aws):
    assert {action.partition(":")[0] for action in actions(aws, "renderer")} == {"logs", "xray"}
    assert [name for name in aws.functions["renderer"].environment if name.startswith("WEB_FETCH_")] in (
        [],
        ["WEB_FETCH_CHROMIUM_LAYER"],
    )


def test_each_function_has_its_own_role_and_only_its_own_secrets(aws):
    roles = [json.dumps(each["Role"]) for each in properties(aws, "Lambda::Function")]
    assert len(set(roles)) == len(roles)
    steps = ("api", "authorizer", "fetch", "render", "extract")
    readable = {name: [key for key in SECRETS if key in str(list(aws.statements(name)))] for name in steps}
    assert readable == {
        "api": ["SITE_TOKEN"],
        "authorizer": ["API_TOKEN"],
        "fetch": [],
        "render": [],
        "extract": ["MODEL_KEY"],
    }


def test_a_call_that_the_role_does_not_grant_is_noticed(aws, monkeypatch):
    call = ["s3", "PutObject", {"Bucket": aws.bucket, "Key": "cache/page"}, "sent"]
    with monkeypatch.context() as patch:
        patch.setattr(type(aws.functions["fetch"]), "calls", [call])
        refused = {name for name, _, _ in aws.ungranted()}
    assert {"fetch", "render", "renderer"} <= refused and "extract" not in refused


def test_the_workflow_is_express_and_logs_no_state(aws):
    (machine,) = [each for each in properties(aws, "::StateMachine") if each.get("StateMachineType") == "EXPRESS"]
    assert machine["LoggingConfiguration"]["IncludeExecutionData"] is False


def test_every_route_needs_the_token_and_is_throttled(aws):
    assert {route["AuthorizationType"] for route in properties(aws, "::Route")} == {"CUSTOM"}
    assert properties(aws, "::Stage")[0]["DefaultRouteSettings"]["ThrottlingRateLimit"] == 50


def test_the_bucket_is_private_encrypted_and_empties_itself(aws):
    (bucket,) = properties(aws, "::Bucket")
    assert all(bucket["PublicAccessBlockConfiguration"].values()) and bucket["BucketEncryption"]
    days = {rule.get("Prefix"): rule.get("ExpirationInDays") for rule in bucket["LifecycleConfiguration"]["Rules"]}
    assert (days["payloads/"], days["cache/"]) == (1, 8)


def test_the_authorizer_admits_the_token_alone(aws):
    def admits(header):
        return aws.functions["authorizer"](sample("authorizer") | {"headers": {"authorization": header}})[
            "isAuthorized"
        ]

    token = SECRETS["API_TOKEN"]
    assert admits(f"Bearer {token}") and admits(f"bearer  {token} ")
    assert not any(map(admits, ("", "Bearer ", token, f"Basic {token}", f"Bearer {token}x", "Bearer é")))


def test_the_authorizer_admits_nobody_while_its_secret_is_missing(aws, monkeypatch):
    authorizer = aws.functions["authorizer"]
    authorizer.stop()
    monkeypatch.setitem(authorizer.environment, "WEB_FETCH_SECRETS", "NEVER_CREATED")
    assert authorizer(sample("authorizer") | {"headers": {"authorization": "Bearer "}}) == {"isAuthorized": False}
    assert "web-fetch/NEVER_CREATED could not be read" in authorizer.log
    authorizer.stop()
    authorizer.forget_calls()


@pytest.mark.parametrize(
    ("key", "table"),
    [
        ("api_key", '[[extraction.llm.providers]]\nname = "a"\nbase_url = "http://127.0.0.1/v1"\nmodel = "m"'),
        ("auth_token", '[[credentials]]\nhosts = ["site.test"]'),
    ],
)
def test_a_key_in_the_config_is_refused(tmp_path, key, table):
    (tmp_path / "config.toml").write_text(f'{table}\n{key} = "s3cret"')
    with pytest.raises(ConfigError, match=f"{key}_env") as raised:
        deployment_config(str(tmp_path / "config.toml"))
    assert "s3cret" not in str(raised.value)
