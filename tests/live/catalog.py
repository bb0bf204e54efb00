"""The catalogs: pages to fetch, and what each result must be like."""

import os
import re
import tomllib
from operator import eq
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, ValidationError

from functions.model.document import BlockType, RiskLevel
from functions.model.errors import ConfigError, ErrorCode, FetchError
from functions.model.request import parse_request
from functions.model.validation import Model, describe

SHIPPED = Path(__file__).with_name("catalogs")


class Case(Model):
    catalog: str
    url: str
    request: dict[str, Any] = Field(default={})
    outcome: list[Literal["ok", "paywall"] | ErrorCode] = Field(default=["ok"])
    status_code: int | None = None
    content_type: str | None = None
    min_chars: int = 0
    contains: list[str] = Field(default=[])
    matches: re.Pattern[str] | None = None
    blocks: list[BlockType] = Field(default=[])
    title: str | None = None
    byline: str | None = None
    published: str | None = None
    lang: str | None = None
    has: list[Literal["title", "byline", "published_at", "site_name", "description", "canonical_url", "image"]] = Field(
        default=[]
    )
    risk: list[RiskLevel] = Field(default=["OK", "MEDIUM"])
    rendered: bool | None = None
    llms_txt_replaced: bool | None = None

    @property
    def name(self):
        return f"{self.catalog}:{self.url}"

    def faults(self, result):
        """Each way in which the result is not as expected."""
        if (outcome := outcome_of(result)) not in self.outcome:
            cause = f": {result.error.message}" if result.error else ""
            return [f"outcome is {outcome}, not {' or '.join(self.outcome)}{cause}"]
        return [*self._field_faults(result), *([] if result.error else self._content_faults(result))]

    def _field_faults(self, result):
        metadata, diagnostics = result.metadata, result.diagnostics
        for name, actual, agree in (
            ("status_code", metadata.status_code, eq),
            ("content_type", metadata.content_type, _holds),
            ("title", metadata.title, _holds),
            ("byline", metadata.byline, _holds),
            ("published", metadata.published_at, _starts),
            ("lang", metadata.lang, _starts),
            ("rendered", diagnostics.render_mode_used == "browser", eq),
            ("llms_txt_replaced", diagnostics.llms_txt_replaced, eq),
        ):
            if (wanted := getattr(self, name)) is not None and not agree(actual, wanted):
                yield f"{name} is {actual!r}, not {wanted!r}"
        yield from (f"no {name}" for name in self.has if not getattr(metadata, name))
        if result.safety.risk_level not in self.risk:
            yield f"risk is {result.safety.risk_level}, not {' or '.join(self.risk)}"

    def _content_faults(self, result):
        if len(result.text) < self.min_chars:
            yield f"{len(result.text)} characters, under {self.min_chars}"
        yield from (f"the text lacks {phrase!r}" for phrase in self.contains if not _holds(result.text, phrase))
        if self.matches and not self.matches.search(result.text):
            yield f"the text does not match {self.matches.pattern}"
        kinds = {block.type for block in result.blocks}
        yield from (f"no {kind} block" for kind in self.blocks if kind not in kinds)


def outcome_of(result):
    return result.error.code if result.error else result.edge_case.type if result.edge_case else "ok"


def load_cases(folder=None):
    """Raises `ConfigError` for a catalog that is missing or wrong."""
    folder = Path(folder or os.environ.get("WEB_FETCH_LIVE_CATALOGS") or SHIPPED)
    if not (files := sorted(folder.glob("*.toml"))):
        raise ConfigError(f"There is no catalog (*.toml) in {folder}.")
    return [case for file in files for case in _read(file)]


def _read(file):
    try:
        catalog = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise ConfigError(f"{file} is not valid TOML: {error}.") from None
    if not (pages := catalog.pop("pages", None)):
        raise ConfigError(f"{file} has no pages.")
    for number, page in enumerate(pages, 1):
        try:
            request = catalog.get("request", {}) | page.get("request", {})
            case = Case.model_validate({**catalog, **page, "catalog": file.stem, "request": request})
            parse_request({**request, "url": case.url})
        except ValidationError as error:
            raise ConfigError(f"{file}, page {number}: {describe(error, Case, 'key')}") from None
        except FetchError as error:
            raise ConfigError(f"{file}, page {number}: {error}") from None
        yield case


def _holds(actual, wanted):
    return wanted.casefold() in " ".join((actual or "").split()).casefold()


def _starts(actual, wanted):
    return (actual or "").casefold().startswith(wanted.casefold())
