"""The client's errors, arranged by what a caller would do about them."""

from collections.abc import Mapping

import httpx


class CrowdcodeError(Exception):
    """Anything that the client raises."""


class Misconfigured(CrowdcodeError):
    """The URL or the key is absent, or cannot be one."""


class ConnectionFailed(CrowdcodeError):
    """No whole reply came, even after retries. The request may have taken effect."""


class UnexpectedReply(CrowdcodeError):
    """The reply is not one that crowdcode gives."""


class ApiError(CrowdcodeError):
    """The service replied with an error."""

    def __init__(self, detail: str, status: int = 0, faults: Mapping[str, str] | None = None) -> None:
        super().__init__(detail)
        self.status = status
        self.faults = faults or {}
        """The reason for each field that was refused."""


class InvalidRequest(ApiError):
    """Nothing was written. `faults` names the fields."""


class Unauthenticated(ApiError):
    """The key is unknown or revoked."""


class Forbidden(ApiError):
    """This needs an admin's key."""


class NotFound(ApiError):
    """It does not exist, or is another manager's."""


class Conflict(ApiError):
    """It contradicts what is stored, as a different answer to an answered task does."""


class RateLimited(ApiError):
    """The service still asked for a pause when the retries ran out."""


class ServerError(ApiError):
    """The service failed, or stayed unavailable."""


_BY_STATUS = {401: Unauthenticated, 403: Forbidden, 404: NotFound, 409: Conflict, 429: RateLimited}


def error_of(reply: httpx.Response) -> CrowdcodeError:
    status = reply.status_code
    described = f"{reply.url.copy_with(query=None, userinfo=b'')} replied {status} {reply.reason_phrase}"
    if not reply.is_error:
        return UnexpectedReply(f"{described}. Is that the service's own URL?")
    kind = _BY_STATUS.get(status, InvalidRequest if reply.is_client_error else ServerError)
    try:
        problem = reply.json()
        faults = {fault["field"]: fault["reason"] for fault in problem.get("errors", ())}
        return kind(str(problem["detail"]), status, faults)
    except (ValueError, KeyError, TypeError, AttributeError):  # A proxy's error page, say.
        return kind(described, status)
