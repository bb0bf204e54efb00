"""Named passes that overrule the scores, so that what is kept is whole. Each yields runs to keep or to drop."""

import re
from collections.abc import Iterator
from functools import lru_cache

from functions.extraction.content.choice import Choice
from functions.extraction.layout import CONTROL, HEADINGS, LINK_SHIFT
from functions.extraction.writing.inline import is_note_reference
from functions.extraction.writing.tables import rows_of

Verdicts = Iterator[tuple[int, bool]]

_CONSENT = re.compile(r"cookie|consent|gdpr")
_AUTHOR = re.compile(r"author|user-?name|(?<![a-z])(?:user|creator|poster|nick(?:name)?|member-?name)(?![a-z])")
_PRICE = re.compile(r"[$€£¥₹₽￥]\s?\d|\d\s?(?:[$€£₽元円]|zł|kr\b|CHF|USD|EUR|GBP)|(?:CHF|USD|EUR|GBP|Rs\.?)\s?\d")
_COPYRIGHT = re.compile(r"©|Copyright")
_LEAD_INS = frozenset({*HEADINGS, "summary", "dt", "caption"})
_LONGEST_GAP = 40
_MOST_NOTES = 20
_THIN = 100
_SMALL_PAGE = 40  # runs


def consent_banner(choice: Choice) -> Verdicts:
    layout = choice.structure.layout
    for run in choice.runs():
        if "ookie" not in layout.texts[run] and "onsent" not in layout.texts[run]:
            continue
        element = layout.holders[run]
        for _ in range(4):
            runs = layout.runs_in(element)
            if len(runs) > 8 or choice.title in runs:
                break
            named = layout.tags[element] == "dialog" or _CONSENT.search(choice.names(element))
            if named and any(layout.tags[inner] == "button" for inner in layout.descendants(element)[:100]):
                yield from ((inner, False) for inner in runs)
            element = layout.parents[element]


def thin_page(choice: Choice) -> Verdicts:
    """Where next to nothing is kept, as on a page of links, widen to the section that the title heads."""
    layout, title = choice.structure.layout, choice.title
    if title is None or choice.kept_size(range(len(choice.kept))) - choice.sizes[title] * choice.kept[title] > _THIN:
        return
    element = layout.holders[title]
    while element and layout.runs_in(element).stop <= title + 1:
        element = layout.parents[element]
    for run in range(title, layout.runs_in(element).stop):
        if not choice.in_furniture(run) and not _is_control(choice, run):
            yield run, True


def sibling_paragraph(choice: Choice) -> Verdicts:
    """Prose with the same markup and parent as kept prose, such as the last paragraph after a box of links."""
    layout, small = choice.structure.layout, len(choice.kept) <= _SMALL_PAGE
    paragraphs = [
        (run, (layout.parents[holder], layout.attributes[holder].get("class")))
        for run, holder in enumerate(layout.holders)
        if layout.tags[holder] == "p" and (small or choice.sizes[run] > 60) and choice.link_shares[run] < 0.3
    ]
    kept = {markup for run, markup in paragraphs if choice.kept[run]}
    for run, markup in paragraphs:
        if markup in kept and _in_doubt(choice, run, 0.25) and not _COPYRIGHT.match(layout.texts[run]):
            yield run, True


def sibling_section(choice: Choice) -> Verdicts:
    """One of a series whose others are kept: an entry of an API reference, a section of a manual, a post."""
    layout = choice.structure.layout
    for container in {choice.branch(gap.start).container for gap in choice.gaps(trailing=True)}:
        series: dict[tuple[str, str], list[int]] = {}
        for child in layout.children(container):
            tag, name = layout.tags[child], layout.attribute(child, "class").partition(" ")[0]
            if tag in ("dl", "section", "article") or (tag == "div" and name):
                series.setdefault((tag, name), []).append(child)
        for (tag, _), members in series.items():
            cut = [member for member in members if choice.kept_share(layout.runs_in(member)) < 0.9]
            if len(members) - len(cut) < max(1 if tag == "dl" else 2, 0.3 * len(members)):
                continue
            for member in cut:
                if not (choice.is_furniture(member) or _is_link_box(choice, runs := layout.runs_in(member))):
                    likely = [run for run in runs if tag == "dl" or choice.scores[run] >= 0.12]
                    yield from ((run, True) for run in likely if not _is_control(choice, run))


