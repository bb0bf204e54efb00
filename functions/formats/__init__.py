"""Chooses a reader for a body, by its content type and first bytes."""

from functions.formats.charset import decode
from functions.model.document import Draft, Options, Source


def read(source: Source, options: Options) -> Draft:
    from functions.extraction.page import read_page

    html = source.body if isinstance(source.body, str) else decode(source.body, source.content_type)
    return read_page(html, source, options)
