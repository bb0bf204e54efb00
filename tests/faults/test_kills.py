"""SIGKILL at moments chosen by chance: soon after a given number of pages has been asked for."""

import json
import random
import sqlite3
import threading
import time
from contextlib import closing, suppress
from pathlib import Path

import httpx2
import pytest

from functions.store.sqlite import cache_folder
from tests.support.sites import serve_site

NAMES = [f"/p{number}" for number in range(30)]


def kill_after(process, origin, requests, rng):
    enough = len(origin.requests) + requests
    while len(origin.requests) < enough and process.poll() is None:
        time.sleep(0.001)
    time.sleep(rng.random() / 50)
    process.kill()
    process.wait()


def written():
    """Each whole result, as its text."""
    files = [file.read_text() for file in sorted(Path().glob("out/0*.json"))]
    return files or (Path("out.jsonl").read_text().split("\n")[:-1] if Path("out.jsonl").exists() else [])


def assert_cache_is_sound():
    with closing(sqlite3.connect(cache_folder(None) / "cache.sqlite3")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


@pytest.mark.parametrize("output", ["out.jsonl", "out/"])
@pytest.mark.parametrize("kind", ["batch", "crawl"])
def test_a_run_that_is_killed_again_and_again_loses_and_doubles_nothing(cli, spawn, origin, kind, output):
    site, rng = serve_site(origin, {"/": NAMES} | {name: [] for name in NAMES}), random.Random()
    urls = [site, *[origin.url + name for name in NAMES]]
    arguments = [*(urls if kind == "batch" else ["crawl", site]), "--concurrency", "3", "-o", output, "--resume"]
    for _ in range(2):
        kill_after(spawn(*arguments), origin, rng.randint(4, 14), rng)
    before = written()
    assert cli(*arguments).status == 0
    assert sorted(json.loads(text)["request_url"] for text in written()) == sorted(urls)
    assert set(before[:-1]) <= set(written())  # a crawl does again the page that it had not yet noted
    assert_cache_is_sound()


def test_what_a_killed_server_had_answered_is_in_its_cache(cli, command, origin):
    serve_site(origin, {name: [] for name in NAMES})
    (process, url), rng, answered = command(), random.Random(), []

    def ask():
        with suppress(httpx2.TransportError), httpx2.Client(base_url=url, timeout=60) as client:
            answered.extend(client.post("/fetch", json={"url": origin.url + name}).json() for name in NAMES)

    (asking := threading.Thread(target=ask)).start()
    kill_after(process, origin, rng.randint(5, 20), rng)
    asking.join()
    assert answered
    for result in answered:
        assert cli(result["request_url"], "--cache-mode", "only-if-cached").json["markdown"] == result["markdown"]
    assert_cache_is_sound()
