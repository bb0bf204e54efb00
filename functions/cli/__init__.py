"""The `web-fetch` command. Until the arguments are parsed it imports next to nothing, so that `--help` is instant."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from functions.cli.commands import parse
from functions.cli.exits import BROKEN_PIPE, FAILED, INTERRUPTED, USAGE, UsageError


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:
        _own_the_process()
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            # Programs get UTF-8 whatever the locale; a terminal gets what it can show.
            reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    try:
        return _run(sys.argv[1:] if arguments is None else arguments)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return BROKEN_PIPE
    except UsageError as error:
        return _fail(str(error), USAGE)
    except OSError as error:
        return _fail(f"{error.filename or 'Cannot write the output'}: {error.strerror or error}.", FAILED)
    finally:
        _release_stdout()


def _own_the_process() -> None:
    """A short command spends much of its time on upkeep that only a long-lived program needs."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy would start a pool that we never use
    gc.set_threshold(100_000)  # imports make many objects and no garbage
    atexit.register(gc.freeze)  # spares the last collection


def _run(arguments: Sequence[str]) -> int:
    options = parse(arguments)
    from functions.model.errors import ConfigError, FetchError

    module, _, function = options.run.partition(":")
    try:
        status: int = getattr(import_module(module), function)(options)
    except ConfigError as error:
        raise UsageError(str(error)) from error
    except FetchError as error:
        return _fail(f"{error} {error.info.hint}", FAILED)
    return status


def _fail(message: str, status: int) -> int:
    from functions.cli.console import say

    say(message)
    return status


def _release_stdout() -> None:
    """What could not be written is dropped, or Python would try again at exit and print a traceback."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
