import pytest

from functions.net.refresh import refresh_target

META = '<meta http-equiv="refresh" content="0; url=/b">'


@pytest.mark.parametrize(
    ("html", "target"),
    [
        (META, "/b"),
        ("<META CONTENT='3,URL = \"b?x=1&amp;y=2&copy=3\"' HTTP-EQUIV=Refresh>", "/b?x=1&y=2&copy=3"),
        ('<noscript></noscript><meta http-equiv=refresh content="0.5;/é">', "/%C3%A9"),
        (f"<noscript><img src=x>{META}</noscript>", None),
        (f"<!-- {META} -->", None),
        (f"<script>document.write('{META}')</script>", None),
        (f"<input value='{META}'>", None),
        (f"<p>1 < 2, isn't it?</p>{META}", "/b"),
        (META.replace("0;", "900;"), None),
        (META.replace("/b", "/a#top"), None),
        (META.replace("/b", "app://open"), None),
        ('<meta http-equiv="refresh" content="5">', None),
    ],
)
def test_only_a_prompt_move_to_another_page_is_a_redirect(html, target):
    headers = {"content-type": "text/html; charset=utf-8"}
    assert refresh_target("http://a.test/a", headers, html.encode()) == (target and f"http://a.test{target}")


def test_markup_quoted_in_plain_text_is_no_redirect():
    assert refresh_target("http://a.test/a", {"content-type": "text/plain"}, META.encode()) is None
