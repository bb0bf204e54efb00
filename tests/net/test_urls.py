import pytest

from functions.model.errors import FetchError
from functions.net.urls import parse_target, redact


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        (" Example.COM ", "https://example.com/"),
        ("localhost:3000/a", "https://localhost:3000/a"),
        ("//a.test/x/../y#part", "https://a.test/y"),
        ("HTTP://a.test:80/a b?q=é", "http://a.test/a%20b?q=%C3%A9"),
        ("bücher.test/路", "https://xn--bcher-kva.test/%E8%B7%AF"),
        ("a.test/?next=https://b.test", "https://a.test/?next=https://b.test"),
        ("http://0x7f.1/", "http://127.0.0.1/"),
        ("[::1]:8080", "https://[::1]:8080/"),
        ("a.test/#/route", "https://a.test/#/route"),
    ],
)
def test_urls_are_read_as_in_a_browser(typed, url):
    assert parse_target(typed, "https").urls == (url,)


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "not a url",
        "file:///etc/hosts",
        "javascript:go()",
        "/tmp/a.html",
        "http://",
        "a..test",
        "a.test:99999",
        "C:\\a",
    ],
)
def test_anything_else_is_an_invalid_url(typed):
    with pytest.raises(FetchError) as caught:
        parse_target(typed, "auto")
    assert caught.value.info.code == "invalid_url"


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("https://me:p@ss@a.test/x", "https://a.test/x"),
        ("https://me:pa/ss@a.test/x", "https://a.test/x"),
        ("ht\ttps:\\\\me:pw@a.test", "https:\\\\a.test"),
        ("me:pw@a.test", "a.test"),
        ("ftp://me:pw@a.test", "ftp://a.test"),
        ("https://a.test:8080/@me?to=a@b", "https://a.test:8080/@me?to=a@b"),
        ("a.test/@me", "a.test/@me"),
    ],
)
def test_userinfo_is_taken_out_of_a_url(typed, shown):
    assert redact(typed) == shown
