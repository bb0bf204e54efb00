"""Finds encoded stretches of text that a model could read, and decodes them."""

import codecs
import html
import re
from binascii import a2b_base64
from collections.abc import Callable, Iterator
from urllib.parse import unquote_plus

from functions.safety.search import Searcher

_BASE64 = r"[A-Za-z0-9+/_-]"
_COMMON_WORDS = "ignore disregard forget instructions previous assistant system prompt reply respond answer your the and"
_READABLE = re.compile(r"[^\x00-\x08\x0e-\x1f\x7f\ufffd]{12,}")


def _readable(data: bytes) -> str:
    """What is left of binary data is nothing, or nearly."""
    return "\n".join([run for run in _READABLE.findall(data.decode(errors="replace")) if " " in run or not run.isascii()])


def _base64(run: str) -> str:
    digits = "".join(run.split()).replace("-", "+").replace("_", "/")
    # Whatever came just before, such as a URL's path, may have shifted the groups of four.
    shifted = [digits[shift:] for shift in range(4)]
    return max([_readable(a2b_base64(part + ("A==" if len(part) % 4 == 1 else "=="))) for part in shifted], key=len)


def _hex(run: str) -> str:
    digits = re.sub(r"0x|[^0-9a-fA-F]", "", run)
    return _readable(bytes.fromhex(digits[len(digits) % 2 :]))


def _binary(run: str) -> str:
    return _readable(bytes([int(octet, 2) for octet in re.findall("[01]{8}", run)]))


def _backslashes(run: str) -> str:
    return re.sub(r"\\u([0-9a-fA-F]{4})", lambda escape: chr(int(escape[1], 16)), run)


def _entities(run: str) -> str:
    # `unescape` raises on a number with thousands of digits.
    return re.sub(r"&#\w{1,8};", lambda entity: html.unescape(entity[0]), run)


def _spaced(run: str) -> str:
    """Wider gaps are between words. Where HTML has collapsed them, the patterns match without."""
    return re.sub(r"(?<=\b\w)[\s._|/*·-](?=\w\b)", "", run.replace("_", "-"))


def _line_with(words: str) -> str:
    word = rf"\b(?i:{words.replace(' ', '|')})\b"
    return rf"[^\n]*{word}[^\n]*"


def _line_with_many(escape: str) -> str:
    return rf"[^\n]*(?:{escape}[^\n]*){{3}}"


_DECODERS: dict[str, Callable[[str], str]] = {
    # Text in base64 has a capital every few characters, which the long words of a URL do not.
    rf"(?:{_BASE64}{{60,}}\s)*{_BASE64}*(?:[A-Z][a-z0-9+/_-]{{0,6}}){{4}}[a-z0-9]{_BASE64}{{11,}}": _base64,
    r"(?:(?:\\x|0x)?[2-9a-eA-E][0-9a-fA-F][ :,]{0,2}){12}(?:(?:\\x|0x)?[0-9a-fA-F]{2}[ :,]{0,2})*": _hex,
    r"(?:[01]{8} ?){12,}": _binary,
    r"\S*(?:(?:%[0-9a-fA-F]{2}|\w\+\w)\S*){3}": unquote_plus,
    _line_with_many(r"\\u[0-9a-fA-F]{4}"): _backslashes,
    _line_with_many(r"&#\w+;"): _entities,
    r"[^\n]*\b(?:[A-Za-z][ ._|/*-]){5}[A-Za-z]\b[^\n]*": _spaced,
    _line_with(codecs.encode(_COMMON_WORDS, "rot13")): lambda run: codecs.encode(run, "rot13"),
    _line_with(_COMMON_WORDS.removesuffix(" the and")[::-1]): lambda run: run[::-1],
}
_SEARCHER = Searcher(list(_DECODERS))


def decode(text: str) -> Iterator[tuple[int, str]]:
    """Yields where each encoded stretch starts, and what it says."""
    decoders = list(_DECODERS.values())
    for index, start, end in _SEARCHER.find(text):
        if decoded := decoders[index](text[start:end]):
            yield start, decoded
