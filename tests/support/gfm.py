"""Reads our Markdown back with an independent parser."""

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

PARSER = MarkdownIt("commonmark", {"maxNesting": 200}).enable(["table", "strikethrough"])
PARSER.validateLink = lambda url: True  # show the links that a laxer renderer would make
TYPES = {"fence": "code", "bullet_list": "list", "ordered_list": "list", "blockquote": "quote"}


def parse(markdown):
    return SyntaxTreeNode(PARSER.parse(markdown))


def text_of(node):
    if node.type in ("text", "code_inline", "fence", "text_special"):
        return node.content
    if node.type in ("hardbreak", "softbreak"):
        return "\n"
    inline = node.type in ("inline", "link", "image", "em", "strong", "s")
    return ("" if inline else "\n").join(text_of(child) for child in node.children)


def live_markup(markdown):
    """Raw HTML, and links that are not to the web."""
    safe = ("http:", "https:", "mailto:", "tel:", "ftp:")
    return [
        node.content or target
        for node in parse(markdown).walk(include_self=False)
        if (target := node.attrs.get("href") or node.attrs.get("src") or "http:")
        and (node.type.startswith("html") or not target.startswith(safe))
    ]


def differences(blocks):
    """Where parsing the blocks' joined Markdown does not give back their types and text."""
    parsed = parse("\n\n".join(block.markdown for block in blocks)).children
    got = [TYPES.get(node.type, node.type) for node in parsed]
    want = ["paragraph" if block.type == "image" else block.type for block in blocks]
    if got != want:
        return [(want, got)]
    found = []
    for block, node in zip(blocks, parsed, strict=True):
        if block.type == "code":
            same = node.content == block.text + "\n"
        else:
            # This parser knows no maths, and reads the TeX in a formula as Markdown.
            same = text_of(node).split() == block.text.split() or block.markdown.count("$") > 1
        if not same or (block.type == "heading" and node.tag != f"h{block.level}"):
            found.append((block.markdown, block.text, text_of(node)))
    return found
