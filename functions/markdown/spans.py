"""Styled spans to one line of Markdown that parses back to the same text.

Emphasis is never nested, so whether a delimiter works (CommonMark 6.2) depends on its two neighbours alone. Emphasis
that would not parse is left out.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby, pairwise
from operator import attrgetter
from unicodedata import category

from functions.markdown.blocks import Inline
from functions.markdown.inline import code_span, escape, escape_label, link

_LIVE_IN_TEX = re.compile(r"<(?=\S)|\](?=\()")
_PAIRED_BRACKETS = re.compile(r"(?:\\.|[^\[\]\\]|\[(?:\\.|[^\[\]\\])*+\])*+")
_BRACKET = re.compile(r"\\.|[\[\]]")

_STARS = attrgetter("stars")


@dataclass(slots=True)
class Span:
    text: str
    gap: str = ""
    """What separates it from the span before: nothing, a space or a newline."""
    stars: int = 0
    """1 for italic, 2 for bold, 3 for both."""
    url: str | None = None
    struck: bool = False
    code: bool = False
    markdown: str | None = None
    """Set for what is not plain text: an image, a formula, a footnote mark."""


def formula(tex: str, display: bool) -> str:
    """TeX is not escaped, so what a parser without maths would take for HTML, a link or code is broken up."""
    tex = _LIVE_IN_TEX.sub(r"\g<0> ", " ".join(tex.split())).replace("`", "‘")
    if not _PAIRED_BRACKETS.fullmatch(tex):
        tex = _BRACKET.sub(_spell_bracket, tex)
    return f"$${tex}$$" if display else f"${tex}$"


def _spell_bracket(found: re.Match[str]) -> str:
    return {"[": r"\lbrack ", "]": r"\rbrack "}.get(found[0], found[0])


def write_spans(spans: list[Span]) -> Inline:
    if not spans:
        return Inline("", "")
    spans[0].gap = ""
    for before, after in pairwise(spans):
        if not after.gap and _needs_gap(before, after):
            after.gap = " "
    units: list[Span] = []
    for url, group in groupby(spans, attrgetter("url")):
        if url is None:
            units += _struck_units(group, False)
            continue
        parts = _struck_units(group, True)
        label = _join(parts).replace("\n", " ")
        units.append(Span("", parts[0].gap, min(part.stars for part in parts), markdown=link(label, url)))
    return Inline(_emphasised(units), "".join([span.gap + span.text for span in spans]))


def _needs_gap(before: Span, after: Span) -> bool:
    """Struck-out text carries meaning, so it gets the room that its delimiters need. So do touching code spans."""
    if before.struck != after.struck:
        outside = after.text[:1] if before.struck else before.text[-1:]
        return not _is_boundary(outside)
    return (before.code and after.code) or (before.struck and before.url != after.url)


def _struck_units(spans: Iterable[Span], in_link: bool) -> list[Span]:
    units: list[Span] = []
    for struck, group in groupby(spans, attrgetter("struck")):
        parts = list(group)
        for span in parts:
            if span.markdown is not None:
                continue
            if span.code and not (in_link and "]:" in span.text):  # that would read as a link definition
                span.markdown = code_span(span.text)
            else:
                span.markdown = escape_label(span.text) if in_link else escape(span.text)
        units += [Span("", parts[0].gap, parts[0].stars, markdown=f"~~{_join(parts)}~~")] if struck else parts
    return units


def _emphasised(units: list[Span]) -> str:
    if not any(map(_STARS, units)):
        return _join(units)
    groups = []
    for stars, alike in groupby(units, _STARS):
        parts = list(alike)
        groups.append(Span("", parts[0].gap, stars, markdown=_join(parts)))
    before, closed = "", False
    for group, following in zip(groups, [*groups[1:], Span("", " ")], strict=True):
        inner = group.markdown or ""
        after = following.gap or (following.markdown or "")[:1]
        touching = closed and not group.gap
        closed = bool(
            group.stars and not touching and _flanks(group.gap or before, inner[0]) and _flanks(after, inner[-1])
        )
        if closed:
            group.markdown = f"{'*' * group.stars}{inner}{'*' * group.stars}"
        before = inner[-1]
    return _join(groups)


def _flanks(outside: str, inside: str) -> bool:
    return inside.isalnum() or _is_boundary(outside)


def _is_boundary(character: str) -> bool:
    if character.isascii():
        return not character.isalnum()
    return category(character)[0] == "P"


def _join(parts: list[Span]) -> str:
    """The first part's gap is the caller's to place."""
    out = [parts[0].markdown or ""]
    for part in parts[1:]:
        markdown = part.markdown or ""
        if not part.gap:
            if markdown[0] == "[" and out[-1].endswith("!"):
                out[-1] = out[-1][:-1] + "\\!"
            elif markdown[0] in "(:" and out[-1].endswith("]"):
                markdown = "\\" + markdown
        out.append(part.gap + markdown)
    return "".join(out)
