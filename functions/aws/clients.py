"""AWS clients, and their calls made off the event loop."""

import os
import threading
from functools import cache
from typing import Any

from functions.net.threads import ThreadPool

_CONNECTIONS = 32
_threads = ThreadPool(_CONNECTIONS, "web-fetch-aws")
_creating = threading.Lock()  # clients are thread-safe, and the session that makes them is not

# A store that is down must not use up the request's time.
_QUICK = {"connect_timeout": 1, "read_timeout": 3, "retries": {"mode": "standard", "total_max_attempts": 2}}
# These wait for work that would be done twice if they were sent again.
_ONCE = {"connect_timeout": 2, "read_timeout": 130, "retries": {"mode": "standard", "total_max_attempts": 1}}
_OPTIONS: dict[str, dict[str, Any]] = {
    "s3": {**_QUICK, "signature_version": "s3v4"},
    "lambda": _ONCE,
    "stepfunctions": _ONCE,
}


class AwsError(Exception):
    """A call failed. It holds only the error's code, since AWS's message may quote what was sent."""

    def __init__(self, service: str, code: str) -> None:
        super().__init__(f"{service} gave {code}")
        self.code = code


def is_deployed() -> bool:
    """Whether this process is one of the stack's functions. Elsewhere, the handlers use local storage."""
    return "WEB_FETCH_BUCKET" in os.environ


def client(service: str) -> Any:
    with _creating:
        return _client(service)


async def call(service: str, operation: str, **parameters: Any) -> dict[str, Any]:
    """`operation` is boto3's name for it. A stream in the answer comes as bytes. Raises `AwsError`."""
    return await _threads.run(lambda: _call(service, operation, parameters))


def presign(operation: str, key: str, valid_s: int, **more: str) -> str:
    """A URL that lets its holder do this one thing to this one object."""
    parameters = {"Bucket": os.environ["WEB_FETCH_BUCKET"], "Key": key, **more}
    return str(client("s3").generate_presigned_url(operation, parameters, valid_s))


def _call(service: str, operation: str, parameters: dict[str, Any]) -> dict[str, Any]:
    from botocore.exceptions import BotoCoreError, ClientError
    from botocore.response import StreamingBody

    try:
        answer = getattr(client(service), operation)(**parameters)
        return {name: value.read() if isinstance(value, StreamingBody) else value for name, value in answer.items()}
    except ClientError as error:
        raise AwsError(service, error.response.get("Error", {}).get("Code", "an error")) from None
    except BotoCoreError as error:
        raise AwsError(service, type(error).__name__) from None


@cache
def _client(service: str) -> Any:
    from botocore.config import Config

    options = _OPTIONS.get(service, _QUICK)
    # An endpoint that the environment names, such as an emulator's, has no `sync-` twin.
    prefixed = "AWS_ENDPOINT_URL" not in os.environ
    # By default S3's presigned URLs name the global endpoint, which redirects for a new bucket's first day.
    style = {"addressing_style": "virtual" if prefixed else "path"}
    config = Config(max_pool_connections=_CONNECTIONS, inject_host_prefix=prefixed, s3=style, **options)
    return _session().create_client(service, config=config)


@cache
def _session() -> Any:
    from botocore.session import get_session

    return get_session()
