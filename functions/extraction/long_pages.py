"""Choosing content on a page of very many blocks, for each of which the model would need some kilobytes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from functions.extraction.content.features import About
from functions.extraction.content.selection import choose_content
from functions.extraction.structure import Structure

T = TypeVar("T")

JUDGED_AT_EACH_END = 10_000


def content_runs(structure: Structure, about: About) -> Sequence[int]:
    """A site's chrome is at a page's two ends, so the model judges those and all that lies between is kept."""
    layout, edge = structure.layout, JUDGED_AT_EACH_END
    between = len(layout.texts) - 2 * edge
    if between <= 0:
        return choose_content(structure, about).runs()

    def ends(values: list[T]) -> list[T]:
        return values[:edge] + values[-edge:]

    abridged = replace(
        layout,
        starts=ends(layout.starts),
        ends=ends(layout.ends),
        holders=ends(layout.holders),
        texts=ends(layout.texts),
    )
    chosen = choose_content(Structure(abridged), about).runs()
    return sorted([*(run + between * (run >= edge) for run in chosen), *range(edge, edge + between)])
