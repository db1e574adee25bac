from datetime import datetime
from decimal import Decimal
from typing import Annotated, Literal

from fastapi import Path
from pydantic import BaseModel, Field

from crowdcode.service.catalog.terms.schemas import Terms
from crowdcode.service.infra.money import Amount
from crowdcode.service.infra.paging import Page
from crowdcode.service.infra.schemas import Body, Name

Number = Annotated[int, Path(ge=1, lt=2**31)]
PayoutFormat = Literal["csv", "prolific-approvals", "prolific-bonuses"]


class NewTerms(Terms):
    reprice: bool = Field(False, description="Apply them also to all earlier work that is in no payout yet.")


class VisitList(Body):
    visits: list[Name] = Field(min_length=1, max_length=10_000, description="Their ids, or their own codes.")


class Confirmation(VisitList):
    even_if_rejected: bool = Field(False, description="Also those that their platform lists as rejected.")


class Confirmed(BaseModel):
    confirmed: int = Field(description="Visits that were not confirmed before.")
    already_confirmed: int
    passed_over: list[str] = Field(description="Each row of a platform's list that confirmed nobody, and why.")
    flagged: list[str] = Field(description="Submissions that must not be approved, or whose pay a verdict has changed.")


class Withdrawn(BaseModel):
    changed: int
    in_payouts: int = Field(description="Visits that a payout lists already. It does not change.")


class Owed(BaseModel):
    backend: str
    workers: int
    amount: Decimal


class Payout(BaseModel):
    number: int
    backend: str | None = Field(description="Null if it covers every backend.")
    workers: int
    amount: Decimal
    created_at: datetime
    paid_at: datetime | None = Field(description="When the manager marked it as paid.")


class PaySummary(BaseModel):
    terms: Terms | None = Field(description="Null until a price is set.")
    earned: Decimal = Field(description="By confirmed workers.")
    cost: Decimal = Field(description="Paid, listed and owed together, with the platform's fee.")
    budget_left: Decimal | None = Field(description="Of the terms' budget, if every visit is confirmed.")
    standard_hourly: Decimal | None = Field(description="What the price comes to at three seconds for a yes/no.")
    hourly: Decimal | None = Field(description="And at this job's measured seconds. Null until ten answers are timed.")
    paid: Decimal
    listed: Decimal = Field(description="In payouts that are not marked as paid.")
    owed: Decimal = Field(description="To confirmed workers, and in no payout yet.")
    overpaid: Decimal = Field(description="By approving work on a platform after it was listed as a bonus.")
    repriceable: Decimal | None = Field(description="The pay that is in no payout, if some is not at today's price.")
    owed_by_backend: list[Owed]
    unconfirmed_visits: int
    unconfirmed: Decimal = Field(description="What those visits will have earned if they are confirmed.")
    rewards_due: bool = Field(description="Whether some answers still wait for the pairs' rewards to be settled.")
    link_rewards: dict[str, Decimal | None] = Field(description="By link: what its platform pays for an approval.")
    payouts: list[Payout]


class LedgerRow(BaseModel):
    """A worker has a row for each visit to a link, and one for all her other work."""

    worker: str
    backend: str
    payee: str = Field(description="Her id on that backend.")
    visit: str | None
    confirmed: bool
    answers: int = Field(description="Those that are paid for.")
    partner: str | None
    score: Decimal | None = Field(description="From 0 to 1, when rewards were last settled.")
    reward: Decimal
    earned: Decimal = Field(description="For her answers, and the reward. Nothing until it is confirmed.")
    paid: Decimal
    listed: Decimal
    owed: Decimal
    code: str | None = Field(description="The visit's.")
    overpaid: Decimal
    note: str | None = Field(description="Why her submission must not be approved for this visit.")


class LedgerPage(Page):
    rows: list[LedgerRow]


class PayoutRequest(Body):
    backend: Name | None = Field(None, description="Only the workers of this backend.")


class LinkReward(Body):
    reward: Amount = Field(description="What the platform pays for a visit that you approve there. It may be 0.")


class StudyRequest(Body):
    link: Name = Field(description="The id of one of the job's Prolific links.")
    seconds_per_answer: float = Field(6, gt=0, le=3_600, description="For a yes/no. Choices take longer in proportion.")
    hourly: Amount | None = Field(None, description="The least to pay for an hour. By default, Prolific's floor.")


class CompletionCode(BaseModel):
    code: str
    code_type: str
    actions: list[dict[str, str]]


class StudySettings(BaseModel):
    """Named as in Prolific's API."""

    name: str
    internal_name: str
    description: str
    external_study_url: str
    prolific_id_option: Literal["url_parameters"] = "url_parameters"
    completion_codes: list[CompletionCode]
    total_available_places: int
    estimated_completion_time: int = Field(description="In minutes.")
    maximum_allowed_time: int
    reward: int = Field(description="In cents or pence.")


class Study(BaseModel):
    settings: StudySettings
    currency: str
    answers: int = Field(description="What the job is expected to need from now on.")
    answers_per_place: int
    places_needed: int = Field(description="For those answers. The study has fewer if the budget cannot pay for all.")
    reward: Decimal
    hourly: Decimal
    fee: Decimal = Field(description="By the job's terms. If they have none, Prolific's comes on top of the cost.")
    cost: Decimal = Field(description="Of all places, with that fee and before any tax.")


class Settled(BaseModel):
    workers: int
    amount: Decimal
