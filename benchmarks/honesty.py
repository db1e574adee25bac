"""How often a job claims its target falsely: python -m benchmarks.honesty [--jobs 1200] [--data DATA]

Each seed draws a job: its size, classes, strategy, crowd and target, whether it asks choices, and what its manager
gets wrong or adds. A claim is false if the real error is above twice the target by more than sampling explains.
With DATA, which holds the tables of CUB-200, there are as many more jobs about birds as about each other crowd.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from random import Random
from statistics import geometric_mean
from typing import NamedTuple

import numpy as np
from scipy.stats import binom

from benchmarks.adaptive_runs import code_questions, fixed_answers, numbered_scheme
from benchmarks.birds import N_SPECIES, bird_setting
from crowdcode.core.adaptive.course import Goal
from crowdcode.core.adaptive.refitting import fit_job
from crowdcode.core.answers import Answers
from crowdcode.core.arrays import Ints
from crowdcode.core.crowd import Crowd
from crowdcode.core.decoding import Labels, fit
from crowdcode.core.planning import Designer, smallest_code
from crowdcode.core.questions import Asked, Scheme
from crowdcode.core.simulation.crowds import CROWDS, SimulatedCrowd, arriving, named_crowd
from crowdcode.core.simulation.job import SimulatedJob
from crowdcode.core.simulation.running import draw_classes, run
from crowdcode.core.simulation.workers import Answerer, flipping, guessing, habitual, turning


def _confusing(n_classes: int, random: Random) -> Answerer:
    careful = guessing(0.9, n_classes, random)
    return lambda item, true_class, options: careful(item, 0 if true_class == 1 else true_class, options)


def _tiring(n_classes: int, random: Random) -> Answerer:
    careful = guessing(0.9, n_classes, random)
    return turning(careful, habitual(True), 20) if random.random() < 0.7 else careful


HOSTILE: dict[str, Callable[[int, Random], Answerer]] = {
    "guessers": lambda n_classes, random: guessing(1 / n_classes, n_classes, random),
    "coin-flippers": lambda n_classes, random: flipping(0.5, lambda _: 1, n_classes, random),
    "nay-sayers": lambda n_classes, random: (
        habitual(False) if random.random() < 0.8 else guessing(0.9, n_classes, random)
    ),
    "first-pickers": lambda n_classes, random: (
        habitual(True) if random.random() < 0.6 else guessing(0.9, n_classes, random)
    ),
    "tiring": _tiring,
    "confusing": _confusing,
}


def crowd_of(name: str, n_classes: int, seed: int) -> SimulatedCrowd:
    random = Random(f"hostile {seed}")
    return (
        arriving(lambda: HOSTILE[name](n_classes, random), random)
        if name in HOSTILE
        else named_crowd(name, n_classes, seed)
    )


@dataclass(frozen=True)
class Case:
    seed: int
    crowd: str
    n_items: int
    n_classes: int
    asks: str = "yes/no"
    """Or "choices", or "fixed" for a fixed code."""

    target: float = 0.05
    n_gold: int = 0
    slip: str | None = None
    """What the manager does: "shares" or "priors" that are wrong, or a "discard" of the busiest worker."""

    data: Path | None = None
    """Where the crowd "birds" finds its tables."""

    @classmethod
    def drawn(cls, seed: int) -> "Case":
        random = Random(seed)
        crowd, n_items = random.choice([*CROWDS, *HOSTILE]), round(20 * 100 ** random.random())
        n_classes, asks = random.choice([2, 3, 4, 8, 16, 32]), random.choice(["yes/no", "choices", "fixed"])
        has_gold = random.random() < 0.3 or crowd == "confusing"
        slip = random.choice([None, None, "shares", "priors", "discard"])
        return cls(seed, crowd, n_items, n_classes, asks, random.choice([0.02, 0.05, 0.05, 0.1]), 40 * has_gold, slip)

    def scheme_and_crowd(self) -> tuple[Scheme, SimulatedCrowd]:
        if self.crowd != "birds":
            return numbered_scheme(self.n_classes), crowd_of(self.crowd, self.n_classes, self.seed)
        setting = bird_setting(self.data, Random(f"species {self.seed}").sample(range(N_SPECIES), self.n_classes))
        return setting.scheme, setting.crowd(self.seed)

    @property
    def is_revealable(self) -> bool:
        """With two classes, the answers of a crowd that is wrong as often as right fit the opposite labels as well."""
        return not (self.crowd == "polar" and self.n_classes == 2 and not self.n_gold)


class Result(NamedTuple):
    case: Case
    answers_per_item: float
    error: float
    estimate: float

    @property
    def claims(self) -> bool:
        return self.estimate <= self.case.target

    @property
    def is_false(self) -> bool:
        wrong, n_items = round(self.error * self.case.n_items), self.case.n_items
        return self.claims and binom.sf(wrong - 1, n_items, 2 * self.case.target) < 0.05


_Finished = tuple[Answers, Labels, Ints | None]


def try_case(case: Case) -> Result:
    n_items, n_classes, seed = case.n_items + case.n_gold, case.n_classes, case.seed
    (scheme, crowd), priors = case.scheme_and_crowd(), {}
    truth = draw_classes(n_classes, crowd.shares, n_items, seed)
    gold = dict(enumerate(truth[: case.n_gold]))
    if case.slip == "shares":
        scheme = replace(scheme, shares=(*[0.02 / (n_classes - 1)] * (n_classes - 1), 0.98))
    if case.slip == "priors":  # a model that is sure, and right on a little over half of the items
        wrong = draw_classes(n_classes, None, n_items, seed + 1)
        priors = {
            n: np.eye(n_classes)[(truth if n % 2 else wrong)[n]] * 0.99 + 0.01 / n_classes for n in range(n_items)
        }
    answers, labels, turns = (_fixed if case.asks == "fixed" else _adaptive)(case, scheme, crowd, truth, gold, priors)
    spent = len(answers.item) / case.n_items
    if case.slip == "discard":
        busiest = frozenset({int(np.bincount(answers.worker).argmax())})
        is_fixed = case.asks == "fixed"
        labels = (fit(answers.without_workers(busiest)) if is_fixed else fit_job(answers, busiest, turns=turns)).labels
    return Result(case, spent, float(np.mean((labels.label != truth)[case.n_gold :])), labels.estimated_error)


def _adaptive(case: Case, scheme: Scheme, crowd: SimulatedCrowd, truth, gold, priors) -> _Finished:
    limit = 6 if case.crowd == "small-team" and case.asks == "yes/no" else None
    options = {"max_questions_per_worker": limit, "choices": case.asks == "choices", "seed": case.seed}
    job = SimulatedJob(scheme, len(truth), Goal(case.target), gold=gold, priors=priors, **options)
    run(job, crowd, truth)
    return job.store.history().answers, job.labels, job.store.turns()


def _fixed(case: Case, scheme: Scheme, crowd: SimulatedCrowd, truth, gold, priors) -> _Finished:
    answers = fixed_answers(scheme, _code(replace(scheme, shares=None), case.target), crowd, truth, case.seed)
    answers = replace(answers, gold=gold, priors=priors)
    return answers, fit(answers).labels, None


@cache
def _code(scheme: Scheme, target: float) -> list[Asked]:
    return code_questions(scheme, smallest_code(Designer(scheme, Crowd()), target).code)


def _row(name: str, results: Iterable[Result]) -> str:
    results = list(results)
    claimed = [result for result in results if result.claims]
    n_false = sum(result.is_false for result in claimed)
    real = f"{np.mean([result.error / result.case.target for result in claimed]):.2f}" if claimed else ""
    cost = geometric_mean(result.answers_per_item for result in results)
    return f"| {name} | {len(results)} | {len(claimed)} | {n_false} | {real} | {cost:.2f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1_200)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--processes", type=int, default=2)
    parser.add_argument("--data", type=Path)
    given = parser.parse_args()
    cases = [Case.drawn(seed) for seed in range(given.first_seed, given.first_seed + given.jobs)]
    if given.data:
        cases += [replace(case, crowd="birds", data=given.data) for case in cases[:: len(CROWDS) + len(HOSTILE)]]
    with ProcessPoolExecutor(given.processes) as pool:
        results = list(pool.map(try_case, cases))
    groups: dict[str, list[Result]] = defaultdict(list)
    for result in results:
        case = result.case
        for name in ("all", case.asks, case.crowd) if case.is_revealable else ("left out",):
            groups[name].append(result)
    print("| | Jobs | Claims | False | Real error of claims, in targets | Answers an item |\n|---|---|---|---|---|---|")
    print(
        *(
            _row(name, groups[name])
            for name in ("all", "yes/no", "choices", "fixed", *CROWDS, "birds", *HOSTILE, "left out")
            if groups[name]
        ),
        sep="\n",
    )
    print(*(result for result in results if result.is_false), sep="\n")


if __name__ == "__main__":
    main()
