"""The named patterns of `patterns.toml`."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Literal

from functions.safety.folding import Folded, fold_character
from functions.safety.search import Searcher

Strength = Literal["conclusive", "suggestive"]

_SEPARATORS = r"[\x20_+~|-]*"


def find_patterns(strength: Strength, folded: Folded) -> Iterator[tuple[str, int, int]]:
    """Yields each match's name, and its start and end in the text as it was before folding."""
    names, searcher = _load(strength)
    for index, start, end in searcher.find(folded.text()):
        yield names[index], int(folded.origins[start]), int(folded.origins[end - 1]) + 1


@cache
def _load(strength: Strength) -> tuple[list[str], Searcher]:
    table = tomllib.loads(Path(__file__).with_name("patterns.toml").read_text(encoding="utf-8"))[strength]
    named = [(name, pattern) for name in table for patterns in table[name].values() for pattern in patterns]
    expressions = [_prepare(pattern) for _, pattern in named]
    return [name for name, _ in named], Searcher(expressions, expressions)


def _prepare(pattern: str) -> str:
    return re.sub(r"[^\0-\x7f]", lambda char: fold_character(char[0]), pattern).replace(" ", _SEPARATORS)
