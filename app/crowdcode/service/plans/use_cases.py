"""Turns a request into a plan. Pure and deterministic, so it can run in another process."""

import numpy as np

from crowdcode.core.arrays import Bools
from crowdcode.core.crowd import Crowd
from crowdcode.core.errors import InvalidInput
from crowdcode.core.questions import Scheme, code_matrix
from crowdcode.service.plans.columns import column_of, read_columns
from crowdcode.service.plans.schemas import DEFAULT_TARGET_ERROR, Plan, PlannedQuestion, PlanRequest


def make_plan(request: PlanRequest) -> Plan:
    scheme = request.scheme()
    n_classes = len(scheme.classes)
    crowd = request.crowd.crowd(n_classes)
    rng = np.random.default_rng(0)
    asked = read_columns(scheme, request.columns or request.keep_columns or [], "columns")
    size = len(asked) if request.columns else request.answers_per_item
    while len(asked) < (size or 256):
        index = len(asked) % len(scheme.questions) if scheme.questions else None
        listed = rng.permutation(n_classes)[: min(scheme.max_listed, n_classes // 2)].tolist()
        asked.append((scheme.compose(listed) if index is None else scheme.questions[index], index))
    code = code_matrix([question.yes for question, _ in asked], n_classes)
    target = request.target_error or DEFAULT_TARGET_ERROR
    size = size or next((n for n in range(4, 257, 4) if _error(code[:, :n], crowd) <= target), None)
    if size is None:
        raise InvalidInput("target_error", f"cannot be reached; the best is {_error(code, crowd):.3g}")
    error = _error(code[:, :size], crowd)
    margin = 2 * (error * (1 - error) / 4000) ** 0.5
    bits = (np.arange(n_classes)[:, None] >> np.arange(size) % (n_classes - 1).bit_length()) % 2 == 1
    return Plan(
        answers_per_item=size,
        columns=[column_of(question, n_classes) for question, _ in asked[:size]],
        questions=[PlannedQuestion(text=q.text, yes=_names(scheme, q.yes), index=i) for q, i in asked[:size]],
        predicted_error=error,
        method="simulated",
        error_interval=(error - margin, error + margin),
        majority_error=_error(bits, crowd),
        curve=[],
    )


def plan_for_job(request: PlanRequest) -> Plan | None:
    """The fixed plan that an adaptive job is compared with, or None if there is none to be had quickly."""
    if len(request.scheme().classes) > 64:
        return None
    try:
        return make_plan(request)
    except InvalidInput as error:
        if error.field == "target_error":
            return None
        raise


def _names(scheme: Scheme, numbers: tuple[int, ...]) -> list[str]:
    return [scheme.classes[number] for number in numbers]


def _error(code: Bools, crowd: Crowd) -> float:
    rng, (n_classes, size) = np.random.default_rng(1), code.shape
    truth = rng.integers(n_classes, size=(4000, 1))
    slip = rng.integers(1, n_classes, size=(4000, size)) * (rng.random((4000, size)) > crowd.mean_reliability)
    scores = (2.0 * code[(truth + slip) % n_classes, np.arange(size)] - 1) @ code.T + rng.random((4000, n_classes)) / 2
    return float(np.mean(scores.argmax(axis=1) != truth[:, 0]))
