"""Runs conversion off the event loop: on a thread, or for large batches and heavy pages in a process for each core."""

import asyncio
import os
import pickle
import subprocess
import sys
import threading
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, cast

from functions.model.document import Document, Options, Source
from functions.model.errors import FetchError
from functions.net.threads import ThreadPool

_THREADS = 4  # so that one heavy page does not hold up the rest
_MAX_PROCESSES = 16  # more than one event loop can feed
_HEAVY_BYTES = 512 * 1024
_PACKED = (b"%PDF", b"PK\x03\x04")  # their size says little about the work that they hold


@dataclass(slots=True)
class _Job:
    source: Source
    options: Options
    worker: "_Worker | None" = None
    """The process that is converting it right now."""
    wanted: bool = True


class Converter:
    def __init__(self) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self.processes = min(cores, _MAX_PROCESSES)
        self._threads = ThreadPool(_THREADS, "web-fetch-convert")
        # Each of these threads drives one process and sleeps while it works.
        self._drivers = ThreadPool(self.processes, "web-fetch-worker")
        self._workers: dict[int, _Worker] = {}
        self._closed = False
        self._under_way = Counter[str]()
        frozen = getattr(sys, "frozen", False) or not sys.executable
        self._use_processes = not frozen and "AWS_LAMBDA_FUNCTION_NAME" not in os.environ

    async def in_thread(self, source: Source, options: Options) -> Document:
        return await self._threads.run(lambda: _convert(source, options))

    async def in_process(self, source: Source, options: Options) -> Document:
        if not self._use_processes:
            return await self.in_thread(source, options)
        job = _Job(source, options)
        try:
            return await self._drivers.run(lambda: self._drive(job))
        except asyncio.CancelledError:
            job.wanted = False
            if worker := job.worker:
                worker.interrupt()
            raise

    async def by_weight(self, source: Source, options: Options) -> Document:
        """On threads, a heavy page or many light ones would hold the GIL against the event loop.

        A light page still takes a thread when it is alone, which is quickest, or when heavy ones hold every process.
        """
        weight = "heavy" if len(source.body) > _HEAVY_BYTES or source.body[:4] in _PACKED else "light"
        apart = weight == "heavy" or (self._under_way["light"] and self._under_way["heavy"] < self.processes)
        self._under_way[weight] += 1
        try:
            return await (self.in_process if apart else self.in_thread)(source, options)
        finally:
            self._under_way[weight] -= 1

    def close(self) -> None:
        self._closed = True
        self._threads.close()
        self._drivers.close()
        for worker in list(self._workers.values()):
            worker.close()

    def _drive(self, job: _Job) -> Document:
        """A page gets a second worker if its first one dies, since it may not have been the cause."""
        driver = threading.get_ident()
        for _ in range(2):
            if self._closed or not job.wanted:
                break
            if driver not in self._workers:
                try:
                    self._workers[driver] = _Worker()
                    self._workers[driver].wait_until_ready()
                except OSError:
                    if self._closed:
                        break
                    self._use_processes = False
                    return _convert(job.source, job.options)
            job.worker = self._workers[driver]
            answer = job.worker.ask(job.source, job.options) if job.wanted else None
            job.worker = None
            if answer:
                if isinstance(answer, Exception):
                    raise answer
                return answer
            self._workers.pop(driver).close()
        raise FetchError("internal", "The process that was converting this page died.", "It may need more memory.")


class _Worker:
    """A fresh interpreter: `multiprocessing` would run the caller's script again, or fork its threads."""

    def __init__(self) -> None:
        one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "functions.workflow.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, **one_thread, "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            start_new_session=True,  # Ctrl-C is for the parent to handle
        )
        self._jobs, self._answers = cast(IO[bytes], self._process.stdin), cast(IO[bytes], self._process.stdout)

    def wait_until_ready(self) -> None:
        with suppress(ValueError):  # closed meanwhile
            if self._answers.read(1):
                return
        self.close()
        raise OSError("the worker did not start")

    def ask(self, source: Source, options: Options) -> Document | Exception | None:
        """None if the process has died."""
        try:
            pickle.dump((source, options), self._jobs)
            self._jobs.flush()
            return cast(Document | Exception, pickle.load(self._answers))
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            return None

    def interrupt(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self.interrupt()
        self._process.wait()
        self._answers.close()
        with suppress(OSError):
            self._jobs.close()


def _convert(source: Source, options: Options) -> Document:
    from functions.conversion import to_document  # a cache hit does without it

    return to_document(source, options)
