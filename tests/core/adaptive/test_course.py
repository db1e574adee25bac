from dataclasses import replace

import numpy as np
import pytest

from crowdcode.core.adaptive.balance import Balance
from crowdcode.core.adaptive.course import Course, Goal
from crowdcode.core.adaptive.history import Counts
from crowdcode.core.adaptive.outlook import Outlook
from crowdcode.core.adaptive.ranking import place_items

COURSE = Course.first(Goal(0.05), depth=3)


def places(rows, course=COURSE, gold=()):
    """A row is an item's doubt, and its answered, missing and leased tasks."""
    doubt, *counts = map(np.array, zip(*rows, strict=True))
    is_gold, spent = (np.isin(range(len(rows)), marked) for marked in (gold, ()))
    return place_items(course, 8, doubt, Counts(*counts), is_gold, spent, np.random.default_rng(0))


def test_open_items_come_before_unstarted_ones_and_likely_labels_after():
    rank = places([(0.1, 3, 0, 0), (0.875, 0, 0, 0), (0.4, 2, 0, 0), (0.75, 1, 0, 0)]).rank
    assert np.argsort(rank).tolist() == [3, 1, 2, 0]


def test_a_leased_item_waits_behind_the_unstarted_and_takes_only_so_many_tasks():
    rank = places([(0.875, 0, 0, 0), (0.8, 1, 0, 1), (0.875, 0, 0, 4), (0.2, 3, 0, 2)]).rank
    assert rank[0] < rank[1]
    assert np.isnan(rank[2:]).all()


def test_settled_gold_and_capped_items_want_nothing():
    cap = COURSE.max_answers
    found = places([(0.001, 5, 0, 0), (0.5, 0, 0, 0), (0.4, cap, 0, 0), (0.875, 0, cap, 0)], gold=[1])
    assert np.isnan(found.rank).all()
    assert found.unresolved.tolist() == [False, False, True, True]


def test_skips_do_not_cap_items_in_a_crowd_that_skips_nearly_everything():
    assert places([(0.4, 3, 100, 0)], replace(COURSE, missing_share=0.95)).open.all()


def test_an_item_with_a_sure_prior_is_still_asked_once_since_it_has_no_label():
    assert places([(0.001, 0, 0, 0)]).open.all()
    assert Balance(items=100, unstarted=2, doubt=2.1).answers_wanted(0.05) == 2


def test_no_answer_is_wanted_once_the_target_looks_met():
    assert Balance(100, 0, 5.0).answers_wanted(0.05) == 0 < Balance(100, 0, 5.01).answers_wanted(0.05)


def test_a_lower_error_or_a_larger_budget_lowers_the_waterline():
    outlook = Outlook.of(np.random.default_rng(0).uniform(0, 0.8, 500), np.array([0.5]), pace=0.6)
    loose, tight = outlook.waterline_for_error(0.1), outlook.waterline_for_error(0.01)
    assert tight < loose
    assert outlook.price(loose) < outlook.price(tight)
    assert outlook.waterline_for_budget(outlook.price(tight)) == pytest.approx(tight)
