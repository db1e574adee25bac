"""Forecasts a planned job by simulation, and a running one from its own pace."""

from math import inf
from typing import NamedTuple

from sqlalchemy import exists, func, select

from crowdcode.core.adaptive.course import Goal
from crowdcode.core.errors import InvalidInput
from crowdcode.core.simulation.forecast import CostForecast, forecast_cost
from crowdcode.service.catalog.jobs.job import Job
from crowdcode.service.catalog.terms.store import read_terms
from crowdcode.service.channels.links.tables import links
from crowdcode.service.engine.earnings.funds import budget_left
from crowdcode.service.engine.earnings.prices import YES_OR_NO, pay_for
from crowdcode.service.engine.earnings.tables import accounts
from crowdcode.service.engine.freshness import fitted_job
from crowdcode.service.engine.strategies.adaptive_state import goal_of, state_of
from crowdcode.service.engine.strategies.fixed import open_slots
from crowdcode.service.infra.context import Service
from crowdcode.service.infra.keys.callers import Caller
from crowdcode.service.infra.money import from_millionths, to_millionths
from crowdcode.service.pay.hourly import measured_pace
from crowdcode.service.planning.costs import affordable_answers, cost_of
from crowdcode.service.planning.plans import plan_for_job
from crowdcode.service.planning.schemas import DEFAULT_TARGET_ERROR, PlanRequest
from crowdcode.service.planning.ways import Way, WayName, fixed_way, picking_ways, way_of
from crowdcode.service.workflows.forecasts.schemas import Forecast, ForecastPoint, JobForecast

_USUAL_ITEM_COUNT = 2_000


def make_forecast(request: PlanRequest) -> Forecast:
    """Pure and deterministic, so it can run in another process."""
    scheme, plan = request.scheme(), plan_for_job(request)
    affordable, target = affordable_answers(request), request.target_error
    budget = None if affordable is None else int(affordable)
    if target is None and budget is None:
        # A request that gives the code's size is compared at that code's error.
        target = max(plan.predicted_error, 1e-6) if plan and not plan.target_error else DEFAULT_TARGET_ERROR
    crowd = request.crowd.crowd(len(scheme.classes))
    job = scheme, crowd, request.item_count or _USUAL_ITEM_COUNT, Goal(target, budget)
    found = forecast_cost(*job)
    in_money = budget is not None and request.price is not None
    # Between two classes, a choice is a yes/no.
    with_choices = forecast_cost(*job, True, in_money) if len(scheme.classes) > 2 else found
    most_prices = budget / job[2] if budget and in_money else inf

    def way(name: WayName, title: str, forecast: CostForecast) -> Way:
        figures = {"answers": forecast.answers_per_item, "seconds": forecast.seconds_per_item, "error": forecast.error}
        return way_of(request, name, title, **figures, prices=min(forecast.prices_per_item, most_prices), target=target)

    fixed = plan.cost.tasks_per_item if plan else None
    comparable = plan and found.target_met and plan.target_met is not False
    return Forecast(
        answers_per_item=found.answers_per_item,
        answers=request.item_count and round(found.answers_per_item * request.item_count),
        cost=cost_of(found.answers_per_item, request.price, request.fee, request.item_count).total,
        error=found.error,
        target_met=found.target_met,
        curve=[ForecastPoint(answers_per_item=spent, error=error) for spent, error in found.curve],
        fixed_answers_per_item=fixed,
        saving=fixed / found.answers_per_item if fixed and comparable else None,
        ways=[
            way("choices", "Adaptive, with choices", with_choices),
            way("yes_no", "Adaptive, yes/no only", found),
            *([fixed_way(request, plan)] if plan else []),
            *picking_ways(request, target or with_choices.error),
        ],
    )


def answers_left(job: Job) -> int | None:
    """What the job will still spend, with no I/O. None for an adaptive job that has not yet set a pace."""
    if job.status in ("complete", "cancelled"):
        return 0
    if job.strategy == "fixed":
        return _within_budget(job, open_slots(job))
    state = state_of(job)
    expected = state.rule.expected_answers
    return None if expected is None or state.outdated else _within_budget(job, expected - job.counts.n_answers)


def forecast_job(service: Service, caller: Caller, job_id: str) -> JobForecast:
    job, left, prices_each = outlook_of(service, caller, job_id)
    with service.database.read() as db:
        terms, pace = read_terms(db, job), measured_pace(db, job) or 1
    work, cost = round((left or 0) * prices_each * YES_OR_NO), None
    if terms and left is not None:
        cost = from_millionths(terms.with_fee(pay_for(work, to_millionths(terms.price))))
        cost = cost if (most := budget_left(job, terms)) is None else min(cost, most)
    return JobForecast(
        answers=job.counts.n_answers,
        answers_left=left,
        answers_total=None if left is None else job.counts.n_answers + left,
        hours_left=None if left is None else work * pace / 3_600_000,
        cost_left=cost,
    )


class Outlook(NamedTuple):
    job: Job
    answers_left: int | None
    prices_per_answer: float
    """What an answer earns, and so how long it takes, as a multiple of a yes/no."""


def outlook_of(service: Service, caller: Caller, job_id: str) -> Outlook:
    job = fitted_job(service.database, caller, job_id, when=lambda job: job.fit.is_rebuilding)
    with service.database.read() as db:
        sums = select(func.sum(accounts.c.work), func.sum(accounts.c.answers)).where(accounts.c.job == job.number)
        work, paid_for = db.execute(sums).one()
        has_links = db.scalar(select(exists().where(links.c.job == job.number, links.c.token != job.worker_token)))
    so_far = float(work / paid_for / YES_OR_NO) if paid_for else 1.0
    if (left := answers_left(job)) is not None:
        return Outlook(job, left, so_far)
    # People who come by a link get choices. A program gets them only if it asks.
    return _simulated(service, job, job.may_ask_choices and (so_far > 1 if paid_for else bool(has_links)))


def _simulated(service: Service, job: Job, choices: bool) -> Outlook:
    if not (n_items := state_of(job).totals.items):
        return Outlook(job, 0, 1)
    definition = job.definition
    crowd, in_money = definition.crowd, job.budget != job.settings.budget
    try:
        planners = service.planners.for_size(definition.n_classes)
        found = planners.run(forecast_cost, definition.scheme, crowd, n_items, goal_of(job), choices, in_money)
    except InvalidInput:
        return Outlook(job, None, 1)
    left = _within_budget(job, round(found.answers_per_item * n_items) - job.counts.n_answers)
    return Outlook(job, left, found.prices_per_item / found.answers_per_item if found.answers_per_item else 1)


def _within_budget(job: Job, answers: int) -> int:
    return job.counts.n_leased + job.affordable(max(0, answers - job.counts.n_leased))
