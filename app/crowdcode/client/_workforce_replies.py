"""What the service replies about links, rounds of HITs and pay."""

from datetime import datetime
from decimal import Decimal
from typing import Any

from crowdcode.client._replies import Reply


class Link(Reply):
    id: str
    platform: str
    name: str | None
    url: str
    entry_url: str
    """What to give a platform: `url`, with the placeholders that it fills in."""

    answers_per_visit: int | None
    completion_code: str
    no_work_code: str
    revoked_at: datetime | None
    visits: int
    answers: int


class Visit(Reply):
    id: str
    link: str
    worker: str
    platform: str
    platform_worker: str | None
    platform_assignment: str | None
    code: str
    answers: int
    seconds: float
    ending: str | None
    confirmed_at: datetime | None


class Confirmed(Reply):
    confirmed: int
    already_confirmed: int
    passed_over: list[str]


class Round(Reply):
    number: int
    backend: str
    state: str
    hits: int
    hits_out: int
    tasks: int
    counted: int
    repeats: int
    blanks: int


class Collected(Reply):
    """What became of the rows and answers in a file of results."""

    submissions: int
    counted: int
    repeats: int
    blanks: int
    read_before: int
    changed: int
    rejected: int
    unknown: int


class TurkleStatus(Reply):
    url: str
    publishing: dict[str, Any] | None
    hits_out: int
    problem: str | None


class Terms(Reply):
    price: Decimal
    currency: str
    fee: Decimal
    scheme: str
    bonus: Decimal


class Owed(Reply):
    backend: str
    workers: int
    amount: Decimal


class Payout(Reply):
    number: int
    backend: str | None
    workers: int
    amount: Decimal
    paid_at: datetime | None


class Pay(Reply):
    terms: Terms | None
    earned: Decimal
    paid: Decimal
    listed: Decimal
    owed: Decimal
    owed_by_backend: list[Owed]
    cost: Decimal
    unconfirmed: Decimal
    unconfirmed_visits: int
    rewards_due: bool
    payouts: list[Payout]


class Earning(Reply):
    worker: str
    payee: str
    answers: int
    earned: Decimal
    paid: Decimal
    owed: Decimal


class Settled(Reply):
    workers: int
    amount: Decimal


class Study(Reply):
    settings: dict[str, Any]
    """Under the names of Prolific's API."""

    currency: str
    answers_per_place: int
    reward: Decimal
    hourly: Decimal
    cost: Decimal
