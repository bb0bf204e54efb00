"""Small pages to convert."""

from functions import convert

URL = "https://docs.test/guide/page"
OPENING = (
    "The harbour office publishes these notes for everyone who keeps a boat on the eastern moorings. They are revised "
    "each spring, once the winter's repairs have been inspected and paid for."
)
MIDDLE = (
    "Most questions that reach the office concern the tides, the fuel dock and the rules for visitors. The answers "
    "below have been checked against the by-laws, which remain the final word."
)
CLOSING = (
    "Anyone who finds a mistake is asked to tell the duty officer, who keeps a list of corrections by the radio. "
    "Printed copies can be collected from the office on weekday mornings."
)
NAVIGATION = "".join(
    f'<li><a href="/{name}">{name}</a></li>' for name in ("Home", "Berths", "Weather", "Shop", "Contact")
)


def site(content, head="<title>Harbour notes</title>"):
    return (
        f'<!doctype html><html lang="en"><head>{head}</head><body><header><nav><ul>{NAVIGATION}</ul></nav></header>'
        f'<div class="page">{content}</div><footer><p>© Harbour Trust. <a href="/privacy">Privacy</a></p></footer>'
    )


def article(snippet, **head):
    return site(f"<h1>Harbour notes</h1><p>{OPENING}</p><p>{MIDDLE}</p>{snippet}<p>{CLOSING}</p>", **head)


def markdown_of(html, **fields):
    result = convert(html, url=URL, content_type="text/html", **fields)
    assert result.error is None
    return result.markdown


def within_article(snippet, **head):
    """What becomes of a snippet that stands in the middle of an ordinary article, with default settings."""
    markdown = markdown_of(article(snippet, **head))
    start, end = f"# Harbour notes\n\n{OPENING}\n\n{MIDDLE}\n\n", CLOSING
    assert markdown.startswith(start)
    assert markdown.endswith(end)
    return markdown[len(start) : -len(end)].removesuffix("\n\n")
