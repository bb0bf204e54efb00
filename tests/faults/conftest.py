from tests.cli.conftest import cli, loopback_only, spawn
from tests.server.conftest import command

__all__ = ["cli", "command", "loopback_only", "spawn"]
