"""A crowd that splits into two opposed camps.

With two classes, people who are mostly wrong agree as well as people who are mostly right. A fit follows the larger
camp. That is safe unless the camps are alike in size, and then only gold can tell which of them is right.
"""

from collections.abc import Sequence

import numpy as np

from crowdcode.core.arrays import Floats
from crowdcode.core.decoding.inference import Inference, by_rater
from crowdcode.core.decoding.probability import log_total, softmax

_SKILLS = np.array([-0.9, -0.6, -0.3, 0, 0.3, 0.6, 0.9])
"""Below zero, a worker names the wrong class where another would name the right one."""

_WEAK_SHARES = (0.2, 0.5, 0.8, 0.95)
_CONTRARY_SHARES = {0.02: 0.8, 0.15: 0.11, 0.3: 0.03, 0.5: 0.03}
"""Of the workers who are not weak, and the prior probability of each."""

_SPLIT = 0.5


def chance_of_inversion(inferences: Sequence[Inference]) -> float:
    """The posterior probability that the crowd is split, and that the fit has followed the wrong camp."""
    if inferences[0].block.n_classes - inferences[0].block.has_strays > 2:
        return 0.0
    # From -1, if the item's other statements are sure that this one is wrong, to 1.
    signs = [np.where(each.checked, 2 * each.features()[:, 0] - 1, 0) for each in inferences]
    on_gold = [inference.is_gold[inference.block.item] for inference in inferences]

    def by_skill(signs: Sequence[Floats]) -> Floats:
        return np.column_stack([by_rater(inferences, [np.log1p(skill * sign) for sign in signs]) for skill in _SKILLS])

    as_fitted = by_skill(signs)
    inverted = as_fitted[:, ::-1]
    if any(each.any() for each in on_gold):
        inverted = by_skill([np.where(is_gold, sign, -sign) for sign, is_gold in zip(signs, on_gold, strict=True)])
    cases = [(inverted, _SPLIT), *((as_fitted, share) for share in _CONTRARY_SHARES)]
    evidence = [_log_evidence(of_raters, share) + np.log(_CONTRARY_SHARES[share]) for of_raters, share in cases]
    return max(0.0, float(softmax(np.array([evidence]))[0, 0]) - _CONTRARY_SHARES[_SPLIT])


def _log_evidence(of_raters: Floats, contrary: float) -> float:
    mixes = [[(1 - weak) * contrary / 2] * 2 + [weak / 3] * 3 + [(1 - weak) * (1 - contrary) / 2] * 2 for weak in _WEAK_SHARES]
    return float(log_total(np.array([[log_total(of_raters + np.log(mix)).sum() for mix in mixes]]))[0])
