"""What the model knows about each node: measurements that mean the same in any language, and bags of words."""

from dataclasses import dataclass

import numpy as np

from functions.extraction.content import words as w
from functions.extraction.content.graph import Graph, build_graph
from functions.extraction.content.words import Floats, Hashes, Ints, Words, split_words
from functions.extraction.layout import BOLD, CODE, CONTROL, HEADINGS, ITALIC, LINK_SHIFT, Layout

_IDEOGRAPH_SIZE = 3  # one sign says about as much as three letters
_LEADING_WORDS = 12
_NAME_LENGTH = 120
_SPELLED = {f"h{level}": f"heading{letter}" for level, letter in enumerate("abcdef", 1)}  # words have no digits
_TAG_GROUPS = {"img": 1, "input": 2, "button": 2, "p": 3, "li": 4, "td": 5, "br": 6} | dict.fromkeys(HEADINGS, 7)


@dataclass(frozen=True, slots=True)
class About:
    """What a page says of itself."""

    title: str
    description: str
    url: str
    kinds: list[str]


@dataclass(slots=True)
class Bag:
    """Weighted words, sorted by node."""

    nodes: Ints
    hashes: Hashes
    weights: Floats


@dataclass(slots=True)
class Features:
    graph: Graph
    measures: Floats
    """A row for each node."""
    names: Bag
    words: Bag
    sizes: Floats
    """Of each leaf, in letters."""
    link_shares: Floats
    title_leaf: int | None
    headings: Ints
    """For each node, the heading that it starts with or stands under; the number of nodes where there is none."""


def describe_page(layout: Layout, about: About) -> Features:
    """The layout has at least one run of text."""
    runs = np.array([run for run, text in enumerate(layout.texts) if text])
    texts = [text for text in layout.texts if text]
    first_pieces, end_pieces = np.array(layout.first_pieces), np.array(layout.end_pieces)
    graph = build_graph(layout, runs, first_pieces, end_pieces)
    count = len(texts)

    words = split_words([text.replace("\0", "") for text in (*texts, about.title, about.description)])
    lengths = np.diff(words.offsets)
    kinds = np.repeat(np.arange(count + 2) * w.CLASSES, lengths) + words.classes
    classes = np.bincount(kinds, minlength=(count + 2) * w.CLASSES).reshape(-1, w.CLASSES)[:count].T
    sizes = (lengths[:count] - 1 + (_IDEOGRAPH_SIZE - 1) * classes[w.IDEOGRAPH]).clip(1).astype(np.float32)
    last = words.classes[words.offsets[1 : count + 1] - 2]

    piece_sizes = np.array([len(piece.strip()) for piece in layout.pieces], np.float32)
    styled, link_counts = _styles(layout, runs, piece_sizes, about.url)
    sentence = (last == w.STOP) | (last == w.QUESTION) | (last == w.QUOTE)
    prose = sizes * (1 - styled[0]) * ((sizes - 40) / 100).clip(0, 1) * np.where(sentence, 1, 0.6)
    overlaps, title_match = _overlaps(words, count, prose / sizes)
    copies, seen_before = _repeats(texts)
    levels = np.array([HEADINGS.get(layout.tags[holder], 0) for holder in layout.holders])[runs]
    is_h1 = levels == 1
    under = np.maximum.accumulate(np.where(levels > 0, np.arange(count), -1))
    title_leaf = _title_leaf(title_match, is_h1, styled[0], prose)

    by_size = np.vstack([styled, overlaps, copies > 1, seen_before, prose / sizes, sentence, last == w.ELLIPSIS])
    by_leaf = np.vstack([link_counts, sentence, styled[0] > 0.9, sizes > 150, classes[w.MONEY] > 0, last == w.COLON])
    totals = np.vstack([sizes, prose, sizes * styled[0], by_size * sizes, classes[w.UPPER : w.END], by_leaf])
    running = np.zeros((len(totals), count + 1))
    totals.cumsum(axis=1, out=running[:, 1:])
    before, through = running.take(graph.first_leaf, axis=1), running.take(graph.end_leaf, axis=1)
    sums = (through - before).astype(np.float32)
    size, leaf_count, page = sums[0], graph.end_leaf - graph.first_leaf, running[:3, -1:] + 1
    split = 3 + len(by_size)

    names, signatures = _names(layout, graph, about, np.append([0], piece_sizes.cumsum()), first_pieces, end_pieces)
    at_leaf = np.zeros((7, len(size)), np.float32)
    first = words.classes[words.offsets[:count]]
    at_leaf[0, graph.leaves] = 1
    at_leaf[1:, graph.leaves] = (
        title_match,
        np.log(copies),
        is_h1,
        first == w.LOWER,
        first == w.DIGIT,
        last <= w.DIGIT,
    )
    rows = [
        np.log1p(sums[:2]) / 4,
        np.log([leaf_count, size / leaf_count]) / 3,
        np.sqrt(sums[:3] / page),
        sums[:2] / (sums[:2].take(graph.parent, axis=1) + 1),
        before[:2] / page[:2],
        1 - through[:2] / page[:2],
        sums[3:split] / size,
        np.sqrt(sums[split : -len(by_leaf)] / size),
        np.log1p(sums[-len(by_leaf) :] / leaf_count),
        at_leaf,
        _around_title(graph, title_leaf, running[1] / page[1]),
        _shape(graph, leaf_count),
        _tag_counts(layout, graph, leaf_count),
        _look_alikes(graph, signatures, sums[:3], page),
    ]
    measures = np.concatenate(rows, dtype=np.float32).T
    headings = np.append(graph.leaves, len(size))[under][graph.first_leaf]
    return Features(graph, measures, names, _leading_words(words, graph), sizes, styled[0], title_leaf, headings)


