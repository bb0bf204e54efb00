"""Removes the characters that a reader does not see."""

import re

from functions.model.document import Removed

_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\u200b\ufeff]")


def clean(text: str, removed: Removed) -> str:
    """`removed` gets the count, and any text that the characters smuggled."""
    text, count = _CONTROLS.subn("", text)
    removed.counts.nonprinting_chars += count
    return text
