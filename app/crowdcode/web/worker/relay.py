"""Fetches a picture or a sound from the manager's own host, so that the worker's browser never sees its name."""

import ssl
import time
from collections.abc import Callable
from contextlib import closing, suppress
from functools import cache
from importlib.metadata import version
from typing import get_args

import httpx
from anyio import CapacityLimiter
from anyio.to_thread import run_sync
from fastapi import Request, Response
from fastapi.responses import PlainTextResponse, RedirectResponse

from crowdcode.service.context import Service
from crowdcode.service.media.schemas import MAX_MEDIA_BYTES, MEDIA_HEADERS, MediaType
from crowdcode.service.outbound import Guard

_SECONDS = 10.0
_MOST_REDIRECTS = 5
_FAULTS = (httpx.HTTPError, httpx.InvalidURL, UnicodeError, OverflowError)
_UNTYPED = "application/octet-stream"

# Threads of their own, so that a slow host cannot take those that answers need.
_threads = CapacityLimiter(32)


async def show_outside(service: Service, request: Request, find_url: Callable[[], str]) -> Response:
    """The file at the URL that `find_url`, which may block, returns. Failing that, a redirect to it."""

    def fetch() -> Response:
        url = find_url()
        if relayed := _relay(Guard(service.settings.allow_private_addresses), url, request.headers.get("Range", "")):
            return relayed
        if request.headers.get("Sec-Fetch-Dest") == "document":  # It would put the file's name in the address bar.
            return PlainTextResponse("This is shown only on the question's page.", 403)
        return RedirectResponse(url, headers={"Referrer-Policy": "no-referrer", "Cache-Control": "no-store"})

    return await run_sync(fetch, limiter=_threads)


def _relay(guard: Guard, url: str, wanted_range: str) -> Response | None:
    """None if the service may not or cannot fetch it, which the worker's browser still might."""
    headers = {"User-Agent": f"crowdcode/{version('crowdcode')}", "Accept-Encoding": "identity"}
    if wanted_range.isascii() and wanted_range:
        headers["Range"] = wanted_range
    deadline = time.monotonic() + _SECONDS
    transport = httpx.HTTPTransport(verify=_trusted(), limits=httpx.Limits(max_keepalive_connections=0))
    with guard.client(timeout=_SECONDS, transport=transport) as http, suppress(*_FAULTS):
        request = http.build_request("GET", url, headers=headers)
        for _ in range(1 + _MOST_REDIRECTS):
            with closing(http.send(request, stream=True)) as reply:
                if reply.next_request is None:
                    return _copy(reply, deadline) if reply.status_code in (200, 206) else None
                request = reply.next_request
    return None


def _copy(reply: httpx.Response, deadline: float) -> Response | None:
    stated = reply.headers.get("Content-Type", "").partition(";")[0].strip().lower()
    if stated.startswith("text/") or stated.endswith(("xml", "json")) or "Content-Encoding" in reply.headers:
        return None
    content = bytearray()
    for chunk in reply.iter_raw():
        content += chunk
        if len(content) > MAX_MEDIA_BYTES or time.monotonic() > deadline:
            return None
    headers = dict(MEDIA_HEADERS)
    if "Content-Range" in reply.headers:
        headers["Content-Range"] = reply.headers["Content-Range"]
    return Response(bytes(content), reply.status_code, headers, stated if stated in get_args(MediaType) else _UNTYPED)


@cache
def _trusted() -> ssl.SSLContext:
    """Loading the authorities takes longer than fetching most pictures."""
    return httpx.create_ssl_context()
