"""Find workers who copy one source, such as a chatbot.

The source has one opinion per item: the true class with probability `skill`, and otherwise any class. A member answers
for that opinion with probability `fidelity`. Copiers agree so well that a fit takes them for experts, and only the
other workers can show otherwise, by agreeing with each other against them. So a candidate group is judged on its own:
each item gets one posterior from the members and one from everyone else, and the two are joined through the source.

Experts also share some mistakes, on ambiguous items. A group counts only if its members share nearly all of theirs.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from crowdcode.core.arrays import Bools, Floats, Ints
from crowdcode.core.decoding.inference import Inference, by_rater, n_statements, total_skill
from crowdcode.core.decoding.probability import log_total, row_sum, softmax
from crowdcode.core.decoding.suspicion import Bloc
from crowdcode.core.decoding.workers import EvidenceSum, features_of

_SOURCE_SKILLS = np.linspace(0, 1, 26)
_FIDELITIES = np.array([0.5, 0.7, 0.8, 0.87, 0.92, 0.95, 0.97, 0.99, 0.997])
_LEAST_FIDELITY, _MOST_FIDELITY = 0.85, 0.97
_SHARED_PER_OWN_MISTAKE = 3
_MOST_OWN_MISTAKES = 0.15
_EXPERT, _WITNESS = 0.8, 0.1
_PROOF, _PROOF_OF_ERROR = 15.0, 6.0
"""Gains in log-likelihood: that the members copy, and that their source is not simply the truth."""

_SIGN_OF_ERROR = 2.0
"""Enough for members who never disagree: a fit that they have captured hides most of their source's errors."""

_SURE_SUSPICION = 0.98
_MOST_GROUPS = 8
_MOST_ROUNDS = 6
_POWER_STEPS = 5


