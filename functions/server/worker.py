"""`web-fetch-server --worker`: a warm browser for other processes' `[browser] worker_url`."""

import asyncio

from pydantic import ValidationError
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from functions.browser.job import RenderJob, Reply, reply_to
from functions.handlers.flights import stop
from functions.handlers.runtime import Runtime
from functions.model.errors import ErrorInfo
from functions.model.validation import describe

_MAX_JOB_BYTES = 2**20


def worker_routes(runtime: Runtime) -> list[Route]:
    async def render(request: Request) -> Response:
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > _MAX_JOB_BYTES:
                return _refusal(f"The job is larger than {_MAX_JOB_BYTES:,} bytes.", 413)
        try:
            job = RenderJob.model_validate_json(body)
        except ValidationError as error:
            return _refusal(describe(error, RenderJob, "field"), 400)
        job = job.model_copy(update={"timeout_ms": min(job.timeout_ms, runtime.config.server.request_timeout_ms)})
        work = asyncio.create_task(reply_to(job, runtime.browser(), runtime.config.network))
        departure = asyncio.ensure_future(request.receive())  # after the body, the only message is a disconnect
        try:
            await asyncio.wait([work, departure], return_when=asyncio.FIRST_COMPLETED)
            return _json(work.result(), 200) if work.done() else Response(status_code=499)
        finally:
            await stop(work, departure)

    return [Route("/render", render, methods=["POST"])]


def _refusal(message: str, status: int) -> Response:
    return _json(Reply(error=ErrorInfo("invalid_request", message, "Run the same version at both ends.")), status)


def _json(reply: Reply, status: int) -> Response:
    return Response(reply.model_dump_json(), status, media_type="application/json")
