"""Moves each tab's label to the top of its panel, so that the panels can be read one after another."""

from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

_MAX_LABEL_ELEMENTS = 25


def label_tabs(tree: LexborHTMLParser) -> None:
    if not tree.css_first("[role=tabpanel], .tabbed-labels"):
        return
    pairs = list(_aria_tabs(tree))
    # Material for MkDocs
    pairs += zip(tree.css(".tabbed-labels > label"), tree.css(".tabbed-content > .tabbed-block"), strict=False)
    for tab, panel in pairs:
        if (text := tab.text(separator=" ").strip()) and (first := panel.first_child):
            label = tree.create_node("summary")
            label.insert_child(text)
            first.insert_before(label)
            tab.decompose(recursive=False)


def _is_label(tab: LexborNode) -> bool:
    inside = list(islice(tab.traverse(), _MAX_LABEL_ELEMENTS))
    return len(inside) < _MAX_LABEL_ELEMENTS and not any(
        node.tag in ("script", "style", "pre", "table") or node.attributes.get("role") == "tabpanel" for node in inside
    )


def _aria_tabs(tree: LexborHTMLParser) -> Iterator[tuple[LexborNode, LexborNode]]:
    tabs: list[LexborNode] = []
    by_name: dict[str, LexborNode] = {}
    used: set[int] = set()
    in_order: Iterator[LexborNode] = iter(())
    after_panel = True
    for node in tree.css("[role=tab], [role=tabpanel]"):
        own = node.attributes
        if own["role"] == "tab":
            if after_panel:
                tabs = []
                in_order, after_panel = iter(tabs), False
            if _is_label(node):
                tabs.append(node)
                names = (own.get("id"), own.get("aria-controls"), (own.get("href") or "").partition("#")[2])
                by_name |= {name: node for name in names if name}
            continue
        after_panel, next_tab = True, next(in_order, None)
        tab = by_name.get(own.get("aria-labelledby") or "") or by_name.get(own.get("id") or "")
        # Tabs that name their panels are not matched by position: some of the panels may be missing.
        if tab is None and next_tab is not None and not (own.get("id") and "aria-controls" in next_tab.attributes):
            tab = next_tab
        if tab is not None and tab.mem_id not in used:
            used.add(tab.mem_id)
            yield tab, node
