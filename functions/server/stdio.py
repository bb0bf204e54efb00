"""The `web-fetch-mcp` command."""

import signal
import sys
from argparse import Namespace
from collections.abc import Sequence

from functions.server.command import parser_for, run


def main(arguments: Sequence[str] | None = None) -> int:
    return run(parser_for("web-fetch-mcp", "Serve the MCP tool `fetch` on standard input and output."), arguments, _run)


def _run(options: Namespace) -> None:
    import asyncio

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # the SDK's read of standard input cannot be interrupted
    asyncio.run(_serve(options))


async def _serve(options: Namespace) -> None:
    from mcp.server.stdio import stdio_server

    from functions.cli.settings import config_of
    from functions.server.logs import configure_logs
    from functions.server.mcp_server import mcp_server
    from functions.server.mcp_tool import FetchTool
    from functions.server.warming import warm_up
    from functions.workflow.fetcher import Fetcher

    config = config_of(options)
    configure_logs()
    warm_up()
    async with Fetcher(config) as fetcher, stdio_server() as (incoming, outgoing):
        server = mcp_server(FetchTool(fetcher).call)
        await server.run(incoming, outgoing, server.create_initialization_options())


if __name__ == "__main__":
    sys.exit(main())
