"""What earlier releases stored. These fixtures are never made anew: a new format adds a folder beside them."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from functions.store.sqlite import SqliteCache
from tests.support.sites import serve_site

STORED = Path(__file__).parents[1] / "fixtures" / "format-1"


async def test_a_cache_of_format_1_is_read_and_written(origin, get, tmp_path):
    file = shutil.copy(STORED / "cache.sqlite3", tmp_path)
    with closing(sqlite3.connect(file)) as database:  # a key covers the release, so no request would find it
        ((key,),) = database.execute("SELECT key FROM snapshots")
    cache = SqliteCache(tmp_path, 1)
    entry = await cache.entry(key)
    document = await cache.document(key, entry.content_hash)
    await cache.close()
    assert (entry.page.etag, document.metadata.byline, document.safety.risk_level) == ('"one"', "Ann Lee", "HIGH")
    assert document.blocks[1].markdown.startswith("Boats leave on the [early tide](https://example.com/tide)")
    url = serve_site(origin, {"/new": []})
    assert (await get(url, cache_dir=str(tmp_path))).diagnostics.warnings == []
    assert (await get(url, cache_dir=str(tmp_path))).diagnostics.cache_hit


def test_a_crawl_of_format_1_is_resumed(cli, origin):
    site = serve_site(origin, {"/": ["/a", "/b", "/c"], "/a": [], "/b": [], "/c": []})
    for name in ("crawl.jsonl", ".crawl.jsonl.crawl"):
        Path(name).write_text((STORED / name).read_text("utf-8").replace("PORT", str(origin.port)), "utf-8")
    assert cli("crawl", site, "-o", "crawl.jsonl", "--resume").status == 0
    urls = [json.loads(line)["request_url"] for line in Path("crawl.jsonl").read_text("utf-8").splitlines()]
    assert urls == [site + name for name in ("", "a", "b", "c")]
    assert not origin.seen("/") and not origin.seen("/a")


def test_a_cache_of_a_later_format_is_left_alone(cli, origin, tmp_path):
    file = Path(shutil.copy(STORED / "cache.sqlite3", tmp_path))
    with closing(sqlite3.connect(file)) as database:
        database.execute("PRAGMA user_version = 1000")
    before = file.read_bytes()
    result = cli(serve_site(origin, {"/new": []}), "--cache-dir", tmp_path).json
    assert result["status"] == "ok" and "later release" in result["diagnostics"]["warnings"][0]
    assert file.read_bytes() == before
