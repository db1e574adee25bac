"""On real crowds: how well an audit measures the error and mends the confidences, and how true workers' scores are.

    python -m benchmarks.audit DATA [--size 100] [--draws 1000]

The items whose class is known play the job, and their classes play the manager. See docs/audit.md.
"""

import argparse
from dataclasses import fields
from pathlib import Path

import numpy as np

from benchmarks.datasets import TWELVE, UNKNOWN, DataSet, load
from crowdcode.cli.display import print_table
from crowdcode.core.answers import DIRECT
from crowdcode.core.audit.interval import clopper_pearson
from crowdcode.core.audit.sample import Sample, draw, judge
from crowdcode.core.decoding import Fit, Labels, fit
from crowdcode.core.reports.accuracy import accuracy_by
from crowdcode.core.reports.evidence import Evidence

COLUMNS = (
    *("set", "items", "real error", "covered", "width / CP"),
    *("gap before", "gap after", "ECE before", "ECE after", "log loss before", "log loss after"),
)
WORKER_COLUMNS = ("set", "reported accuracy", "real accuracy", "gap", "covered")
BINS = 10
FEWEST_CHECKED = 20


def calibration_error(doubt: np.ndarray, wrong: np.ndarray) -> float:
    """The mean gap between doubt and real error, over bins of equally many items."""
    bins = np.array_split(np.argsort(doubt, kind="stable"), BINS)
    return float(sum(abs((doubt[items] - wrong[items]).sum()) for items in bins) / len(doubt))


def log_loss(doubt: np.ndarray, wrong: np.ndarray) -> float:
    return float(-np.log(np.where(wrong, doubt, 1 - doubt).clip(1e-12)).mean())


def measure(data: DataSet, decoded: Labels, size: int, draws: int) -> np.ndarray:
    known = data.truth != UNKNOWN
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


def measure_workers(data: DataSet, fitted: Fit) -> np.ndarray:
    """Means over the workers with enough answers on known items, of which the decoder was told none.

    The reported and the real accuracy are of those same answers: the rest of a worker's may be easier or harder.
    """
    evidence = Evidence.of(data.answers, fitted.model)
    answers = evidence.answers
    truth = data.truth[answers.item]
    known = truth != UNKNOWN
    expected = [
        label if question == DIRECT else label in answers.options[question][0]
        for label, question in zip(truth[known].tolist(), answers.question[known].tolist(), strict=True)
    ]
    checked = np.bincount(answers.worker[known], minlength=answers.n_workers)
    right = np.bincount(answers.worker[known], answers.value[known] == expected, answers.n_workers)
    seen = checked >= FEWEST_CHECKED
    scores = accuracy_by(np.where(known, answers.worker, answers.n_workers), answers.n_workers + 1, evidence)
    (reported, low, high), real = (figure[:-1][seen] for figure in scores), right[seen] / checked[seen]
    covered = (low <= real) & (real <= high)
    return np.mean([reported, real, reported - real, covered], axis=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--size", type=int, default=100)
    parser.add_argument("--draws", type=int, default=1_000)
    options = parser.parse_args()
    found, workers = {}, {}
    for name in TWELVE:
        data = load(options.data, name)
        fitted = fit(data.answers)
        found[name] = measure(data, fitted.labels, options.size, options.draws)
        workers[name] = measure_workers(data, fitted)
    for table in (found, workers):
        table["mean"] = np.mean(list(table.values()), axis=0)
    print_table(COLUMNS, [[name, f"{row[0]:.0f}", *(f"{x:.3f}" for x in row[1:])] for name, row in found.items()])
    print_table(WORKER_COLUMNS, [[name, *(f"{x:.3f}" for x in row)] for name, row in workers.items()])


if __name__ == "__main__":
    main()
