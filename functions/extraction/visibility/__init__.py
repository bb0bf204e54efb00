"""Leaves in the tree only what a reader would see."""

from selectolax.lexbor import LexborHTMLParser

from functions.model.document import Removed


def compose(tree: LexborHTMLParser) -> None:
    """Put content where a browser would show it: declarative shadow roots and streamed segments."""


def remove_hidden(tree: LexborHTMLParser, removed: Removed, *, rendered: bool) -> None:
    for node in tree.tags("noscript"):
        node.decompose(recursive=False)
