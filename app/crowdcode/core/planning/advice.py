"""Where a code is weak, and which new question would help most."""

from typing import NamedTuple

import numpy as np

from crowdcode.core.arrays import Bools, Floats
from crowdcode.core.planning.chernoff import rival_bounds
from crowdcode.core.planning.columns import free_columns
from crowdcode.core.planning.design import Designer
from crowdcode.core.planning.model import AnswerModel


class Confusion(NamedTuple):
    classes: tuple[int, int]
    distance: int
    """How many columns tell the two apart."""

    chance: float
    """That an item of one of the two fits the other better, a tie counting half."""


def likely_confusions(designer: Designer, code: Bools, count: int = 5) -> list[Confusion]:
    """The pairs that cause the most errors, for independent workers of the crowd's mean reliability."""
    model = AnswerModel(code, designer.crowd.averaged(), designer.shares)
    situations = model.situations()
    flips = model.flips(situations)
    log_bounds = rival_bounds(model, situations)[0] + np.log(designer.shares)[:, None]
    firsts, seconds = np.triu_indices(len(code), 1)
    suspects = np.argsort(-np.logaddexp(log_bounds, log_bounds.T)[firsts, seconds], kind="stable")[: 6 * count]
    ranked = []
    for first, second in zip(firsts[suspects].tolist(), seconds[suspects].tolist(), strict=True):
        differing = code[first] != code[second]
        shares = designer.shares[[first, second]]
        errors = shares @ [_lost_duel(flips[own, differing], model.crowd.missing) for own in (first, second)]
        confusion = Confusion((first, second), int(differing.sum()), float(errors / shares.sum()))
        ranked.append((-float(f"{errors:.9e}"), confusion))
    return [confusion for _, confusion in sorted(ranked)[:count]]


def most_helpful_split(designer: Designer, code: Bools) -> tuple[int, ...]:
    """The classes for which a new question should be true, no more of them than a composed question may list."""
    splits = free_columns(designer.n_classes, designer.scheme.max_listed)
    return tuple(np.flatnonzero(splits.propose(designer.rivalry(code), np.random.default_rng(0))).tolist())


def _lost_duel(flips: Floats, missing: float) -> float:
    leads: Floats = np.ones(1)
    for flip in flips.tolist():
        leads = np.convolve(leads, [(1 - missing) * (1 - flip), missing, (1 - missing) * flip])
    return float(leads[len(flips)] / 2 + leads[len(flips) + 1 :].sum())
