"""The result that callers get."""

from functions.model.document import join_markdown, join_text
from functions.model.request import RequestSettings
from functions.model.result import FetchResult, Outcome


def present(outcome: Outcome, request: RequestSettings) -> FetchResult:
    """Apply the request's view (links, paging, reading aids, `strict`) to how the fetch ended."""
    result = FetchResult(
        request_url=outcome.request_url,
        trace_id=outcome.trace_id,
        status="error" if outcome.error else "ok",
        error=outcome.error,
        diagnostics=outcome.diagnostics,
    )
    if document := outcome.document:
        result.markdown, result.text = join_markdown(document.blocks), join_text(document.blocks)
        result.metadata, result.safety, result.edge_case = document.metadata, document.safety, document.edge_case
    return result
