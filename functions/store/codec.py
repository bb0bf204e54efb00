"""Documents and cache entries as stored bytes."""

import json
import zlib
from dataclasses import asdict
from functools import cache

from pydantic import TypeAdapter

from functions.model.document import Document
from functions.model.health import Health
from functions.model.state import Page

FORMAT_VERSION = 1
"""Raise it when stored data changes in a way that an older release would misread."""


def dump_document(document: Document) -> bytes:
    return zlib.compress(_documents().dump_json(document), 1)


def load_document(data: bytes) -> Document | None:
    """None if the data is damaged."""
    try:
        return _documents().validate_json(zlib.decompress(data))
    except (zlib.error, ValueError, TypeError):
        return None


def dump_page(page: Page) -> str:
    return json.dumps(asdict(page))


def load_page(text: str) -> Page | None:
    """None if the data is damaged."""
    try:
        page = Page(**json.loads(text))
        page.hops = [(host, port, address) for host, port, address in page.hops]
    except (ValueError, TypeError):
        return None
    return page


def dump_health(health: Health) -> str:
    return json.dumps(asdict(health))


def load_health(text: str) -> Health:
    """A clean record if the data is damaged."""
    try:
        return Health(**json.loads(text))
    except (ValueError, TypeError):
        return Health()


@cache
def _documents() -> TypeAdapter[Document]:
    return TypeAdapter(Document)
