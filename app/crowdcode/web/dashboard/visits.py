"""A signed-in person's request for a page."""

import hmac
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from crowdcode.core.errors import InvalidInput
from crowdcode.service.context import Service
from crowdcode.service.database import Database
from crowdcode.service.dependencies import CurrentService, PublicUrl
from crowdcode.service.errors import Forbidden, Unauthenticated
from crowdcode.service.keys.callers import Caller
from crowdcode.web.dashboard.forms import Form, faults_in, status_of
from crowdcode.web.dashboard.rendering import render
from crowdcode.web.dashboard.sessions import LIFETIMES, signed, signed_in_account

COOKIE = "crowdcode_session"

_MOST_FIELDS = 2_000
_LONGEST_FIELD = 16 * 2**20


@dataclass
class Visit:
    request: Request
    service: Service
    public_url: str
    name: str
    caller: Caller
    csrf_token: str
    form: Form = field(default_factory=Form)
    faults: Sequence[InvalidInput] = ()
    status: int = 200

    @property
    def database(self) -> Database:
        return self.service.database

    def page(self, template: str, /, **context: object) -> HTMLResponse:
        return render(template, self.status, visit=self, **context)

    def refuse(self, mistake: Exception) -> None:
        """The page that follows says what was wrong."""
        self.faults, self.status = faults_in(mistake), status_of(mistake)

    def is_at_fault(self, name: str) -> bool:
        return any(fault.field == name for fault in self.faults)


def redirect(path: str, notice: str | None = None) -> RedirectResponse:
    """`notice` names one of the sentences in `notices.html`, so that no link can put words on a page."""
    return RedirectResponse(f"{path}{'&' if '?' in path else '?'}notice={notice}" if notice else path, 303)


def set_cookie(request: Request, response: Response, token: str) -> None:
    # Behind a proxy that ends TLS, only the browser's own word shows that it came by https.
    secure = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
    public_url = request.app.state.service.settings.public_url or ""
    secure = secure or public_url.startswith(f"https://{request.url.netloc}")
    response.set_cookie(COOKIE, token, LIFETIMES["session"], secure=secure, httponly=True, samesite="lax")


def csrf_token_for(cookie: str) -> str:
    return signed(cookie, "csrf")


def require_csrf_token(request: Request, form: Form) -> None:
    cookie = request.cookies.get(COOKIE)
    if not cookie or not hmac.compare_digest(form.typed("csrf_token").encode(), csrf_token_for(cookie).encode()):
        raise Forbidden("That form was out of date, so nothing was changed. Reload its page, and try again.")


def _visit(request: Request, service: CurrentService, public_url: PublicUrl) -> Visit:
    cookie = request.cookies.get(COOKIE, "")
    if (account := signed_in_account(service, cookie)) is None:
        raise Unauthenticated("Sign in first.")
    request.state.visit = visit = Visit(
        request, service, public_url, account.name, account.caller, csrf_token_for(cookie)
    )
    return visit


Viewing = Annotated[Visit, Depends(_visit)]


async def _visit_with_form(request: Request, visit: Viewing) -> AsyncIterator[Visit]:
    """The body is read only from someone who is signed in."""
    async with request.form(max_files=2, max_fields=_MOST_FIELDS, max_part_size=_LONGEST_FIELD) as posted:
        visit.form = Form(posted)
        require_csrf_token(request, visit.form)
        yield visit


Posting = Annotated[Visit, Depends(_visit_with_form)]
