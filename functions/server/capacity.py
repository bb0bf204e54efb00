"""Refuses work at once when too much is under way, since a queue would only turn overload into timeouts."""

from collections.abc import Iterator
from contextlib import contextmanager

from functions.server.replies import Refusal

MAX_FETCHES = 128


class Capacity:
    def __init__(self, size: int) -> None:
        self._size, self._held = size, 0

    @contextmanager
    def hold(self, fetches: int = 1) -> Iterator[None]:
        if self._held and self._held + fetches > self._size:
            raise Refusal(429, "overloaded", f"The server is running {self._held} fetches.", "Try again in a second.")
        self._held += fetches
        try:
            yield
        finally:
            self._held -= fetches
