"""The cascade, worked out for one element at a time."""

import re
from dataclasses import dataclass, field

from functions.extraction.visibility.declarations import INHERITING, Style, longhands, parse
from functions.extraction.visibility.elements import Element, Page
from functions.extraction.visibility.selectors import Selector
from functions.extraction.visibility.sheets import Rule, Sheet, as_body, outline
from functions.extraction.visibility.syntax import IDENT, closing, split, unescape, without_comments

_LAST_COMPOUND = re.compile(r"(?:\\[0-9a-fA-F]{1,6}\s?|\\.|[^\s>+~])++")
_NAME = re.compile(rf"[.#]{IDENT}")
_TAG = re.compile(r"[-\w]+")
_NEVER = re.compile(r"::|(?<!\\):(?:before|after|hover|focus|active|visited)")
_CROWD = 64
"""With more rules than this for one key, each finds its own elements rather than every element trying them all."""
_MOST_SUBSTITUTIONS, _LONGEST_VALUE = 32, 4096
_INHERITED = ("color", "font-size", "visibility", "text-fill-color", "text-indent")


@dataclass(slots=True)
class _Bucket:
    waiting: list[tuple[str, Rule]] = field(default_factory=list)
    shared: list[tuple[Selector, Rule]] = field(default_factory=list)
    by_node: dict[int, list[tuple[Selector, Rule]]] = field(default_factory=dict)


class Cascade:
    def __init__(self, page: Page, sheet: Sheet) -> None:
        self._page = page
        self._keyframes = sheet.keyframes
        self._selectors: dict[str, Selector] = {}
        self._declared: dict[Element, Style] = {}
        self._styles: dict[Element, Style] = {}
        self._variables: dict[str, dict[Element, str | None]] = {}
        self._buckets: dict[str, _Bucket] = {}
        for rule in sheet.rules:
            for text in rule.selectors:
                if key := _subject_key(text):
                    if key not in self._buckets:
                        self._buckets[key] = _Bucket()
                    self._buckets[key].waiting.append((text, rule))

    def selector(self, text: str) -> Selector:
        if text not in self._selectors:
            self._selectors[text] = Selector(text, self._page)
        return self._selectors[text]

    def style(self, element: Element) -> Style:
        """What wins on the element itself, with variables filled in. A property that it inherits is absent."""
        style = self._styles.get(element)
        if style is None:
            style = self._styles[element] = self._resolve(self._declarations(element), element)
            if "animation" in style or "animation-name" in style:
                self._animate(style, element)
        return style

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

    def _declarations(self, element: Element) -> Style:
        if element in self._declared:
            return self._declared[element]
        matched = []
        for key in element.keys:
            if bucket := self._buckets.get(key):
                for selector, rule in self._rules(bucket, element):
                    if selector.matches(element):
                        matched.append((rule.layer, selector.specificity, rule.order, parse(rule.body)))
        matched.sort(key=lambda entry: entry[:3])
        declared = self._declared[element] = _defaults(element)
        inline = parse(inline_body(text)) if (text := element.attributes.get("style")) else ({}, {})
        for *_, (normal, _) in matched:
            declared.update(normal)
        declared.update(inline[0])
        # For !important the order of layers is reversed.
        for *_, (_, important) in sorted(matched, key=lambda entry: entry[0], reverse=True):
            declared.update(important)
        declared.update(inline[1])
        return declared

    def _rules(self, bucket: _Bucket, element: Element) -> list[tuple[Selector, Rule]]:
        if bucket.waiting:
            entries, bucket.waiting = [(self.selector(text), rule) for text, rule in bucket.waiting], []
            for entry in entries:
                if len(entries) > _CROWD and entry[0].is_narrow:
                    for node in entry[0].reach():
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
            value = self._declarations(element).get(name)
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
            for frames in filter(None, map(self._keyframes.get, words)):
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


def _subject_key(selector: str) -> str | None:
    """Something that every element which the selector matches has, or None if it cannot match."""
    if ":" in selector or "[" in selector:
        selector = outline(selector)
        if _NEVER.search(selector):
            return None
    compounds = _LAST_COMPOUND.findall(selector)
    if not compounds:
        return None
    if name := _NAME.search(compounds[-1]):
        return unescape(name[0])
    if tag := _TAG.match(compounds[-1]):
        return "*" if "\\" in compounds[-1] else tag[0].lower()
    return "html" if compounds[-1].startswith(":root") else "*"


def _defaults(element: Element) -> Style:
    """What a browser's own stylesheet and the presentational attributes say."""
    attributes, tag = element.attributes, element.tag
    style: Style = {}
    if "hidden" in attributes and element.get("hidden").lower() == "until-found":
        style["content-visibility"] = "hidden"
    elif "hidden" in attributes or (("popover" in attributes or tag == "dialog") and "open" not in attributes):
        style["display"] = "none"
    elif tag in ("datalist", "noembed", "noframes", "rp"):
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
