"""Measures what adaptive jobs cost, and how far their error figure can be trusted.

    python -m benchmarks.adaptive [PART ...] [--data FOLDER] [--seeds 10] [--plot docs/images/adaptive-cost.png]

FOLDER holds sets/NAME/{answers,truth}.csv and taxonomies/cub200{,_percent_yes}.csv. Without it, the parts that replay
real people are left out. See docs/adaptive.md.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

from benchmarks.adaptive_people import report_replays, report_teams
from benchmarks.adaptive_speed import report_speed
from benchmarks.adaptive_stress import report_birds, report_breaking, report_collapse
from benchmarks.adaptive_table import report_http, report_table

_SMALL_RUNS_PER_SEED = 50


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", help="table, http, collapse, breaking, speed, replays, teams or birds")
    parser.add_argument("--data", type=Path)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--plot", type=Path, help="where to save the table's plot")
    options = parser.parse_args()
    seeds = range(options.seeds)
    parts: dict[str, Callable[[], None]] = {
        "table": lambda: report_table(seeds, options.plot),
        "http": lambda: report_http(seeds),
        "collapse": lambda: report_collapse(_SMALL_RUNS_PER_SEED * len(seeds)),
        "breaking": lambda: report_breaking(seeds),
        "speed": report_speed,
    }
    if options.data:
        parts["replays"] = lambda: report_replays(seeds, options.data)
        parts["teams"] = lambda: report_teams(seeds, options.data)
        parts["birds"] = lambda: report_birds(seeds, options.data)
    if unknown := set(options.parts) - set(parts):
        parser.error(f"unknown, or in need of --data: {', '.join(sorted(unknown))}")
    for name in options.parts or parts:
        print(f"\n{name}", flush=True)
        parts[name]()


if __name__ == "__main__":
    main()
