"""Workers who seem reliable, but whom the answers have not yet proven to be.

People who never disagree are flawless, or they copy one source. Their own answers cannot tell which. Only the other
workers can, as witnesses: if the source errs, they agree with each other more than their agreement with it explains.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.special import betainc, expit

from crowdcode.core.arrays import Bools, Floats
from crowdcode.core.crowd import DEFAULT_RELIABILITY
from crowdcode.core.decoding.evidence import of_items, of_raters
from crowdcode.core.decoding.inference import Inference, by_rater
from crowdcode.core.decoding.probability import log_total, row_sum, softmax
from crowdcode.core.decoding.workers import GUESSERS, TRAITS, EvidenceSum, RaterPosteriors, expected_types, lapse_chance

_EXPERT = 0.85
_FIDELITY = 0.99
_AGREEMENTS = np.array([0.05, 0.2, 0.35, 0.5, 0.65, 0.8, 0.88, 0.94])
"""How often someone who copies nobody may answer for the source's opinion, luck aside."""

_SOURCE_SKILLS = np.array([0.8, 0.6, 0.4, 0.2])
_TRUE_SKILLS = np.array([0.99, 0.92])
_AMONG_GUESSERS = 0.002
_ODDS_OF_COPYING = 1.8
_JOINING = 1.5
_REFUTED = -12.0
_ROUNDS = 3
_SETTLING_PAIRS = 20


class Bloc:
    """The seeming experts who never disagree, and anyone else who never disagrees with them."""

    def __init__(self, inferences: Sequence[Inference], known: Bools | None = None) -> None:
        """`known` are taken for members whatever their skill seems to be."""
        self._inferences = inferences
        self._n_answers = by_rater(inferences, [np.ones(len(each.skill)) for each in inferences])
        is_expert = by_rater(inferences, [each.skill for each in inferences]) > _EXPERT * self._n_answers
        self.members = self._gather(is_expert if known is None else is_expert | known)

    @cached_property
    def sources(self) -> Floats:
        """The posterior probability that the members repeat one source, of each skill."""
        n_members, n_raters = int(self.members.sum()), np.count_nonzero(self._n_answers)
        if n_members < 2:
            return 0 * _SOURCE_SKILLS
        copying, alone = self._agreement(self.members)
        # Of many workers, some agree by luck: their agreement must pay for naming them.
        naming = n_members * np.log(n_raters / n_members)
        never_disagree = expit((copying - _log_mean(alone))[self.members].sum() / 2 - naming)
        # Nobody can agree with a source more often than it is right.
        plausible = _log_mean(alone[~self.members][:, _AGREEMENTS <= _SOURCE_SKILLS[0]]) - _log_mean(
            alone[~self.members]
        )
        if np.log(never_disagree + 1e-300) + plausible.clip(max=0).sum() < _REFUTED:
            return 0 * _SOURCE_SKILLS
        block = self._inferences[0].block
        honest = expected_types(block.n_classes - block.has_strays, DEFAULT_RELIABILITY)
        guessers = honest * np.where(TRAITS[:, 0], _AMONG_GUESSERS, 1)

        def prior(least: float, most: float) -> float:
            """Of so many members among the raters, if their share of all people is between these."""
            below = betainc(n_members + 1, n_raters - n_members + 1, [least, most])
            return float((below[1] - below[0]) / (most - least) + 1e-300)

        # On an easy task, all but the guessers are flawless. On a harder one, few people are.
        easy, gifted, copied = (
            np.array([self._testimony(skill, types) for skill in skills]) + np.log(odds / len(skills))
            for skills, types, odds in (
                (_TRUE_SKILLS, guessers / guessers.sum(), (2 * prior(0.97, 1) + prior(0.6, 1) + prior(0, 0.6) / 50) / 3),
                (_TRUE_SKILLS, honest, prior(0, 0.2)),
                (_SOURCE_SKILLS, honest, prior(0, 0.5) * _ODDS_OF_COPYING),
            )
        )
        return np.asarray(never_disagree * softmax(np.concatenate([copied, easy, gifted])[None])[0, : len(copied)])

    @property
    def suspicion(self) -> float:
        """The expected share of items on which the members are trusted and their source does not know the class."""
        if not self.sources.any():
            return 0.0
        spoken = sum(len(np.unique(each.block.item[self.members[each.block.worker]])) for each in self._inferences)
        answered = sum(np.count_nonzero(each.block.n_answers) for each in self._inferences)
        return float(self.sources @ (1 - _SOURCE_SKILLS) * spoken / answered)

    def _gather(self, members: Bools) -> Bools:
        """Those who disagree leave, the worst first, since their disagreement counts against the others too."""
        if not members.any():
            return members
        for _ in range(2 * _ROUNDS):
            copying, alone = self._agreement(members)
            log_odds = copying - _log_mean(alone) + np.where(members, _JOINING, -_JOINING)
            worst = log_odds[members].min(initial=np.inf)
            gathered = members & (log_odds > worst / 2) if worst < 0 else log_odds > 0
            if (gathered == members).all() or not gathered.any():
                return gathered
            members = gathered
        return members

    def _agreement(self, members: Bools) -> tuple[Floats, Floats]:
        """For each rater, the log-likelihood of her statements if she copies the other members' source; and if she
        does not, with a column for each rate of agreement."""
        gains = []
        for inference in self._inferences:
            block, weight = inference.block, _as_copies(inference, members)
            support = block.support(softmax(block.tally(weight))).clip(0.0, 1.0)
            backing = support / (support + (1 - support) * np.exp(weight))
            gains.append(backing / block.chance - 1)
        by_rate = [
            by_rater(self._inferences, [np.log1p(rate * gain) for gain in gains]) for rate in (_FIDELITY, *_AGREEMENTS)
        ]
        return by_rate[0], np.column_stack(by_rate[1:])

    def _testimony(self, source_skill: float, type_prior: Floats) -> float:
        """The log-probability of the gold and the witnesses' statements, if the source has this skill. The witnesses
        are measured afresh, since the fit has measured them against the source."""
        inferences = [self._under(inference, source_skill) for inference in self._inferences]
        is_witness = ~self.members & (self._n_answers > 0)
        for _ in range(_ROUNDS + 1):
            features, of_types = [each.features(all_checked=True) for each in inferences], EvidenceSum(len(is_witness))
            for inference, each in zip(inferences, features, strict=True):
                of_types.add(each, inference.block.worker)
            evidence = sum(map(of_items, inferences, features)) + of_raters(of_types.total()[is_witness], type_prior)
            raters = RaterPosteriors(softmax(of_types.total() + np.log(type_prior)), is_witness)
            inferences = [self._weighed(each, raters, of_it) for each, of_it in zip(inferences, features, strict=True)]
        return float(evidence)

    def _under(self, inference: Inference, source_skill: float) -> Inference:
        """With the source's opinion of each item as part of its prior, and the members silent."""
        block, prior = inference.block, np.exp(inference.log_prior)
        opinion = softmax(block.tally(_as_copies(inference, self.members)))
        # A machine's prior may have been learned from the members, so only gold can vouch for them directly.
        expected = np.where(inference.is_gold, 1 / block.n_classes, row_sum(opinion * prior)) + 1e-300
        log_prior = inference.log_prior + np.log(source_skill * opinion / expected[:, None] + 1 - source_skill)
        return replace(
            inference, log_prior=log_prior, weight=inference.weight * ~self.members[block.worker], corrections=()
        )

    def _weighed(self, inference: Inference, raters: RaterPosteriors, features: Floats) -> Inference:
        traits = raters.traits(inference.block, features)
        weight = np.log1p(traits[0] / lapse_chance(inference.block, traits, inference.chance))
        return replace(inference, weight=weight * ~self.members[inference.block.worker])


