from pathlib import Path

from selectolax.lexbor import LexborHTMLParser

from tests.support.origin import Reply
from tests.support.pages import OPENING, article

PAGE = article(
    '<p hidden>A note that nobody sees.</p><p class="x&quot;><i>">Type &lt;script&gt;go()&lt;/script&gt;.</p>'
)


def fates():
    report = LexborHTMLParser(Path("report.html").read_text(encoding="utf-8"))
    assert not report.css("script, i, a, img")
    return {row.css("td")[3].text(): row.attributes["class"] for row in report.css("tr[class]")}


def test_the_report_shows_each_text_as_kept_dropped_or_hidden(cli, origin):
    run = cli(origin.serve("/page", Reply(PAGE)), "--explain", "report.html")
    assert (run.status, run.json["status"]) == (0, "ok")
    found = fates()
    assert [found[text] for text in (OPENING, "Berths", "A note that nobody sees.")] == ["kept", "dropped", "hidden"]
    assert found["Type <script>go()</script>."] == "kept"


def test_a_saved_page_can_be_explained(cli):
    Path("page.html").write_text(PAGE, encoding="utf-8")
    assert cli("--file", "page.html", "--explain", "report.html").status == 0
    assert fates()[OPENING] == "kept"


def test_a_failed_fetch_writes_no_report(cli, origin):
    assert cli(origin.serve("/gone", Reply(status=404)), "--explain", "report.html").status == 1
    assert not Path("report.html").exists()


def test_several_urls_are_a_usage_error(cli):
    run = cli("127.0.0.1:9/a", "127.0.0.1:9/b", "--explain", "report.html")
    assert (run.status, "one URL" in run.err) == (64, True)
