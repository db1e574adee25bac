"""Chooses a question for each item of a batch: the one that tells most for what it costs."""

from itertools import chain

import numpy as np

from crowdcode.core.adaptive.history import History
from crowdcode.core.adaptive.menus import Menu
from crowdcode.core.answers import DIRECT, MISSING
from crowdcode.core.arrays import Bools, Floats, Ints
from crowdcode.core.questions import Asked

_REPEATED = 0.8  # people share their mistakes on a question, so asking it again tells less
_ALREADY_OUT = 0.5
_CHANGE_OF_MIND = 0.05
_FEWEST_OF_EACH = 0.2
_TOSS_UP = 0.03


def as_she_left_it(history: History, worker: int, posterior: Floats, own: Bools) -> tuple[Floats, Bools]:
    """The posterior to ask by, and the rows on which she has nothing to add. `own` marks her answers.

    She is unlikely to contradict herself, so a further question should split the classes that she left open.
    """
    answers, closed = history.answers, np.zeros(len(posterior), dtype=bool)
    closed[[lease.row for lease in history.leases if lease.worker == worker and not lease.expired]] = True
    if not own.any():
        return posterior, closed
    # Another of the manager's questions may be easier for her. Another list of classes is not.
    skipped = (answers.worker == worker) & (answers.value == MISSING)
    is_standing = (answers.question != DIRECT) & (answers.question < answers.n_standing)
    closed |= np.bincount(answers.item, skipped * (2 - is_standing), len(closed)) >= 2
    left_open = np.ones(posterior.shape, dtype=bool)
    for task in np.flatnonzero(own & (answers.value != MISSING)).tolist():
        question, value, agrees = answers.question[task], answers.value[task], np.zeros(answers.n_classes, dtype=bool)
        if question == DIRECT:
            agrees[value] = value >= 0
        else:
            options = answers.options[question]
            agrees[list(options[value - 1] if value else chain(*options))] = True
        left_open[answers.item[task]] &= agrees if question == DIRECT or value else ~agrees
    posterior = (posterior + 1e-9) * np.where(left_open, 1, _CHANGE_OF_MIND)
    n_left = left_open[:, : answers.n_classes - answers.has_strays].sum(axis=1)
    return posterior / posterior.sum(axis=1, keepdims=True), closed | (n_left <= 1)


def choose_questions(
    menu: Menu, cost: Floats, history: History, worker: int, closed: Bools, rng: np.random.Generator
) -> dict[int, Asked]:
    """For each row that is not `closed`, and that has a question which she was not given before."""
    gain = (menu.information + 1e-9) / cost * rng.uniform(1, 1.01, menu.information.shape)
    _discount_repeats(gain, menu, history, worker)
    gain[closed] = -np.inf
    best = _with_both_answers(gain, menu.chance_of_yes, rng).tolist()
    return {row: menu.question(row, column) for row, column in enumerate(best) if gain[row, column] > -np.inf}


def _discount_repeats(gain: Floats, menu: Menu, history: History, worker: int) -> None:
    answers = history.answers
    if answers.n_standing:
        standing = (answers.question >= 0) & (answers.question < answers.n_standing) & (answers.value != MISSING)
        np.multiply.at(gain, (answers.item[standing], answers.question[standing]), _REPEATED)
    for lease in history.leases:
        is_yes_no = isinstance(lease.asked, int) or len(lease.asked) == 1
        if is_yes_no and not lease.expired and (column := menu.column(lease.row, lease.asked)) is not None:
            gain[lease.row, column] *= _ALREADY_OUT
    for row, asked in history.given_to(worker):
        if (column := menu.column(row, asked)) is not None:
            gain[row, column] = -np.inf


def _with_both_answers(gain: Floats, chance_of_yes: Floats, rng: np.random.Generator) -> Ints:
    """The best column of each row, except that some yes/no questions are turned round if nearly all would probably get
    the same answer. Those rows are turned that lose least by it.

    Otherwise always giving that answer would pass for skill, and skill for a habit.
    """
    best: Ints = gain.argmax(axis=1)
    n_yes_no = chance_of_yes.shape[1]
    rows = np.flatnonzero((gain.max(axis=1) > -np.inf) & (best < n_yes_no))
    leaning = np.sign(chance_of_yes - 0.5) * (np.abs(chance_of_yes - 0.5) > _TOSS_UP)
    leaning *= 1 if leaning[rows, best[rows]].sum() >= 0 else -1  # now above zero for the usual answer
    usual, n_unusual = rows[leaning[rows, best[rows]] > 0], (1 - leaning[rows, best[rows]]).sum() / 2
    if (n_turned := int(_FEWEST_OF_EACH * len(rows) - n_unusual + rng.random())) > 0:
        gain_if_turned = gain.copy()
        gain_if_turned[:, :n_yes_no][leaning >= 0] = -np.inf
        usual = usual[gain_if_turned[usual].max(axis=1) > -np.inf]
        turned = usual[np.argsort(gain[usual].max(axis=1) - gain_if_turned[usual].max(axis=1))[:n_turned]]
        best[turned] = gain_if_turned[turned].argmax(axis=1)
    return best
