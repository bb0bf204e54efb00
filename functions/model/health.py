"""What is remembered about a model provider, and what a store must offer to remember it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True, slots=True)
class Health:
    consecutive_failures: int = 0
    consecutive_slow: int = 0
    last_latency_ms: int | None = None
    last_error: str | None = None
    opened_until_epoch_ms: int | None = None
    last_tried_epoch_ms: int = 0


class HealthStore(Protocol):
    async def health(self, key: str) -> Health: ...

    async def change_health(self, key: str, change: Callable[[Health], Health | None]) -> Health | None:
        """Read, change and write as one step across processes. Returns what `change` did; None writes nothing.

        `change` is pure, so a store with conditional writes may call it again after a conflict.
        """
