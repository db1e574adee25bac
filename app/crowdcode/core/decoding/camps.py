"""A crowd that splits into two opposed camps.

With two classes, people who are mostly wrong agree as well as people who are mostly right. A fit follows the larger
camp. That is safe unless the camps are alike in size, and then only gold can tell which of them is right.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import logsumexp

from crowdcode.core.arrays import Floats
from crowdcode.core.decoding.evidence import of_raters
from crowdcode.core.decoding.inference import Inference, by_rater
from crowdcode.core.decoding.probability import softmax

_SKILLS = np.array([-0.9, -0.6, -0.3, 0, 0.3, 0.6, 0.9])
"""Below zero, a worker names the wrong class where another would name the right one."""

_WEAK_SHARES = (0.2, 0.5, 0.8, 0.95)
_CONTRARY_SHARES = {0.02: 0.8, 0.15: 0.11, 0.3: 0.03, 0.5: 0.03}
"""Of the workers who are not weak, and the prior probability of each."""

_SPLIT = 0.5
_HABIT = 0.8


def blindness_of_a_split(inferences: Sequence[Inference]) -> float:
    """A crowd that is split tells no more than a blind one. The fit has then followed the wrong camp half the time, so
    this is twice the probability that it has, beyond what is assumed of every crowd."""
    if inferences[0].block.n_classes - inferences[0].block.has_strays > 2:
        return 0.0
    signs = [_signs(inference) for inference in inferences]
    on_gold = [inference.is_gold[inference.block.item] for inference in inferences]

    def by_skill(signs: Sequence[Floats]) -> Floats:
        return np.column_stack([by_rater(inferences, [np.log1p(skill * sign) for sign in signs]) for skill in _SKILLS])

    as_fitted = by_skill(signs)
    inverted = as_fitted[:, ::-1]
    if any(each.any() for each in on_gold):
        inverted = by_skill([np.where(is_gold, sign, -sign) for sign, is_gold in zip(signs, on_gold, strict=True)])
    cases = [(inverted, _SPLIT), *((as_fitted, share) for share in _CONTRARY_SHARES)]
    evidence = [_log_evidence(each, share) + np.log(_CONTRARY_SHARES[share]) for each, share in cases]
    return float(np.clip(2 * (softmax(np.array([evidence]))[0, 0] - _CONTRARY_SHARES[_SPLIT]), 0, 1))


def _signs(inference: Inference) -> Floats:
    """From -1, if the item's other statements are sure that this one is wrong, to 1. A habit takes no side."""
    takes_a_side = inference.checked & ~inference.block.declined & (inference.lapse < _HABIT)
    return np.where(takes_a_side, 2 * inference.features()[:, 0] - 1, 0)


def _log_evidence(by_skill: Floats, contrary: float) -> float:
    """Of the raters' statements, if this share of those who are not weak is contrary."""
    mixes = [
        np.repeat([(1 - weak) * contrary / 2, weak / 3, (1 - weak) * (1 - contrary) / 2], [2, 3, 2])
        for weak in _WEAK_SHARES
    ]
    return float(logsumexp([of_raters(by_skill, mix) for mix in mixes]))
