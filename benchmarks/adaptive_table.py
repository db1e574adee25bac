"""The standard table: what a label costs on three crowds, beside the fixed codes."""

from functools import cache
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from benchmarks.adaptive_runs import Outcome, Setting, mean_of, run_adaptive, run_over_http
from crowdcode.cli.display import print_table
from crowdcode.cli.local_service import local_service
from crowdcode.core.adaptive.course import Goal
from crowdcode.core.crowd import Crowd, SpammerHammer
from crowdcode.core.simulation.forecast import forecast_cost


class Cell(NamedTuple):
    """The baselines are the fewest answers per item that reach the target in 120,000 simulated items.

    The code has Hadamard columns, and the oracle weighs each answer by the worker's true reliability.
    """

    n_classes: int
    crowd: str
    target: float
    majority: int
    hamming: int
    oracle: int

    @property
    def setting(self) -> Setting:
        return Setting.named(self.crowd, self.n_classes, self.target)

    @property
    def name(self) -> str:
        return f"{self.n_classes} classes, {self.crowd}, {self.target:.0%}"

    def forecast(self) -> float:
        crowd = {
            "hammers": Crowd(spammer_hammer=SpammerHammer(0.6, 0.95, 1 / self.n_classes)),
            "polar": Crowd(beta=(0.5, 0.5)),
            "fair": Crowd(beta=(4, 2)),
        }[self.crowd]
        return forecast_cost(self.setting.scheme, crowd, self.setting.n_items, Goal(self.target)).answers_per_item


CELLS = [
    Cell(8, "hammers", 0.05, 37, 26, 11),
    Cell(8, "hammers", 0.01, 57, 39, 16),
    Cell(8, "polar", 0.05, 67, 47, 18),
    Cell(8, "polar", 0.01, 110, 75, 28),
    Cell(8, "fair", 0.05, 27, 20, 16),
    Cell(8, "fair", 0.01, 45, 32, 25),
    Cell(32, "hammers", 0.05, 71, 38, 17),
    Cell(32, "hammers", 0.01, 105, 55, 23),
    Cell(32, "polar", 0.05, 102, 56, 26),
    Cell(32, "polar", 0.01, 158, 80, 37),
    Cell(32, "fair", 0.05, 48, 27, 23),
    Cell(32, "fair", 0.01, 74, 39, 31),
]
HTTP_CELLS = [CELLS[0], CELLS[4], CELLS[8]]


def report_table(seeds: range, plot: Path | None) -> None:
    found = {cell: _in_process(cell, seeds) for cell in CELLS}
    print_table(
        ("Cell", "Majority", "Hamming", "Oracle", "Adaptive", "Forecast", "Real error", "Estimated"),
        [
            (cell.name, *cell[3:], f"{cost:.2f}", f"{cell.forecast():.2f}", f"{error:.2%}", f"{estimate:.2%}")
            for cell, (cost, error, estimate) in found.items()
        ],
        numeric_from=1,
    )
    for baseline in ("majority", "hamming", "oracle"):
        saving = geometric_mean(getattr(cell, baseline) / outcome.cost for cell, outcome in found.items())
        print(f"{saving:.2f} times fewer answers than {baseline}")
    worst = max(outcome.error / cell.target for cell, outcome in found.items())
    print(f"The real error is at most {worst:.2f} times the target")
    if plot:
        _draw(found, plot)


def report_http(seeds: range) -> None:
    rows = []
    for cell in HTTP_CELLS:
        with local_service() as service:
            served = mean_of(run_over_http(service.client, cell.setting, seed) for seed in seeds)
        local = _in_process(cell, seeds)
        rows.append((cell.name, f"{local.cost:.2f}", f"{served.cost:.2f}", f"{local.error:.2%}", f"{served.error:.2%}"))
    print_table(("Cell", "In process", "Over HTTP", "Error in process", "Error over HTTP"), rows, numeric_from=1)


@cache
def _in_process(cell: Cell, seeds: range) -> Outcome:
    return mean_of(run_adaptive(cell.setting, seed) for seed in seeds)


def _draw(found: dict[Cell, Outcome], path: Path) -> None:
    figure = Figure(figsize=(8.5, 5.2), layout="constrained")
    axes, rows = figure.subplots(), np.arange(len(found))
    series = {
        "Adaptive": ([outcome.cost for outcome in found.values()], "#0b62d6", "o"),
        "Code, oracle weights": ([cell.oracle for cell in found], "#2a9d6f", "D"),
        "Code, Hamming": ([cell.hamming for cell in found], "#e08a1e", "s"),
        "Majority vote": ([cell.majority for cell in found], "#8a8f98", "^"),
    }
    axes.hlines(rows, series["Adaptive"][0], series["Majority vote"][0], color="#d9dce1", zorder=1)
    for label, (costs, colour, marker) in series.items():
        axes.scatter(costs, rows, label=label, color=colour, marker=marker, zorder=2)
    for row, cost in enumerate(series["Adaptive"][0]):
        axes.annotate(f"{cost:.1f}", (cost, row), (-7, 0), textcoords="offset points", ha="right", va="center")
    ticks = [4, 8, 16, 32, 64, 128]
    axes.set(xscale="log", xlim=(3, 190), xlabel="Answers per item to reach the error (simulated crowds)")
    axes.set_xticks(ticks, map(str, ticks))
    axes.set_yticks(rows, [cell.name for cell in found])
    axes.minorticks_off()
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=4, frameon=False)
    figure.savefig(path, dpi=110)