def _styles(layout: Layout, runs: Ints, piece_sizes: Floats, url: str) -> tuple[Floats, Floats]:
    """For each leaf, the share of its text that is a link, bold and so on, and its number of links."""
    styles = np.array(layout.styles)[layout.owners]
    links = styles >> LINK_SHIFT
    anchors = np.unique(links)
    host = url.partition("//")[2].partition("/")[0].removeprefix("www.")
    targets = [layout.attributes[anchor].get("href") or "" for anchor in anchors.tolist()]
    reach = np.zeros(len(layout.tags), np.uint8)
    reach[anchors] = [1 if href[:1] == "#" else 2 if "//" in href and host not in href else 0 for href in targets]
    reaches = reach[links]
    marks = [links > 0, reaches == 1, reaches == 2, *(styles & style > 0 for style in (BOLD, ITALIC, CODE, CONTROL))]
    new_link = (links > 0) & (np.diff(links, prepend=0) != 0)
    running = np.zeros((len(marks) + 2, len(links) + 1))
    np.vstack([piece_sizes, new_link, np.array(marks) * piece_sizes]).cumsum(axis=1, out=running[:, 1:])
    sums = running.take(np.array(layout.ends)[runs], axis=1) - running.take(np.array(layout.starts)[runs], axis=1)
    return (sums[2:] / sums[0].clip(1)).astype(np.float32), sums[1].astype(np.float32)


def _overlaps(words: Words, count: int, prosiness: Floats) -> tuple[Floats, Floats]:
    """How much of each leaf is in the title, the description and the other prose; and its likeness to the title."""
    body, title_end = words.strings.searchsorted([count, count + 1])
    slots, leaves = (words.hashes >> 17).astype(np.intp), words.strings[:body]
    own, weights = slots[:body], prosiness[leaves]
    listed = np.zeros((2, 1 << 15), np.bool_)
    listed[0, slots[body:title_end]] = listed[1, slots[title_end:]] = True
    elsewhere = np.bincount(own, weights, 1 << 15)[own] - weights
    common = elsewhere > 2 + weights.sum() / 150
    tests = (listed[0].take(own), listed[1].take(own), common, (elsewhere > 0.5) & ~common)
    hits = np.array([np.bincount(leaves, test, count) for test in tests], np.float32)
    totals = np.bincount(leaves, minlength=count).clip(1)
    return hits / totals, np.minimum(hits[0], title_end - body) / np.maximum(totals, title_end - body)


def _repeats(texts: list[str]) -> tuple[Ints, Ints]:
    """How often each text is on the page, and whether it was there before."""
    first_at: dict[str, int] = {}
    firsts = np.array([first_at.setdefault(text, leaf) for leaf, text in enumerate(texts)])
    return np.bincount(firsts)[firsts], (firsts < np.arange(len(texts))).astype(np.intp)


def _title_leaf(match: Floats, is_h1: np.ndarray, link_shares: Floats, prose: Floats) -> int | None:
    prose_before = prose.cumsum() / (prose.sum() + 1)
    scores = match + 0.55 * is_h1 - 0.2 * link_shares - 0.2 * prose_before
    best = int(scores.argmax())
    return best if scores[best] > 0.35 else None


def _around_title(graph: Graph, title: int | None, prose_before: np.ndarray) -> np.ndarray:
    if title is None:
        return np.zeros((5, len(graph.parent)))
    ahead, behind = (graph.first_leaf - title).clip(0), (title + 1 - graph.end_leaf).clip(0)
    prose_between = prose_before[graph.first_leaf] - prose_before[title]
    return np.array([np.log1p(ahead) / 3, np.log1p(behind) / 3, ahead + behind == 0, ahead > 0, prose_between])


