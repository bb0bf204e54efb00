"""Groups of flags that commands share. A request flag's `dest` is its field, and None leaves that field unset."""

from argparse import ArgumentParser, BooleanOptionalAction
from collections.abc import Callable

from functions.cli import values

Add = Callable[..., object]


def add_input_flags(parser: ArgumentParser) -> Add:
    """Gives the function that adds more flags to their group."""
    add = parser.add_argument_group("input").add_argument
    add("urls", nargs="*", metavar="URL", help="the scheme may be left out")
    add("-i", "--input", action="append", default=[], metavar="FILE", help="a list with one URL a line")
    add("--stdin", action="store_true", help="read that list from standard input")
    return add


def add_remote_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("remote").add_argument
    add("--remote", metavar="URL", help="the AWS deployment or web-fetch-server that does the work")
    methods = ("auto", "token", "sigv4")
    add("--remote-auth", choices=methods, default="auto", help="auto: $WEB_FETCH_TOKEN if set, else SigV4 for AWS")


def add_request_flags(parser: ArgumentParser, at_a_time: str = "16") -> None:
    _add_fetching(parser, at_a_time)
    _add_caching(parser)
    _add_content(parser)


def _add_fetching(parser: ArgumentParser, at_a_time: str) -> None:
    add = parser.add_argument_group("fetching").add_argument
    add("--scheme", dest="scheme_policy", choices=("auto", "https", "http"), help="for a URL without one (auto)")
    add("--render", dest="render_mode", choices=("auto", "http", "browser"), help="auto renders only empty shells")
    add("--js", dest="render_mode", action="store_const", const="browser", help="the same as --render browser")
    add("--timeout", dest="timeout_ms", type=values.timeout_ms, metavar="TIME", help="for a URL, in ms or as 30s (15s)")
    add("--header", dest="headers", type=values.header, action="append", metavar="K:V", help="repeatable")
    add("--user-agent", metavar="TEXT", help="in place of the one that names this tool")
    add("--retries", type=int, metavar="N", help="for dropped connections, 429, 502, 503 and 504 (1)")
    add("--max-body-size", type=values.size, metavar="SIZE", help="after decompression, in bytes or as 5MB (25MB)")
    add("--llms-txt", action=BooleanOptionalAction, help="let a site's llms.txt stand in for its front page (on)")
    add_host_flags(add)
    add("--concurrency", type=values.positive, default=16, metavar="N", help=f"fetches at a time ({at_a_time})")
    add("--per-host", type=values.positive, default=6, metavar="N", help="fetches at a time from one host (6)")


def add_host_flags(add: Add) -> None:
    add("--allow-host", action="append", default=[], metavar="HOST|CIDR", help="also allow this private address")
    add("--only-host", action="append", default=[], metavar="HOST|CIDR", help="allow this and refuse all others")


def _add_caching(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("cache").add_argument
    add("--cache", dest="prefer_cache", action=BooleanOptionalAction, help="read and write the cache (on)")
    add("--cache-mode", choices=("default", "refresh", "only-if-cached"), help="default revalidates what is stale")
    add("--cache-ttl", dest="cache_ttl_secs", type=values.seconds, metavar="TIME", help="in seconds or as 2h (1800)")
    add("--cache-dir", metavar="PATH", help="in place of your cache folder")


def _add_content(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("content").add_argument
    add_format_flag(add)
    add("--selector", metavar="CSS", help="keep exactly what this matches")
    add("--whole-page", action=BooleanOptionalAction, help="keep all visible text, not only the main content")
    add("--extraction", dest="extraction_mode", choices=("heuristic", "llm", "trafilatura"), help="(heuristic)")
    add("--links", choices=("domains", "full"), help="list external links by host, or with URL and anchor (domains)")
    add("--inline-links", action=BooleanOptionalAction, help="keep the URLs of links in the text (on)")
    add("--images", action=BooleanOptionalAction, help="keep the URLs of images (on)")
    add("--structured", action=BooleanOptionalAction, help="also give JSON-LD, microdata and tables as rows")
    add("--schema", type=values.json_file, metavar="FILE", help="a JSON Schema: a model fills `data` from the page")
    add("--schema-timeout", dest="schema_timeout_ms", type=values.timeout_ms, metavar="TIME", help="for that (30s)")
    add("--page-links", action=BooleanOptionalAction, help="also list all of the page's links, navigation included")
    add("--strict", action=BooleanOptionalAction, help="HIGH injection risk is an error, with exit status 2")


def add_format_flag(add: Add) -> None:
    add("--format", dest="output_format", choices=("json", "md", "both", "report"), help="report is for a model (json)")


def add_reading_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("reading a long page").add_argument
    add("--max-tokens", type=values.positive, metavar="N", help="the size of one page of it (8000 for report)")
    add("--max-words", type=values.positive, metavar="N", help="the same, in words")
    add("--cursor", help="go on where the last page ended")
    add("--outline", action="store_true", default=None, help="list the headings, with ids and token counts")
    add("--section", metavar="ID|TEXT|#FRAGMENT", help="one heading and what is under it")
    add("--query", metavar="QUESTION", help="the passages that best answer this")
    add("--since", metavar="HASH", help="only what has changed since the result with this content_hash")


def add_site_flags(parser: ArgumentParser, limit: int) -> Add:
    """Gives the function that adds more flags to their group."""
    add = parser.add_argument_group("site").add_argument
    add("--limit", type=values.positive, metavar="N", help=f"at most this many pages ({limit})")
    add("--include", action="append", metavar="GLOB", help="only these paths; one that starts with / may be anywhere")
    add("--exclude", action="append", metavar="GLOB", help="not these paths; both are repeatable")
    add("--sitemap", action=BooleanOptionalAction, help="read the site's sitemaps (on)")
    add("--deadline", dest="deadline_ms", type=values.timeout_ms, metavar="TIME", help="for all of the work, as in 5m")
    return add


def add_crawl_flags(parser: ArgumentParser) -> None:
    add = add_site_flags(parser, limit=1000)
    add("--depth", type=int, metavar="N", help="follow links only this far from the start (100)")
    add_bundle_flag(add)


def add_bundle_flag(add: Add) -> None:
    add("--bundle", metavar="PATH", help="write all pages to one Markdown file, in the style of llms-full.txt")


def add_output_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("output").add_argument
    modes = ("auto", "stdout", "file", "jsonl", "files")
    add_destination_flags(add)
    add("--output-mode", choices=modes, default="auto", help="auto: JSON Lines for several URLs, files for a folder")
    add("--jsonl", dest="output_mode", action="store_const", const="jsonl", help="the same as --output-mode jsonl")
    add("--failures-output", metavar="PATH", help="also write the failed results here, as JSON Lines")
    add("--resume", action="store_true", help="skip the URLs whose results are in --output already")


def add_destination_flags(add: Add) -> None:
    add("-o", "--output", metavar="PATH", help="in place of standard output")
    add("--pretty", action="store_true", help="indent JSON")
    add("-q", "--quiet", action="store_true", help="no progress bar, summary or notes")
