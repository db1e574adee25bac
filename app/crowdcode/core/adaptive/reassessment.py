"""What a new fit means for a running job. It is worked out from a snapshot, while the job goes on."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from crowdcode.core.adaptive.course import Goal, StoppingRule, log_odds_needed, probed_share
from crowdcode.core.adaptive.history import History
from crowdcode.core.adaptive.loop import State
from crowdcode.core.adaptive.outlook import Outlook, true_log_odds
from crowdcode.core.adaptive.ranking import Places, open_doubt, place_items, to_be_labelled
from crowdcode.core.adaptive.totals import Totals
from crowdcode.core.answers import MISSING, Answers
from crowdcode.core.arrays import Bools, Floats
from crowdcode.core.audit.calibration import Calibration
from crowdcode.core.decoding import NO_LABEL, CrowdModel, Fit
from crowdcode.core.decoding.probability import log_odds_against

_FEWEST_EXAMINED_GOLD, _EXAMINED_GOLD_PER_ITEM = 40, 0.02
_STILL_BLIND, _STILL_UNCHECKED = 0.1, 0.01
_TELLING_IN, _FEWEST_TELLING = 6, 10
_FEW_GUESSES = 0.25
_SAMPLE_ITEMS = 1_000
_BESIDE_A_PRIOR = 3
"""The answers that a probe gets if a machine has had its say too."""


@dataclass(frozen=True)
class Reassessment:
    before: State
    after: State
    places: Places

    @classmethod
    def of(cls, before: State, goal: Goal, depth: float, history: History, fit: Fit, audit: Calibration) -> Self:
        """In `fit.labels`, the items that are set aside count as gold."""
        answers, counts = history.answers, history.counts()
        n_classes, reducible = answers.n_classes - answers.has_strays, fit.labels.reducible.copy()
        if gold := list(answers.gold):
            reducible[gold] = fit.model.view(answers.about(np.array(gold))).reducible
        # A small job's gold must not cost more than the job.
        n_examined = min(_FEWEST_EXAMINED_GOLD + _EXAMINED_GOLD_PER_ITEM * answers.n_items, answers.n_items - len(gold))
        first = replace(StoppingRule.first(goal, depth), examined_gold=min(1, n_examined / max(1, len(gold))))
        wanted = to_be_labelled(history, first)

        answered = wanted & (counts.answered > 0)
        at_first, now = _doubt_before_answers(answers, fit.model, answered), reducible[answered]
        gained = _total_rise(log_odds_against(at_first), log_odds_against(now))
        n_given, n_answers = int(counts.answered.sum()), len(answers.item)
        needed = log_odds_needed(goal, n_classes)
        rule = first.measured(before.rule, counts, answers.n_workers, needed * n_given / gained if gained > 0 else 0)
        if answers.has_prior.any():
            rule = replace(rule, probed=probed_share(answers.n_items, goal.budget), probe_answers=_BESIDE_A_PRIOR)
            # An item that the budget does not reach has its machine's label to fall back on.
            rule = replace(rule, needs_overlap=bool(fit.model.suspicion > _STILL_UNCHECKED))
        doubt = open_doubt(rule, reducible, counts)[wanted]
        errors = audit.apply(fit.labels).estimated_error, fit.labels.estimated_error
        pace = _total_rise(true_log_odds(at_first, n_classes), true_log_odds(now, n_classes)) / max(n_answers, 1)
        # While the crowd is unproven, every label is in doubt together, and they will all clear together.
        has_pace = pace > 0 and fit.model.unproven < goal.aim
        outlook = Outlook.of(np.fmin(doubt, reducible[wanted]), pace, n_classes) if has_pace else None
        rule = rule.aimed(goal, *errors, doubt, outlook)

        fruitless = (_n_cross_checked(answers) if n_given else n_answers) * (fit.model.blindness > _STILL_BLIND)
        watch = before.watch.after_fit(
            _n_telling(fit, wanted), n_answers, gained, needed / first.longest_cap, fruitless
        )
        if watch.is_stalled and not rule.ending:
            rule = replace(rule, ending="stalled")
        places = place_items(history, rule, reducible, counts, np.random.default_rng(0))
        return cls(before, replace(before, rule=rule, totals=Totals.of(doubt), watch=watch, outdated=False), places)

    def adopted_by(self, now: State, *, is_current: bool, has_same_goal: bool) -> State:
        """`is_current` says that nothing has happened to the job since the snapshot."""
        if is_current:
            return self.after
        # Later answers may undo a target that was just met, but not a crowd that gets nowhere.
        stands = now.rule.ending is not None or self.after.rule.ending == "stalled"
        return replace(
            self.after,
            rule=self.after.rule if stands else replace(self.after.rule, ending=None),
            totals=now.totals + self.after.totals - self.before.totals,
            finished=now.finished,
            outdated=not has_same_goal,
        )


def _doubt_before_answers(answers: Answers, model: CrowdModel, answered: Bools) -> Floats:
    """Of an even sample of the answered items."""
    items = np.flatnonzero(answered)
    unanswered = answers.only(np.zeros(len(answers.item), dtype=bool))
    return model.view(unanswered.about(items[:: 1 + len(items) // _SAMPLE_ITEMS])).reducible


def _total_rise(sample_before: Floats, after: Floats) -> float:
    return float((after - sample_before.mean()).sum()) if len(after) else 0.0


def _n_cross_checked(answers: Answers) -> int:
    """The answers about items that have more than it takes to name a class. Only those can agree or disagree."""
    is_given, n_classes = answers.value != MISSING, answers.n_classes - answers.has_strays
    n_parts = np.array([len(options) + 1 for options in answers.options] + [n_classes])  # the last is for DIRECT
    item, bits = answers.item[is_given], np.log2(n_parts)[answers.question[is_given]]
    return int(np.count_nonzero(np.bincount(item, bits)[item] > np.log2(n_classes) + 0.5))


def _n_telling(fit: Fit, wanted: Bools) -> int:
    """How many items a fair trial is reckoned by. If people agree that all are of one class, they can show little."""
    n_items, labels = int(wanted.sum()), fit.labels.label[wanted]
    is_one_class = n_items and labels.min() == labels.max() != NO_LABEL and fit.model.guessed_share < _FEW_GUESSES
    return min(n_items, max(_FEWEST_TELLING, n_items // _TELLING_IN)) if is_one_class else n_items
