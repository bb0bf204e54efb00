"""The OpenAPI description, generated from the models."""

from functools import cache
from typing import Any, Literal

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from functions.model.request import FetchRequest
from functions.model.result import FetchResult
from functions.model.site import CrawlRequest, CrawlResult, MapRequest, MapResult
from functions.model.version import VERSION
from functions.server.bodies import BatchRequest, BatchResult, Health
from functions.server.replies import ErrorBody

Json = dict[str, Any]

_REF = "#/components/schemas/{model}"
_OPERATIONS: dict[str, tuple[str, type[BaseModel] | None, type[BaseModel]]] = {
    "/health": ("The server's limits and the state of its LLM providers", None, Health),
    "/fetch": ("Fetch one page. One that fails is HTTP 200 with `status: error`", FetchRequest, FetchResult),
    "/fetch/batch": ("Fetch several pages. A bad item fails alone", BatchRequest, BatchResult),
    "/map": ("List a site's pages", MapRequest, MapResult),
    "/crawl": ("Fetch the pages under a URL, as many as a batch holds", CrawlRequest, CrawlResult),
}
_REFUSALS = {
    "4XX": "The request is malformed, too large or not allowed, or the server is overloaded (429)",
    "504": "The server's deadline has passed",
}


@cache
def description() -> Json:
    models: list[tuple[type[BaseModel], Literal["validation", "serialization"]]] = [(ErrorBody, "serialization")]
    models += [(body, "validation") for _, body, _ in _OPERATIONS.values() if body]
    models += [(answer, "serialization") for _, _, answer in _OPERATIONS.values()]
    schemas = models_json_schema(models, ref_template=_REF)[1]["$defs"]
    schemas["BatchRequest"]["properties"]["requests"]["items"] = _schema(FetchRequest)
    return {
        "openapi": "3.1.0",
        "info": {"title": "web-fetch", "version": VERSION},
        "paths": {path: _path(path, *operation) for path, operation in _OPERATIONS.items()},
        "components": {"schemas": schemas, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
        "security": [{}, {"token": []}],
    }


def _path(path: str, summary: str, body: type[BaseModel] | None, answer: type[BaseModel]) -> Json:
    responses = {"200": {"description": "The answer", **_content(answer)}}
    responses |= {status: {"description": text, **_content(ErrorBody)} for status, text in _REFUSALS.items()}
    operation = {"operationId": path[1:].replace("/", "_"), "summary": summary, "responses": responses}
    return {"post": {**operation, "requestBody": {"required": True, **_content(body)}}} if body else {"get": operation}


def _content(model: type[BaseModel]) -> Json:
    return {"content": {"application/json": {"schema": _schema(model)}}}


def _schema(model: type[BaseModel]) -> Json:
    return {"$ref": _REF.format(model=model.__name__)}
