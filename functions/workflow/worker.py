"""A conversion process. It reads pickled jobs from its parent, and ends the moment that the parent is gone."""

import os
import pickle
import sys
import threading
from queue import SimpleQueue
from traceback import format_tb

from functions.model.document import Document, Options, Source
from functions.model.errors import FetchError


def main() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a library that prints must not garble the answers
    jobs: SimpleQueue[tuple[Source, Options]] = SimpleQueue()
    threading.Thread(target=_receive, args=(jobs,), daemon=True).start()
    from functions.conversion import to_document

    answers.write(b"!")  # ready
    while True:
        answers.flush()
        answer: Document | Exception
        try:
            answer = to_document(*jobs.get())
        except FetchError as error:
            answer = error
        except Exception as error:  # noqa: BLE001 - raised in the parent, in a form that is sure to unpickle
            answer = RuntimeError()
            answer.add_note("".join([*format_tb(error.__traceback__), type(error).__name__]))
        answers.write(pickle.dumps(answer))


def _receive(jobs: SimpleQueue[tuple[Source, Options]]) -> None:
    try:
        while True:
            jobs.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
