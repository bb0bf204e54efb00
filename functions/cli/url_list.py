"""Lists of URLs as people keep them: one a line, a column of a spreadsheet, or the results of an earlier run."""

import csv
import json
import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from functions.cli.exits import UsageError
from functions.formats.charset import decode

_COLUMN_NAMES = {"url", "urls", "uri", "link", "links", "address", "website"}
_PADDING = " \t\r\n\x1a\xa0\u200b\u3000\ufeff"
_COMMENT = re.compile(r"\s#(?:\s|$)")
_QUOTED = re.compile(r"""\"(.*)\"|'(.*)'|<(.*)>|“(.*)”""")


def from_file(path: str) -> list[str]:
    try:
        return _from_bytes(Path(path).expanduser().read_bytes(), path)
    except OSError as error:
        raise UsageError(f"Cannot read the URL list {path}: {error.strerror}.") from error


def from_stdin() -> Iterable[str]:
    """A pipe is read as its lines arrive."""
    if stat.S_ISREG(os.fstat(sys.stdin.fileno()).st_mode):
        return _from_bytes(sys.stdin.buffer.read(), "Standard input")
    return _urls(_piped_lines())


def _piped_lines() -> Iterator[str]:
    # Not `sys.stdin`: Python aborts at exit if another thread is still waiting on that.
    with open(sys.stdin.fileno(), encoding="utf-8-sig", errors="replace", closefd=False) as lines:
        yield from lines


def _from_bytes(data: bytes, name: str) -> list[str]:
    text = decode(data, None)
    if (
        "\0" in text
        or text.startswith("%PDF-")
        or text.lstrip()[:9].lower().startswith(("<!doctype", "<html", "<?xml"))
    ):
        raise UsageError(f"{name} is not a list of URLs, one a line. To convert a saved page or document, use --file.")
    return list(_urls(re.split(r"\r\n?|\n", text)))


def _urls(lines: Iterable[str]) -> Iterator[str]:
    column = None
    for line in lines:
        bare = line.strip(_PADDING)
        if not bare or bare.startswith(("#", "sep=")):
            continue
        if bare.startswith("{"):
            yield _request_url(bare)
        elif named := _url_column(line):
            column = named
        else:
            if column:
                cells = _cells(line, column[0])
                bare = cells[column[1]] if column[1] < len(cells) else ""
            if url := _unwrapped(bare):
                yield url


def _url_column(line: str) -> tuple[str, int] | None:
    """The separator and the position of the URLs, if this is a header row with more to it than a URL."""
    if "://" not in line:
        for separator in ",;\t":
            cells = [cell.lower() for cell in _cells(line, separator)]
            if names := [index for index, cell in enumerate(cells) if cell in _COLUMN_NAMES]:
                # A lone column has no separator, and its URLs may hold commas.
                return (separator if len(cells) > 1 else "\t"), names[0]
    return None


def _cells(line: str, separator: str) -> list[str]:
    try:
        return [cell.strip(_PADDING) for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
    except csv.Error:
        return [line]


def _unwrapped(line: str) -> str:
    """Without a comment, a spreadsheet's empty cells, or quotes."""
    url = _COMMENT.split(line)[0].strip(_PADDING + ",;")
    return (quoted[quoted.lastindex or 0] if (quoted := _QUOTED.fullmatch(url)) else url).strip(_PADDING)


def _request_url(line: str) -> str:
    with suppress(ValueError, KeyError, RecursionError):
        return str(json.loads(line)["request_url"])
    return line  # it fails alone, as an invalid URL
