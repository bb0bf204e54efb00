"""Standard error: one-line messages and the progress bar."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from functions.safety.wrapper import one_line


def say(message: str) -> None:
    """The message may hold a URL's or a page's text, which must not drive the terminal."""
    print(f"web-fetch: {one_line(message, 1000)}", file=sys.stderr, flush=True)


@contextmanager
def progress(total: int | None, *, shown: bool) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with the number of URLs that are done."""
    if not shown:
        yield lambda done: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn, TimeRemainingColumn

    columns = (BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TimeRemainingColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=total)
        yield lambda done: bar.update(task, completed=done)