def embedded_structure(choice: Choice) -> Verdicts:
    """A listing, table, quote or caption in a container whose other text is mostly kept, even at its very end."""
    layout = choice.structure.layout
    for gap in choice.gaps(trailing=True):
        run, end = gap.start, min(gap.stop, gap.start + _LONGEST_GAP)
        while run < end:
            holder, unit = layout.holders[run], range(0)
            if layout.tags[holder] == "pre":
                unit = range(run, run + 1)
            elif "figcaption" in (layout.tags[holder], layout.tags[layout.parents[holder]]):
                if gap.stop < len(choice.kept) and len(choice.branch(run).runs) <= 4 and _amid_content(choice, run):
                    unit = range(run, run + 1)
            elif _in_doubt(choice, run, 0.03) and layout.tags[holder] != "li" and _amid_content(choice, run):
                frames = [frame for frame in choice.structure.frames(run) if frame.role in ("code", "table", "quote")]
                whole = layout.runs_in(frames[0].element) if frames else unit
                if choice.size(choice.branch(run).runs) - choice.size(whole) < 200 and not _is_link_box(choice, whole):
                    unit = whole
            if unit and not choice.in_furniture(run):
                yield from ((inner, True) for inner in unit)
            run = max(run + 1, unit.stop)


def _amid_content(choice: Choice, run: int) -> bool:
    branch = choice.branch(run)
    return choice.kept_size(branch.around) > 0.6 * (choice.size(branch.around) - choice.size(branch.runs))


def inside_content(choice: Choice) -> Verdicts:
    """Text between kept runs, in a container that is mostly kept, is content unless it says otherwise."""
    texts = choice.structure.layout.texts
    for gap in choice.gaps():
        for run in gap if len(gap) <= _LONGEST_GAP else ():
            if (
                texts[run]
                and _in_doubt(choice, run, 0.02)
                and not _is_control(choice, run)
                and _belongs(choice, run, gap)
            ):
                yield run, not choice.in_furniture(run)


def _belongs(choice: Choice, run: int, gap: range) -> bool:
    branch = choice.branch(run)
    enclosed = branch.around.start < gap.start and gap.stop < branch.around.stop
    if branch.tags or not (len(choice.kept) <= _SMALL_PAGE or (enclosed and choice.kept_share(branch.around) > 0.6)):
        return False
    if choice.link_shares[run] > 0.5:
        return choice.scores[run] > 0.02 and _in_doubt(choice, run, 0.3)
    is_sentence = choice.structure.layout.texts[run][-1] in ".。" and len(branch.runs) == 1
    return is_sentence or _in_doubt(choice, run, 0.2 if len(branch.runs) <= 4 else 0.3)


def _in_doubt(choice: Choice, run: int, score: float) -> bool:
    """Whether the model is unsure enough to be overruled. On a small page it has too little to go by."""
    return choice.scores[run] >= score or len(choice.kept) <= _SMALL_PAGE


def whole_structure(choice: Choice) -> Verdicts:
    """A table, listing, heading or quote is kept or dropped as one, and a list loses no item."""
    layout = choice.structure.layout
    for role, element in dict.fromkeys(frame for run in choice.runs() for frame in choice.structure.frames(run)):
        runs = layout.runs_in(element)
        if role in ("item", "term") or (share := choice.kept_share(runs)) == 1:
            continue
        if role in ("table", "code", "heading"):
            keep = share > (0.5 if _is_link_box(choice, runs) else 0.2) or choice.kept_size(
                runs
            ) * 3 > choice.kept_size(range(len(choice.kept)))
            yield from ((run, keep) for run in runs)
        elif share > 0.5 or (share > 0.2 and len(runs) <= 12 and not _is_link_box(choice, runs)):
            for part in [element] if role == "quote" else layout.children(element):
                if role == "quote" or not (choice.kept_size(layout.runs_in(part)) or choice.is_furniture(part)):
                    yield from ((run, True) for run in layout.runs_in(part) if not _is_control(choice, run))


def headed_table(choice: Choice) -> Verdicts:
    """A table of data that is written as blocks, because a cell holds a listing, loses no cell."""
    layout = choice.structure.layout
    cells = {layout.parents[holder] for run in choice.runs() if layout.tags[holder := layout.holders[run]] == "pre"}
    for table in {_enclosing(choice, cell, "table") for cell in cells} - {0}:
        rows, runs = rows_of(layout, table), layout.runs_in(table)
        if rows and len(rows[0]) > 1 and layout.tags[rows[0][-1]] == "th" and choice.kept_share(runs) > 0.2:
            yield from ((run, True) for run in runs if not _is_control(choice, run))


def _enclosing(choice: Choice, element: int, tag: str) -> int:
    """The element itself or a near ancestor with this tag, or 0."""
    layout = choice.structure.layout
    for _ in range(6):
        if layout.tags[element] == tag:
            return element
        element = layout.parents[element]
    return 0


def headline(choice: Choice) -> Verdicts:
    layout, title = choice.structure.layout, choice.title
    if title is not None and layout.tags[layout.holders[title]] == "h1" and choice.link_shares[title] < 0.5:
        before, after = choice.kept_size(range(title)), choice.kept_size(range(title, len(choice.kept)))
        if before < after / 4:
            yield title, True


