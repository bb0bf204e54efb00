"""Chooses a reader for a body, by its content type and first bytes."""

from functions.extraction.page import read_page
from functions.model.document import Draft, Options, Source


def read(source: Source, options: Options) -> Draft:
    html = source.body if isinstance(source.body, str) else source.body.decode(errors="replace")
    return read_page(html, source, options)
