"""What routes ask FastAPI for. The ones that do no I/O are async, which spares them a trip to a thread."""

from typing import Annotated

from fastapi import Depends, Header, Path, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from crowdcode.service.context import Service
from crowdcode.service.errors import Unauthenticated
from crowdcode.service.keys.callers import Caller, configured_admin, stored_caller

_bearer = HTTPBearer(auto_error=False, description="An API key.")


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


CurrentService = Annotated[Service, Depends(_service)]


async def _caller(
    service: CurrentService, credentials: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> Caller:
    if credentials is None:
        raise Unauthenticated("Send an API key, as `Authorization: Bearer KEY`.")
    key = credentials.credentials
    return configured_admin(service, key) or await run_in_threadpool(stored_caller, service, key)


async def _public_url(service: CurrentService, request: Request) -> str:
    return (service.settings.public_url or str(request.base_url)).rstrip("/")


CurrentCaller = Annotated[Caller, Depends(_caller)]
PublicUrl = Annotated[str, Depends(_public_url)]
Id = Annotated[str, Path(max_length=500, pattern=r"^[^\x00]*$")]
IdempotencyKey = Annotated[
    str | None,
    Header(
        max_length=200, description="A request sent again under the same key gets the first reply, and does nothing."
    ),
]
