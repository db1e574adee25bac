"""How well a model of the crowd explains the answers, beside a crowd that never looks at the items.

Given enough freedom, a fit finds experts among guessers. The marginal likelihood charges it for that freedom. It is
taken in Bethe's approximation, from the messages that the fit has already passed:

    log Z = sum over raters of log Z_rater + sum over items of log Z_item - sum over statements of log Z_statement
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from crowdcode.core.arrays import Floats
from crowdcode.core.decoding.confusion import Confusion
from crowdcode.core.decoding.difficulty import Difficulty
from crowdcode.core.decoding.favourites import Favourites
from crowdcode.core.decoding.hedge import DOMINANT_SHARE
from crowdcode.core.decoding.inference import Inference
from crowdcode.core.decoding.matrix import AnswerMatrix
from crowdcode.core.decoding.model import BLIND_PRIOR, CrowdModel
from crowdcode.core.decoding.probability import log_total
from crowdcode.core.decoding.workers import N_TYPES, EvidenceSum, features_of, learn_type_prior

_OVERSTATEMENT = 2
"""In a small job the messages run in short loops, and count each agreement from both of its ends."""

_BLIND_RATERS = 0.1
"""Of a crowd that is not blind. Without them, a few workers with an odd rate of yeses would outweigh the rest."""

_LUCK, _MOST_LUCK = 0.45, 6
"""What a fit of a blind crowd gains by chance, for the root of the answers that it overrules."""


def log_evidence(model: CrowdModel, matrix: AnswerMatrix, if_blind: Floats | None = None) -> float:
    """The log-probability of the statements, under the workers' types and the class shares alone.

    With `if_blind`, each rater may instead be blind, and her statements then have this log-probability.
    """
    plain = replace(model, confusion=Confusion.none(), difficulty=Difficulty.none())
    total, of_types = 0.0, EvidenceSum(len(matrix.raters))
    for inference in plain.inferences(matrix):
        features = inference.features(all_checked=True)
        of_types.add(features, inference.block.worker)
        total += of_items(inference, features)
    without_favourites = of_types.total()
    # Whether guessers have favourites is a trait of the crowd. To assume it would charge the fit for each who has none.
    either_way = without_favourites, Favourites(matrix).allow_for(without_favourites)
    by_rater = max((log_total(each + np.log(model.type_prior)) for each in either_way), key=np.sum)
    if if_blind is not None:
        by_rater = np.logaddexp(by_rater + np.log1p(-_BLIND_RATERS), if_blind + np.log(_BLIND_RATERS))
    return float(total + by_rater.sum())


def blind_evidence(model: CrowdModel, matrix: AnswerMatrix) -> Floats:
    """For each rater, the log-likelihood of each type if no two statements were about the same item."""
    of_types = EvidenceSum(len(matrix.raters))
    for block in matrix:
        features = features_of(block, block.chance_under(model.shares), block.chance_under(model.guesses))
        of_types.add(features, block.worker)
    return Favourites(matrix).allow_for(of_types.total())


def chance_of_blindness(model: CrowdModel, matrix: AnswerMatrix, inferences: Sequence[Inference]) -> float:
    """The posterior probability that the answers say nothing about the items."""
    of_types = blind_evidence(model, matrix)
    flat = np.full(N_TYPES, 1 / N_TYPES)
    mixes = model.type_prior, learn_type_prior(of_types, flat, flat)
    blind = max((log_total(of_types + np.log(mix)) for mix in mixes), key=np.sum)
    n_contradicted = sum(np.count_nonzero(inference.support < 0.5) for inference in inferences)
    gain = max(log_evidence(model, matrix, blind) - blind.sum(), 0) - min(_LUCK * np.sqrt(n_contradicted), _MOST_LUCK)
    # If one class has most items, few could have shown anything, so a lack of proof is no sign.
    if model.shares[model.anything > 0].max() >= DOMINANT_SHARE:
        gain = max(gain, 0)
    return float(expit(logit(BLIND_PRIOR) - gain / _OVERSTATEMENT))


def of_items(inference: Inference, features: Floats) -> float:
    """The terms of a block's items and statements."""
    return float(log_total(inference.scores).sum() - np.log1p(np.expm1(inference.weight) * features[:, 0]).sum())


def of_raters(of_types: Floats, type_prior: Floats) -> float:
    return float(log_total(of_types + np.log(type_prior)).sum())
