"""What is known about a crowd, and how it turns answers into class probabilities."""

import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, fields, is_dataclass
from typing import Any, Self

import numpy as np

from crowdcode.core.answers import Answers
from crowdcode.core.arrays import Bools, Floats, Ints
from crowdcode.core.decoding.ambiguity import Ambiguity
from crowdcode.core.decoding.confusion import Confusion
from crowdcode.core.decoding.difficulty import Difficulty, shifted
from crowdcode.core.decoding.labels import Labels, choose_labels
from crowdcode.core.decoding.pages import Page, paginate
from crowdcode.core.decoding.probability import softmax
from crowdcode.core.decoding.reading import Reading
from crowdcode.core.decoding.voices import Sheet
from crowdcode.core.decoding.workers import (
    GUESSERS,
    N_TYPES,
    TRAITS,
    Panel,
    WorkerBelief,
    evidence_of,
    expected_types,
    lapse_chance,
)

Beliefs = Mapping[int, WorkerBelief]

ALONE = -1
"""In `groups`: the worker copies nobody."""

_STEADY_AFTER = 300
"""So many answers that one more or less leaves a worker's posterior as it is."""


@dataclass(frozen=True)
class CrowdModel:
    """Everything learned about the crowd, and nothing about any one item.

    Its methods take any of the job's items with all their answers, under the job's own worker and standing question
    numbers. A worker or question that came after the fit is taken to be like the rest.
    """

    shares: Floats
    """How common each class is: as expected, unless the answers clearly say otherwise."""

    trust: float
    """How far the manager's own class probabilities can be relied on."""

    type_prior: Floats
    evidence: Floats
    """By worker, the log-likelihood of each type. Members of a group all hold that of their source."""

    n_statements: Ints
    groups: Ints
    """By worker, the number of the group whose source she copies, or ALONE."""

    spokesmen: Ints
    """By group, the member under whose number its answers are read."""

    confusion: Confusion
    difficulty: Difficulty
    ambiguity: Ambiguity

    @classmethod
    def initial(cls, n_classes: int, shares: Sequence[float] | Floats | None = None, reliability: float = 0.7) -> Self:
        """The model of a job that has no fit yet."""
        expected = np.ones(n_classes) if shares is None else np.maximum(shares, 1e-9)
        nobody = np.zeros(0, dtype=np.int64)
        return cls(
            shares=expected / expected.sum(),
            trust=0.9,
            type_prior=expected_types(n_classes, reliability),
            evidence=np.zeros((0, N_TYPES), dtype=np.float32),
            n_statements=nobody,
            groups=nobody,
            spokesmen=nobody,
            confusion=Confusion.none(),
            difficulty=Difficulty.none(),
            ambiguity=Ambiguity.none(),
        )

    def to_bytes(self) -> bytes:
        arrays: dict[str, Any] = {}
        for name, value in asdict(self).items():
            is_part = isinstance(value, dict)
            arrays |= {f"{name}.{key}": array for key, array in value.items()} if is_part else {name: value}
        buffer = io.BytesIO()
        np.savez(buffer, **arrays)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        arrays = np.load(io.BytesIO(data))

        def build(kind: Any, prefix: str) -> Any:
            if not is_dataclass(kind):
                return arrays[prefix[:-1]][()]
            return kind(**{part.name: build(part.type, f"{prefix}{part.name}.") for part in fields(kind)})  # type: ignore[operator]

        model: Self = build(cls, "")
        return model

    def posterior(self, answers: Answers, beliefs: Beliefs | None = None) -> Floats:
        """Class probabilities, a row per item. `beliefs` replace what the fit knows of those workers."""
        posterior = np.empty((answers.n_items, answers.n_classes))
        for reading in self.readings(self.sheet(answers), beliefs):
            posterior[reading.page.items] = self.ambiguity.posterior(reading, self.shares)
        return posterior

    def label(self, answers: Answers, beliefs: Beliefs | None = None) -> Labels:
        return self.label_readings(answers, self.readings(self.sheet(answers), beliefs))

    def backing(self, answers: Answers) -> Floats:
        """For each answer, the probability that it agrees with the true class, judged without its worker's answers on
        the item, or her group's. NaN for a missing answer."""
        sheet = self.sheet(answers)
        reader = Reader(self, sheet)
        backing = np.full(len(answers.item), np.nan)
        for page in paginate(answers):
            statements, statement = sheet.statements(page)
            reading = reader.read_fairly(statements)
            others = reading.posterior[page.item] / reading.likelihood()[statement]
            backing[page.row] = others.sum(axis=1, where=page.agrees()) / others.sum(axis=1)
        return backing

    def belief(self, worker: int) -> WorkerBelief:
        """What the fit knows of a worker: nothing, if she came after it."""
        return WorkerBelief(by_worker(self.evidence, np.array([worker]))[0].astype(float))

    def observe(self, answers: Answers, new: Bools, beliefs: Beliefs | None = None) -> dict[int, WorkerBelief]:
        """The beliefs about the workers who gave the `new` answers, judged by all other answers on the same items."""
        sheet = self.sheet(answers)
        reader = Reader(self, sheet, beliefs)
        evidence = reader.evidence.astype(float)
        for page in paginate(answers):
            statements, statement = sheet.statements(page)
            news = np.bincount(statement, new[page.row]) / np.bincount(statement)
            fresh = np.flatnonzero(news)
            features = reader.read(statements).features()[fresh]
            evidence += evidence_of(features, statements.worker[fresh], len(evidence), news[fresh])
        workers = np.unique(answers.worker[new])
        positions = np.searchsorted(sheet.voices, self._voice_of(workers))
        return {worker: WorkerBelief(evidence[at]) for worker, at in zip(workers.tolist(), positions, strict=True)}

    def guessing(self, belief: WorkerBelief) -> float:
        """The chance that her answers say next to nothing about the items."""
        return float(self.types(belief.evidence[None])[0, GUESSERS].sum())

    def yes_rates(self, belief: WorkerBelief, n_listed: Ints, standing: Ints | None = None) -> tuple[Floats, Floats]:
        """Her chance of a yes if the item's class is listed, and if it is not, for each candidate question.

        `n_listed` is how many classes each lists, and `standing` their numbers if they are the job's own.
        """
        skill, guesses, says_yes, _ = self.types(belief.evidence[None])[0] @ TRAITS
        unlisted = guesses * n_listed / len(self.shares) + says_yes
        if standing is None:
            return skill + unlisted, unlisted
        shifts = self.difficulty.shifts_of(standing, skill)
        if_unlisted = shifted(unlisted, shifts[:, 0])
        return np.maximum(shifted(skill + unlisted, shifts[:, 1]), if_unlisted), if_unlisted

    def types(self, evidence: Floats) -> Floats:
        return softmax(evidence + np.log(self.type_prior))

    def sheet(self, answers: Answers) -> Sheet:
        return Sheet(answers, self._voice_of)

    def readings(self, sheet: Sheet, beliefs: Beliefs | None = None) -> Iterator[Reading]:
        return map(Reader(self, sheet, beliefs).read_fairly, sheet)

    def label_readings(self, answers: Answers, readings: Iterator[Reading]) -> Labels:
        pages = ((each.page.items, each.scores, self.ambiguity.posterior(each, self.shares)) for each in readings)
        return choose_labels(answers, pages)

    def _voice_of(self, workers: Ints) -> Ints:
        if not len(self.spokesmen):
            return workers
        group = by_worker(self.groups, workers, ALONE)
        return np.where(group == ALONE, workers, self.spokesmen[group])


