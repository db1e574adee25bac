"""Turns every error into an `application/problem+json` reply."""

from collections.abc import Mapping, Sequence
from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response
from pydantic import BaseModel, Field
from sqlalchemy.exc import OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout
from starlette.exceptions import HTTPException

from crowdcode.core.errors import InvalidInput
from crowdcode.service.errors import Conflict, Forbidden, NotFound, Refusal, Unauthenticated, Unavailable
from crowdcode.service.schemas import faults_of

MEDIA_TYPE = "application/problem+json"

STATUSES: dict[type[Refusal], int] = {
    Unauthenticated: 401,
    Forbidden: 403,
    NotFound: 404,
    Conflict: 409,
    Unavailable: 503,
}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}


class Fault(BaseModel):
    field: str
    reason: str


class Problem(BaseModel):
    title: str
    status: int
    detail: str
    errors: list[Fault] = Field([], description="The fields at fault, when the input was refused.")


def problem(
    status: int, detail: str, faults: Sequence[InvalidInput] = (), headers: Mapping[str, str] | None = None
) -> Response:
    errors = [Fault(field=_printable(fault.field), reason=_printable(fault.reason)) for fault in faults]
    body = Problem(title=HTTPStatus(status).phrase, status=status, detail=_printable(detail), errors=errors)
    return Response(body.model_dump_json(), status, {**_HEADERS.get(status, {}), **(headers or {})}, MEDIA_TYPE)


def _printable(text: str) -> str:
    # Messages quote the input, and JSON can carry half a surrogate pair, which UTF-8 cannot.
    return text.encode(errors="replace").decode()


def install_handlers(app: FastAPI) -> None:
    @app.exception_handler(Refusal)
    async def refused(_: Request, error: Refusal) -> Response:
        return problem(STATUSES[type(error)], str(error))

    @app.exception_handler(InvalidInput)
    async def invalid(_: Request, error: InvalidInput) -> Response:
        return problem(422, str(error), [error])

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> Response:
        faults = faults_of(error.errors(), skip=1)
        return problem(422, "; ".join(map(str, faults)), faults)

    @app.exception_handler(HTTPException)
    async def unrouted(_: Request, error: HTTPException) -> Response:
        return problem(error.status_code, error.detail, headers=error.headers)

    @app.exception_handler(OperationalError)
    @app.exception_handler(PoolTimeout)
    async def database_down(_: Request, error: Exception) -> Response:
        return problem(503, "The database is unavailable. Send the same request again.")

    @app.exception_handler(Exception)
    async def bug(_: Request, error: Exception) -> Response:
        return problem(500, "The service failed. Its log has the cause.")
