"""`/mcp`: streamable HTTP with no sessions, so that a restart, or another instance, costs a client nothing."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from starlette.types import Receive, Scope, Send

from functions.server.capacity import Capacity
from functions.server.service import Service

if TYPE_CHECKING:
    from mcp.server import Server


class McpRoute:
    def __init__(self, service: Service, capacity: Capacity) -> None:
        self._service, self._capacity = service, capacity

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

        # One for each request: its tasks then end with the request, and Lambda needs no lifespan.
        manager = StreamableHTTPSessionManager(self._server, json_response=True, stateless=True)
        with self._capacity.hold():
            async with manager.run():
                await manager.handle_request(scope, receive, send)

    @cached_property
    def _server(self) -> "Server[Any]":
        from functions.server.mcp_server import mcp_server  # the SDK is slow to import
        from functions.server.mcp_tool import FetchTool

        return mcp_server(FetchTool(self._service, self._service.config.server.request_timeout_ms).call)