class Reader:
    """Reads one sheet's pages under one model."""

    def __init__(self, model: CrowdModel, sheet: Sheet, beliefs: Beliefs | None = None) -> None:
        self._model, self._sheet = model, sheet
        self.evidence = by_worker(model.evidence, sheet.voices)
        for position, worker in enumerate(sheet.voices.tolist() if beliefs else ()):
            if beliefs and worker in beliefs:
                self.evidence[position] = beliefs[worker].evidence
        swayed = self.evidence.any(axis=1) & (by_worker(model.n_statements, sheet.voices) < _STEADY_AFTER)
        self._panel = Panel(model.types(self.evidence), swayed)
        # Guesses lean toward the common classes. Were they even, a crowd's bias would pass for skill on one vast class.
        self._guesses = (model.shares + 1 / len(model.shares)) / 2
        self._slots = by_worker(model.confusion.slot, sheet.voices)

    def read(self, page: Page, features: Floats | None = None) -> Reading:
        """`features` are what each statement has added to its voice's evidence, to be taken out again."""
        model = self._model
        chance, boost, confusions = model.confusion.read(page, self._slots, page.chance_under(self._guesses))
        traits = self._panel.traits(page, features)
        skill, lapse = traits[:, 0].copy(), lapse_chance(page, traits, chance)
        weight, cells = model.difficulty.read(self._sheet, page, skill, lapse)
        log_prior = self._sheet.log_prior(page, model.shares, model.trust)
        return Reading(
            page, log_prior, self._sheet.unchecked(page), chance, skill, lapse, weight + boost, confusions + cells
        )

    def read_fairly(self, page: Page) -> Reading:
        """The model keeps nothing per answer, so a first reading works out what each must have added."""
        reading = self.read(page)
        return self.read(page, reading.features()) if self._panel.swayed[page.worker].any() else reading


def by_worker(values: Any, workers: Ints, otherwise: int = 0) -> Any:
    """Rows of an array with one per fitted worker, and `otherwise` for later workers."""
    rows = np.full((len(workers), *values.shape[1:]), otherwise, dtype=values.dtype)
    fitted = workers < len(values)
    rows[fitted] = values[workers[fitted]]
    return rows
