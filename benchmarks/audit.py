"""How well an audit measures the real error, and how much it improves the confidences, on real crowds.

    python -m benchmarks.audit DATA [--size 100] [--draws 1000]

The items whose class is known play the job, and their classes play the manager. See docs/quality.md.
"""

import argparse
from dataclasses import fields
from pathlib import Path

import numpy as np

from benchmarks.datasets import TWELVE, UNKNOWN, DataSet, load
from crowdcode.cli.display import print_table
from crowdcode.core.audit import Sample, draw, judge
from crowdcode.core.audit_interval import clopper_pearson
from crowdcode.core.decoding import Labels, decode

COLUMNS = (
    *("set", "items", "real error", "covered", "width / CP"),
    *("gap before", "gap after", "ECE before", "ECE after", "log loss before", "log loss after"),
)
BINS = 10


def calibration_error(doubt: np.ndarray, wrong: np.ndarray) -> float:
    """The mean gap between doubt and real error, over bins of equally many items."""
    bins = np.array_split(np.argsort(doubt, kind="stable"), BINS)
    return float(sum(abs((doubt[items] - wrong[items]).sum()) for items in bins) / len(doubt))


def log_loss(doubt: np.ndarray, wrong: np.ndarray) -> float:
    return float(-np.log(np.where(wrong, doubt, 1 - doubt).clip(1e-12)).mean())


def measure(data: DataSet, size: int, draws: int) -> np.ndarray:
    known = data.truth != UNKNOWN
    decoded = decode(data.answers)
    labels = Labels(**{field.name: getattr(decoded, field.name)[known] for field in fields(Labels)})
    truth, doubt = data.truth[known], 1 - labels.confidence
    wrong, frame = labels.label != truth, np.ones(len(truth), dtype=bool)
    rows = []
    for seed in range(draws):
        items = draw(seed, frame, size)
        verdict = judge(labels, Sample(frame, items, truth[items], truth[items]), {})
        low, high = clopper_pearson(verdict.wrong, verdict.scored)
        after = verdict.calibration.doubt(doubt)
        rows.append(
            [
                *(len(truth), wrong.mean(), verdict.low <= wrong.mean() <= verdict.high),
                (verdict.high - verdict.low) / (high - low),
                *(abs(figure.mean() - wrong.mean()) for figure in (doubt, after)),
                *(score(figure, wrong) for score in (calibration_error, log_loss) for figure in (doubt, after)),
            ]
        )
    return np.mean(rows, axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--size", type=int, default=100)
    parser.add_argument("--draws", type=int, default=1_000)
    options = parser.parse_args()
    found = {name: measure(load(options.data, name), options.size, options.draws) for name in TWELVE}
    found["mean"] = np.mean(list(found.values()), axis=0)
    print_table(COLUMNS, [[name, f"{row[0]:.0f}", *(f"{x:.3f}" for x in row[1:])] for name, row in found.items()])


if __name__ == "__main__":
    main()
