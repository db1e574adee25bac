"""Workers who seem reliable, but whom the answers have not yet proven to be.

People who never disagree are flawless, or they copy one source. Their own answers cannot tell which. Only the other
workers can, as witnesses: if the source errs, they agree with each other more than their agreement with it explains.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.special import betainc, expit

from crowdcode.core.arrays import Bools, Floats
from crowdcode.core.crowd import DEFAULT_RELIABILITY
from crowdcode.core.decoding.evidence import of_items, of_raters
from crowdcode.core.decoding.inference import Inference, by_rater, n_statements, total_skill
from crowdcode.core.decoding.labels import are_best
from crowdcode.core.decoding.probability import log_total, row_sum, softmax
from crowdcode.core.decoding.workers import TRAITS, EvidenceSum, RaterPosteriors, expected_types, lapse_chance

_EXPERT = 0.85
_FIDELITY = 0.99
_AGREEMENTS = np.array([0.05, 0.2, 0.35, 0.5, 0.65, 0.8, 0.88, 0.94])
"""How often someone who copies nobody may answer for the source's opinion, luck aside."""

_PRIOR_RATERS_BY_RATE = 0.5
_JOINING = 1.5
"""The log-odds that it takes to join a bloc, or to leave it."""

_DISSENT = 0.25
_REFUTED = -8.0
_ROUNDS = 3
_SETTLING_PAIRS = 20
_TINY = 1e-300


class _Story(NamedTuple):
    """One reason why some workers never disagree."""

    skills: Floats
    """Of what they report: each is as likely as the next."""

    shares: Mapping[tuple[float, float], float]
    """The prior odds that the share of such people in the crowd is within each range."""

    skilled_witnesses: float = 1.0
    """How common skill is among the others, beside an ordinary crowd."""


_COPIED = _Story(np.array([0.8, 0.6, 0.4, 0.2]), {(0, 0.5): 1.8}, skilled_witnesses=0.25)
_GIFTED = _Story(np.array([0.99, 0.92]), {(0, 0.2): 1})
_EASY = _Story(_GIFTED.skills, {(0.97, 1): 2 / 3, (0.6, 1): 1 / 3, (0, 0.6): 1 / 150}, skilled_witnesses=0.002)
"""On an easy task, all but the guessers are flawless. On a harder one, few people are."""


class _Testimony(NamedTuple):
    evidence: float
    """The log-probability of the gold and the witnesses' statements."""

    inferences: list[Inference]