class Search:
    """Works on inferences in which every worker is a rater of her own."""

    def __init__(self, inferences: Sequence[Inference], type_prior: Floats, sampled: float) -> None:
        """`sampled` is the share of the job's items that the inferences cover."""
        self._inferences, self._type_prior, self._sampled = inferences, type_prior, sampled
        self._n_answers, self._total_skill = n_statements(inferences), total_skill(inferences)
        self._n_raters = len(self._n_answers)

    def groups(self, known: Sequence[Bools]) -> list[Bools]:
        """The groups that the answers prove: those `known` that still stand, brought up to date, and any new ones."""
        found: list[Bools] = []
        taken = np.zeros(self._n_raters, dtype=bool)
        while len(found) < _MOST_GROUPS:
            seeds = [*(members & ~taken for members in known), self._seeming_experts(taken), *self._erring_alike(taken)]
            if not (standing := [group for seed in seeds if (group := self._refine(seed, taken))]):
                break
            # To copiers who hold the majority, the real experts look like a group. The copiers agree better.
            found.append(max(standing, key=lambda group: (group.fidelity, -group.members.sum())).members)
            taken |= found[-1]
        # A source that knows little captures a fit so wholly that its errors show only among the others.
        # Until it is read as one rater, the real experts may look like a group.
        bloc = Bloc(self._inferences, np.any(known, axis=0)) if known else self.bloc
        is_overlooked = 2 * (bloc.members & taken).sum() < bloc.members.sum()
        return [bloc.members] if is_overlooked and bloc.chance_of_copying > _SURE_SUSPICION else found

    @cached_property
    def bloc(self) -> Bloc:
        return Bloc(self._inferences)

    def _seeming_experts(self, taken: Bools) -> Bools:
        skill = self._total_skill / np.maximum(self._n_answers, 1)
        return np.asarray((skill > _EXPERT) & ~taken)

    def _erring_alike(self, taken: Bools) -> tuple[Bools, Bools]:
        """The two blocs that load most on the mistakes that workers make together. If the fit sides with a source on
        some items and with the truth on others, either bloc may be the copiers."""
        mistakes = [_Mistakes(inference) for inference in self._inferences]
        scale = ~taken / np.sqrt(by_rater(self._inferences, [each.own for each in mistakes]) + 1)

        def bloc(among: Bools) -> Bools:
            loading = among * 1.0
            for _ in range(_POWER_STEPS):
                shared = (
                    among * scale * by_rater(self._inferences, [each.shared_with(scale * loading) for each in mistakes])
                )
                loading = shared.clip(min=0) / max(shared.max(), 1e-9) + loading / 4
            return np.asarray(loading > loading.max() / 3)

        first = bloc(~taken)
        return first, bloc(~taken & ~first)

    def _refine(self, members: Bools, taken: Bools) -> "_Trial | None":
        """Let workers join and leave until the group is steady, and return it if it then stands."""
        # A seed holds strangers too, so the fidelity asked of members starts low and rises with the group's own.
        fidelity = _LEAST_FIDELITY
        for turn in range(_MOST_ROUNDS):
            if members.sum() < 2:
                return None
            trial = self._try(members, taken, fidelity)
            # Workers who are always wrong agree without a source, so one that knows nothing does not count.
            if trial.fallible < _SIGN_OF_ERROR or trial.gain < 0 or not trial.skill:
                return None
            share = min(members.sum() / np.count_nonzero(self._n_answers), 0.5)
            fidelity = float(np.clip((1 + trial.fidelity) / 2, _LEAST_FIDELITY, _MOST_FIDELITY))
            log_odds = self._log_odds_of_copying(trial, fidelity)
            likelier = (log_odds > np.log(1 / share - 1) + 1) & ~taken
            if (likelier == members).all() or turn == _MOST_ROUNDS - 1:
                break
            members = likelier
        # Of many workers, some agree by luck: the gain must pay for naming them.
        naming = self._sampled * members.sum() * (1 - np.log(share))
        errs = trial.fallible > _PROOF_OF_ERROR or trial.fidelity == _FIDELITIES[-1]
        is_proven = (
            errs
            and self._has_witnesses(members | taken)
            and min(trial.gain - naming, log_odds[members].sum() / 2) > _PROOF
        )
        own_mistakes = min((1 - trial.skill) / _SHARED_PER_OWN_MISTAKE, _MOST_OWN_MISTAKES)
        return trial if is_proven and 1 - trial.fidelity <= own_mistakes else None

    def _has_witnesses(self, accused: Bools) -> bool:
        """Guessers disagree with everyone, so among them alone real experts would pass for copiers of a poor source."""
        return bool(self._total_skill[~accused].sum() > _WITNESS * self._n_answers[~accused].sum())

    def _try(self, members: Bools, taken: Bools, assumed_fidelity: float) -> "_Trial":
        sides = [_Sides(inference, members, taken, assumed_fidelity) for inference in self._inferences]
        overlap = np.concatenate([side.overlap for side in sides]) * self._inferences[0].block.n_classes
        evidence = np.log(np.outer(_SOURCE_SKILLS, overlap) + (1 - _SOURCE_SKILLS)[:, None] + 1e-12).sum(axis=1)
        skill = min(float(_SOURCE_SKILLS[evidence.argmax()]), 0.98)
        by_source, by_truth, chance = np.concatenate(
            [np.array([*side.backings(skill, side.members), side.chance[side.members]]) for side in sides], axis=1
        )
        copying = np.log(np.outer(_FIDELITIES, by_source - chance) + chance).sum(axis=1)
        alone = np.log(np.outer(_FIDELITIES * skill, by_truth - chance) + chance).sum(axis=1)
        # Each agreement is counted from both ends.
        gain = float(copying.max() - alone.max()) / 2
        fidelity = float(_FIDELITIES[copying.argmax()])
        return _Trial(members, skill, fidelity, evidence.max() - evidence[-1], gain, sides)

    def _log_odds_of_copying(self, trial: "_Trial", fidelity: float) -> Floats:
        copying, alone = [], EvidenceSum(self._n_raters)
        for inference, habit, side in zip(self._inferences, self._habits, trial.sides, strict=True):
            by_source, by_truth = side.backings(trial.skill, slice(None))
            copying.append(np.log(fidelity * by_source + (1 - fidelity) * inference.block.chance))
            alone.add(features_of(inference.block, by_truth, habit), inference.block.worker)
        return by_rater(self._inferences, copying) - log_total(alone.total() + np.log(self._type_prior))

    @cached_property
    def _habits(self) -> list[Floats]:
        """Each answer's chance in a lapse: for a label, how often its worker gives it elsewhere.

        Workers with the same favourite label agree without copying.
        """
        blocks = [inference.block for inference in self._inferences]
        n_classes = blocks[0].n_classes
        keys = [(block.worker * n_classes + block.value) * block.direct - ~block.direct for block in blocks]
        _, which, counts = np.unique(np.concatenate(keys), return_inverse=True, return_counts=True)
        n_labels = by_rater(self._inferences, [block.direct * 1.0 for block in blocks])
        given = np.split(counts[which], np.cumsum([len(key) for key in keys[:-1]], dtype=int))
        return [
            np.where(block.direct, count / (n_labels[block.worker] - 1 + n_classes), block.chance)
            for block, count in zip(blocks, given, strict=True)
        ]


