"""A page's structured data: what it declares, and its tables as rows."""

from collections.abc import Iterator, Sequence
from typing import Any

from functions.model.document import Block, Structured
from functions.model.result import FetchResult, Table


def tables(shown: Sequence[tuple[int, Block]], whole: Sequence[Block]) -> list[Table]:
    """`shown` may hold only a piece of a table, whose header is then found in `whole`."""
    found = []
    for index, block in shown:
        if block.type == "table":
            first, lines = whole[index].text.partition("\n")[0], block.text.split("\n")
            rows = [line.split("\t") for line in [first, *lines[lines[0] == first :]]]
            width = max(map(len, rows))
            header, *body = (row + [""] * (width - len(row)) for row in rows)
            found.append(Table(index, header, body))
    return found


def with_sources(result: FetchResult) -> dict[str, Any]:
    """A schema's data for a model, with only the block or field that each value is from."""
    sources = {each.path: each.source if each.block_id is None else each.block_id for each in result.evidence or ()}
    return {"data": result.data, "evidence": sources}


def texts_of(structured: Structured) -> Iterator[str]:
    """Every key and string. A list of strings is one text, since a model would read it as one."""
    stack: list[Any] = [structured.json_ld, structured.microdata]
    while stack:
        value = stack.pop()
        if isinstance(value, dict):
            stack += [*value, *value.values()]
        elif isinstance(value, list):
            yield " ".join([item for item in value if isinstance(item, str)])
            stack += [item for item in value if not isinstance(item, str)]
        elif isinstance(value, str):
            yield value
