"""A result as one line of JSON Lines."""

import json

from functions.model.result import FetchResult


def as_line(result: FetchResult, **added: str | int) -> str:
    more = "".join([f',"{name}":{json.dumps(value, ensure_ascii=False)}' for name, value in added.items()])
    line = f"{result.model_dump_json()[:-1]}{more}}}"
    # JSON allows these in strings, but some readers split lines at them.
    return line.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085") + "\n"
