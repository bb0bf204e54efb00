"""The local renderer: one Chromium for the process, a bounded number of pages, and a new start after a crash."""

import asyncio
import time
from collections.abc import Coroutine
from contextlib import AsyncExitStack, suppress
from typing import TYPE_CHECKING, Any

from functions.browser import failures
from functions.browser.gate import Gate
from functions.browser.job import RenderJob, Snapshot
from functions.browser.launch import find_executable, launch, start_driver
from functions.model.config import BrowserConfig
from functions.model.errors import FetchError
from functions.net.dns import Resolver

if TYPE_CHECKING:
    from playwright.async_api import Browser

    from functions.browser.tab import Tab

_CHECK_S = 3.0
_CLOSE_S = 10.0
_RETRY_START_AFTER_S = 30.0


class _Process:
    """One life of the browser, with Playwright's driver."""

    browser: "Browser"
    sandboxed: bool

    def __init__(self, configured: str | None) -> None:
        self.broken = False
        self._began = time.monotonic()
        self._parts = AsyncExitStack()
        self._start = asyncio.create_task(self._launch(configured))

    @property
    def is_spent(self) -> bool:
        if not self._start.done():
            return False
        if self._start.exception():  # so that a batch does not look for a missing browser on every page
            return time.monotonic() > self._began + _RETRY_START_AFTER_S
        return self.broken or not self.browser.is_connected()

    async def ready(self) -> None:
        await asyncio.wait([self._start])  # the start goes on if this caller gives up
        self._start.result()

    async def check(self) -> None:
        """Playwright takes a browser for connected even when its driver has died."""
        try:
            async with asyncio.timeout(_CHECK_S):
                await (await self.browser.new_browser_cdp_session()).detach()
        except Exception:  # noqa: BLE001 - Playwright raises a bare Exception once its driver has died
            self.broken = True

    async def close(self) -> None:
        await asyncio.gather(self._start, return_exceptions=True)
        with suppress(Exception):  # its driver may have died
            await self._parts.aclose()

    async def _launch(self, configured: str | None) -> None:
        executable, dead_end = find_executable(configured), Gate()
        async with AsyncExitStack() as parts:
            driver = await start_driver()
            parts.push_async_callback(driver.stop)  # which also ends the browser
            parts.push_async_callback(dead_end.close)
            self.browser, self.sandboxed = await launch(driver, executable, await dead_end.open())
            self._parts = parts.pop_all()


class Chromium:
    """A `Renderer`. It starts nothing until it is used, and can be used again after `close`."""

    def __init__(self, config: BrowserConfig, resolver: Resolver) -> None:
        self._config, self._resolver = config, resolver
        self._slots = asyncio.Semaphore(config.max_pages)
        self._process: _Process | None = None
        self._spare: asyncio.Task[Tab] | None = None
        self._chores: set[asyncio.Task[Any]] = set()
        self._renders = 0

    async def render(self, job: RenderJob) -> Snapshot:
        deadline = time.monotonic() + job.timeout_ms / 1000
        try:
            async with asyncio.timeout(job.timeout_ms / 1000), self._slots:
                return await self._render(job, deadline)
        except TimeoutError:
            raise failures.too_slow() from None

    async def describe(self) -> str:
        """Starts the browser. Raises `FetchError`."""
        process = await self._running()
        return f"Chromium {process.browser.version}, {'with' if process.sandboxed else 'without'} its sandbox"

    async def close(self) -> None:
        self._retire()
        await self.idle()

    async def idle(self) -> None:
        """Waits until the last page is closed and the next tab is open, for a process that is about to be frozen."""
        while self._chores:
            await asyncio.wait(self._chores)
        if self._spare:
            await asyncio.wait([self._spare])

    async def _render(self, job: RenderJob, deadline: float, *, again: bool = True) -> Snapshot:
        """A page gets a second try after a crash, since it may not have been the cause."""
        process = await self._running()
        from functions.browser.visit import Visit  # Playwright is known to be there by now

        opening, self._spare = self._spare or self._open_tab(process), None
        self._renders += 1
        try:
            tab = await asyncio.shield(opening)
            if self._renders > 1 and not self._spare and process is self._process:  # a single fetch needs no spare
                self._spare = self._open_tab(process)
            return await tab.unless_it_crashes(Visit(tab, job, deadline).run(self._resolver))
        except FetchError as error:
            if error.info != failures.crashed().info:
                raise
            if spare := self._spare:  # it may have died too, and one that dies while it opens never says so
                self._spare = None
                self._chore(_close_tab(spare, process))
            if not again:
                raise
            await process.check()
        except Exception as error:
            process.broken = True
            if not again:
                raise failures.crashed() from error
        finally:
            self._chore(_close_tab(opening, process))
        return await self._render(job, deadline, again=False)

    async def _running(self) -> _Process:
        if self._process and self._process.is_spent:
            self._retire()
        process = self._process = self._process or _Process(self._config.executable)
        await process.ready()
        return process

    def _retire(self) -> None:
        if process := self._process:
            self._chore(_close_process(process, self._spare))
        self._process, self._spare, self._renders = None, None, 0

    def _open_tab(self, process: _Process) -> "asyncio.Task[Tab]":
        from functions.browser.tab import Tab

        async def open_tab() -> Tab:
            tab = Tab()
            try:
                await tab.unless_it_crashes(tab.open(process.browser))
            except BaseException:
                await tab.gate.close()
                raise
            return tab

        return asyncio.create_task(open_tab())

    def _chore(self, work: Coroutine[Any, Any, None]) -> None:
        """Tidying up is not on a request's time."""
        task = asyncio.create_task(work)
        self._chores.add(task)
        task.add_done_callback(self._chores.discard)


async def _close_tab(opening: "asyncio.Task[Tab]", process: _Process) -> None:
    try:
        async with asyncio.timeout(_CLOSE_S):
            await (await opening).close()
    except Exception:  # noqa: BLE001 - whatever went wrong, the next page gets a new browser
        process.broken = True


async def _close_process(process: _Process, spare: "asyncio.Task[Tab] | None") -> None:
    if spare:
        await _close_tab(spare, process)
    await process.close()
