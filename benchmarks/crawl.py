"""Crawls a folder of HTML on loopback with web-fetch and with a crawler built on trafilatura, and checks the result.

python -m benchmarks.crawl /usr/share/doc/python3.11/html      # Debian's python3.11-doc
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import FIRST_COMPLETED, Executor, ProcessPoolExecutor, ThreadPoolExecutor, wait
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urldefrag, urljoin, urlsplit
from urllib.request import urlopen

import lxml.html

CONCURRENCY = 6
ANSWERS: list[tuple[str, int]] = []


class Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        ANSWERS.append((self.path, int(code)))

    def log_message(self, *_: Any) -> None:
        pass


class Server(ThreadingHTTPServer):
    def handle_error(self, *_: Any) -> None:
        """A crawl that is killed hangs up."""


def peer_visit(url: str) -> tuple[str | None, set[str]]:
    """One parse serves both the links and the extraction."""
    import trafilatura

    try:
        with urlopen(url) as answer:
            tree = trafilatura.load_html(answer.read())
    except OSError:
        return None, set()
    if tree is None:
        return None, set()
    links = {urljoin(url, href) for href in {urldefrag(href).url for href in tree.xpath("//a/@href")}}
    return trafilatura.extract(tree, url=url, output_format="markdown", include_links=True, with_metadata=True), links


def peer_crawl(start: str, pool: Executor) -> int:
    site, met, pages = urljoin(start, "/"), {start}, 0
    with pool:
        running = {pool.submit(peer_visit, start)}
        while running:
            done, running = wait(running, return_when=FIRST_COMPLETED)
            for markdown, links in (future.result() for future in done):
                new = {url for url in links - met if url.startswith(site) and url.endswith(".html")}
                running |= {pool.submit(peer_visit, url) for url in new}
                met |= new
                pages += bool(markdown)
    return pages


def command(start: str, output: Path, cache: Path) -> list[str]:
    limits = ["--concurrency", str(CONCURRENCY), "--only-host", "127.0.0.1", "--render", "http"]
    places = ["--output", str(output), "--cache-dir", str(cache)]
    return [sys.executable, "-m", "functions.cli", "crawl", start, "--quiet", *limits, *places]


def timed(name: str, arguments: list[str]) -> float:
    ANSWERS.clear()
    started, before = time.perf_counter(), os.times()
    subprocess.run(arguments, check=False, env=os.environ | {"OMP_NUM_THREADS": "1"})
    seconds, cpu = time.perf_counter() - started, sum(os.times()[2:4]) - sum(before[2:4])
    twice = len(ANSWERS) - len({path for path, _ in ANSWERS})
    statuses = dict(Counter(status for _, status in ANSWERS))
    print(f"{name}: {seconds:.1f} s, {cpu:.1f} s of CPU, statuses {statuses}, {twice} asked twice", flush=True)
    return seconds


def results(path: Path) -> list[dict[str, Any]]:
    with path.open("rb") as lines:
        return [json.loads(line) for line in lines]


def check_code(pages: list[dict[str, Any]], folder: Path) -> None:
    """Each `<pre>` must be in a fence of the Markdown, character for character."""
    from markdown_it import MarkdownIt

    total, wrong = 0, Counter[str]()
    for page in pages:
        path = urlsplit(page["request_url"]).path.lstrip("/")
        if page["status"] == "ok" and path.endswith(".html"):
            source = Counter(pre.text_content().strip("\n") for pre in lxml.html.parse(folder / path).iter("pre"))
            fences = [token for token in MarkdownIt().parse(page["markdown"]) if token.type == "fence"]
            total += source.total()
            wrong[path] += (source - Counter(token.content.strip("\n") for token in fences)).total()
    print(f"code blocks exact: {total - wrong.total()} of {total}", dict((+wrong).most_common(10)))


def check_resume(arguments: list[str], output: Path, expected: list[str]) -> None:
    ANSWERS.clear()
    with subprocess.Popen(arguments) as process:
        while len(ANSWERS) < len(expected) / 2 and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    before = output.read_bytes().count(b"\n")
    subprocess.run([*arguments, "--resume"], check=False)
    same = [page["request_url"] for page in results(output)] == expected
    print(f"killed after {before} pages and resumed: {'the same' if same else 'OTHER'} pages, in order")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", help="the folder to serve")
    parser.add_argument("--peer", choices=("threads", "processes"), help="run only the other crawler, on this URL")
    options = parser.parse_args()
    if options.peer:
        pool = (ThreadPoolExecutor if options.peer == "threads" else ProcessPoolExecutor)(CONCURRENCY)
        print(f"{peer_crawl(options.site, pool)} pages from ", end="")
        return
    server = Server(("127.0.0.1", 0), partial(Handler, directory=options.site))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    start = f"http://127.0.0.1:{server.server_port}/index.html"
    with tempfile.TemporaryDirectory() as name:
        output, cache = Path(name, "pages.jsonl"), Path(name, "cache")
        ours = timed("web-fetch", command(start, output, cache))
        pages = results(output)
        print(Counter(page["error"]["code"] if page["error"] else "ok" for page in pages))
        check_code(pages, Path(options.site))
        timed("web-fetch again", command(start, output, cache))
        check_resume(command(start, output, Path(name, "other")), output, [page["request_url"] for page in pages])
    for kind in ("threads", "processes"):
        theirs = timed(f"trafilatura on {kind}", [sys.executable, "-m", "benchmarks.crawl", start, "--peer", kind])
        print(f"web-fetch is {theirs / ours:.1f}x as fast")


if __name__ == "__main__":
    main()
