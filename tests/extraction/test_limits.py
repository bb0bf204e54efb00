import pytest

from functions import convert

LEFT_OPEN = "<p>" + "".join(f"<b title={number}>" for number in range(2000)) + "</p>" + "<p>text</p>" * 3000


@pytest.mark.parametrize(
    "html",
    ["<div>" * 30_000, "<div></span>" * 30_000, "</div>" * 30_000 + "<div>" * 30_000, LEFT_OPEN],
    ids=["nested", "stray end tags", "end tags first", "formatting left open"],
)
def test_markup_that_would_stall_the_parser_is_refused(html):
    assert convert(html + "<p>The last words.</p>", content_type="text/html").error.code == "too_large"


@pytest.mark.parametrize("row", ["<p><font size=2>Entry</font>", "<li>Entry<br>", "<div><i class=x></i>Entry</div>"])
def test_a_long_page_with_sloppy_markup_is_not(row):
    assert convert(row * 11_000, content_type="text/html", whole_page=True).text.count("Entry") == 11_000
