"""Reads an HTML page."""

from selectolax.lexbor import LexborHTMLParser

from functions.extraction.metadata import describe, read_declared
from functions.extraction.obstacles import note_obstacles
from functions.extraction.visibility import compose, remove_hidden
from functions.markdown.blocks import paragraph, plain
from functions.model.document import Block, Draft, Link, Options, Removed, Source
from functions.safety.unicode import clean


def read_page(html: str, source: Source, options: Options) -> Draft:
    tree, removed = LexborHTMLParser(html), Removed()
    compose(tree)
    declared = read_declared(tree)
    remove_hidden(tree, removed, rendered=source.rendered)
    metadata = describe(declared, tree, source.url, removed)
    tree.strip_tags(["script", "style", "head"])
    text = clean(tree.text(), removed)
    draft = Draft(
        kind="html", blocks=[paragraph(plain(text))] if text.strip() else [], metadata=metadata, removed=removed
    )
    note_obstacles(draft, tree, declared, source, text)
    return draft


def read_fragment(html: str, base: str | None, removed: Removed) -> tuple[list[Block], list[Link]]:
    """All the visible content of a piece of HTML, such as a feed item's summary."""
    tree = LexborHTMLParser(html)
    remove_hidden(tree, removed, rendered=False)
    return [paragraph(plain(clean(tree.text(), removed)))], []
