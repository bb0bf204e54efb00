"""The live suite's machinery, on loopback catalogs."""

import csv
import json
import subprocess
import sys
import threading
from collections import Counter
from pathlib import Path

import pytest

from functions import convert
from tests.live.__main__ import main
from tests.live.catalog import SHIPPED, Case, load_cases
from tests.live.runner import live_config
from tests.support.origin import article

ROOT = Path(__file__).parents[2]
# `-m live` lifts the suite's own guard, so the child gets another.
GUARDED_PYTEST = (
    "import sys, pytest; from tests.support import offline; sys.addaudithook(offline.audit); sys.exit(pytest.main())"
)


@pytest.fixture(autouse=True)
def catalog(tmp_path, monkeypatch, home, origin):
    """One page that passes and one that fails, under a config that allows nothing else."""
    (home / "config.toml").write_text('[network]\nonly_hosts = ["127.0.0.1"]\n')
    monkeypatch.setenv("WEB_FETCH_CONFIG", str(home / "config.toml"))
    monkeypatch.setenv("WEB_FETCH_LIVE_CATALOGS", str(tmp_path))
    monkeypatch.setenv("WEB_FETCH_LIVE_REPORT_DIR", str(tmp_path / "reports"))
    good, bad = origin.serve("/good", article()), origin.serve("/bad", article("Shut."))
    file = tmp_path / "harbour.toml"
    file.write_text(f'contains = ["dawn"]\npages = [{{url = "{good}"}}, {{url = "{bad}", title = "<a>|b"}}]')
    return file


def report(catalog, name):
    (file,) = catalog.parent.glob(f"reports/20??-??-??T*/{name}")
    return file.read_text(encoding="utf-8")


def run_pytest(*arguments):
    command = [sys.executable, "-c", GUARDED_PYTEST, "-q", "-p", "no:cacheprovider", "tests/live/test_sites.py"]
    return subprocess.run([*command, *arguments], cwd=ROOT, capture_output=True, text=True).stdout


def test_the_shipped_catalogs_are_valid_and_whole():
    cases = load_cases(SHIPPED)
    sizes = Counter(case.catalog for case in cases)
    assert [sizes.pop(name) for name in ("international", "chinese", "browser")] == [100, 100, 20]
    assert set(sizes) == {"content-types", "injection", "llms-txt", "metadata", "walls"}
    assert len({case.name for case in cases}) == len(cases)


def test_the_regression_command_reports_failures_and_timings(catalog, origin):
    assert main([]) == 1
    summary = json.loads(report(catalog, "summary.json"))
    assert summary["catalogs"] == {"harbour": {"pages": 2, "passed": 1, "failed": 1}}
    assert [failure["url"] for failure in summary["failures"]] == [origin.url + "/bad"]
    assert summary["pages_per_s"] == pytest.approx(2 / summary["wall_clock_s"], rel=0.2)
    rows = list(csv.DictReader(report(catalog, "timing-breakdown.csv").splitlines()))
    assert [row["passed"] for row in rows] == ["True", "False"]
    assert summary["latency_ms"]["server_total"]["max"] == max(int(row["server_total_ms"]) for row in rows)
    assert r"title is 'Harbour', not '\<a>\|b'; the text lacks 'dawn' |" in report(catalog, "summary.md")


def test_five_pages_are_fetched_at_a_time_and_never_from_the_cache(catalog, origin):
    five = threading.Barrier(5, timeout=20)

    def together(request):
        five.wait()
        return article()

    pages = [f'{{url = "{origin.serve(f"/{number}", together)}"}}' for number in range(10)]
    catalog.write_text(f"pages = [{', '.join(pages)}]")
    assert main([]) == 0
    assert len(origin.connections) == 5
    assert main(["harbour"]) == 0
    assert len(origin.requests) == 20 and len(list(catalog.parent.glob("reports/*"))) == 2


def test_a_configured_llm_is_asked(catalog, home, other_origin):
    with (home / "config.toml").open("a") as config:
        config.write(f'[[extraction.llm.providers]]\nname = "a"\nmodel = "m"\nbase_url = "{other_origin.url}/v1"')
    main([])
    assert json.loads(report(catalog, "summary.json"))["extraction_mode"] == "llm"
    assert other_origin.connections


def test_the_worker_comes_from_the_environment(monkeypatch, origin):
    monkeypatch.setenv("BROWSER_WORKER_URL", origin.url)
    assert live_config().browser.worker_url == origin.url


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('pages = [{url = "a.test", titel = "x"}]', "title"),
        ('pages = [{url = "a.test", outcome = ["fine"]}]', "outcome"),
        ('pages = [{url = "a.test", request = {selecter = "p"}}]', "selector"),
        ("pages = []", "no pages"),
        ("pages = [", "not valid TOML"),
    ],
)
def test_a_wrong_catalog_is_named(catalog, capsys, text, cause):
    catalog.write_text(text)
    assert main([]) == 64
    message = capsys.readouterr().err
    assert "harbour.toml" in message and cause in message


@pytest.mark.parametrize(
    ("name", "met", "unmet"),
    [
        ("outcome", ["paywall", "ok"], ["bot_block"]),
        ("status_code", None, 404),
        ("content_type", "html", "pdf"),
        ("min_chars", 100, 9000),
        ("contains", ["THE HARBOUR"], ["dusk"]),
        ("matches", "d.wn", r"\d"),
        ("blocks", ["paragraph"], ["table"]),
        ("title", "harb", "quay"),
        ("byline", "Ann", "Bob"),
        ("published", "2020-05", "2021"),
        ("lang", "en", "GB"),
        ("has", ["byline"], ["image"]),
        ("risk", ["OK"], ["HIGH"]),
        ("rendered", False, True),
        ("llms_txt_replaced", False, True),
    ],
)
def test_each_expectation_can_fail(name, met, unmet):
    head = '<meta name="author" content="Ann Lee"><meta property="article:published_time" content="2020-05-04">'
    result = convert(article().replace("<html><head>", f'<html lang="en-GB"><head>{head}'), content_type="text/html")
    faults = [Case(catalog="c", url="u", **{name: value}).faults(result) for value in (met, unmet)]
    assert [len(found) for found in faults] == [0, 1]


def test_only_the_live_marker_alone_runs_the_suite(catalog, origin):
    assert "2 deselected" in run_pytest("-m", "live or not live")
    assert not origin.requests
    assert "1 failed, 1 passed" in run_pytest("-m", "live")
    assert json.loads(report(catalog, "summary.json"))["failed"] == 1
