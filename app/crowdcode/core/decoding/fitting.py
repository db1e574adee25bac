"""Learn a crowd from its answers.

Items and workers exchange messages as in `kos`, but as probabilities: an item tells each worker how likely her answer
is to be right, judged without it, and a worker tells each item how skilled she is, judged without it. Between rounds,
everything that the crowd shares is learned again from expected counts.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from crowdcode.core.answers import Answers
from crowdcode.core.arrays import Floats, Ints
from crowdcode.core.decoding.ambiguity import Ambiguity
from crowdcode.core.decoding.confusion import ConfusionCounts
from crowdcode.core.decoding.copying import Search
from crowdcode.core.decoding.difficulty import DifficultyCounts
from crowdcode.core.decoding.labels import Labels
from crowdcode.core.decoding.model import ALONE, CrowdModel, Reader, by_worker
from crowdcode.core.decoding.probability import POOLED, pool, prior_strength
from crowdcode.core.decoding.reading import Reading
from crowdcode.core.decoding.voices import Sheet
from crowdcode.core.decoding.workers import N_TYPES, TRAITS, evidence_of, learn_type_prior

_COLD_ROUNDS, _WARM_ROUNDS = 25, 5
_SETTLED = 2e-3
"""The mean change in the answers' support at which the rounds end."""

_DAMPING = 0.4
_MOST_REGROUPINGS = 3
_SAMPLE_ANSWERS, _SAMPLE_CELLS = 100_000, 4_000_000
_PRIOR_ITEMS = 10


@dataclass(frozen=True)
class Fit:
    labels: Labels
    """The same as `model.label` gives."""

    model: CrowdModel


def fit(answers: Answers, start: CrowdModel | None = None) -> Fit:
    """Fit the crowd and label the items. `start`, an earlier model of the same job, saves rounds."""
    model = start or CrowdModel.initial(answers.n_classes, answers.shares)
    sheet = model.sheet(answers)
    model = _learn(model, sheet, _WARM_ROUNDS if len(model.evidence) else _COLD_ROUNDS)
    sample = _sample(sheet)
    for regrouping in range(_MOST_REGROUPINGS + 1):
        sampled = sheet if sample is answers else model.sheet(sample)
        readings = list(model.readings(sampled))
        if regrouping == _MOST_REGROUPINGS or not (regrouped := _regroup(model, answers, sampled, readings)):
            break
        sheet = regrouped.sheet(answers)
        model = _learn(regrouped, sheet, _COLD_ROUNDS)
    model = replace(model, ambiguity=Ambiguity.learn(readings, model.shares))
    return Fit(model.label_readings(answers, iter(readings) if sampled is sheet else model.readings(sheet)), model)


def _learn(model: CrowdModel, sheet: Sheet, most_rounds: int) -> CrowdModel:
    n_voices = len(sheet.voices)
    n_statements, n_labels = np.zeros((2, n_voices), dtype=np.int64)
    for page in sheet:
        n_statements += np.bincount(page.worker, minlength=n_voices)
        n_labels += np.bincount(page.worker[page.direct], minlength=n_voices)

    features: dict[int, Floats] = {}
    support: dict[int, Floats] = {}
    total_weights: list[float] = []
    for _ in range(most_rounds):
        reader, counts = Reader(model, sheet), _Counts(sheet, n_labels)
        # With few answers per item, overrating the others makes each worker look worse, and the rounds swing.
        is_swinging = len(total_weights) > 2 and np.diff(total_weights[-3:]).prod() < 0
        change = total_weight = 0.0
        for number, page in enumerate(sheet):
            reading = reader.read(page, features.get(number))
            latest = reading.features()
            features[number] = latest + _DAMPING * (features[number] - latest) if is_swinging else latest
            counts.add(reading, features[number], model)
            change += float(np.abs(reading.support - support.get(number, -1)).sum())
            total_weight += float(reading.weight.sum())
            support[number] = reading.support
        total_weights.append(total_weight)
        model = counts.learn(model, n_statements)
        if change <= _SETTLED * n_statements.sum():
            break
    return model


