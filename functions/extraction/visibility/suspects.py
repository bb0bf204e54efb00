"""Picks out the few elements that something might hide, so that the cascade runs for those alone."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property

from selectolax.lexbor import LexborNode

from functions.extraction.visibility.boxes import concealment, is_indented_away, opacity, transformation
from functions.extraction.visibility.cascade import UNDISPLAYED_TAGS, Cascade, inline_body
from functions.extraction.visibility.colours import BLACK, WHITE, Colour, blends, colour
from functions.extraction.visibility.declarations import Style, parse
from functions.extraction.visibility.elements import Element, Page
from functions.extraction.visibility.ink import SMALLEST_TYPE
from functions.extraction.visibility.lengths import FONT_SIZE, length
from functions.extraction.visibility.sheets import Sheet
from functions.extraction.visibility.syntax import split, unescape

DISPLAY, BOX, INK, ARIA = 1, 2, 4, 8
"""What may hide an element: `display`, something else about its box, its text's size or colour, or `aria-hidden`."""

_LARGE = r"(?=[^;]{0,200}?(?:[5-9]\d\d|\d{4}|\d\d(?:r?em|v|in|cm|pc|ch|ex)|\d{3}[^p]|\de\d|var\(|\*))"
_WORTH_PARSING = re.compile(
    r";\s*+(?:-webkit-)?("
    r"display\s*+:\s*+(?:none|var|table-col)|(?:content-)?visibility\s*+:\s*+[hcv](?!isible)"
    r"|(?:opacity|zoom|scale|rotate|filter|clip|clip-path|mask|mask-image|transform|translate|text-indent)\s*+:"
    r"|font(?:-size)?\s*+:(?!\s*+(?:[1-9]\d++(?:\.\d++)?p[xt]|[1-9][\d.]*+r?em|inherit))"
    r"|(?:max-)?(?:width|height|inline-size|block-size)\s*+:\s*+(?:[-+]?[012]?(?:\.\d++)?(?:[a-z%]|\s*+(?:[;!]|$))(?<!a))"
    rf"|(?:left|right|top|bottom|inset[-a-z]*+|margin[-a-z]*+)\s*+:{_LARGE}"
    r")([^;]*+)"
)
_COLOURS = re.compile(r";\s*+(color|-webkit-text-fill-color|background(?:-color)?)\s*+:\s*+([^;!]*+)")
_DEFINITION = re.compile(r";\s*+(--[^\s:;]++)\s*+:\s*+([^;!]*+)")
_VARIABLE = re.compile(r"var\(\s*+([^\s,()]++)\s*+(?:,((?:[^()]|\([^()]*+\))*+))?\)")
_MOST_READINGS = 24
_MOST_COLOURS = 256
_PHRASE, _SENTENCE = 16, 40
_FEW_RULES = 80
_UNDISPLAYED = ",".join(["[hidden]", "[popover]", *UNDISPLAYED_TAGS])
_COLOURED = "font[color],[bgcolor],body[text]"
_WORST_CASE = {"position": "fixed", "overflow-x": "hidden", "backface-visibility": "hidden", "white-space": "nowrap"}


def find_suspects(page: Page, sheet: Sheet, cascade: Cascade, *, unseen_styles: bool) -> dict[Element, int]:
    inline = [(inline_body(text), nodes) for text, nodes in page.values("style").items()]
    triage = _Triage([rule.body for rule in sheet.rules] + [body for body, _ in inline], sheet)
    suspects: dict[Element, int] = {}

    def add(nodes: Iterable[LexborNode], kinds: int, accepts: Callable[[Element], bool] | None = None) -> None:
        for node in nodes:
            if _has_content(node) or (kinds & (DISPLAY | BOX) and node.tag == "img"):
                element = page.element(node)
                if kinds & ~suspects.get(element, 0) and (accepts is None or accepts(element)):
                    suspects[element] = suspects.get(element, 0) | kinds

    add(page.find(_UNDISPLAYED), DISPLAY)
    add([node for node in page.find(_UNDISPLAYED) if node.attrs.get("hidden")], BOX)
    add(page.find("[aria-hidden=true i]"), ARIA)
    add(page.find(_COLOURED), INK)
    # In a whole site's styles nearly every colour is also some background, mostly on menus and buttons.
    thorough = not unseen_styles and len(sheet.rules) <= _FEW_RULES
    for body, nodes in inline:
        if kinds := triage.kinds(body):
            add(nodes, kinds)
        if "color" in body or "background" in body or "\\" in body:
            worded = nodes if thorough else [node for node in nodes if _has_text(node, _PHRASE)]
            if worded and triage.may_blend(body):
                add(worded, INK)
    for rule in sheet.rules:
        kinds = triage.kinds(rule.body)
        blending = triage.may_blend(rule.body) if thorough else triage.blends_alone(rule.body)
        if kinds or blending:
            for selector in map(cascade.selector, rule.selectors):
                nodes = selector.reach()
                if kinds:
                    add(nodes, kinds, selector.matches)
                if blending:
                    add(
                        nodes if thorough else [node for node in nodes if _has_text(node, _SENTENCE)],
                        INK,
                        selector.matches,
                    )
    return suspects


