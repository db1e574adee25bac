"""A job as use cases see it."""

import secrets
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from crowdcode.service.catalog.jobs.definition import Definition

Status = Literal["open", "paused", "complete", "cancelled"]
StrategyName = Literal["adaptive", "fixed"]

SHAPE_THE_CODE = frozenset({"answers_per_item", "target_error", "max_reoffers"})
"""The settings that a fixed job is planned from."""

DERIVED_VERSION = 1
"""Raise it when the stored form or the meaning of anything derived from the answers changes: the crowd's model, a
worker's belief, a strategy's state, an item's rank, an audit's verdict, or a part of the report."""


@dataclass(kw_only=True)
class JobSettings:
    """What the manager sets, and may change."""

    target_error: float | None
    answers_per_item: int | None
    budget: int | None
    max_reoffers: int
    max_questions_per_worker: int
    max_answers_per_worker: int | None
    lease_seconds: float
    choices: bool = True
    dismiss_weak: bool = False
    follow_ups: bool = False
    """Until the manager sets `max_questions_per_worker` herself."""
    learn: bool = True
    min_answers: int = 1


@dataclass(kw_only=True)
class Counts:
    """What the engine keeps up to date as work is given out and comes back."""

    n_items: int = 0
    next_item: int = 0
    """An item keeps its number, and no number is used again, so there may be fewer items than numbers."""
    n_arriving_parts: int = 0
    """Of an import that has been accepted, and is being merged."""
    n_arriving_items: int = 0
    n_open_items: int = 0
    n_broken_items: int = 0
    n_free_slots: int = 0
    """Of a fixed job: those that nobody has filled or holds."""
    n_workers: int = 0
    n_answers: int = 0
    n_missing: int = 0
    n_leased: int = 0
    spent: int = 0
    """Answers that the budget pays for, which imported ones are not."""
    funds: int | None = None
    """What a budget in money has left for workers' pay, in millionths. See `engine.earnings.funds`."""
    funded_answers: int | None = None
    """About how many more answers that buys. It is 0 when it buys none, and stays so once the job has ended."""
    last_answer_at: float | None = None
    starved_at: float | None = None
    """When a worker was turned away although tasks were waiting, if nobody has been given any since."""
    is_exhausted: bool = False
    """Everyone who worked on the job has said all that she can, so it is complete until somebody else comes."""
    supply: int = 0
    """Rises whenever tasks come back on offer, which a worker who had run out may then be given."""


@dataclass(kw_only=True)
class FitState:
    """What the latest refit saw and found, and when the next is due."""

    revision: int = 0
    """Rises whenever anything that a fit reads changes."""
    fitted_revision: int = 0
    awaited_revision: int = 0
    """That of the manager's latest change, whose effect she expects to see."""
    fitted_answers: int = 0
    refit_at: float | None = None
    estimated_error: float | None = None
    audit: dict[str, Any] | None = None
    """What the audit found, as of the latest refit."""
    derived_version: int = DERIVED_VERSION
    """That of the code that last derived the job's state. See `engine.rebuilding`."""
    kept_complete: bool = False
    """A fit, or an earlier release, completed the job. It buys nothing more until the manager changes something."""

    @property
    def is_rebuilding(self) -> bool:
        return self.derived_version != DERIVED_VERSION


@dataclass(kw_only=True)
class Job:
    """A row of `jobs`. Changes made inside `lock_job` are saved when its block ends."""

    number: int
    id: str
    manager: str
    name: str
    status: Status
    strategy: StrategyName
    created_at: float
    worker_token: str
    definition: Definition
    definition_version: int = 0
    hidden: bool = False
    """While it is being created or deleted. To every caller there is no such job."""

    settings: JobSettings
    counts: Counts = field(default_factory=Counts)
    fit: FitState = field(default_factory=FitState)
    strategy_state: dict[str, Any] = field(default_factory=dict)
    """A few numbers of the strategy's own. Replace the dict to have it saved."""

    @property
    def item_span(self) -> range:
        """The numbers of all its items, and of any that it no longer has."""
        return range(self.counts.next_item)

    @property
    def may_ask_choices(self) -> bool:
        return self.settings.choices and self.strategy == "adaptive"

    @property
    def takes_newcomers(self) -> bool:
        return self.status == "open" or (self.status == "complete" and self.counts.is_exhausted)

    @property
    def fit_size(self) -> int:
        return self.counts.n_items + self.counts.n_answers

    @property
    def is_fitted(self) -> bool:
        return self.fit.fitted_revision == self.fit.revision

    @property
    def budget(self) -> int | None:
        """In answers: what the tighter of the manager's budgets, in answers and in money, allows in all."""
        if self.counts.funded_answers is None:
            return self.settings.budget
        funded = self.counts.spent + self.counts.funded_answers
        return funded if self.settings.budget is None else min(funded, self.settings.budget)

    @property
    def budget_is_spent(self) -> bool:
        return self.budget is not None and self.counts.spent >= self.budget

    def affordable(self, wanted: int) -> int:
        """How many of `wanted` further tasks the budget allows, if every outstanding one is answered."""
        if self.budget is None:
            return wanted
        return max(0, min(wanted, self.budget - self.counts.spent - self.counts.n_leased))

    def redefine(self, **changes: Any) -> None:
        self.definition = replace(self.definition, **changes)
        # Not the next number: if this write is undone, a cache may still hold what it wrote under its version.
        self.definition_version = secrets.randbits(31)
