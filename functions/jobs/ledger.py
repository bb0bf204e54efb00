"""Jobs in DynamoDB: a row for each record, and one for each part, numbered in the order of their commits."""

from collections.abc import Callable, Iterator
from dataclasses import asdict
from datetime import datetime
from json import dumps, loads
from random import uniform
from time import sleep
from typing import Any

from functions.jobs.record import Draft, Part, Record, timestamp

_RECORD = -1
_LOST_RACE = {"ConditionalCheckFailed", "TransactionConflict"}


class Ledger:
    def __init__(self, client: Any, table: str) -> None:
        self._client, self._table = client, table

    def create(self, record: Record) -> None:
        self._client.put_item(**self._row(record, _RECORD, record.model_dump_json()))

    def record(self, job_id: str) -> Record | None:
        key = {"job": {"S": job_id}, "part": {"N": str(_RECORD)}}
        row = self._client.get_item(TableName=self._table, Key=key, ConsistentRead=True).get("Item")
        record = Record.model_validate_json(row["body"]["S"]) if row else None
        return record if record and record.expires_at > timestamp() else None  # DynamoDB takes days to delete it

    def change(self, job_id: str, edit: Callable[[Record], None]) -> Record | None:
        """The edited record, or None if the job has ended."""

        def apply(record: Record) -> list[dict[str, Any]]:
            edit(record)
            return []

        return self._swap(job_id, apply)

    def commit(self, job_id: str, draft: Draft, part: Part) -> bool:
        """A part counts only if it starts where its lane stands. That is why no URL can be in two."""

        def apply(record: Record) -> list[dict[str, Any]] | None:
            if (lane := record.lanes[draft.lane]).done != draft.start:
                return None
            lane.done = draft.end
            record.succeeded += len(draft.results) - len(draft.failures)
            record.failed += len(draft.failures)
            record.parts += 1
            return [self._row(record, record.parts - 1, dumps(asdict(part)))]

        return bool(self._swap(job_id, apply))

    def parts(self, record: Record, first: int = 0, most: int | None = None) -> Iterator[Part]:
        """Of those that the record counts."""
        last = min(record.parts, first + (most or record.parts)) - 1
        if last < first:
            return
        pages = self._client.get_paginator("query").paginate(
            TableName=self._table,
            KeyConditionExpression="#job = :job AND #part BETWEEN :first AND :last",
            ExpressionAttributeNames={"#job": "job", "#part": "part"},
            ExpressionAttributeValues={
                ":job": {"S": record.job_id},
                ":first": {"N": str(first)},
                ":last": {"N": str(last)},
            },
            ConsistentRead=True,
        )
        for page in pages:
            yield from (Part(**loads(row["body"]["S"])) for row in page["Items"])

    def _swap(self, job_id: str, apply: Callable[[Record], list[dict[str, Any]] | None]) -> Record | None:
        """Writes the record with the rows that `apply` gives, starting over if another writer came first."""
        while (record := self.record(job_id)) and not record.has_ended:
            unchanged = {
                "ConditionExpression": "revision = :read",
                "ExpressionAttributeValues": {":read": {"N": str(record.revision)}},
            }
            record.revision += 1
            if (rows := apply(record)) is None:
                break
            rows.append(self._row(record, _RECORD, record.model_dump_json()) | unchanged)
            try:
                self._client.transact_write_items(TransactItems=[{"Put": row} for row in rows])
                return record
            except self._client.exceptions.TransactionCanceledException as error:
                if _LOST_RACE.isdisjoint(reason["Code"] for reason in error.response["CancellationReasons"]):
                    raise
                sleep(uniform(0, 0.2))
        return None

    def _row(self, record: Record, part: int, body: str) -> dict[str, Any]:
        numbers = {
            "part": part,
            "revision": record.revision,
            "expires": int(datetime.fromisoformat(record.expires_at).timestamp()),
        }
        item = {"job": {"S": record.job_id}, "body": {"S": body}} | {k: {"N": str(v)} for k, v in numbers.items()}
        return {"TableName": self._table, "Item": item}
