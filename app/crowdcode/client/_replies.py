"""What the service replies. Fields that are not declared here are kept too, so a newer service still works."""

from datetime import datetime
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from crowdcode.client._errors import UnexpectedReply


class Reply(BaseModel):
    model_config = ConfigDict(extra="allow", frozen=True)

    @classmethod
    def read(cls, reply: object) -> Self:
        try:
            return cls.model_validate(reply)
        except ValidationError as error:
            raise UnexpectedReply(f"The reply is not a {cls.__name__}: {error.errors()[0]['msg']}") from error


class Plan(Reply):
    answers_per_item: int
    columns: list[str]
    predicted_error: float
    method: str
    majority_error: float | None = None


class Forecast(Reply):
    answers_per_item: float
    answers: int | None
    cost: float | None
    target_met: bool | None
    fixed_answers_per_item: float | None


class Stuck(Reply):
    reason: str
    message: str


class Job(Reply):
    id: str
    name: str
    manager: str
    status: str
    """open, paused, complete or cancelled."""

    strategy: str
    created_at: datetime
    classes: list[str]
    worker_url: str
    items: int
    open_items: int
    workers: int
    answers: int
    """Missing ones included."""

    missing_answers: int
    leased_tasks: int
    spent: int
    budget: int | None
    progress: float
    stuck: Stuck | None
    target_error: float | None
    estimated_error: float | None
    audited_error: float | None
    audited_interval: tuple[float, float] | None
    target_met: bool | None
    answers_per_item: int | None
    plan: Plan | None


class Item(Reply):
    id: str
    text: str | None = None
    image_url: str | None = None
    audio_url: str | None = None
    metadata: dict[str, Any] | None = None
    gold: str | None = None
    prior: dict[str, float] | None = None


class Question(Reply):
    text: str
    yes: list[str]
    hint: str | None = None


class Task(Reply):
    id: str
    item: Item
    question: Question


class Assignment(Reply):
    id: str | None
    """None when there is no work, and `reason` says why."""

    tasks: list[Task]
    expires_at: datetime | None = None
    reason: str | None = None
    retry_after: float | None = None


class Receipt(Reply):
    recorded: int
    remaining: int


class Result(Reply):
    item: str
    label: str | None
    confidence: float
    answers: int
    status: str


class ImportAccount(Reply):
    """Each answer in the file was imported, was already present, or was dropped."""

    format: str
    rows: int
    imported: int
    already_present: int
    dropped: dict[str, int]
    new_items: int
    notes: list[str]


class Webhook(Reply):
    id: str
    url: str
    events: list[str] | None
    job_id: str | None
    disabled_at: datetime | None
    secret: str | None = Field(None, repr=False)
    """What verifies its signatures, which only `create_webhook` returns."""


class Key(Reply):
    id: str
    name: str
    role: str
    manager: str
    created_at: datetime
    revoked_at: datetime | None = None
    key: str | None = Field(None, repr=False)
    """The secret, which only `create_key` returns."""
