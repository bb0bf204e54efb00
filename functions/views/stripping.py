"""Blocks without the URLs of their links or images."""

from dataclasses import replace

from functions.markdown.inline import escape_line_starts
from functions.model.document import Block
from functions.views.lines import scan
from functions.views.spans import without_urls


def stripped(block: Block, *, links: bool, images: bool) -> Block:
    if block.type == "code" or "](" not in block.markdown:
        return block
    lines = []
    for line in scan(block.markdown):
        content = block.markdown[line.content : line.end]
        if "](" in content and not line.fence:
            bare = without_urls(content, links=links, images=images)
            if not bare.strip():  # an empty list item would make a heading of the line above
                continue
            # A label such as "1. Intro" must not turn into a list once it starts the line.
            content = escape_line_starts(bare) if content.startswith(("[", "![")) else bare
        lines.append(block.markdown[line.start : line.content] + content)
    return replace(block, markdown="\n".join(lines))
