"""How the server reads a body and words a refusal."""

import json
from collections.abc import Callable, Coroutine, Mapping
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from pydantic import BaseModel

from ..scenario.inputs import ScenarioError, first_fault, read_json
from . import metrics

RETRY_SECONDS = 2


class Fault(BaseModel):
    loc: list[str | int]
    field: str
    """The path of the field at fault, such as `optimizers[0].lr`."""
    msg: str
    span: tuple[int, int] | None
    """The start and end of the fault within a formula, in characters from 0."""


class Invalid(BaseModel):
    detail: list[Fault]


class Refused(BaseModel):
    detail: str


RESPONSES: dict[int | str, dict[str, Any]] = {
    408: {"model": Refused, "description": "The body arrived too slowly."},
    413: {"model": Refused, "description": "The body is over the limit."},
    422: {"model": Invalid, "description": "The request is wrong or over a limit."},
    503: {"model": Refused, "description": "Busy. Try again after `Retry-After` seconds."},
}


def busy(queue: str) -> HTTPException:
    metrics.SHED.labels(queue).inc()
    return HTTPException(
        503, "The server is busy. Try again shortly.", {"Retry-After": str(RETRY_SECONDS)}
    )


def _faults(error: ScenarioError) -> list[Mapping[str, Any]]:
    return [
        {
            "loc": ["body", *error.location],
            "field": error.field,
            "msg": error.message,
            "span": error.span,
        }
    ]


class _StrictRequest(Request):
    async def json(self) -> Any:
        try:
            return read_json(await self.body())
        except ScenarioError as error:
            raise HTTPException(422, _faults(error)) from None


class StrictRoute(APIRoute):
    """Reads JSON as the library reads a file, so that a repeated field is never ignored."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_strictly(request: Request) -> Response:
            return await handle(_StrictRequest(request.scope, request.receive))

        return handle_strictly


async def _invalid(_: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        if isinstance(error.body, bytes) or (
            tuple(first["loc"]) == ("body",) and first["type"] == "missing"
        ):
            error = ScenarioError(
                (), "Send a JSON object, such as {}, with Content-Type: application/json."
            )
        else:
            error = first_fault([{**first, "loc": first["loc"][1:]}])
    assert isinstance(error, ScenarioError)
    # The standard encoder, because a message may quote text that is not valid Unicode.
    return Response(json.dumps({"detail": _faults(error)}), 422, media_type="application/json")


def install(app: FastAPI) -> None:
    app.add_exception_handler(RequestValidationError, _invalid)
    app.add_exception_handler(ScenarioError, _invalid)
