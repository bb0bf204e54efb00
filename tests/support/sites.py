"""Small sites for an `Origin` to serve."""

from hashlib import sha256

from tests.support.origin import Reply, article


def page(name, *links, head=""):
    menu = "".join(f'<a href="{link}">to {link}</a> ' for link in links)
    html = article(f"This is {name}.").replace("Harbour</title>", f"{name}</title>{head}")
    return html.replace("<body>", f"<body><nav>{menu}</nav>")


def text(body, content_type="text/plain"):
    return Reply(body, content_type=content_type)


def revalidating(body, content_type="text/html"):
    etag = f'"{sha256(body.encode()).hexdigest()}"'
    return lambda seen: (
        Reply(status=304) if seen.headers["If-None-Match"] == etag else Reply(body, 200, {"ETag": etag}, content_type)
    )


def serve_site(origin, pages):
    """`pages` maps each path to the links on it. Gives the first one's URL."""
    return [origin.serve(path, revalidating(page(path, *links))) for path, links in pages.items()][0]  # noqa: RUF015


def urlset(*urls, tag="url"):
    root = "urlset" if tag == "url" else "sitemapindex"
    entries = "".join(f"<{tag}><loc>{url}</loc></{tag}>" for url in urls)
    return f'<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'


class Endless(dict):
    """Routes for an `Origin`, made as they are asked for by a function of the path."""

    def __init__(self, make):
        self.make = make

    def get(self, path):
        return [reply] if (reply := self.make(path)) else None