def lead_in(choice: Choice) -> Verdicts:
    """The heading, term or tab label right above kept text."""
    layout = choice.structure.layout
    for run in choice.runs():
        above = run - 1
        while above >= 0 and not choice.kept[above] and run - above <= 3:
            if layout.texts[above]:
                if layout.tags[layout.holders[above]] not in _LEAD_INS or choice.in_furniture(above):
                    break
                if _in_doubt(choice, above, 0.08) or layout.tags[layout.holders[above]] not in HEADINGS:
                    yield above, True
            above -= 1


def accordion_label(choice: Choice) -> Verdicts:
    """The button that opens kept text, where it is a heading or a question."""
    layout = choice.structure.layout
    for run in choice.runs():
        if run and not choice.kept[run - 1] and (text := layout.texts[run - 1]) and _is_control(choice, run - 1):
            is_heading = layout.tags[layout.holders[run - 1]] in _LEAD_INS
            if (is_heading or text.rstrip(" +")[-1:] in ("?", "？")) and run in choice.branch(run - 1).around:
                yield run - 1, True


def cited_note(choice: Choice) -> Verdicts:
    """The footnotes that kept text refers to, unless they are a bibliography that would swamp it."""
    layout = choice.structure.layout
    cited = {
        layout.attribute(anchor, "href").partition("#")[2]
        for run in choice.runs()
        if choice.link_shares[run]
        for owner in layout.owners[layout.starts[run] : layout.ends[run]]
        if (anchor := layout.styles[owner] >> LINK_SHIFT) and is_note_reference(layout, anchor, layout.styles[owner])
    }
    notes: set[int] = set()
    for element, own in enumerate(layout.attributes if 0 < len(cited) <= _MOST_NOTES else ()):
        if own and (own.get("id") or own.get("name")) in cited:
            runs = layout.runs_in(layout.parents[element] if layout.tags[element] in ("a", "sup") else element)
            notes.update(runs if len(runs) <= 4 else ())
    if sum(choice.sizes[run] for run in notes) < choice.kept_size(range(len(choice.kept))) / 2:
        yield from ((run, True) for run in notes)


def post_author(choice: Choice) -> Verdicts:
    """In a thread, the name above each kept post."""
    layout = choice.structure.layout
    authors: dict[str, list[int]] = {}
    previous = -1
    for run in choice.runs():
        for above in range(max(previous + 1, run - 25), run):
            if 1 < choice.sizes[above] <= 40 and (name := _author_markup(choice, above, run)):
                authors.setdefault(name, []).append(above)
                break
        previous = run
    for runs in authors.values():
        if len({layout.texts[run] for run in runs}) > 1:
            yield from ((run, True) for run in runs)


def _author_markup(choice: Choice, run: int, post: int) -> str | None:
    layout = choice.structure.layout
    element = layout.owners[layout.starts[run]]
    for _ in range(3):
        if found := _author_word(choice.names(element)):
            runs = choice.branch(run).around
            return found if post in runs and choice.title not in runs else None
        element = layout.parents[element]
    return None


@lru_cache(maxsize=1024)
def _author_word(names: str) -> str | None:
    found = _AUTHOR.search(names)
    return found[0] if found and "avatar" not in names else None


def product_price(choice: Choice) -> Verdicts:
    """The first price below a product's name."""
    layout, title = choice.structure.layout, choice.title
    if title is None or not choice.kept[title]:
        return
    for run in range(title + 1, min(title + 15, len(choice.kept))):
        if choice.sizes[run] < 80 and _PRICE.search(layout.texts[run]) and choice.link_shares[run] < 0.5:
            element = layout.owners[layout.starts[run]]
            while not choice.in_furniture(run) and element and len(runs := layout.runs_in(element)) <= 8:
                if "price" in choice.names(element):
                    yield from ((inner, True) for inner in runs)
                element = layout.parents[element]
            return


def illustration(choice: Choice) -> Verdicts:
    """The model reads text only. An image is kept with the text that it stands in."""
    layout, runs = choice.structure.layout, choice.runs()
    for run in range(max(0, runs[0] - 2), min(runs[-1] + 4, len(choice.kept))) if runs else ():
        if not layout.texts[run]:
            branch = choice.branch(run)
            if not choice.size(branch.runs) and choice.kept_share(branch.around) > 0.7 and not choice.in_furniture(run):
                yield run, True


def _is_link_box(choice: Choice, runs: range) -> bool:
    linked = sum(choice.link_shares[run] * choice.sizes[run] for run in runs)
    return linked > choice.size(runs) / 2 and len(choice.kept) > _SMALL_PAGE


def _is_control(choice: Choice, run: int) -> bool:
    layout = choice.structure.layout
    return bool(layout.styles[layout.owners[layout.starts[run]]] & CONTROL)


REPAIRS = (
    headline,
    thin_page,
    sibling_paragraph,
    sibling_section,
    embedded_structure,
    inside_content,
    whole_structure,
    headed_table,
    lead_in,
    accordion_label,
    cited_note,
    post_author,
    product_price,
    consent_banner,
    illustration,
)
