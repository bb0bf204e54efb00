"""web-fetch: a URL in, clean Markdown or JSON out."""

from typing import Any

from functions.conversion import to_document
from functions.model.document import Source
from functions.model.request import RequestSettings
from functions.model.result import FetchResult, Outcome
from functions.views.result import present


def convert(
    content: bytes | str, url: str | None = None, content_type: str | None = None, **fields: Any
) -> FetchResult:
    request = RequestSettings(**fields)
    document = to_document(Source(content, url, content_type), request.options)
    return present(Outcome(request_url=url or "", trace_id="wf-", document=document), request)