def _has_content(node: LexborNode) -> bool:
    """Most of what a page hides is icons and empty boxes."""
    first = node.first_child
    if first is None or node.tag == "svg":
        return False
    return first.next is not None or not (first.is_empty_text_node or first.tag == "svg")


def _has_text(node: LexborNode | None, least: int) -> bool:
    """Whether it has that much text of its own, or its first descendants have."""
    for _ in range(4):
        if node is None or len(node.text(deep=False, strip=True)) >= least:
            break
        node = next(node.iter(), None)
    return node is not None


class _Triage:
    """Judges declarations out of context, erring towards suspicion."""

    def __init__(self, bodies: list[str], sheet: Sheet) -> None:
        self._text = text = unescape("".join(bodies))
        self._kinds: dict[str, int] = {}
        self._variables: dict[str, set[str]] = {}
        for name, value in _DEFINITION.findall(text) if "var(" in text else ():
            self._variables.setdefault(name, set()).add(value.strip())
        self._known_colours: dict[str, list[Colour]] = {}
        self._clashes: dict[tuple[str, str], bool] = {}
        self._vanishing: set[str] = set()
        if "forwards" in text or "both" in text:
            ends = {name: frames.get("to", frames.get("100%", "")) for name, frames in sheet.keyframes.items()}
            self._vanishing = {name for name, end in ends.items() if self.kinds(";" + end)}

    def kinds(self, body: str) -> int:
        kinds = 0
        for start, rest in _WORTH_PARSING.findall(unescape(body)):
            declaration = start + rest
            if declaration not in self._kinds:
                readings = self._readings(declaration)
                found = DISPLAY | BOX | INK if readings is None else 0
                for reading in readings or ():
                    normal, important = parse(reading)
                    found |= _kinds(normal or important)
                self._kinds[declaration] = found
            kinds |= self._kinds[declaration]
        if "animation" in body and not self._vanishing.isdisjoint(re.split(r"[\s:;,]", body)):
            kinds |= BOX
        return kinds

    def may_blend(self, body: str) -> bool:
        """Whether it sets a colour that some other colour on the page could hide."""
        return any(map(self._clashing, _COLOURS.findall(unescape(body))))

    def blends_alone(self, body: str) -> bool:
        """Whether its text colour is lost on its own background, or on white."""
        inks: list[Colour] = []
        grounds: list[Colour] = []
        for name, value in _COLOURS.findall(unescape(body)) if "color" in body else ():
            (grounds if name.startswith("background") else inks).extend(self._colours(name, value))
        return any(blends(ink, ground if ground[3] else WHITE) for ink in inks for ground in grounds or [WHITE])

    @cached_property
    def _palette(self) -> tuple[set[Colour], set[Colour]]:
        """Every text colour and every background colour."""
        inks, grounds = {BLACK}, {WHITE}
        for name, value in set(_COLOURS.findall(self._text)):
            (grounds if name.startswith("background") else inks).update(
                found for found in self._colours(name, value) if found[3]
            )
        return inks, grounds

    def _clashing(self, declaration: tuple[str, str]) -> bool:
        if declaration not in self._clashes:
            colours, (inks, grounds) = self._colours(*declaration), self._palette
            if "currentcolor" in declaration[1] or len(inks) + len(grounds) > _MOST_COLOURS:
                clash = True
            elif declaration[0].startswith("background"):
                clash = any(ground[3] and blends(ink, ground) for ground in colours for ink in inks)
            else:
                clash = any(blends(ink, ground) for ink in colours for ground in grounds)
            self._clashes[declaration] = clash
        return self._clashes[declaration]

    def _colours(self, name: str, value: str) -> list[Colour]:
        if value not in self._known_colours:
            readings = [reading.strip() for reading in self._readings(value) or ["transparent"]]
            # The shorthand has its colour among other words.
            words = [word for reading in readings for word in (split(reading) if name == "background" else [reading])]
            self._known_colours[value] = list(filter(None, map(colour, words)))
        return self._known_colours[value]

    def _readings(self, text: str) -> list[str] | None:
        """The text with each value that its variables have anywhere on the page, or None if they are too many."""
        done, waiting = [], [text]
        for _ in range(_MOST_READINGS):
            text = waiting.pop()
            if use := _VARIABLE.search(text, 0, 1000):
                values = self._variables.get(use[1], set())
                if len(values) > _MOST_READINGS:
                    return None
                waiting += [
                    text[: use.start()] + value.strip() + text[use.end() :]
                    for value in (*values, use[2])
                    if value is not None
                ]
            else:
                done.append(text)
            if not waiting:
                return done
        return None


def _kinds(style: Style) -> int:
    if "font-size" in style:
        # A relative size may be one of several that multiply.
        size = length(style["font-size"], FONT_SIZE / 2.5, FONT_SIZE / 2.5, FONT_SIZE / 2)
        return INK if size is not None and size < SMALLEST_TYPE else 0
    if style.get("display") == "none":
        return DISPLAY
    worst = _WORST_CASE | style
    if "text-indent" in style:
        return INK if is_indented_away(worst) else 0
    if concealment(worst, "div"):
        return BOX
    return INK if opacity(style) <= 0.25 or transformation(style)[0] <= 0.3 else 0
