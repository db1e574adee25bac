"""What is known about a crowd, and how it turns answers into class probabilities."""

import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from crowdcode.core.answers import Answers
from crowdcode.core.arrays import Bools, Floats, Ints
from crowdcode.core.decoding.labels import Labels, choose_labels
from crowdcode.core.decoding.pages import Page, paginate, softmax

SKILLS = np.array([0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.88, 0.94, 0.98])


@dataclass(frozen=True)
class WorkerBelief:
    """What one worker's answers say about her. Opaque: read it through the model."""

    evidence: Floats

    def to_bytes(self) -> bytes:
        return self.evidence.astype("<f8").tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls(np.frombuffer(data, dtype="<f8"))


Beliefs = Mapping[int, WorkerBelief]


@dataclass(frozen=True)
class CrowdModel:
    shares: Floats
    type_prior: Floats
    evidence: Floats

    @classmethod
    def initial(cls, n_classes: int, shares: Sequence[float] | Floats | None = None, reliability: float = 0.7) -> Self:
        """The model of a job that has no fit yet."""
        skill = np.clip((reliability * n_classes - 1) / (n_classes - 1), 0.05, 0.95)
        prior = np.exp(-0.5 * ((SKILLS - skill) / 0.3) ** 2)
        expected = np.ones(n_classes) if shares is None else np.maximum(shares, 1e-9)
        return cls(expected / expected.sum(), prior / prior.sum(), np.zeros((0, len(SKILLS))))

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        np.savez(buffer, shares=self.shares, type_prior=self.type_prior, evidence=self.evidence)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls(**np.load(io.BytesIO(data)))

    def posterior(self, answers: Answers, beliefs: Beliefs | None = None) -> Floats:
        """Class probabilities, a row per item, for any of the job's items. `beliefs` override the fit's workers."""
        posterior = np.empty((answers.n_items, answers.n_classes))
        for items, _, page_posterior in self._score(answers, beliefs or {}):
            posterior[items] = page_posterior
        return posterior

    def label(self, answers: Answers, beliefs: Beliefs | None = None) -> Labels:
        return choose_labels(answers, self._score(answers, beliefs or {}))

    def belief(self, worker: int) -> WorkerBelief:
        """What the fit knows of a worker: nothing, if she came after it."""
        return WorkerBelief(self.evidence[worker] if worker < len(self.evidence) else np.zeros(len(SKILLS)))

    def observe(self, answers: Answers, new: Bools, beliefs: Beliefs | None = None) -> dict[int, WorkerBelief]:
        """The beliefs about the workers who gave the `new` answers, judged by all other answers on the same items."""
        beliefs = beliefs or {}
        updated = {w: beliefs.get(w) or self.belief(w) for w in np.unique(answers.worker[new]).tolist()}
        for page in paginate(answers):
            evidence = self.weigh(answers, page, self._skill(page.worker, beliefs))[1]
            for worker, belief in updated.items():
                hers = new[page.row] & (page.worker == worker)
                updated[worker] = WorkerBelief(belief.evidence + evidence[hers].sum(axis=0))
        return updated

    def guessing(self, belief: WorkerBelief) -> float:
        """The chance that her answers say next to nothing about the items."""
        return float(self.types(belief.evidence[None])[0, SKILLS < 0.15].sum())

    def yes_rates(self, belief: WorkerBelief, n_listed: Ints, standing: Ints | None = None) -> tuple[Floats, Floats]:
        """Her chance of a yes if the item's class is listed, and if it is not, for each candidate question.

        `n_listed` is how many classes each lists, and `standing` their numbers if they are the job's own.
        """
        skill = float(self.types(belief.evidence[None])[0] @ SKILLS)
        by_guess = (1 - skill) * n_listed / len(self.shares)
        return skill + by_guess, by_guess

    def types(self, evidence: Floats) -> Floats:
        return softmax(evidence + np.log(self.type_prior))

    def weigh(self, answers: Answers, page: Page, skill: Floats) -> tuple[Floats, Floats]:
        chance = np.maximum(page.chance, 1e-9)
        odds = 1 + skill / ((1 - skill) * chance)
        scores = page.tally(np.log(odds)) + np.log(self.shares)
        for item in range(page.items.start, page.items.stop) if answers.priors or answers.gold else ():
            if item in answers.gold:
                scores[item - page.items.start] = np.where(np.arange(page.n_classes) == answers.gold[item], 0, -700)
            elif item in answers.priors:
                scores[item - page.items.start] += np.log(np.maximum(answers.priors[item], 1e-6) / self.shares)
        posterior = softmax(scores)
        support = page.support(posterior)
        backing = support / (support + (1 - support) * odds)
        return posterior, np.log1p((backing / chance - 1)[:, None] * SKILLS)

    def _skill(self, workers: Ints, beliefs: Beliefs) -> Floats:
        distinct, index = np.unique(workers, return_inverse=True)
        evidence = [(beliefs.get(worker) or self.belief(worker)).evidence for worker in distinct.tolist()]
        return np.asarray(self.types(np.reshape(evidence, (-1, len(SKILLS)))) @ SKILLS)[index]

    def _score(self, answers: Answers, beliefs: Beliefs) -> Iterator[tuple[slice, Floats, Floats]]:
        for page in paginate(answers):
            posterior = self.weigh(answers, page, self._skill(page.worker, beliefs))[0]
            yield page.items, posterior, posterior
