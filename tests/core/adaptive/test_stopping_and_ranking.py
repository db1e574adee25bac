from dataclasses import replace

import numpy as np
import pytest

from crowdcode.core.adaptive.course import Goal, StoppingRule
from crowdcode.core.adaptive.history import History, TaskCounts
from crowdcode.core.adaptive.outlook import Outlook
from crowdcode.core.adaptive.ranking import place_items
from crowdcode.core.adaptive.stalling import Watch
from crowdcode.core.adaptive.totals import Totals
from crowdcode.core.answers import Answers

GOAL = Goal(0.05)
RULE = StoppingRule.first(GOAL, depth=3)


def places(rows, rule=RULE, gold=()):
    """A row is an item's doubt, and its answered, missing and leased tasks."""
    doubt, *counts = map(np.array, zip(*rows, strict=True))
    ids = [str(row) for row in range(len(rows))]
    answers = Answers(*np.zeros((4, 0), dtype=int), ids, 0, "abcdefgh", gold=dict.fromkeys(gold, 0))
    return place_items(
        History(answers), rule, doubt, TaskCounts(*counts, counts[0] > 0, doubt < 0), np.random.default_rng(0)
    )


def test_open_items_come_before_unstarted_ones_and_likely_labels_after():
    rank = places([(0.1, 3, 0, 0), (0.875, 0, 0, 0), (0.4, 2, 0, 0), (0.75, 1, 0, 0)]).rank
    assert np.argsort(rank).tolist() == [3, 1, 2, 0]


def test_a_leased_item_waits_behind_the_unstarted_and_takes_only_so_many_tasks():
    rank = places([(0.875, 0, 0, 0), (0.8, 1, 0, 1), (0.875, 0, 0, 4), (0.2, 3, 0, 2)]).rank
    assert rank[0] < rank[1]
    assert np.isnan(rank[2:]).all()


def test_settled_gold_and_capped_items_want_nothing():
    cap = RULE.max_answers
    found = places([(0.001, 5, 0, 0), (0.5, 0, 0, 0), (0.4, cap, 0, 0), (0.875, 0, cap, 0)], gold=[1])
    assert np.isnan(found.rank).all()
    assert found.unresolved.tolist() == [False, False, True, True]


def test_examined_gold_waits_in_the_queue_like_any_item():
    assert places([(0.5, 1, 0, 0)], replace(RULE, examined_gold=1), gold=[0]).open.all()


def test_a_probe_comes_first_however_sure_its_label_until_it_has_its_answers():
    rank = places([(0.001, 3, 0, 0), (0.001, 4, 0, 0), (0.8, 4, 0, 0)], replace(RULE, probed=1, probe_answers=4)).rank
    assert rank[0] < rank[2]
    assert np.isnan(rank[1])


def test_skips_do_not_cap_items_in_a_crowd_that_skips_nearly_everything():
    assert places([(0.4, 3, 100, 0)], replace(RULE, missing_share=0.95)).open.all()


def test_an_item_with_a_sure_prior_is_still_asked_once_since_it_has_no_label():
    assert places([(0.001, 0, 0, 0)]).open.all()
    assert Totals(items=100, unstarted=2, doubt=2.1).answers_wanted(0.05) == 2


def test_no_answer_is_wanted_once_the_target_looks_met():
    assert Totals(100, 0, 5.0).answers_wanted(0.05) == 0 < Totals(100, 0, 5.01).answers_wanted(0.05)


@pytest.mark.parametrize(
    ("error", "unaudited", "reducible", "tolerance", "ending"),
    [
        (0.049, 0.049, 0.049, 0.05, "target"),
        (0.07, 0.07, 0.05, 0.03, None),
        (0.26, 0.26, 0.06, 0.04, None),
        (0.23, 0.23, 0.03, 0.04, "floor"),
        (0.06, 0.04, 0.04, 0.03, None),
    ],
)
def test_a_job_removes_the_doubt_that_it_can_and_no_more_than_is_worth_it(
    error, unaudited, reducible, tolerance, ending
):
    rule = RULE.aimed(GOAL, error, unaudited, np.full(100, reducible), None)
    assert (rule.tolerance, rule.ending) == (pytest.approx(tolerance), ending)


def test_an_audit_that_rules_the_target_out_gives_every_item_a_second_look():
    rule = RULE.aimed(GOAL, 0.23, 0.001, np.full(100, 0.001), None)
    assert (rule.probed, rule.ending) == (1, None)


def test_two_poor_stretches_in_a_row_stall_a_job_until_it_is_pardoned():
    def after(gains, watch=Watch()):  # noqa: B008
        for step, gained in enumerate(gains):
            watch = watch.after_fit(1_000, 2_000 * 2**step, gained, least_pace=0.02, fruitless=0)
        return watch

    assert not after([500, 400, 900, 800]).is_stalled
    assert after([500, 400, 410]).is_stalled
    assert not after([0, 0, 0], after([500, 400, 410]).pardoned(8_000)).is_stalled


def test_a_lower_error_or_a_larger_budget_lowers_the_threshold():
    outlook = Outlook.of(np.random.default_rng(0).uniform(0, 0.8, 500), pace=0.6, n_classes=8)
    loose, tight = outlook.threshold_for_error(0.1), outlook.threshold_for_error(0.01)
    assert tight < loose
    assert outlook.price(loose) < outlook.price(tight)
    assert outlook.threshold_for_budget(outlook.price(tight)) == pytest.approx(tight)
