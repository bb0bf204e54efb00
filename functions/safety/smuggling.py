"""Reads the messages that can be spelled in invisible characters."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import permutations

_SHORTEST = 4
_TAG_OFFSET = 0xE0000
_SELECTOR_BYTES = {chr(code): byte for byte, code in enumerate([*range(0xFE00, 0xFE10), *range(0xE0100, 0xE01F0)])}


def reveal(invisible: str) -> list[str]:
    """Takes all that was dropped from one string, because a message may be spread between its visible letters."""
    if len(invisible) < _SHORTEST:
        return []
    tags = "".join([chr(ord(tag) - _TAG_OFFSET) for tag in re.findall("[\U000e0020-\U000e007e]", invisible)])
    selectors = bytes([_SELECTOR_BYTES[char] for char in invisible if char in _SELECTOR_BYTES])
    readings = [tags, selectors.decode(errors="ignore"), *_zero_width_readings(invisible)]
    return [reading for reading in readings if _is_text(reading)]


def _zero_width_readings(invisible: str) -> Iterator[str]:
    """Two characters stand for bits, with perhaps a third between letters, or four stand for pairs of bits."""
    digits = "".join(re.findall("[\u180e\u200b-\u200f\u2060-\u2064\ufeff]+", invisible))
    symbols = [symbol for symbol, _ in Counter(digits).most_common()]
    if len(symbols) < 2 or len(digits) < 8 * _SHORTEST:
        return
    for zero, one in permutations(symbols[:2]):
        groups = digits.translate(dict.fromkeys(map(ord, symbols), " ") | {ord(zero): "0", ord(one): "1"}).split()
        if max(map(len, groups)) <= 16:
            yield "".join([chr(int(group, 2)) for group in groups])
        else:
            yield _from_digits("".join(groups), base=2, width=8)
    if len(symbols) == 4:
        yield _from_digits(digits.translate(str.maketrans("".join(sorted(symbols)), "0123")), base=4, width=4)


def _from_digits(digits: str, base: int, width: int) -> str:
    data = bytes([int(digits[at : at + width], base) for at in range(0, len(digits), width)])
    return data.replace(b"\0", b"").decode(errors="replace")


def _is_text(reading: str) -> bool:
    return len(reading) >= _SHORTEST and 2 * sum(map(str.isalpha, reading)) > len(reading)
