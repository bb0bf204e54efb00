"""Code blocks as their authors typed them, whatever a highlighter made of them."""

import re

from selectolax.lexbor import LexborNode

from functions.extraction.layout import Layout

_GUTTER = re.compile(
    r"(?:^|[\s_-])(?:gutters?|line-?nos?|linenodiv|line[-_]?num(?:ber)?|line-numbers-(?:rows|wrapper)|lnt?"
    r"|ln-numbers|blob-num|nums|copy-?(?:button|btn)|toolbar)(?:\s|$)",
    re.IGNORECASE,
)
_LINE = re.compile(r"(?:^|\s)(?:line|code-line|token-line|cm-line|ec-line)(?:\s|$)")
_LINE_TAGS = frozenset({"div", "p", "li", "tr", "pre"})
_NOT_CODE = frozenset({"button", "script", "style", "svg", "textarea", "template", "select", "-comment"})
_NAMED_LANGUAGE = re.compile(
    r"(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|brush:\s*|sourceCode\s+|hljs\s+(?!lang))([\w+#-]+)"
)
_NO_LANGUAGE = frozenset({"none", "default", "plain", "plaintext", "text", "undefined", "auto", "nohighlight", "wrap"})
_NAMED_CODE = re.compile(r"code|highlight|blob|syntax")
_EDITORS = frozenset({"cm-content", "CodeMirror-code", "view-lines", "w3-code"})
_MONOSPACED_LINES = re.compile(r"white-space:\s*pre")


def is_code_block(layout: Layout, element: int) -> bool:
    """Whether a block element other than `<pre>` holds a listing: an editor, or a table with line numbers."""
    if layout.tags[element] == "table":
        return _is_numbered_listing(layout, element)
    names, style = layout.attribute(element, "class"), layout.attribute(element, "style")
    if style and "monospace" in style and _MONOSPACED_LINES.search(style):
        return True
    if not _EDITORS.isdisjoint(names.split()):
        return True
    if not _NAMED_CODE.search(names.lower()):
        return False
    lines = layout.children(element)
    return len(lines) > 1 and all(_LINE.search(layout.attribute(line, "class")) for line in lines)


def _is_numbered_listing(layout: Layout, table: int) -> bool:
    nearby = layout.descendants(table)[:6]
    cell = next((element for element in nearby if layout.tags[element] in ("td", "th")), 0)
    code = layout.end_elements[cell]
    if not cell or layout.tags[cell] == "th" or code >= layout.end_elements[layout.parents[cell]]:
        return False
    if layout.end_elements[code] != layout.end_elements[layout.parents[cell]]:
        return False
    numbers = "".join("".join(layout.pieces[layout.first_pieces[cell] : layout.end_pieces[cell]]).split())
    if numbers and not numbers.isdigit():
        return False
    has_pre = any(layout.tags[element] == "pre" for element in layout.descendants(code)[:3])
    named = _GUTTER.search(layout.attribute(cell, "class")) and _NAMED_CODE.search(layout.attribute(code, "class"))
    return bool(named or (numbers and has_pre))


def source_of(root: LexborNode) -> str:
    out: list[str] = []
    stack: list[tuple[LexborNode | None, int]] = []
    node = root.first_child
    ended_line = False
    while node is not None or stack:
        if node is None:
            node, line_start = stack.pop()
            if line_start >= 0 and (len(out) == line_start or not out[-1].endswith("\n")):
                out.append("\n")
                ended_line = True
            continue
        tag = node.tag
        if tag in ("-text", "br"):
            text = "\n" if tag == "br" else node.text_content or ""
            # Markup that has both an element and a newline for each line still shows each line once.
            if text := text.removeprefix("\n") if ended_line else text:
                out.append(text)
            ended_line = False
        elif tag not in _NOT_CODE and not _is_gutter(node, names := node.attributes.get("class") or ""):
            if tag in _LINE_TAGS and out and not out[-1].endswith("\n") and not out[-1].isspace():
                out.append("\n")
            stack.append(
                (node.next, len(out) if tag in _LINE_TAGS or ("line" in names and _LINE.search(names)) else -1)
            )
            node = node.first_child
            continue
        node = node.next
    lines = "".join(out).replace("\xa0", " ").replace("\r\n", "\n").replace("\r", "\n").split("\n")
    filled = [number for number, line in enumerate(lines) if line.strip()]
    return "\n".join(lines[filled[0] : filled[-1] + 1]) if filled else ""


def _is_gutter(node: LexborNode, names: str) -> bool:
    if node.tag == "td" and node.next is not None:
        digits = "".join(node.text().split())
        return not digits or digits.isdigit()
    if len(names) < 2 or not _GUTTER.search(names):
        return False
    # The same names are put on wrappers that hold the numbers and the code.
    return "copy" in names or "toolbar" in names or not node.text().strip(" \t\n\xa0.:|0123456789")


def language_of(layout: Layout, element: int) -> str:
    node = layout.nodes[element]
    inner = node.css_first("code[class], code[data-lang], code[data-language]")
    candidates = [inner.attributes] if inner else []
    for _ in range(4):
        candidates.append(layout.attributes[element])
        element = layout.parents[element]
        if layout.tags[element] in ("body", "html", "main", "article"):
            break  # their `lang-` classes name a human language
    for own in candidates:
        named = _NAMED_LANGUAGE.search(own.get("class") or "")
        language = own.get("data-language") or own.get("data-lang") or (named[1] if named else "")
        if language:
            return "" if language.lower() in _NO_LANGUAGE else language.lower()
    return node.attributes.get("lang") or ""
