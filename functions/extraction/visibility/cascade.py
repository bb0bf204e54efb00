"""The cascade, worked out for one element at a time."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache

from functions.extraction.visibility.declarations import INHERITING, Style, longhands, parse, topic_pattern
from functions.extraction.visibility.elements import Element, Page, signature
from functions.extraction.visibility.selectors import Selector
from functions.extraction.visibility.sheets import Rule, Sheet, as_body, names_in, outline
from functions.extraction.visibility.syntax import ESCAPE, closing, split, unescape, without_comments

UNDISPLAYED_TAGS = ("dialog", "datalist", "noembed", "noframes", "rp")

_COMBINATOR = re.compile(r"[\s>+~]")
_TAG = re.compile(r"[-\w]++(?!\\)")
_CROWD = 200
"""With more rules than this for one key, each finds its own elements rather than every element trying them all."""
_MOST_SUBSTITUTIONS, _LONGEST_VALUE = 32, 4096
_INHERITED = ("color", "font-size", "visibility", "text-fill-color", "text-indent")


_Entry = tuple[int, str, Rule]
"""A selector with its signature and its rule."""


@dataclass(slots=True)
class _Bucket:
    shared: list[_Entry] = field(default_factory=list)
    by_node: dict[int, list[_Entry]] | None = None


class Cascade:
    """Each question has a topic, and only the rules and declarations on that topic are read for it."""

    def __init__(self, page: Page, sheet: Sheet) -> None:
        self._page = page
        self._sheet = sheet
        self._selectors: dict[str, Selector] = {}
        self._indexes: dict[str, dict[str, _Bucket]] = {}
        self._merged: dict[tuple[object, ...], Style] = {}
        self._styles: dict[tuple[Element, str], Style] = {}
        self._resolved: dict[int, Style] = {}
        self._variables: dict[str, dict[Element, str | None]] = {}

    def selector(self, text: str) -> Selector:
        if text not in self._selectors:
            self._selectors[text] = Selector(text, self._page)
        return self._selectors[text]

    def style(self, element: Element, topic: str) -> Style:
        """What wins on the element itself, with variables filled in. A property that it inherits is absent."""
        style = self._styles.get((element, topic))
        if style is None:
            declared = self._declarations(element, topic)
            style = self._resolved.get(id(declared))
            if style is None:
                style = self._resolve(declared, element)
                if "animation" in style or "animation-name" in style:
                    self._animate(style, element)
                if not any("var(" in value for value in declared.values()):
                    self._resolved[id(declared)] = style
            self._styles[element, topic] = style
        return style

    def value(self, element: Element, name: str) -> str | None:
        """One property that no shorthand sets, which is much cheaper than the whole style."""
        value = self._declarations(element, name).get(name)
        return value and self._resolve({name: value}, element).get(name)

    def _resolve(self, declared: Style, element: Element) -> Style:
        style = {}
        for name, value in declared.items():
            if name.startswith("--"):
                continue
            if "var(" in value:
                written, _, value = value.partition(":")
                value = longhands(written, self._substitute(value, element)).get(name, "unset")
            if value not in INHERITING and (value != "initial" or name in _INHERITED):
                style[name] = value
        return style

    def _declarations(self, element: Element, topic: str) -> Style:
        """Elements that match the same rules share one answer."""
        index, lacking, matched = self._index(topic), ~element.names, []
        for key in element.keys & index.keys():
            for names, text, rule in self._entries(index[key], element):
                if not names & lacking and (selector := self.selector(text)).matches(element):
                    matched.append((rule.layer, selector.specificity, rule.order))
        matched.sort()
        inline, defaults = element.get("style"), _defaults(element)
        case = (topic, inline, *defaults.items(), *matched)
        if case not in self._merged:
            blocks = [(layer, parse(self._sheet.rules[order].body, topic)) for layer, _, order in matched]
            own = parse(inline_body(inline), topic)
            declared = self._merged[case] = defaults
            for _, (normal, _) in blocks:
                declared |= normal
            declared |= own[0]
            # For !important the order of layers is reversed.
            for _, (_, important) in sorted(blocks, key=lambda block: block[0], reverse=True):
                declared |= important
            declared |= own[1]
        return self._merged[case]

    def _index(self, topic: str) -> dict[str, _Bucket]:
        if topic not in self._indexes:
            index = self._indexes[topic] = defaultdict(_Bucket)
            mentions = topic_pattern(topic).search
            for rule in self._sheet.rules:
                if mentions(rule.body):
                    for text in rule.selectors:
                        key, names = _filing(text)
                        index[key].shared.append((names, text, rule))
        return self._indexes[topic]

    def _entries(self, bucket: _Bucket, element: Element) -> list[_Entry]:
        if bucket.by_node is None:
            bucket.by_node = {}
            if len(bucket.shared) > _CROWD:
                entries, bucket.shared = bucket.shared, []
                for entry in entries:
                    if (selector := self.selector(entry[1])).is_narrow:
                        for node in selector.reach():
                            bucket.by_node.setdefault(node.mem_id, []).append(entry)
                    else:
                        bucket.shared.append(entry)
        self._page.spend(len(bucket.shared))
        return bucket.shared + bucket.by_node.get(element.node.mem_id, []) if bucket.by_node else bucket.shared

    def _substitute(self, value: str, element: Element) -> str:
        """The value without its `var()`s, or nothing if one is undefined or circular."""
        for _ in range(_MOST_SUBSTITUTIONS):
            start = value.find("var(")
            if start < 0:
                return value.strip()
            end = closing(value, start + 4)
            name, comma, fallback = value[start + 4 : end].partition(",")
            found = self._variable(name.strip(), element)
            if (found is None and not comma) or len(value) > _LONGEST_VALUE:
                break
            value = value[:start] + (fallback.strip() if found is None else found) + value[end + 1 :]
        return ""

    def _variable(self, name: str, element: Element | None) -> str | None:
        known, passed, value = self._variables.setdefault(name, {}), [], None
        while element is not None and element not in known:
            passed.append(element)
            value = self._declarations(element, "--").get(name)
            if value is not None and value not in INHERITING:
                break
            element = element.parent
        else:
            value = known[element] if element else None
        known.update(dict.fromkeys(passed, value))
        self._page.spend(len(passed))
        return None if value == "initial" else value

    def _animate(self, style: Style, element: Element) -> None:
        """Leave the style as its animations do: at their last frame, or with nothing fixed if they never end."""
        longhand = " ".join([value for name, value in style.items() if name.startswith("animation-")])
        for animation in split(style.get("animation", ""), ","):
            words = f"{animation} {longhand}".replace(",", " ").split()
            for frames in filter(None, map(self._sheet.keyframes.get, words)):
                if "infinite" in words:
                    for body in frames.values():
                        for name in parse(body)[0]:
                            style.pop(name, None)
                elif "forwards" in words or "both" in words:
                    ends = ("from", "0%") if "reverse" in words else ("to", "100%")
                    for end in ends:
                        style.update(self._resolve(parse(frames.get(end, ""))[0], element))
                style["animation"] = "none"


def inline_body(attribute: str) -> str:
    return as_body(without_comments(attribute) if "/*" in attribute else attribute)


@lru_cache(maxsize=1024)
def _filing(selector: str) -> tuple[str, int]:
    """A key that every element it matches has, and the signature of the names that it or its ancestors must have."""
    bare = outline(selector).strip()
    if "\\" in bare:
        bare = re.sub(ESCAPE, lambda match: f"\\{ord(unescape(match[0])[0]):06x}", bare)
    subject = _COMBINATOR.split(bare)[-1]
    own = names_in(subject)
    names = signature(own if "+" in bare or "~" in bare else names_in(bare))
    if own:
        return min(own), names
    tag = _TAG.match(subject)
    return tag[0].lower() if tag else "html" if subject.startswith(":root") else "*", names


def _defaults(element: Element) -> Style:
    """What a browser's own stylesheet and the presentational attributes say."""
    attributes, tag = element.attributes, element.tag
    style: Style = {}
    is_closed = "popover" in attributes or tag in UNDISPLAYED_TAGS
    if "hidden" in attributes and element.get("hidden").lower() == "until-found":
        style["content-visibility"] = "hidden"
    elif "hidden" in attributes or (is_closed and "open" not in attributes):
        style["display"] = "none"
    if tag == "a" and "href" in attributes:
        style["color"] = "#00e"
    elif tag in ("button", "mark"):
        style |= {"color": "black", "background-color": "#ff0" if tag == "mark" else "#efefef"}
    elif tag in ("font", "body", "table", "tr", "td", "th", "tbody", "thead", "marquee"):
        if tag in ("font", "body"):
            style |= _legacy_colour("color", element.get("color" if tag == "font" else "text"))
        if tag != "font":
            style |= _legacy_colour("background-color", element.get("bgcolor"))
            style |= {"background-image": "url()"} if element.get("background") else {}
    return style


def _legacy_colour(name: str, value: str) -> Style:
    value = value.strip().lower()
    return longhands(name, value) or longhands(name, "#" + value)
