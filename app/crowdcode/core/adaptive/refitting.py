"""The fit that a running job acts on, and when the next is due."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from crowdcode.core.adaptive.ruts import ruts_of
from crowdcode.core.answers import Answers
from crowdcode.core.arrays import Ints
from crowdcode.core.decoding import Fit, fit

_GROWTH = 1.25
_FEWEST_NEW_ANSWERS = 100


def has_grown(n_answers: int, n_fitted: int, n_items: int) -> bool:
    """Refits are spaced geometrically, so all of them together cost a few times the last.

    A small job is fitted after each answer per item, or it would have bought too many before it first looked.
    """
    return n_answers >= max(n_fitted * _GROWTH, n_fitted + min(_FEWEST_NEW_ANSWERS, n_items))


def fit_job(
    answers: Answers,
    discarded: frozenset[int] = frozenset(),
    audited: Mapping[int, int] | None = None,
    turns: Ints | None = None,
) -> Fit:
    """Always from scratch, so that labels depend on the answers alone.

    The answers of `discarded` workers give no label. But later questions were chosen by them, and the others' answers
    make no sense without them. So they help to measure the others, all as one rater, who cannot vouch for herself.

    The `audited` labels teach the model as gold does, but their items are not gold in the labels.

    `turns` tell the order of the answers, as in `ruts`. What a worker says in a rut teaches nothing, and she is taken
    for a guesser.
    """
    is_discarded = np.isin(answers.worker, list(discarded))
    measured = replace(answers, worker=np.where(is_discarded, min(discarded), answers.worker)) if discarded else answers
    if audited:
        measured = replace(measured, gold={**audited, **answers.gold})
    ruts = {} if turns is None else ruts_of(answers, turns)
    if ruts:
        began = np.full(answers.n_workers, np.inf)
        began[list(ruts)] = list(ruts.values())
        measured = measured.only(turns < began[answers.worker])
    fitted = fit(measured)
    if measured is answers:
        return fitted
    model = fitted.model.with_guessers(list(ruts))
    return Fit(model.label(answers.without_workers(discarded)), model)
