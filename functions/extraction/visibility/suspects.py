"""Picks out the few elements that something might hide, so that the cascade runs for those alone."""

import re
from collections.abc import Callable, Iterable

from selectolax.lexbor import LexborNode

from functions.extraction.visibility.boxes import concealment, is_indented_away, opacity, transformation
from functions.extraction.visibility.cascade import Cascade, inline_body
from functions.extraction.visibility.colours import BLACK, WHITE, Colour, blends, colour
from functions.extraction.visibility.declarations import Style, parse
from functions.extraction.visibility.elements import Element, Page
from functions.extraction.visibility.ink import SMALLEST_TYPE
from functions.extraction.visibility.lengths import FONT_SIZE, length
from functions.extraction.visibility.sheets import Sheet
from functions.extraction.visibility.syntax import unescape

BOX, INK = 1, 2
"""What may be hidden: the element's box, or only its text."""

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
_SENTENCE = 40
_BY_MARKUP = (
    "[hidden],[aria-hidden=true i],[popover],dialog,datalist,noembed,noframes,rp,font[color],[bgcolor],body[text]"
)
_WORST_CASE = {"position": "fixed", "overflow-x": "hidden", "backface-visibility": "hidden", "white-space": "nowrap"}


def find_suspects(page: Page, sheet: Sheet, cascade: Cascade, *, unseen_styles: bool) -> dict[Element, int]:
    inline = [(inline_body(text), nodes) for text, nodes in page.values("style").items()]
    triage = _Triage([rule.body for rule in sheet.rules] + [body for body, _ in inline], sheet)
    suspects: dict[Element, int] = {}

    def add(nodes: Iterable[LexborNode], kinds: int, accepts: Callable[[Element], bool] | None = None) -> None:
        for node in nodes:
            if (node.first_child is not None and node.tag != "svg") or node.tag == "img":
                element = page.element(node)
                if kinds & ~suspects.get(element, 0) and (accepts is None or accepts(element)):
                    suspects[element] = suspects.get(element, 0) | kinds

    for node in page.find(_BY_MARKUP):
        add([node], BOX | INK if node.tag in ("font", "body") or "bgcolor" in node.attrs else BOX)
    for body, nodes in inline:
        if kinds := triage.kinds(body) | (INK if triage.may_blend(body, alone=False) else 0):
            add(nodes, kinds)
    for rule in sheet.rules:
        kinds = triage.kinds(rule.body)
        if kinds or triage.may_blend(rule.body, alone=unseen_styles):
            for selector in map(cascade.selector, rule.selectors):
                nodes = selector.reach()
                if not kinds and unseen_styles:  # menus and buttons take their grounds from files that we lack
                    nodes = [
                        node for node in nodes if len(node.text(deep=False).strip()) >= _SENTENCE or node.tag == "div"
                    ]
                add(nodes, kinds or INK, selector.matches)
    return suspects


class _Triage:
    """Judges declarations out of context, erring towards suspicion."""

    def __init__(self, bodies: list[str], sheet: Sheet) -> None:
        text = unescape("".join(bodies))
        self._kinds: dict[str, int] = {}
        self._variables: dict[str, set[str]] = {}
        for name, value in _DEFINITION.findall(text) if "var(" in text else ():
            self._variables.setdefault(name, set()).add(value.strip())
        self._declared = {declaration: self._colours(*declaration) for declaration in set(_COLOURS.findall(text))}
        self._inks, self._grounds = {BLACK}, {WHITE}
        for (name, _), colours in self._declared.items():
            (self._grounds if name.startswith("background") else self._inks).update(colours)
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
                found = BOX | INK if readings is None else 0
                for reading in readings or ():
                    normal, important = parse(reading)
                    found |= _kinds(normal or important)
                self._kinds[declaration] = found
            kinds |= self._kinds[declaration]
        if "animation" in body and not self._vanishing.isdisjoint(re.split(r"[\s:;,]", body)):
            kinds |= BOX
        return kinds

    def may_blend(self, body: str, *, alone: bool) -> bool:
        """Whether it sets a colour that another colour on the page could hide, or with `alone`, white or its own."""
        declarations = _COLOURS.findall(unescape(body))
        if alone:
            inks = [ink for found in declarations if found[0][0] != "b" for ink in self._declared.get(found, ())]
            grounds = [
                ground for found in declarations if found[0][0] == "b" for ground in self._declared.get(found, ())
            ]
            return any(blends(ink, ground) for ink in inks for ground in [g for g in grounds if g[3]] or [WHITE])
        return any(map(self._clashing, declarations))

    def _clashing(self, declaration: tuple[str, str]) -> bool:
        if declaration not in self._clashes:
            colours = self._declared.get(declaration, [])
            if "currentcolor" in declaration[1] or len(self._inks) + len(self._grounds) > _MOST_COLOURS:
                clash = True
            elif declaration[0].startswith("background"):
                clash = any(ground[3] and blends(ink, ground) for ground in colours for ink in self._inks if ink[3])
            else:
                clash = any(blends(ink, ground) for ink in colours for ground in self._grounds if ground[3])
            self._clashes[declaration] = clash
        return self._clashes[declaration]

    def _colours(self, name: str, value: str) -> list[Colour]:
        readings = [reading.strip() for reading in self._readings(value) or ["transparent"]]
        if name == "background":
            readings = [
                parse(f"background:{reading}")[0].get("background-color", "") if " " in reading else reading
                for reading in readings
            ]
        return list(filter(None, map(colour, readings)))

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
    worst = _WORST_CASE | style
    if "text-indent" in style:
        return INK if is_indented_away(worst) else 0
    if style.get("visibility") in ("hidden", "collapse") or concealment(worst, "div"):
        return BOX
    return INK if opacity(style) <= 0.4 or transformation(style)[0] <= 0.5 else 0
