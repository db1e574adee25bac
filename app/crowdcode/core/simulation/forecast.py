"""Forecasts what an adaptive job will cost, by running the policy on a sample of items and a simulated crowd."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from crowdcode.core.adaptive.course import Goal
from crowdcode.core.crowd import Crowd
from crowdcode.core.errors import InvalidInput
from crowdcode.core.questions import Scheme
from crowdcode.core.simulation.crowds import described_crowd
from crowdcode.core.simulation.job import SimulatedJob
from crowdcode.core.simulation.running import draw_classes, run

_PILOT_ITEMS = 40
_MOST_ITEMS = 3_000
_MOST_RUNS = 12
# The answers to simulate in all. They take longer with many classes, so there are fewer beyond this number.
_ANSWERS = 20_000
_CHEAP_CLASSES = 200
_CURVE_POINTS = 24


@dataclass(frozen=True)
class CostForecast:
    answers_per_item: float
    error: float
    """The job's own estimate when it ends."""

    target_met: bool | None
    curve: list[tuple[float, float]]
    """Answers per item, and the estimated error when so many have been spent."""


def forecast_cost(scheme: Scheme, crowd: Crowd, n_items: int, goal: Goal) -> CostForecast:
    """The same arguments always give the same forecast. A small job is run whole, several times."""
    effort = ceil(_ANSWERS * min(1, _CHEAP_CLASSES / len(scheme.classes)))

    def simulate(sample: int, seed: int) -> SimulatedJob:
        budget = 4 * effort if goal.budget is None else min(4 * effort, ceil(goal.budget * sample / n_items))
        job = SimulatedJob(
            scheme, sample, Goal(goal.target_error, budget), reliability=crowd.mean_reliability, seed=seed
        )
        n_classes = len(scheme.classes)
        run(job, described_crowd(crowd, n_classes, seed), draw_classes(n_classes, scheme.shares, sample, seed))
        if job.store.n_answers >= 4 * effort:
            raise InvalidInput("classes", f"too costly to forecast: over {4 * effort // sample:,} answers per item")
        return job

    sample = min(n_items, _PILOT_ITEMS)
    jobs = [simulate(sample, 0)]
    affordable = effort * sample // max(1, jobs[0].store.n_answers)
    if affordable >= 2 * sample:
        sample = min(n_items, affordable, _MOST_ITEMS)
        jobs = [simulate(sample, seed) for seed in range(1, 1 + min(_MOST_RUNS, affordable // sample))]
    return _mean_of(jobs, sample, goal.target_error)


def _mean_of(jobs: list[SimulatedJob], n_items: int, target_error: float | None) -> CostForecast:
    stages = np.linspace(0, 1, _CURVE_POINTS)
    courses = [np.array(job.progress).T for job in jobs]
    errors = np.mean([np.interp(stages * spent[-1], spent, error) for spent, error in courses], axis=0)
    answers_per_item = float(np.mean([spent[-1] for spent, _ in courses]) / n_items)
    return CostForecast(
        answers_per_item,
        float(errors[-1]),
        None if target_error is None else bool(errors[-1] <= target_error),
        list(zip((stages * answers_per_item).tolist(), errors.tolist(), strict=True))[1:],
    )
