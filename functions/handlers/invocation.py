"""A step as a Lambda handler: JSON in and out, on a loop that outlives the call so that connections stay warm."""

import asyncio
import atexit
import os
from collections.abc import Callable
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from functions.handlers.admit import admit
from functions.handlers.flights import stop
from functions.handlers.runtime import Run, Runtime, Step
from functions.model.config import load_config
from functions.model.document import Document, Options, Source
from functions.model.errors import FetchError
from functions.model.request import parse_request
from functions.model.state import State, new_trace_id
from functions.store.payloads import FolderPayloads
from functions.store.sqlite import cache_folder

Event = dict[str, Any]


def lambda_handler(step: Step) -> Callable[[Event, object], Event]:
    """The event is a state, or a request to start one from. A state that is not for this step passes through."""

    def handler(event: Event, context: object = None) -> Event:
        runner, runtime = _process()
        return runner.run(_invoke(step, event, runtime))

    return handler


async def _invoke(step: Step, event: Event, runtime: Runtime) -> Event:
    folder = os.environ.get("WEB_FETCH_PAYLOAD_DIR")
    run = Run(runtime, FolderPayloads(Path(folder) if folder else cache_folder(None) / "payloads"), _convert)
    if "next" in event:
        state = _states().validate_python(event)
    else:
        trace_id = new_trace_id()
        try:
            state = await admit(runtime.config.with_defaults(parse_request(event)), trace_id, run)
        except FetchError as error:
            return {"next": "done", "trace_id": trace_id, "error": asdict(error.info)}
    try:
        if state.next == step.__name__:
            state = await step(state, run)
    finally:
        await stop(*run.side_tasks)  # Lambda freezes the process once the handler returns
    return dict(_states().dump_python(state, mode="json"))


async def _convert(source: Source, options: Options) -> Document:
    from functions.conversion import to_document  # only the extract function carries it

    return await asyncio.to_thread(to_document, source, options)


@cache
def _process() -> tuple[asyncio.Runner, Runtime]:
    runner, runtime = asyncio.Runner(loop_factory=asyncio.new_event_loop), Runtime(load_config())
    atexit.register(runner.close)
    return runner, runtime


@cache
def _states() -> TypeAdapter[State]:
    return TypeAdapter(State)