class _Counts:
    """What one round sees."""

    def __init__(self, sheet: Sheet, n_labels: Ints) -> None:
        self._sheet = sheet
        self._evidence = np.zeros((len(sheet.voices), N_TYPES))
        self._classes = np.zeros(sheet.answers.n_classes)
        self._trusted, self._with_prior = 0.0, 0
        self._confusion = ConfusionCounts(n_labels, sheet.answers.n_classes)
        self._difficulty = DifficultyCounts(sheet)

    def add(self, reading: Reading, features: Floats, model: CrowdModel) -> None:
        page = reading.page
        self._evidence += evidence_of(features, page.worker, len(self._evidence))
        self._confusion.add(reading)
        self._difficulty.add(reading)
        seen = ((np.diff(page.first_answer) > 0) & ~reading.unchecked) | (self._sheet.gold(page) >= 0)
        self._classes += seen @ reading.posterior

        items, priors = self._sheet.given_priors(page)
        from_prior = model.trust * priors / (model.trust * priors + (1 - model.trust) * model.shares)
        self._trusted += float(seen[items] @ (reading.posterior[items] * from_prior).sum(axis=1))
        self._with_prior += int(seen[items].sum())

    def learn(self, model: CrowdModel, n_statements: Ints) -> CrowdModel:
        answers = self._sheet.answers
        initial = CrowdModel.initial(answers.n_classes, answers.shares)
        evidence = self._evidence - self._evidence.max(axis=1, keepdims=True)
        workers, voice = self._sheet.workers, self._sheet.voice_of_worker

        def for_workers(values: Any) -> Any:
            spread = np.zeros((max(answers.n_workers, workers.max(initial=-1) + 1), *values.shape[1:]), values.dtype)
            spread[workers] = values[voice]
            return spread

        model = replace(
            model,
            shares=_learn_shares(self._classes, initial.shares),
            trust=(self._trusted + _PRIOR_ITEMS * initial.trust) / (self._with_prior + _PRIOR_ITEMS),
            type_prior=learn_type_prior(evidence[n_statements > 0], model.type_prior, initial.type_prior),
            evidence=for_workers(evidence.astype(np.float32)),
            n_statements=for_workers(n_statements),
            groups=by_worker(model.groups, np.arange(len(for_workers(n_statements))), ALONE),
            difficulty=self._difficulty.learn(),
        )
        skills = model.types(evidence) @ TRAITS[:, 0]
        return replace(model, confusion=self._confusion.learn(for_workers(self._confusion.slots), skills))


def _learn_shares(counts: Floats, expected: Floats) -> Floats:
    """A slight departure from the expected shares is as likely to be the crowd's bias, which it would then reinforce.
    So a departure is believed only if a small job would have shown it."""
    small_job = counts * min(1, (100 + 10 * len(counts)) / max(counts.sum(), 1))
    if prior_strength(small_job, expected) == POOLED:
        return expected
    return pool(counts, expected, max(prior_strength(counts, expected), len(counts)))


def _sample(sheet: Sheet) -> Answers:
    """Items drawn by lot, with enough answers to show whether the crowd's mistakes are shared."""
    answers = sheet.answers
    most = min(_SAMPLE_ANSWERS, _SAMPLE_CELLS // answers.n_classes)
    if len(answers.item) + answers.n_items <= most:
        return answers
    drawn = sheet.lots / 2.0**64 < most / (len(answers.item) + answers.n_items)
    return answers.about(np.flatnonzero(drawn))


def _regroup(model: CrowdModel, answers: Answers, sampled: Sheet, readings: Sequence[Reading]) -> CrowdModel | None:
    """The model with the groups that the answers now show, if they differ from its own."""
    known = [model.groups == group for group in range(len(model.spokesmen))]

    def search(sheet: Sheet, readings: Sequence[Reading]) -> list[Ints]:
        share = sheet.answers.n_items / answers.n_items
        groups = Search(readings, len(sheet.voices), model.type_prior, share).groups([k[sheet.voices] for k in known])
        return [sheet.voices[members] for members in groups]

    if not len(sampled.voices):
        return None
    found = [] if known else search(sampled, readings)
    if known or (found and sampled.answers is not answers):
        sheet = Sheet(answers)
        found = search(sheet, list(model.readings(sheet)))
    groups = np.full(len(model.groups), ALONE)
    for number, members in enumerate(sorted(found, key=len, reverse=True)):
        groups[members] = number
    if (groups == model.groups).all():
        return None
    spokesmen = np.array([np.argmax(groups == number) for number in range(len(found))], dtype=np.int64)
    # A new group has misled the fit about everyone, so that starts afresh.
    fresh = CrowdModel.initial(answers.n_classes, answers.shares)
    return replace(model if len(found) == len(known) else fresh, groups=groups, spokesmen=spokesmen)
