"""Gathers all the text of a page that could reach a model, with its decodings, in batches of bounded size."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from itertools import accumulate
from typing import NamedTuple

from functions.model.document import Draft, Removed
from functions.safety.decoding import decode
from functions.safety.folding import spell_out_ligatures
from functions.safety.unicode import clean

_BATCH_CHARS = 1 << 16
_OVERLAP_CHARS = 1 << 11
_MAX_ENCODINGS = 2


class Passage(NamedTuple):
    source: str
    text: str
    decoded: bool = False


@dataclass(frozen=True, slots=True)
class Batch:
    """Passages as one text, a line break between each two."""

    passages: list[Passage]
    starts: list[int]
    text: str

    @classmethod
    def join(cls, passages: list[Passage]) -> "Batch":
        texts = [passage.text for passage in passages]
        return cls(passages, list(accumulate([len(text) + 1 for text in texts], initial=0)), "\n".join(texts))

    def index_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1


def batches_of(draft: Draft) -> Iterator[Batch]:
    for passages in _grouped(_passages_of(draft)):
        batch = Batch.join(passages)
        if (spelled := spell_out_ligatures(batch.text)) != batch.text:
            passages = [passage._replace(text=spell_out_ligatures(passage.text)) for passage in passages]
            batch = Batch(passages, Batch.join(passages).starts, spelled)
        decoded = _decoded(batch, _MAX_ENCODINGS)
        yield Batch.join(passages + decoded) if decoded else batch


def _passages_of(draft: Draft) -> list[Passage]:
    passages = [Passage("body", block.text) for block in draft.blocks + draft.overflow]
    smuggled = Removed()
    hidden = [clean(text, smuggled) for text in dict.fromkeys(draft.removed.texts)]
    hidden += [clean(text, Removed()) for text in smuggled.texts]
    passages += [Passage("hidden", text) for text in hidden]
    for field in fields(draft.metadata):
        if isinstance(value := getattr(draft.metadata, field.name), str):
            passages.append(Passage(f"metadata:{field.name}", value))
    link_texts = [link.anchor for link in draft.links] + [link.url.split("/", 3)[-1] for link in draft.links]
    return passages + [Passage("link", text) for text in dict.fromkeys(link_texts)]


def _grouped(passages: Iterable[Passage]) -> Iterator[list[Passage]]:
    group: list[Passage] = []
    size = 0
    for passage in passages:
        for piece in _pieces(passage) if len(passage.text) > _BATCH_CHARS else (passage,):
            group.append(piece)
            size += len(piece.text)
            if size >= _BATCH_CHARS:
                yield group
                group, size = [], 0
    if size:
        yield group


def _pieces(passage: Passage) -> Iterator[Passage]:
    for start in range(0, len(passage.text), _BATCH_CHARS):
        yield passage._replace(text=passage.text[start : start + _BATCH_CHARS + _OVERLAP_CHARS])


def _decoded(batch: Batch, depth: int) -> list[Passage]:
    readings = dict.fromkeys((batch.passages[batch.index_at(at)].source, text) for at, text in decode(batch.text))
    passages = [Passage(source, clean(text, Removed()), decoded=True) for source, text in readings]
    if passages and depth > 1:
        passages += _decoded(Batch.join(passages), depth - 1)
    return passages
