"""Small jobs, unlucky starts, and the crowds that break the paper's model."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, cycle, islice, product
from pathlib import Path
from random import Random

import numpy as np

from benchmarks.adaptive_runs import Outcome, Setting, fixed_cost, mean_of, run_adaptive
from benchmarks.datasets import read_rows
from crowdcode.cli.display import print_table
from crowdcode.core.questions import Scheme
from crowdcode.core.simulation.crowds import SimulatedCrowd, crowd_with_rates
from crowdcode.core.simulation.workers import SimulatedWorker, guessing
from crowdcode.core.taxonomy import table_questions

BREAKING = ("fair", "flips", "yea-sayers", "turncoats", "copiers", "hard-items", "skewed", "fleeting", "rush")
_UNLUCKY_WORKERS = 8
_FIXED_SEEDS = 3


def report_collapse(n_runs: int) -> None:
    kinds = product((100, 100, 100, 300), (False, True), (8, 32), ("hammers", "polar", "fair"))
    errors = []
    for seed, (n_items, unlucky, n_classes, crowd) in enumerate(islice(cycle(kinds), n_runs)):
        setting = Setting.named(crowd, n_classes, n_items=n_items)
        errors.append(run_adaptive(_with_unlucky_start(setting) if unlucky else setting, seed).error)
    above = [sum(error > limit for error in errors) for limit in (0.15, 0.25)]
    print(f"{n_runs} runs: mean error {np.mean(errors):.2%}, worst {max(errors):.1%}")
    print(f"{above[0]} above 15%, {above[1]} above 25%")


def report_breaking(seeds: range) -> None:
    header = ("Crowd", "Answers", "Real error", "Estimated", "Ratio", "Fixed, same error", "Saving")
    print_table(header, list(_breaking_rows(seeds)), numeric_from=1)


def comparison(name: str, found: Outcome, fixed: float | None, most: float) -> tuple[str, ...]:
    against = (f"{fixed:.1f}", f"{fixed / found.cost:.2f}") if fixed else (f"> {most * found.cost:.0f}", f"> {most:g}")
    errors = (f"{found.error:.2%}", f"{found.estimate:.2%}", f"{found.error / found.estimate:.2f}")
    return name, f"{found.cost:.2f}", *errors, *against


def _breaking_rows(seeds: range) -> Iterator[tuple[str, ...]]:
    settings = {name: Setting.named(name) for name in BREAKING}
    rush = settings["rush"]
    settings["rush, in turn"] = replace(rush, crowd=lambda seed: replace(rush.crowd(seed), at_once=1))
    settings["small-team"] = replace(Setting.named("small-team", 16), max_questions_per_worker=6)
    for name, setting in settings.items():
        found = mean_of(run_adaptive(setting, seed) for seed in seeds)
        yield comparison(name, found, fixed_cost(setting, found, seeds[:_FIXED_SEEDS], most=6), 6)


def report_birds(seeds: range, data: Path) -> None:
    setting = _birds(data / "taxonomies")
    found = mean_of(run_adaptive(setting, seed) for seed in seeds)
    print(*comparison("birds", found, fixed_cost(setting, found, seeds[:1], most=4), 4), sep="  ")


def _with_unlucky_start(setting: Setting) -> Setting:
    """The first workers all guess, and stay as long as they are let."""
    n_classes = len(setting.scheme.classes)

    def crowd(seed: int) -> SimulatedCrowd:
        random, usual = Random(seed), setting.crowd(seed)
        first = [
            SimulatedWorker(f"guesser {number}", guessing(1 / n_classes, n_classes, random), 10)
            for number in range(_UNLUCKY_WORKERS)
        ]
        return replace(usual, workers=chain(first, usual.workers))

    return replace(setting, crowd=crowd)


def _birds(folder: Path) -> Setting:
    """The manager has the table of attributes, and workers say yes as often as real people did."""
    table = {row.pop("class"): row for row in read_rows(folder / "cub200.csv")}
    percent_yes = read_rows(folder / "cub200_percent_yes.csv")
    scheme, attributes = Scheme(tuple(table)), list(next(iter(table.values())))
    rates: dict[tuple[int, ...], list[float]] = {}
    questions = {}
    for attribute in attributes:
        column = {name: [row[attribute] == "1"] for name, row in table.items()}
        # A simulated worker knows a question by its yes classes, so of attributes that share them the first is kept.
        for question in table_questions(scheme, [attribute], column):
            questions.setdefault(question.yes, question)
            rates.setdefault(question.yes, [float(row[attribute]) / 100 for row in percent_yes])
    return Setting(
        replace(scheme, questions=tuple(questions.values())),
        lambda seed: crowd_with_rates(lambda true_class, yes: rates[yes][true_class], seed),
    )
