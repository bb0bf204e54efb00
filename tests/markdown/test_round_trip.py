from html import escape

from hypothesis import given, settings
from hypothesis import strategies as st

from functions.extraction.page import read_page
from functions.model.document import Options, Source
from tests.support.gfm import differences, live_markup

AWKWARD = [
    *"*_`[]()<>!#&\\|~-+=:.\"' \n",
    *(
        "**",
        "~~",
        "```",
        "~~~",
        "1.",
        "2)",
        "---",
        "===",
        "&amp;",
        "&#35;",
        "<b>",
        "</b>",
        "<!--",
        "<a@b.c>",
        "<1@b.c>",
    ),
    *("[a](javascript:x)", "](data:x)", "[a]: b", "http://x.test", "    ", "\t", "\xa0", "\u200b", "\u2028"),
    *("a", "Word", "7", "é", "中文", "。", "€", "🙂", "a_b", " "),
]
INLINE = ["b", "i", "code", "del", "sup", "sub", "span", "a href=/x", "a href='/(a|b'", "a href=#n", "a href=data:x"]
BLOCK = ["p", "div", "h2", "blockquote", "pre", "summary", "dt", "li"]
ATOMS = ["<br>", "<img src=i.png alt='a]*'>", "<img src=i.png>", "<math alttext='[a<b`'></math>", "<hr>"]


def wrapped(tags, content):
    return st.builds(lambda tag, inner: f"<{tag}>{inner}</{tag.split()[0]}>", st.sampled_from(tags), content)


def several(part):
    return st.lists(part, min_size=1, max_size=4).map("".join)


def containers(content):
    rows = several(wrapped(["tr"], several(wrapped(["td", "th", "td colspan=2", "td rowspan=2"], content))))
    items = several(wrapped(["li"], content))
    return several(wrapped(BLOCK, content) | wrapped(["ul", "ol", "ol start=9"], items) | wrapped(["table"], rows))


text = several(st.sampled_from(AWKWARD)).map(escape) | st.sampled_from(ATOMS)
inline = st.recursive(text, lambda inner: several(inner | wrapped(INLINE, inner)), max_leaves=8)
pages = st.recursive(inline, containers, max_leaves=8)


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(pages)
def test_a_parser_reads_back_the_text_and_structure_of_any_page(html):
    blocks = read_page(f"<body>{html}", Source("", "https://site.test/"), Options(whole_page=True)).blocks
    assert differences(blocks) == []
    assert live_markup("\n\n".join(block.markdown for block in blocks)) == []
