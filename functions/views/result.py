"""The result that callers get."""

from dataclasses import replace

from functions.model.document import Document, join_markdown, join_text
from functions.model.errors import ErrorInfo
from functions.model.request import RequestSettings
from functions.model.result import FetchResult, Outcome, ResultBlock


def document_error(document: Document) -> ErrorInfo | None:
    """Why a document is no answer. A wall with a readable part is one."""
    edge = document.edge_case
    if edge and edge.type == "bot_block":
        message = f"The site answered with a bot check: {edge.detail}"
        return ErrorInfo("bot_block", message, "Look for another source, or for the site's API or feed.")
    if document.blocks:
        return None
    if edge and edge.type == "login_wall":
        message = f"The page is behind a login: {edge.detail}"
        return ErrorInfo("login_wall", message, "Send credentials with `headers` or `auth_token`.")
    hint = "Its content is probably built by scripts: render it with --js (render_mode: browser)."
    return ErrorInfo("empty_content", "The page has no readable content.", hint if document.js_hint else "")


def present(outcome: Outcome, request: RequestSettings) -> FetchResult:
    """Apply the request's view (links, paging, reading aids, `strict`) to how the fetch ended."""
    document = outcome.document
    result = FetchResult(
        request_url=outcome.request_url,
        resolved_url=outcome.resolved_url,
        final_url=outcome.final_url,
        trace_id=outcome.trace_id,
        status="ok",
        error=outcome.error,
        edge_case=outcome.edge_case,
        diagnostics=outcome.diagnostics,
    )
    if document:
        result.metadata, result.safety = replace(document.metadata), document.safety
        result.edge_case = document.edge_case or outcome.edge_case
        result.content_hash, result.omitted = document.content_hash, document.omitted
        result.diagnostics = replace(
            outcome.diagnostics,
            extraction_used=document.extraction_used,
            js_hint=document.js_hint,
            warnings=list(dict.fromkeys(outcome.diagnostics.warnings + document.warnings)),
        )
        result.markdown, result.text = join_markdown(document.blocks), join_text(document.blocks)
        result.blocks = [ResultBlock(id, b.type, b.level, b.text) for id, b in enumerate(document.blocks)]
        if request.strict and document.safety.risk_level == "HIGH" and not result.error:
            result.error = ErrorInfo("injection_detected", "The page holds a likely prompt injection.")
    result.metadata.status_code = outcome.status_code or result.metadata.status_code
    result.metadata.fetched_at = outcome.fetched_at
    result.status = "error" if result.error else "ok"
    return result
