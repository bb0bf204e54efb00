"""Runs the workflow's steps in this process, as Step Functions does on AWS."""

from collections.abc import Awaitable, Callable
from importlib import import_module

from functions.handlers.admit import admit
from functions.handlers.flights import stop
from functions.handlers.outcome import outcome_of
from functions.handlers.runtime import Run, Step
from functions.model.request import FetchRequest
from functions.model.result import Outcome
from functions.model.state import State

Workflow = Callable[[State, Run], Awaitable[State]]
"""Takes a state that the cache could not answer to its end. Both states' references are into the run's payloads."""


async def run_request(request: FetchRequest, trace_id: str, run: Run, workflow: Workflow) -> Outcome:
    """`request` has the config's defaults. Raises `FetchError` if it is too malformed to have an outcome."""
    state = await admit(request, trace_id, run)
    if state.next != "done":
        state = await workflow(state, run)
    return await outcome_of(state, run.payloads)


async def run_steps(state: State, run: Run) -> State:
    try:
        while state.next != "done":
            state = await _step(state.next)(state, run)
    finally:
        await stop(*run.side_tasks)
    return state


def _step(name: str) -> Step:
    """Imported on first use: each brings libraries that a cache hit does without."""
    step: Step = getattr(import_module(f"functions.handlers.{name}"), name)
    return step
