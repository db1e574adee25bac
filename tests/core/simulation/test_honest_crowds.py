"""Jobs that must not give up on an honest crowd, or overspend on it. Each states a rate over seeds."""

from dataclasses import replace
from itertools import islice
from random import Random

import numpy as np
import pytest

from benchmarks.adaptive_runs import numbered_scheme
from benchmarks.honesty import Case, try_case
from crowdcode.core.answers import DIRECT, Answers
from crowdcode.core.decoding import fit
from crowdcode.core.simulation.crowds import arriving, named_crowd
from crowdcode.core.simulation.running import draw_classes
from crowdcode.core.simulation.workers import guessing, habitual, turning
from tests.core.simulation.support import alike, finished, results


def cost(jobs):
    return np.mean([job.store.n_answers / len(job.labels.label) for job in jobs])


def test_flawless_people_finish_a_small_job_in_few_answers():
    jobs = [finished(numbered_scheme(4), alike(1, 4, s), draw_classes(4, None, 20, s), s) for s in range(10)]
    assert all(job.labels.estimated_error <= 0.05 for job in jobs)
    assert cost(jobs) < 4


def test_witnesses_who_confirm_each_label_clear_people_who_seldom_disagree():
    jobs = [finished(numbered_scheme(5), alike(0.9, 5, s), draw_classes(5, None, 20, s), s) for s in range(10, 16)]
    assert max(cost([job]) for job in jobs) < 20


@pytest.mark.parametrize("n_classes", [2, 16])
def test_flawless_people_can_show_that_every_item_is_of_the_first_class(n_classes):
    scheme = numbered_scheme(n_classes)
    jobs = [finished(scheme, alike(1, n_classes, seed), [0] * 50, seed, choices=True) for seed in range(5)]
    assert all(job.labels.estimated_error <= 0.05 and not job.error for job in jobs)
    assert cost(jobs) < 6


def test_newcomers_who_have_not_yet_disagreed_cast_no_suspicion_on_a_flawless_team():
    item, worker = np.array([(item, worker) for item in range(20) for worker in range(4)] + [(20, 4), (20, 5)]).T
    answers = Answers(item, worker, np.full(len(item), DIRECT), item % 4, list(map(str, range(21))), 6, "abcd")
    assert fit(answers).model.suspicion < 0.03


def test_a_job_whose_items_are_all_of_one_class_does_not_keep_buying():
    jobs = [finished(numbered_scheme(2), alike(0.93, 2, seed), [1] * 100, seed, choices=True) for seed in range(4)]
    assert not any(job.error for job in jobs)
    assert cost(jobs) < 10


def test_a_team_is_not_sent_away_for_saying_no_to_a_class_that_was_expected_everywhere():
    found = [try_case(Case(seed, "small-team", 54, 32, slip="shares")) for seed in range(12, 20)]
    assert max(result.error for result in found) < 0.2


def test_wrong_shares_and_many_nay_sayers_do_not_pass_for_a_job_of_one_class():
    assert sum(result.claims for result in results(7, "nay-sayers", 100, 8, slip="shares")) >= 6


def test_people_who_contradict_sure_and_wrong_priors_are_believed():
    assert sum(result.claims for result in results(10, "fair", 200, 2, "choices", slip="priors")) >= 6


def test_sure_and_wrong_priors_do_not_make_an_uneven_crowd_look_blind():
    assert all(result.claims for result in results(5, "polar", 700, 3, slip="priors"))


@pytest.mark.long
def test_a_rush_of_yes_no_answers_is_not_given_up_before_any_could_agree():
    for seed in range(2, 6):
        crowd = named_crowd("rush", 16, seed)
        crowd, truth = replace(crowd, workers=islice(crowd.workers, 55)), draw_classes(16, None, 1400, seed)
        job = finished(numbered_scheme(16), crowd, truth, seed)
        assert (job.store.n_answers > 2500, job.loop.state.rule.ending) == (True, None)


def test_people_who_decline_everything_are_no_opposed_camp():
    assert sum(result.claims for result in results(8, "yea-sayers", 60, 2, "choices")) >= 7


def test_some_peoples_favourite_label_is_no_look_alike():
    def crowd(random):
        def newcomer():
            careful = guessing(0.97, 6, random)
            return turning(careful, habitual(True), 20) if random.random() < 0.4 else careful

        return arriving(newcomer, random)

    scheme = numbered_scheme(6)
    jobs = [finished(scheme, crowd(Random(s)), draw_classes(6, None, 500, s), s, choices=True) for s in range(6)]
    assert max(job.labels.estimated_error for job in jobs) < 0.2
