"""What stands between us and a page's content: walls, challenge pages, script shells and frames."""

from selectolax.lexbor import LexborHTMLParser

from functions.extraction.metadata import Declared
from functions.model.document import Draft, Source


def note_obstacles(draft: Draft, tree: LexborHTMLParser, declared: Declared, source: Source, visible_text: str) -> None:
    """Set the draft's `edge_case`, `js_hint` and `omitted`. `visible_text` is the whole page's, not only the content."""
