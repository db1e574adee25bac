"""How large a fixed code may be. Past these sizes only an adaptive job is of use."""

from crowdcode.core.errors import InvalidInput
from crowdcode.core.questions import Scheme

MAX_ANSWERS_PER_ITEM = 5_000
MAX_CODED_CLASSES = 2_000
MAX_QUESTION_CELLS = 20_000_000
"""Classes times the questions that a code is chosen from."""


def require_codable(scheme: Scheme) -> None:
    n_classes = len(scheme.classes)
    if n_classes > MAX_CODED_CLASSES:
        raise InvalidInput(
            "classes",
            f"a fixed code for {n_classes:,} classes is too large to be of use; the limit is {MAX_CODED_CLASSES:,} "
            "classes. An adaptive job has no such limit",
        )
    if n_classes * len(scheme.questions) > MAX_QUESTION_CELLS:
        most = MAX_QUESTION_CELLS // n_classes
        raise InvalidInput("questions", f"a fixed code for {n_classes:,} classes is chosen from at most {most:,}")
