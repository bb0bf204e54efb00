"""What `--explain` reports."""

from typing import Literal, NamedTuple


class Verdict(NamedTuple):
    fate: Literal["kept", "dropped", "hidden"]
    score: float | None
    reason: str
    place: str
    text: str