def suspicion_of_the_best(inferences: Sequence[Inference]) -> float:
    """Two people's agreement shows only the product of their skills, and a fit may lay all the blame on either.
    Until gold or a third has settled it, the one with the most say is taken to share it equally."""
    total_skill = by_rater(inferences, [each.skill for each in inferences])
    best = int(total_skill.argmax())
    rest = total_skill * (np.arange(len(total_skill)) != best)
    n_settled = 0.0
    for inference in inferences:
        block, skill = inference.block, inference.skill * (inference.block.worker != best)
        together, squares = (np.bincount(block.item, each, block.n_items) for each in (skill, skill**2))
        n_settled += ((together**2 - squares) / 2 + inference.is_gold * (together + 1) / 2).sum()
    skills = total_skill / np.maximum(by_rater(inferences, [np.ones(len(each.skill)) for each in inferences]), 1)
    shared = np.sqrt(skills[best] * np.average(skills, weights=rest)) if rest.any() else skills[best]
    return float(max(0, skills[best] - shared) * np.exp(-n_settled / _SETTLING_PAIRS))


def _as_copies(inference: Inference, members: Bools) -> Floats:
    """The weight of each statement as a report of the source's opinion."""
    block = inference.block
    return np.asarray(np.log1p(_FIDELITY / (1 - _FIDELITY) / block.chance) * members[block.worker])


def _log_mean(log_likelihoods: Floats) -> Floats:
    return np.asarray(log_total(log_likelihoods) - np.log(log_likelihoods.shape[1]))
