"""What a label costs, beside what a manager would do instead. Every baseline is run on the same crowd."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from math import log
from pathlib import Path
from random import Random
from statistics import fmean, geometric_mean

from benchmarks.adaptive_runs import Outcome, Setting, fixed_cost, mean_of, run_adaptive
from benchmarks.birds import bird_setting
from benchmarks.datasets import TWELVE, UNKNOWN, load
from crowdcode.cli.display import print_table
from crowdcode.core.answers import MISSING
from crowdcode.core.questions import Scheme, value_for
from crowdcode.core.simulation.crowds import BATCH_SIZE, CROWDS, arriving
from crowdcode.core.timing import standard_seconds

REAL_SETS = (*TWELVE, "saldias_catalina_full", "geirhos_edge", "geirhos_silhouette")
_REAL_ITEMS = 1_000
_MOST_PICKS, _TEAM_SIZE = 30, 5
_STEP, _MOST_STEPS = 1.6, 4


def lead_by_two(setting: Setting, seed: int) -> Outcome:
    """People pick from the whole list until one label leads every other by two. Its cost is in seconds."""
    crowd, truth = setting.draw(seed)
    votes, asked = [Counter() for _ in truth], [set() for _ in truth]
    team = list(crowd.workers) if crowd.at_once == _TEAM_SIZE else None
    shifts = (worker for worker in crowd.workers for _ in range(BATCH_SIZE * worker.batches))

    def is_open(item: int) -> bool:
        first, second, *_ = *sorted(votes[item].values(), reverse=True), 0, 0
        return first - second < 2 and len(asked[item]) < (len(team) if team else _MOST_PICKS)

    while waiting := list(filter(is_open, range(len(truth)))):
        for item in waiting:
            worker = team[(item + len(asked[item])) % len(team)] if team else next(shifts)
            if worker.id not in asked[item]:
                asked[item].add(worker.id)
                if (picked := worker.answer(item, truth[item], ())) != MISSING:
                    votes[item][picked] += 1
    error = fmean(not votes[item] or votes[item].most_common(1)[0][0] != true for item, true in enumerate(truth))
    return Outcome(
        float(standard_seconds(len(setting.scheme.classes))) * sum(map(len, asked)) / len(truth), error, error
    )


def seconds_for_error(setting: Setting, error: float, seeds: range) -> tuple[float, float]:
    """What a default job takes for that real error, between two targets on a ladder; or for the nearest it comes."""

    def rung(target: float) -> Outcome:
        return mean_of(run_adaptive(replace(setting, target=min(target, 0.45)), seed) for seed in seeds)

    target = max(error, 0.002)
    near = rung(target)
    step = 1 / _STEP if near.error > error else _STEP
    for _ in range(_MOST_STEPS):
        far = rung(target := target * step)
        if (near.error - error) * (far.error - error) <= 0 and near.error != far.error:
            way = log(max(near.error, 1e-4) / max(error, 1e-4)) / log(max(near.error, 1e-4) / max(far.error, 1e-4))
            return near.cost + way * (far.cost - near.cost), error
        if abs(far.cost / near.cost - 1) < 0.02:
            break
        near = far
    return near.cost, near.error


def against_picks(settings: dict[str, Setting], seeds: range) -> None:
    print("| | Lead by two | Its error | Ours | Our error | Ratio |\n|---|---|---|---|---|---|")
    ratios = []
    for name, setting in settings.items():
        picks = mean_of(lead_by_two(setting, seed) for seed in seeds)
        seconds, error = seconds_for_error(setting, picks.error, seeds)
        ratios.append(seconds / picks.cost)
        cells = (f"{picks.cost:.1f} s", f"{picks.error:.1%}", f"{seconds:.1f} s", f"{error:.1%}", f"{ratios[-1]:.2f}")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    print(f"Geometric mean of the ratios: {geometric_mean(ratios):.2f}")


def simulated(n_items: int) -> dict[str, Setting]:
    sizes = {"small-team": 16}
    return {name: replace(Setting.named(name, sizes.get(name, 12), n_items=n_items), choices=True) for name in CROWDS}


def recorded(data: Path) -> dict[str, Setting]:
    return {name: _recorded(data, name) for name in REAL_SETS}


def _recorded(data: Path, name: str) -> Setting:
    """Each answer is one of the item's recorded labels, in random order, and drawn again once they are used up."""
    real, labels = load(data, name), defaultdict(list)
    for item, label in zip(real.answers.item.tolist(), real.answers.value.tolist(), strict=True):
        labels[item].append(label)
    known = [item for item in labels if real.truth[item] != UNKNOWN]
    items = Random(0).sample(known, min(_REAL_ITEMS, len(known)))

    def crowd(seed: int):
        random = Random(seed)
        unused = [random.sample(labels[item], len(labels[item])) for item in items]

        def answer(item, _, options):
            return value_for(options, unused[item].pop() if unused[item] else random.choice(labels[items[item]]))

        return arriving(lambda: answer, random)

    truth = real.truth[items].tolist()
    return Setting(Scheme(tuple(real.answers.classes)), crowd, n_items=len(items), choices=True, truth=truth)


def report_yes_no(seeds: range, n_items: int) -> None:
    """A program that asks for no choices, beside the planner's fixed code under our best decoder."""
    header = ("Crowd", "Answers", "Real error", "Estimated", "Fixed, same error", "Saving")
    print_table(header, list(_yes_no_rows(seeds, n_items)), numeric_from=1)


def _yes_no_rows(seeds: range, n_items: int) -> Iterator[tuple[str, ...]]:
    for name, setting in simulated(n_items).items():
        setting = replace(setting, choices=False, max_questions_per_worker=6 if name == "small-team" else None)
        yield _beside_fixed(name, setting, seeds, most=6)


def _beside_fixed(name: str, setting: Setting, seeds: range, most: int) -> tuple[str, ...]:
    found = mean_of(run_adaptive(setting, seed) for seed in seeds)
    fixed = fixed_cost(setting, found, seeds[:2], most)
    against = (f"{fixed:.1f}", f"{fixed / found.cost:.1f}") if fixed else (f"> {most * found.cost:.0f}", f"> {most}")
    return name, f"{found.cost:.1f}", f"{found.error:.1%}", f"{found.estimate:.1%}", *against


def report_dismissal(seeds: range, n_items: int) -> None:
    rows = []
    for name in ("hammers", "polar", "fair"):
        setting = replace(Setting.named(name, n_items=n_items), choices=True)
        both = [mean_of(run_adaptive(replace(setting, dismiss_weak=weak), seed) for seed in seeds) for weak in (0, 1)]
        rows.append((name, *(cell for one in both for cell in (f"{one.cost:.1f} s", f"{one.dismissed:.0%}"))))
    print_table(("Crowd", "Default", "Turned away", "dismiss_weak", "Turned away"), rows, numeric_from=1)


def report_birds(seeds: range, data: Path) -> None:
    setting = replace(bird_setting(data), n_items=1_000)
    found = mean_of(run_adaptive(setting, seed) for seed in islice(seeds, 2))
    print(f"{found.cost:.0f} answers an item, {found.error:.1%} wrong, {found.estimate:.1%} estimated")
