"""What all reports start from: each answer that is not missing, and how likely it is to be right."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from crowdcode.core.answers import DIRECT, MISSING, Answers
from crowdcode.core.arrays import Bools, Floats, Ints
from crowdcode.core.decoding import CrowdModel


@dataclass(frozen=True)
class Evidence:
    answers: Answers
    """Without the missing ones."""

    backing: Floats
    """The chance that each is right, judged without the worker's own answers. Otherwise she would vouch for herself."""

    @classmethod
    def of(cls, answers: Answers, model: CrowdModel) -> Self:
        given = only(answers, answers.value != MISSING)
        return cls(given, _backing(given, model).clip(1e-6, 1 - 1e-6))

    @cached_property
    def direct(self) -> Bools:
        return np.asarray(self.answers.question == DIRECT)

    @cached_property
    def log_odds(self) -> Floats:
        """How much likelier each answer is from a worker who is always right than from one who is always wrong."""
        ways_to_be_wrong = np.where(self.direct, self.answers.n_classes - 1, 1)
        return np.asarray(np.log(self.backing * ways_to_be_wrong / (1 - self.backing)))


def only(answers: Answers, rows: Bools | Ints) -> Answers:
    return replace(
        answers,
        item=answers.item[rows],
        worker=answers.worker[rows],
        question=answers.question[rows],
        value=answers.value[rows],
    )


def about(answers: Answers, items: Ints) -> Answers:
    """The answers about some items, which are renumbered in the order given."""
    place = np.full(answers.n_items, -1)
    place[items] = np.arange(len(items))
    chosen, numbers = only(answers, place[answers.item] >= 0), items.tolist()
    return replace(
        chosen,
        item=place[chosen.item],
        item_ids=[answers.item_ids[item] for item in numbers],
        gold={row: answers.gold[item] for row, item in enumerate(numbers) if item in answers.gold},
        priors={row: answers.priors[item] for row, item in enumerate(numbers) if item in answers.priors},
    )


def n_listed(answers: Answers) -> Ints:
    """How many classes each answer's question lists: none, if it asks for the class."""
    return np.array([*map(len, answers.yes_sets), 0])[answers.question]


def _backing(answers: Answers, model: CrowdModel) -> Floats:
    from crowdcode.core.decoding.pages import paginate

    backing = np.zeros(len(answers.item))
    for fold in range(5):
        held = answers.worker % 5 == fold
        posterior = model.posterior(only(answers, ~held))
        for page in paginate(only(answers, held)):
            backing[np.flatnonzero(held)[page.row]] = page.support(posterior[page.items])
    return backing
