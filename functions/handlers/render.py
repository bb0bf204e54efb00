"""The render step."""

from functions.handlers.runtime import Run, step
from functions.model.errors import FetchError
from functions.model.state import State


@step
async def render(state: State, run: Run) -> State:
    raise FetchError("browser_unavailable", "No browser is available.", "Fetch the static page with --render http.")
