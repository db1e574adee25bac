"""Learn a crowd from its answers."""

from dataclasses import dataclass

import numpy as np

from crowdcode.core.answers import Answers
from crowdcode.core.decoding.labels import Labels
from crowdcode.core.decoding.model import SKILLS, CrowdModel
from crowdcode.core.decoding.pages import paginate


@dataclass(frozen=True)
class Fit:
    labels: Labels
    model: CrowdModel


def fit(answers: Answers, start: CrowdModel | None = None) -> Fit:
    """Fit the crowd and label the items. `start`, an earlier model of the same job, saves rounds."""
    initial = CrowdModel.initial(answers.n_classes, answers.shares)
    model = start or initial
    pages = list(paginate(answers))
    known = np.zeros((answers.n_workers, len(SKILLS)))
    known[: len(model.evidence)] = model.evidence[: answers.n_workers]
    skills = [(model.types(known) @ SKILLS)[page.worker] for page in pages]
    for _ in range(6 if start else 15):
        evidence = np.zeros_like(known)
        counts = 2 * answers.n_classes * initial.shares
        messages = []
        for page, skill in zip(pages, skills, strict=True):
            posterior, message = model.weigh(answers, page, skill)
            counts += posterior[np.unique(page.item)].sum(axis=0)
            np.add.at(evidence, page.worker, message)
            messages.append(message)
        type_counts = model.types(evidence).sum(axis=0) + 5 * initial.type_prior
        model = CrowdModel(counts / counts.sum(), type_counts / type_counts.sum(), evidence)
        skills = [model.types(evidence[p.worker] - own) @ SKILLS for p, own in zip(pages, messages, strict=True)]
    return Fit(model.label(answers), model)
