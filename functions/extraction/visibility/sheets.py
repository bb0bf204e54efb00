"""Reads a page's `<style>` elements into the rules that could apply to it, leaving their text unparsed."""

import re
from typing import NamedTuple

from functions.extraction.visibility.conditions import container_matches, media_matches, supports
from functions.extraction.visibility.elements import Page
from functions.extraction.visibility.syntax import IDENT, STRING, split, unescape, without_comments

Layer = tuple[int, ...]
"""Sorts as cascade layers do."""

_LAST = 1 << 30
UNLAYERED: Layer = (_LAST,)

_NAMES = re.compile(rf"[.#@]{IDENT}")
_FIRST_NAME = re.compile(r"[^.#(\[\\]*+([.#][-\w]++)(?!\\)")
_NEVER = re.compile(r":(?<!\\:)(?::|before|after|hover|focus|active|visited|host)")
_ESCAPED_BRACKET = re.compile(r"\\([()\[\]])")
_ATTRIBUTE = re.compile(rf"""\[\s*+(?:([a-z][-a-z0-9]*+)(?![\w\\]))?(?:[^\]\["']++|{STRING})*+\]""")
_BRACKETS = re.compile(r"\([^()]*+\)")
_AT_RULE = re.compile(r"@(?:-webkit-)?([-\w]*)(.*)", re.DOTALL)
_DEEPEST = 32
_MOST_NESTED_TEXT = 8192  # each level of nesting can multiply a selector list


class Rule(NamedTuple):
    selectors: list[str]
    body: str
    """Lower case, with a semicolon before each declaration."""
    layer: Layer
    order: int


class _Block(NamedTuple):
    """What the blocks around a rule mean for it."""

    applies: bool = True
    layer: Layer = UNLAYERED
    selector: str = ""
    frames: dict[str, str] | None = None


_SKIPPED = _Block(applies=False)


class Sheet:
    """The rules whose conditions hold and whose classes, ids and attributes are all on the page."""

    def __init__(self, page: Page) -> None:
        self.rules: list[Rule] = []
        self.keyframes: dict[str, dict[str, str]] = {}
        self._page = page
        self._live: dict[str, list[str]] = {}
        self._layers: dict[tuple[Layer, str], Layer] = {}

    def read(self, css: str) -> None:
        names, first_name = self._page.named, _FIRST_NAME.match
        block = _Block()
        around: list[_Block] = []
        plain = True
        for piece in without_comments(css).replace("<!--", "").split("}"):
            head, brace, body = piece.partition("{")
            if brace and "{" not in body and "@" not in head:
                # Nearly every piece is one whole rule, and nearly every rule is for something that the page lacks.
                if plain:
                    first = first_name(head)
                    if first is None or first[1] in names or "," in head:
                        self._add(head, body, block.layer)
                    continue
                if not block.applies:
                    continue
            *heads, body = piece.split("{")
            for head in heads:
                around.append(block)
                block = self._open(head, block) if block.applies and len(around) < _DEEPEST else _SKIPPED
            if block.selector:
                self._add(block.selector, body, block.layer)
            elif block.frames is not None and heads:
                block.frames.update(dict.fromkeys(heads[-1].lower().replace(",", " ").split(), body.lower()))
            if around:
                block = around.pop()
            plain = block.applies and not block.selector and block.frames is None

    def _open(self, head: str, outer: _Block) -> _Block:
        *statements, head = split(head, ";") if ";" in head else [head]
        if outer.selector:
            self._add(outer.selector, ";".join(statements), outer.layer)
        for statement in statements:
            if (words := statement.replace(",", " ").split())[:1] == ["@layer"]:
                for name in words[1:]:
                    self._layer(outer.layer, name)
        head = head.strip()
        if outer.frames is not None:
            return outer
        at_rule = _AT_RULE.match(head)
        if at_rule is None:
            return _nested(head, outer)
        name, prelude = at_rule[1].lower(), at_rule[2].strip().lower()
        match name:
            case "media" if media_matches(prelude):
                return outer
            case "supports" if supports(prelude):
                return outer
            case "container" if container_matches(prelude):
                return outer
            case "layer":
                layer = self._layer(outer.layer, prelude or str(len(self._layers)))
                return _Block(layer=layer, selector=outer.selector)
            case "scope" if prelude.startswith("("):
                return _nested(f":where{split(at_rule[2])[0]}", outer)
            case "keyframes":
                self.keyframes[prelude] = {}
                return _Block(frames=self.keyframes[prelude])
        return _SKIPPED

    def _layer(self, layer: Layer, path: str) -> Layer:
        for name in path.split(".")[:_DEEPEST]:
            layer = self._layers.setdefault((layer, name), (*layer[:-1], len(self._layers), _LAST))
        return layer

    def _add(self, head: str, body: str, layer: Layer) -> None:
        selectors = self._live.get(head)
        if selectors is None:
            selectors = self._live[head] = self._possible(head)
        if selectors and body:
            self.rules.append(Rule(selectors, as_body(body), layer, len(self.rules)))

    def _possible(self, head: str) -> list[str]:
        names, selectors = self._page.named, []
        for selector in split(head, ",") if "," in head else (head,):
            first = _FIRST_NAME.match(selector)
            if first is None or first[1] in names:
                bare = outline(selector)
                if ":" in bare and _NEVER.search(bare):
                    continue
                if all(map(self._page.has if "@" in bare else names.__contains__, names_in(bare))):
                    selectors.append(selector)
        return selectors


def names_in(outlined: str) -> list[str]:
    """The `.classes`, `#ids` and `@attributes` that a selector cannot match without."""
    names = _NAMES.findall(outlined)
    return list(map(unescape, names)) if "\\" in outlined else names


def as_body(declarations: str) -> str:
    return ";" + declarations.lower()


def outline(selector: str) -> str:
    """A selector with `@name` for each attribute test and without the arguments of pseudo-classes."""
    if "(" not in selector and "[" not in selector:
        return selector
    selector = _ESCAPED_BRACKET.sub(lambda match: f"\\{ord(match[1]):06x}", selector) if "\\" in selector else selector
    if "[" in selector:
        selector = _ATTRIBUTE.sub(lambda match: f"@{match[1] or ''}%", selector)
    for _ in range(_DEEPEST):
        selector, count = _BRACKETS.subn("%", selector)
        if not count or "(" not in selector:
            break
    return selector


def _nested(head: str, outer: _Block) -> _Block:
    if outer.selector:
        parents, parts = split(outer.selector, ","), split(head.replace(":scope", "&"), ",")
        if len(outer.selector) * (len(parts) + head.count("&")) + len(parents) * len(head) > _MOST_NESTED_TEXT:
            return _SKIPPED
        parts = [part if "&" in part else f"& {part}" for part in parts]
        head = ",".join([part.replace("&", parent.strip()) for parent in parents for part in parts])
    return _Block(layer=outer.layer, selector=head) if head else _SKIPPED