@dataclass(frozen=True)
class _Trial:
    members: Bools
    skill: float
    fidelity: float
    fallible: float
    """The log-likelihood gained by letting the source differ from the truth."""

    gain: float
    """The log-likelihood gained by the members' answers, over independent workers who are right as often."""

    sides: list["_Sides"]


class _Sides:
    """One block, with the members' view of each item and everyone else's kept apart."""

    def __init__(self, inference: Inference, members: Bools, taken: Bools, fidelity: float) -> None:
        self._block = block = inference.block
        self.member, self.chance = members[block.worker], block.chance
        self.members = self.member.nonzero()[0]
        as_copy = np.log1p(fidelity / (1 - fidelity) / block.chance)
        self._weight = np.where(self.member, as_copy, inference.weight * ~taken[block.worker])
        self._source = softmax(block.tally(self._weight * self.member))
        self._truth = softmax(inference.log_prior + block.tally(self._weight * ~self.member))
        self.overlap = row_sum(self._source * self._truth)

    def backings(self, skill: float, rows: Ints | slice) -> tuple[Floats, Floats]:
        """For some answers, each left out: the probability that it agrees with the source, and with the true class."""
        block, member = self._block, self.member[rows]
        masses = self._source * self._truth, self._source, self._truth
        both, source, truth = (block.support(mass)[rows].clip(0.0, 1.0) for mass in masses)
        own_side, other_side = np.where(member, source, truth), np.where(member, truth, source)
        kept, astray = np.exp(-self._weight[rows]), (1 - skill) / block.n_classes
        own_total = 1 - own_side + kept * own_side
        total = skill * ((self.overlap[block.item[rows]] - both).clip(min=0) + kept * both) + astray * own_total
        on_own_side = kept * (skill * both + astray * own_side) / total
        on_other_side = (kept * skill * both + astray * other_side * own_total) / total
        return np.where(member, on_own_side, on_other_side), np.where(member, on_other_side, on_own_side)


class _Mistakes:
    """Each answer as a vector over its item's wrong classes: where it points if it is a mistake, less the average."""

    def __init__(self, inference: Inference) -> None:
        self._block = block = inference.block
        self._wrong = 1 - inference.posterior
        self._pointing = (1 - inference.support) / block.chance
        self._usual = (1 - inference.skill) * np.where(block.direct, 1, 0.5)
        on_its_classes = (self._pointing**2 - 2 * self._pointing * self._usual) * block.support(self._wrong)
        self.own = (on_its_classes + self._usual**2 * (block.n_classes - 1)) / block.n_classes
        """Each answer's product with itself."""

    def shared_with(self, loading: Floats) -> Floats:
        """For each answer, its product with the other answers on its item, each weighed by its rater's loading."""
        block, weight = self._block, loading[self._block.worker]
        field = (
            block.tally(weight * self._pointing) - np.bincount(block.item, weight * self._usual, block.n_items)[:, None]
        )
        field *= self._wrong
        product = self._pointing * block.support(field) - self._usual * row_sum(field)[block.item]
        return np.asarray(product / block.n_classes - weight * self.own)
