"""`config init`, `cache info` and `cache clear`."""

import asyncio
import json
import os
from argparse import Namespace
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import asdict

from functions.cli import exits
from functions.cli.console import say
from functions.cli.exits import UsageError
from functions.model.config import Config, config_path, default_config_text, load_config
from functions.store.cache import CacheError
from functions.store.sqlite import SqliteCache, cache_folder


def init_config(options: Namespace) -> int:
    path = config_path(options.config)
    if os.path.lexists(path):
        raise UsageError(f"{path} exists already, and was left as it is.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600, exist_ok=False)  # it may come to hold keys
        path.write_text(default_config_text(), encoding="utf-8")
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}.") from error
    print(f"Wrote {path}")
    return exits.OK


def manage_cache(options: Namespace) -> int:
    async def answer(config: Config) -> dict[str, object]:
        async with open_cache(options, config) as cache:
            return {"removed": await cache.clear()} if options.action == "clear" else asdict(await cache.info())

    try:
        print(json.dumps(asyncio.run(answer(load_config(options.config))), indent=2, ensure_ascii=False), flush=True)
    except CacheError as error:
        say(str(error))
        return exits.FAILED
    return exits.OK


@asynccontextmanager
async def open_cache(options: Namespace, config: Config) -> AsyncIterator[SqliteCache]:
    cache = SqliteCache(cache_folder(options.cache_dir or config.request_defaults.cache_dir), config.cache.max_size_mb)
    try:
        yield cache
    finally:
        await cache.close()
