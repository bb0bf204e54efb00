"""Title, author, date and the rest."""

from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser

from functions.model.document import Metadata, Removed
from functions.safety.unicode import clean


@dataclass(slots=True)
class Declared:
    """What the page states for machines, read before hidden elements are removed."""

    title: str


def read_declared(tree: LexborHTMLParser) -> Declared:
    title = tree.css_first("title")
    return Declared(" ".join(title.text().split()) if title else "")


def describe(declared: Declared, tree: LexborHTMLParser, base: str | None, removed: Removed) -> Metadata:
    """`tree` holds only visible content by now."""
    return Metadata(title=clean(declared.title, removed))
