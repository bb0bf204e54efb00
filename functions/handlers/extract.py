"""The extract step: turns a body into a document, and caches it."""

import time

from functions.handlers.invocation import lambda_handler
from functions.handlers.runtime import Run, ms_since, step
from functions.model.document import Source
from functions.model.errors import FetchError
from functions.model.state import Entry, State
from functions.store.cache import warn_if_broken
from functions.views.result import document_error


@step
async def extract(state: State, run: Run) -> State:
    page, started = state.page, time.perf_counter()
    if not (page and state.body_ref):
        raise FetchError("invalid_request", "The extract step needs a state with `page` and `body_ref`.")
    source = Source(
        body=await run.payloads.get(state.body_ref),
        url=page.final_url,
        content_type=page.content_type,
        status_code=page.status_code,
        redirected_from=None if page.is_llms_txt or page.resolved_url == page.final_url else page.resolved_url,
        rendered=page.rendered,
    )
    document = await run.convert(source, state.request.options)
    state.diagnostics.timings_ms.parse_transform += ms_since(started)
    private = page.no_store and state.credentials_ref
    if state.cache_key and not private and not document_error(document):
        with warn_if_broken(state.diagnostics):
            await run.runtime.cache(state.request).put(state.cache_key, Entry(page, document.content_hash), document)
    state.document_ref, state.next = await run.payloads.put_document(document), "done"
    return state


handler = lambda_handler(extract)
