"""`doctor`: one line for each thing that a fetch relies on. A new check is a function in `_CHECKS`."""

import asyncio
from argparse import Namespace
from collections.abc import Awaitable, Callable
from typing import Literal, NamedTuple

from functions.cli import exits
from functions.cli.upkeep import open_cache
from functions.model.config import Config, config_path, load_config
from functions.model.errors import ConfigError
from functions.safety.wrapper import one_line
from functions.store.cache import CacheError


class Finding(NamedTuple):
    verdict: Literal["ok", "warn", "fail"]
    """`warn` is for an optional part that is missing; only `fail` changes the exit status."""
    subject: str
    detail: str


async def _cache(options: Namespace, config: Config) -> list[Finding]:
    try:
        async with open_cache(options, config) as cache:
            await cache.set_flag("doctor", True)  # only a write shows that it is writable
            info = await cache.info()
    except CacheError as error:
        return [Finding("fail", "cache", str(error))]
    sizes = f"{info.size_bytes / 2**20:.1f} of {info.max_size_bytes / 2**20:.0f} MB"
    return [Finding("ok", "cache", f"{info.path} ({info.entries} pages, {sizes})")]


_CHECKS: list[Callable[[Namespace, Config], Awaitable[list[Finding]]]] = [_cache]


def run(options: Namespace) -> int:
    try:
        config = load_config(options.config)
    except ConfigError as error:
        _show(Finding("fail", "config", str(error)))
        return exits.USAGE
    path = config_path(options.config)
    _show(Finding("ok", "config", str(path) if path.exists() else f"defaults (`config init` writes {path})"))
    return asyncio.run(_run_checks(options, config))


async def _run_checks(options: Namespace, config: Config) -> int:
    status = exits.OK
    for check in _CHECKS:
        for finding in await check(options, config):
            _show(finding)
            status = exits.FAILED if finding.verdict == "fail" else status
    return status


def _show(finding: Finding) -> None:
    print(f"{finding.verdict:5} {finding.subject:9} {one_line(finding.detail, 1000)}", flush=True)
