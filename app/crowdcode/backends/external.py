"""Platforms that send their workers to our page: how they say who arrives, and how they want her sent back.

None of them signs what it puts in the address, so every id here is only a claim until the manager confirms it.
"""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple
from urllib.parse import quote

from crowdcode.core.errors import InvalidInput

Platform = Literal["open", "invitation", "mturk", "prolific", "connect", "custom"]
PAY_ON_APPROVAL = ("mturk", "prolific", "connect", "custom")

Review = Literal["working", "awaiting", "approved", "returned", "timed_out", "cut", "rejected"]
"""How a submission stands. It is `cut` if the manager has chosen to pay less than its reward."""
_REVIEWS: dict[str, Review] = {
    "active": "working",
    "reserved": "working",
    "awaitingreview": "awaiting",
    "submitted": "awaiting",
    "approved": "approved",
    "returned": "returned",
    "timedout": "timed_out",
    "screenedout": "cut",
    "partiallyapproved": "cut",
    "rejected": "rejected",
}
_STAGES: dict[Review, int] = {
    "working": 0,
    "timed_out": 1,
    "awaiting": 2,
    "returned": 3,
    "cut": 3,
    "rejected": 3,
    "approved": 4,
}

MTURK_SUBMIT_TO = ("https://www.mturk.com", "https://workersandbox.mturk.com")
_MTURK_PREVIEW = "ASSIGNMENT_ID_NOT_AVAILABLE"
_PROLIFIC_EXIT = "https://app.prolific.com/submissions/complete?cc={code}"

# Braces are what is left of a placeholder that the platform did not fill in.
_ID = re.compile(r"[^\x00-\x1f{}]{1,200}")
_EXIT_FIELD = re.compile(r"\{(code|worker|assignment|study)\}")


class EntryParameters(NamedTuple):
    """What a platform calls its ids in the address."""

    worker: str
    assignment: str | None = None
    study: str | None = None


@dataclass(frozen=True)
class Preset:
    title: str
    parameters: EntryParameters
    answers_per_visit: int | None = None
    exit_url: str | None = None
    entry_query: str = ""
    """What the manager must add to the address that she gives the platform."""
    shares_a_code: bool = False
    """Whether the platform expects one completion code from everybody."""


PRESETS: dict[Platform, Preset] = {
    "mturk": Preset("the platform", EntryParameters("workerId", "assignmentId", "hitId"), 20),
    "prolific": Preset(
        "Prolific",
        EntryParameters("PROLIFIC_PID", "SESSION_ID", "STUDY_ID"),
        100,
        _PROLIFIC_EXIT,
        "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}",
        shares_a_code=True,
    ),
    "connect": Preset(
        "Connect", EntryParameters("participantId", "assignmentId", "projectId"), 100, shares_a_code=True
    ),
    "custom": Preset("the platform", EntryParameters("worker", "assignment", "study"), shares_a_code=True),
    "open": Preset("", EntryParameters("worker")),
    "invitation": Preset("", EntryParameters("worker")),
}


@dataclass(frozen=True)
class Arrival:
    """Who a visitor says she is."""

    platform: Platform
    worker: str | None = None
    assignment: str | None = None
    study: str | None = None
    submit_url: str | None = None
    """Where her browser posts the form that ends an ExternalQuestion."""
    is_preview: bool = False

    @property
    def is_from_a_platform(self) -> bool:
        return self.platform in PAY_ON_APPROVAL


def review_of(status: str | None) -> Review:
    """From a status in a platform's export."""
    return _known_review(status) or "awaiting"


def furthest_status(statuses: Iterable[str | None]) -> str | None:
    return max(filter(None, statuses), key=lambda status: _STAGES[review_of(status)], default=None)


def is_out_of_date(listed: str, status: str | None, earlier: Collection[str]) -> bool:
    """Whether a list shows a submission with a status that it has been seen to leave, or seldom goes back to."""
    then, now = _known_review(listed), _known_review(status)
    # To doubt an approval would send its reward again, as a bonus.
    if listed == status or then == "approved":
        return False
    goes_back = now is not None and then in ("working", "timed_out") and _STAGES[then] < _STAGES[now]
    return goes_back or now == "approved" or listed in earlier


def detect_platform(query: Mapping[str, str]) -> Platform:
    if "PROLIFIC_PID" in query:
        return "prolific"
    if "participantId" in query:
        return "connect"
    return "mturk" if query.keys() & {"assignmentId", "turkSubmitTo"} else "open"


def read_arrival(
    platform: Platform, parameters: EntryParameters, query: Mapping[str, str], submit_to: Sequence[str]
) -> Arrival:
    if platform == "invitation":
        return Arrival(platform)
    if platform == "open":
        return Arrival(platform, _read_id(query, parameters.worker) or _read_id(query, "workerId"))
    if platform == "mturk" and query.get("assignmentId") == _MTURK_PREVIEW:
        return Arrival(platform, is_preview=True)
    worker, assignment, study = (_read_id(query, name) for name in parameters)
    if worker is None:
        raise InvalidInput(parameters.worker, "it is missing from the address")
    if platform == "mturk" and "turkSubmitTo" in query:
        if assignment is None:
            raise InvalidInput("assignmentId", "it is missing from the address")
        return Arrival(platform, worker, assignment, study, _submit_url(query["turkSubmitTo"], submit_to))
    return Arrival(platform, worker, assignment, study)


def submit_fields(arrival: Arrival, code: str) -> dict[str, str]:
    """MTurk refuses a form that holds nothing but the assignment's id."""
    return {"assignmentId": arrival.assignment or "", "code": code}


def fill_exit_url(template: str, arrival: Arrival, code: str) -> str:
    values = {"code": code, "worker": arrival.worker, "assignment": arrival.assignment, "study": arrival.study}
    return _EXIT_FIELD.sub(lambda field: quote(values[field[1]] or "", safe=""), template)


def _known_review(status: str | None) -> Review | None:
    return _REVIEWS.get(re.sub("[ _-]", "", status or "").lower())


def _read_id(query: Mapping[str, str], name: str | None) -> str | None:
    if name is None or not (value := query.get(name, "").strip()):
        return None
    if not _ID.fullmatch(value):
        raise InvalidInput(name, "the address holds no usable id there")
    return value


def _submit_url(claimed: str, allowed: Sequence[str]) -> str:
    base = claimed.rstrip("/")
    if base not in {url.rstrip("/") for url in allowed}:
        raise InvalidInput("turkSubmitTo", "this link may not send work to that site")
    return f"{base}/mturk/externalSubmit"