class Bloc:
    """The seeming experts who never disagree, and anyone else who never disagrees with them."""

    def __init__(self, inferences: Sequence[Inference], known: Bools | None = None) -> None:
        """`known` are taken for members whatever their skill seems to be."""
        self._inferences = inferences
        is_expert = total_skill(inferences) > _EXPERT * n_statements(inferences)
        self.members = self._gather(is_expert if known is None else is_expert | known)

    @property
    def chance_of_copying(self) -> float:
        return self._verdict[0]

    @property
    def suspicion(self) -> float:
        """The expected share of items on which the members are trusted and their source does not know the class."""
        return self._verdict[1]

    @cached_property
    def _verdict(self) -> tuple[float, float]:
        if (n_members := int(self.members.sum())) < 2:
            return 0.0, 0.0
        copying, alone = self._agreement(self.members)
        # Someone who has not yet disagreed may be one more member, and counts for neither side.
        is_witness = ~self.members & (copying < _log_mean(alone) - _DISSENT)
        n_raters = n_members + int(is_witness.sum())
        # Of many workers, some agree by luck, and the more easily if others come close. That must pay for naming them.
        n_by_rate = softmax(alone[self.members | is_witness]).sum(axis=0) + _PRIOR_RATERS_BY_RATE
        gain = (copying - log_total(alone + np.log(n_by_rate / n_by_rate.sum())))[self.members].sum()
        never_disagree = expit((gain - n_members * np.log(n_raters / n_members)) / 2)
        # No witness can agree with a source more often than it is right. That is quick to see, and mostly settles it.
        possible = np.less_equal(_AGREEMENTS, _COPIED.skills.max())
        plausible = (_log_mean(alone[:, possible]) - _log_mean(alone))[is_witness]
        if np.log(never_disagree + _TINY) + plausible.clip(max=0).sum() < _REFUTED:
            return 0.0, 0.0
        copied, *others = (self._hear(story, is_witness) for story in (_COPIED, _GIFTED, _EASY))
        evidence = np.array([each.evidence for each in chain(copied, *others)])
        by_skill = never_disagree * softmax(evidence[None])[0, : len(copied)]
        n_spoken = sum(np.count_nonzero(self._spoken(inference)) for inference in self._inferences)
        n_misled = np.minimum([self._n_misled(each.inferences) for each in copied], (1 - _COPIED.skills) * n_spoken)
        n_answered = sum(np.count_nonzero(inference.block.n_answers) for inference in self._inferences)
        return float(by_skill.sum()), float(by_skill @ n_misled / n_answered)

    def _hear(self, story: _Story, is_witness: Bools) -> list[_Testimony]:
        """For each of its skills. The evidence includes the story's prior and the bloc's size."""
        ranges, odds = np.array(list(story.shares)), np.array(list(story.shares.values()))
        of_size = np.diff(betainc(self.members.sum() + 1, is_witness.sum() + 1, ranges)) / np.diff(ranges)
        prior = np.log(odds @ of_size[:, 0] / len(story.skills) + _TINY)
        block = self._inferences[0].block
        types = expected_types(block.n_classes - block.has_strays, DEFAULT_RELIABILITY)
        types = types * np.where(TRAITS[:, 0], story.skilled_witnesses, 1)
        heard = (self._testimony(is_witness, skill, types / types.sum()) for skill in story.skills)
        return [each._replace(evidence=each.evidence + prior) for each in heard]

    def _spoken(self, inference: Inference) -> Bools:
        block = inference.block
        return np.bincount(block.item, self.members[block.worker], block.n_items) > 0

    def _n_misled(self, inferences: Sequence[Inference]) -> float:
        """On how many items the source does not know the class, given what the witnesses say of each."""
        total = 0.0
        for inference in inferences:
            block, n_listed = inference.block, inference.block.n_classes - inference.block.has_strays
            is_named = are_best(block.tally(_as_copies(inference, self.members)))
            if_unknown = np.maximum(n_listed - is_named[:, :n_listed].sum(axis=1), 1) / n_listed
            total += float(self._spoken(inference) @ (row_sum(inference.posterior * ~is_named) / if_unknown))
        return total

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

    def _testimony(self, is_witness: Bools, source_skill: float, type_prior: Floats) -> _Testimony:
        """If the source has this skill. The witnesses are measured afresh, since the fit measured them against it."""
        weighed = [self._under(inference, source_skill) for inference in self._inferences]
        for _ in range(_ROUNDS + 1):
            inferences = [replace(each, weight=each.weight * is_witness[each.block.worker]) for each in weighed]
            features, of_types = [each.features(all_checked=True) for each in inferences], EvidenceSum(len(is_witness))
            for inference, each in zip(inferences, features, strict=True):
                of_types.add(each, inference.block.worker)
            raters = RaterPosteriors(softmax(of_types.total() + np.log(type_prior)), is_witness)
            weighed = [_weighed(each, raters, of_it) for each, of_it in zip(inferences, features, strict=True)]
        evidence = sum(map(of_items, inferences, features)) + of_raters(of_types.total()[is_witness], type_prior)
        return _Testimony(evidence, inferences)

    def _under(self, inference: Inference, source_skill: float) -> Inference:
        """With the source's opinion of each item as part of its prior."""
        block, prior = inference.block, np.exp(inference.log_prior)
        opinion = softmax(block.tally(_as_copies(inference, self.members)))
        # A machine's prior may have been learned from the members, so only gold can vouch for them directly.
        expected = np.where(inference.is_gold, 1 / block.n_classes, row_sum(opinion * prior)) + _TINY
        log_prior = inference.log_prior + np.log(source_skill * opinion / expected[:, None] + 1 - source_skill)
        return replace(inference, log_prior=log_prior, corrections=())


def suspicion_of_the_best(inferences: Sequence[Inference]) -> float:
    """Two people's agreement shows only the product of their skills, and a fit may lay all the blame on either.
    Until gold or a third has settled it, the one with the most say is taken to share it equally."""
    say = total_skill(inferences)
    best = int(say.argmax())
    rest = say * (np.arange(len(say)) != best)
    n_settled = 0.0
    for inference in inferences:
        block, skill = inference.block, inference.skill * (inference.block.worker != best)
        together, squares = (np.bincount(block.item, each, block.n_items) for each in (skill, skill**2))
        n_settled += ((together**2 - squares) / 2 + inference.is_gold * (together + 1) / 2).sum()
    skills = say / np.maximum(n_statements(inferences), 1)
    shared = np.sqrt(skills[best] * np.average(skills, weights=rest)) if rest.any() else skills[best]
    return float(max(0, skills[best] - shared) * np.exp(-n_settled / _SETTLING_PAIRS))


def _weighed(inference: Inference, raters: RaterPosteriors, features: Floats) -> Inference:
    traits = raters.traits(inference.block, features)
    return replace(inference, weight=np.log1p(traits[0] / lapse_chance(inference.block, traits, inference.chance)))


def _as_copies(inference: Inference, members: Bools) -> Floats:
    """The weight of each statement as a report of the source's opinion."""
    block = inference.block
    return np.asarray(np.log1p(_FIDELITY / (1 - _FIDELITY) / block.chance) * members[block.worker])


def _log_mean(log_likelihoods: Floats) -> Floats:
    return np.asarray(log_total(log_likelihoods) - np.log(log_likelihoods.shape[1]))