def _shape(graph: Graph, leaf_count: Ints) -> np.ndarray:
    size = len(graph.parent)
    children = np.bincount(graph.parent[1:], minlength=size)
    depth = np.arange(size) - np.bincount(graph.end_node, minlength=size + 1).cumsum()[:size]
    in_parent = (graph.first_leaf - graph.first_leaf[graph.parent]) / leaf_count[graph.parent]
    return np.vstack([np.log1p([children, children[graph.parent], depth.clip(0)]) / 2, in_parent])


def _tag_counts(layout: Layout, graph: Graph, leaf_count: Ints) -> np.ndarray:
    """How many elements, images, controls, paragraphs and so on each node has for each of its leaves."""
    groups = np.array([_TAG_GROUPS.get(tag, 0) for tag in layout.tags])
    running = np.zeros((8, len(groups) + 1), np.int32)
    (groups == np.arange(8)[:, None]).cumsum(axis=1, out=running[:, 1:])
    outermost, end = np.zeros((2, len(leaf_count)), np.intp)
    nodes, elements = graph.element_nodes[::-1], graph.elements[::-1]
    outermost[nodes], end[nodes] = elements, np.array(layout.end_elements)[elements]
    return np.log1p((running.take(end, axis=1) - running.take(outermost, axis=1)) / leaf_count)


def _look_alikes(graph: Graph, signatures: Ints, sums: Floats, page: np.ndarray) -> np.ndarray:
    """Figures for all the nodes with the same markup and surroundings: a grid's cards, a thread's posts."""
    paths = (signatures * 1_000_003 + signatures[graph.parent]) * 1_000_003 + signatures[graph.parent[graph.parent]]
    _, kinds, counts = np.unique(paths, return_inverse=True, return_counts=True)
    size, prose, links = (np.bincount(kinds, row) for row in sums)
    shares = np.sqrt(np.array([size, prose]) / page[:2]).clip(0, 1)
    return np.vstack([np.log(counts) / 3, np.log(size / counts) / 4, links / size, shares]).take(kinds, axis=1)


def _names(
    layout: Layout, graph: Graph, about: About, running: np.ndarray, first_pieces: Ints, end_pieces: Ints
) -> tuple[Bag, Ints]:
    """The tags, classes and ids of each node's elements, and a number that is equal for nodes with equal markup."""
    tags, attributes = layout.tags, layout.attributes
    index: dict[tuple[str, str | None, str | None], int] = {}
    kinds = np.array(
        [
            index.setdefault(
                (tags[element], own.get("class"), own.get("id") or own.get("itemprop") or own.get("data-testid")),
                len(index),
            )
            for element in graph.elements.tolist()
            for own in (attributes[element],)
        ]
    )
    names = [f"tag{_SPELLED.get(tag, tag)} {name or ''} {classes or ''}"[:_NAME_LENGTH] for tag, classes, name in index]
    path = about.url.partition("//")[2].lower()[:_NAME_LENGTH].replace(".", "/").split("/")
    of_page = [f"url{part}" for part in path] + [f"type{kind[:30].lower()}" for kind in dict.fromkeys(about.kinds[:20])]
    names[kinds[0]] = " ".join(of_page).replace("\0", "")  # the root stands for the whole page
    words = split_words(names, camel_case=True)
    per_name = np.bincount(words.strings, minlength=len(names))

    # An element counts for its node as far as it covers the node's text.
    spans = running[end_pieces[graph.elements]] - running[first_pieces[graph.elements]] + 1
    node_spans = np.ones(len(graph.parent))
    node_spans[graph.leaves] += (
        running[np.array(layout.ends)[graph.runs]] - running[np.array(layout.starts)[graph.runs]]
    )
    cover = (spans / node_spans[graph.element_nodes]).clip(0.1, 1)
    counts = per_name[kinds]
    weights = cover / np.sqrt(np.bincount(graph.element_nodes, cover * counts).clip(1))[graph.element_nodes]
    positions = np.repeat((per_name.cumsum() - per_name)[kinds] - (counts.cumsum() - counts), counts)
    positions += np.arange(len(positions))
    bag = Bag(graph.element_nodes.repeat(counts), words.hashes[positions], weights.astype(np.float32).repeat(counts))

    name_hashes = np.bincount(words.strings, words.hashes >> 12, len(names))  # blind to digits, as in `post-17`
    whole = name_hashes[kinds] * (cover == 1)
    return bag, np.bincount(graph.element_nodes, whole, len(graph.parent)).astype(np.intp)


def _leading_words(words: Words, graph: Graph) -> Bag:
    count = len(graph.leaves)
    per_leaf = np.bincount(words.strings, minlength=count + 2)
    rank = np.arange(len(words.strings)) - (per_leaf.cumsum() - per_leaf)[words.strings]
    chosen = np.flatnonzero((rank < _LEADING_WORDS) & (words.strings < count))
    leaves = words.strings[chosen]
    weights = (per_leaf.clip(1, _LEADING_WORDS) ** -0.5).astype(np.float32)
    return Bag(graph.leaves[leaves], words.hashes[chosen], weights[leaves])
