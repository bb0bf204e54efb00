"""The extractors under comparison, each giving text and metadata for a page's bytes."""

import logging
from collections.abc import Callable
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from functions import convert

OURS = "web-fetch"


class Output(NamedTuple):
    markdown: str = ""
    title: str | None = None
    byline: str | None = None
    published_at: str | None = None
    risk: str = "OK"
    obstacle: bool = False


def _ours(content: bytes, url: str) -> Output:
    result = convert(content, url=url, content_type="text/html; charset=utf-8")
    obstacle, meta = bool(result.edge_case or result.diagnostics.js_hint), result.metadata
    if result.status != "ok":
        return Output(obstacle=obstacle)
    return Output(result.markdown, meta.title, meta.byline, meta.published_at, result.safety.risk_level, obstacle)


def _trafilatura(content: bytes, url: str) -> Output:
    from trafilatura import extract_with_metadata

    logging.disable(logging.CRITICAL)
    page = extract_with_metadata(content, url=url, output_format="markdown")
    if page is None or not page.text:
        return Output()
    body = page.text.split("\n---\n", 1)[-1] if page.text.startswith("---\n") else page.text
    return Output(body, page.title, page.author, page.date)


def _rs_trafilatura(content: bytes, url: str) -> Output:
    from rs_trafilatura import extract

    page = extract(content.decode(errors="replace"), url=url)
    return Output(page.main_content or "", page.title, page.author, page.date)


def _readability(content: bytes, url: str) -> Output:
    from readability import Document

    tree = LexborHTMLParser(Document(content.decode(errors="replace")).summary(html_partial=True))
    for block in tree.css("p, div, li, td, th, br, pre, h1, h2, h3, h4, h5, h6"):
        block.insert_before("\n")
        block.insert_after("\n")
    return Output(tree.text())


SYSTEMS: dict[str, Callable[[bytes, str], Output]] = {
    OURS: _ours,
    "trafilatura": _trafilatura,
    "rs-trafilatura": _rs_trafilatura,
    "readability-lxml": _readability,
}
