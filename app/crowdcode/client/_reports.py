"""Replies about the quality of a job's answers."""

from typing import Any

from crowdcode.client._replies import Item, Reply, Result


class Agreement(Reply):
    pairs: int
    observed: float | None
    alpha: float | None
    """Krippendorff's."""


class ClassCount(Reply):
    name: str
    items: int


class ConfusedPair(Reply):
    classes: tuple[str, str]
    items: float


class JobReport(Reply):
    answers: int
    accuracy: float | None
    agreement: Agreement
    class_counts: list[ClassCount]
    confused_pairs: list[ConfusedPair]
    gold_answered: int
    gold_missed: int
    """Gold items that the crowd's answers alone would label wrongly."""

    groups: int
    """Of workers who seem to copy one source."""

    crowd: dict[str, Any] | None
    """As measured. Pass it to `plan` or `forecast` to price a larger job."""


class DoubtfulCell(Reply):
    name: str
    expected: bool
    yes_rate: float


class QuestionReport(Reply):
    text: str
    answers: int
    missing_rate: float
    accuracy: float | None
    accuracy_interval: tuple[float, float] | None
    doubtful_cells: list[DoubtfulCell]


class WorkerReport(Reply):
    id: str
    answers: int
    missing_answers: int
    blocked: bool
    discarded: bool
    dismissed: bool
    accuracy: float | None
    accuracy_interval: tuple[float, float] | None
    flags: list[str]
    group: int | None


class ItemToReview(Reply):
    item: Item
    result: Result


class Audit(Reply):
    size: int
    labelled: int
    pending: list[Item]
    """The next items to label."""

    audited_error: float | None
    """None until the whole sample is labelled."""

    audited_interval: tuple[float, float] | None
    scored: int
    wrong: int
