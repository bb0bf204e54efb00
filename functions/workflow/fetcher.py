"""The entry to the workflow for every local caller."""

from collections.abc import AsyncGenerator, AsyncIterable, Iterable, Mapping
from typing import Any, Self

from functions.model.config import Config
from functions.model.request import FetchRequest
from functions.model.result import FetchResult

Request = FetchRequest | Mapping[str, Any]


class Fetcher:
    """Applies the config's defaults itself. For the cache's `info()` and `clear()`, see
    `functions.store.sqlite.SqliteCache(cache_folder(cache_dir), config.cache.max_size_mb)` (async; then `close()`)."""

    def __init__(self, config: Config) -> None:
        self.config = config

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None: ...

    async def fetch(self, request: Request, trace_id: str | None = None) -> FetchResult:
        raise NotImplementedError

    def fetch_all(
        self, requests: Iterable[Request] | AsyncIterable[Request], concurrency: int = 16, per_host: int = 6
    ) -> AsyncGenerator[FetchResult]:
        """Results in input order. A blocking iterator, such as stdin, is read off the loop."""
        raise NotImplementedError
