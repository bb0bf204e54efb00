"""The API function: the HTTP routes and `/mcp` behind API Gateway."""

from functools import cache
from typing import Any

from mangum import Mangum

from functions.model.config import Config, load_config
from functions.server.access import Access
from functions.server.app import create_app
from functions.server.logs import configure_logs
from functions.workflow.fetcher import Fetcher

_LONGEST_MS = 27_000  # the gateway gives up at 30 s, with an answer of its own


def handler(event: dict[str, Any], context: Any = None) -> dict[str, Any]:
    return _adapter()(event, context)


@cache
def _adapter() -> Mangum:
    """Mangum keeps one event loop from call to call, so connections stay warm."""
    configure_logs()
    return Mangum(create_app(Fetcher(_capped(load_config())), Access(behind_gateway=True)), lifespan="off")


def _capped(config: Config) -> Config:
    names = ("request_timeout_ms", "batch_request_timeout_ms")
    server = config.server.model_copy(update={name: min(getattr(config.server, name), _LONGEST_MS) for name in names})
    return config.model_copy(update={"server": server})
