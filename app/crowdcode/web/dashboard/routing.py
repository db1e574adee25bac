"""Routes whose errors are pages too."""

import logging
from collections.abc import Callable, Coroutine
from typing import Any
from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from sqlalchemy.exc import OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout
from starlette.exceptions import HTTPException

from crowdcode.core.errors import InvalidInput
from crowdcode.service.errors import Refusal, Unauthenticated
from crowdcode.web.dashboard.forms import status_of
from crowdcode.web.dashboard.rendering import render
from crowdcode.web.dashboard.visits import redirect

log = logging.getLogger(__name__)


class PageRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handler = super().get_route_handler()

        async def handle(request: Request) -> Response:
            try:
                return await handler(request)
            except Unauthenticated:
                return redirect(_sign_in_path(request))
            except Exception as error:
                status, message = _explained(error)
                page = render(
                    "error.html", status, visit=getattr(request.state, "visit", None), status=status, message=message
                )
                if status == 503:
                    page.headers["Retry-After"] = "1"
                return page

        return handle


def page_router(prefix: str = "") -> APIRouter:
    return APIRouter(prefix=prefix, route_class=PageRoute, include_in_schema=False)


def _sign_in_path(request: Request) -> str:
    wanted = request.url.path + (f"?{request.url.query}" if request.url.query else "")
    return f"/sign-in?{urlencode({'to': wanted})}" if request.method == "GET" and wanted != "/" else "/sign-in"


def _explained(error: Exception) -> tuple[int, str]:
    if isinstance(error, Refusal | InvalidInput):
        return status_of(error), str(error)
    if isinstance(error, RequestValidationError):
        return 404, "There is no such page."
    if isinstance(error, HTTPException):
        return error.status_code, error.detail
    if isinstance(error, OperationalError | PoolTimeout):
        return 503, "The database is unavailable. Nothing is lost: try again in a moment."
    log.error("A page failed", exc_info=error)
    return 500, "The service failed. Its log has the cause."
