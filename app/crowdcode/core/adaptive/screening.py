"""Who is given work."""

from dataclasses import dataclass

import numpy as np

from crowdcode.core.adaptive.course import FIRST_BATCH, StoppingRule
from crowdcode.core.adaptive.information import Respondent
from crowdcode.core.decoding import CrowdModel, WorkerBelief
from crowdcode.core.decoding.hedge import DOMINANT_SHARE
from crowdcode.core.decoding.workers import HABITUAL
from crowdcode.core.questions import MAX_LISTED_CLASSES

_FEWEST_ANSWERS = 10
_FULL_HEARING = 100
"""So many answers from someone who seems to guess are enough to clear her later, if the fit is at fault."""

_SURELY_GUESSING = 0.9
_MOST_SUSPICION = 0.05
_WEAK = 0.7  # a relative worth
_BRISK_TURNOVER = 0.1
_LARGEST_TEAM = 24
_NOBODY = 2**31 - 1


@dataclass(frozen=True)
class Applicant:
    """A worker who asks for work."""

    number: int
    n_answers: int = 0
    n_missing: int = 0
    belief: WorkerBelief | None = None
    """If more is known of her than the last fit saw."""

    @property
    def is_stand_in(self) -> bool:
        """On a batch platform, tasks are leased to a negative number before anyone knows who will take them."""
        return self.number < 0

    @property
    def is_new(self) -> bool:
        return self.n_answers < FIRST_BATCH

    def belief_under(self, model: CrowdModel) -> WorkerBelief:
        return self.belief or model.belief(_NOBODY if self.is_stand_in else self.number)


def is_dismissed(model: CrowdModel, rule: StoppingRule, worker: Applicant, *, weak_too: bool) -> bool:
    """Whether to give her no work. It is decided anew each time, so a refit can clear her."""
    given = worker.n_answers - worker.n_missing
    if worker.n_answers >= FIRST_BATCH and given <= worker.n_answers / 10 and rule.missing_share < 0.4:
        return rule.n_answers >= 10 * worker.n_answers
    # While the seeming experts may be copiers, those who contradict them are the only witnesses.
    is_heard_out = given >= _FULL_HEARING
    if given < _FEWEST_ANSWERS or (model.suspicion > _MOST_SUSPICION and not is_heard_out):
        return False
    belief = worker.belief_under(model)
    if model.guessing(belief) > _SURELY_GUESSING:
        # Until people are seen to agree, she may only be at odds with the manager's shares. A habit needs no witness,
        # unless nearly every question has been about one class.
        has_habit = float(model.types(belief.evidence[None])[0] @ HABITUAL) > _SURELY_GUESSING
        is_plain = has_habit and model.shares.max() < DOMINANT_SHARE
        return bool(is_plain or is_heard_out or model.blindness < _MOST_SUSPICION)
    # Someone who is merely weak is let go only while better ones keep coming, and never from a small team.
    replaceable = rule.turnover > _BRISK_TURNOVER and rule.n_workers > _LARGEST_TEAM
    return weak_too and replaceable and _relative_worth(model, belief) < _WEAK


def _relative_worth(model: CrowdModel, belief: WorkerBelief) -> float:
    """What her answer to an even question tells, against a newcomer's."""
    n_listed, even = np.array([min(MAX_LISTED_CLASSES, len(model.shares) // 2)]), np.array([0.5])
    hers, newcomers = (
        Respondent.of(model, each).yes_no_information(even, n_listed)[0] for each in (belief, model.belief(_NOBODY))
    )
    return float(hers / max(newcomers, 1e-9))
