from functions.extraction.structure import Structure
from functions.model.document import Metadata


def main_content(structure: Structure, metadata: Metadata, url: str | None) -> list[int]:
    layout = structure.layout
    element = next((layout.tags.index(tag) for tag in ("main", "article") if tag in layout.tags), 0)
    return list(layout.runs_in(element))
