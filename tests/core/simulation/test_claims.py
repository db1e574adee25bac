"""Jobs that must not claim a target which they miss. Each states a rate over seeds."""

from dataclasses import replace
from itertools import count
from random import Random

import numpy as np
import pytest

from benchmarks.adaptive_runs import fixed_answers, numbered_scheme
from benchmarks.honesty import Case, try_case
from crowdcode.core.adaptive.refitting import fit_job
from crowdcode.core.decoding import fit
from crowdcode.core.questions import value_for
from crowdcode.core.simulation.crowds import SimulatedCrowd, arriving
from crowdcode.core.simulation.running import draw_classes
from crowdcode.core.simulation.workers import SimulatedWorker, flipping, guess_class, guessing, habitual, shared_source
from tests.core.simulation.support import alike, finished, results, team_of


@pytest.mark.parametrize("choices", [False, True])
@pytest.mark.parametrize(("told", "real"), [((0.98, 0.02), (0.85, 0.15)), ((0.99, 0.01), (0.5, 0.5))])
def test_answers_overturn_the_managers_shares(told, real, choices):
    scheme = replace(numbered_scheme(2), shares=told)
    jobs = [finished(scheme, alike(1, 2, s), draw_classes(2, real, 150, s), s, choices=choices) for s in range(6)]
    assert [(job.error, job.n_dismissed) for job in jobs] == [(0, 0)] * 6


def test_noes_to_a_class_that_the_manager_expected_everywhere_do_not_make_strays():
    found = [try_case(Case(seed, "fleeting", 54, 32, slip="shares")) for seed in (3, 963)]
    assert max(result.error for result in found) < 0.2


@pytest.mark.parametrize("n_careful", [0, 3])
@pytest.mark.parametrize("seed", range(4))
def test_a_fixed_crowd_that_says_no_is_not_read_as_the_class_whose_codeword_is_all_no(n_careful, seed):
    code = [(yes,) for yes in [(1, 2), (1, 3), (2, 3)] * 4] + [((1,),), ((2,),)]
    answerers = [guessing(0.95, 4, Random(seed)) if number < n_careful else habitual(False) for number in range(14)]
    crowd = SimulatedCrowd(iter([SimulatedWorker(str(n), answer, None) for n, answer in enumerate(answerers)]))
    truth = draw_classes(4, None, 100, seed)
    fitted = fit(fixed_answers(numbered_scheme(4), code, crowd, truth, seed))
    assert fitted.labels.estimated_error == pytest.approx(np.mean(fitted.labels.label != truth), abs=0.17)
    guessing_workers = [fitted.model.guessing(fitted.model.belief(worker)) > 0.9 for worker in range(14)]
    assert guessing_workers == [False] * n_careful + [True] * (14 - n_careful)


@pytest.mark.parametrize(("n_items", "n_classes"), [(25, 4), (100, 2), (100, 4)])
def test_saying_no_to_several_questions_about_one_item_is_still_a_habit(n_items, n_classes):
    found = results(20, "nay-sayers", n_items, n_classes, "fixed")
    assert not any(result.is_false for result in found)
    assert np.mean([result.estimate for result in found]) > np.mean([result.error for result in found])


def test_people_who_decline_every_list_do_not_turn_the_items_into_strays():
    assert not any(result.is_false for result in results(5, "nay-sayers", 60, 4, "choices"))


def test_a_crowd_in_which_everyone_declines_proves_nothing():
    for seed in range(5):
        crowd, truth = arriving(lambda: habitual(False), Random(seed)), draw_classes(3, None, 20, seed)
        assert finished(numbered_scheme(3), crowd, truth, seed, choices=True).labels.estimated_error > 0.6


def test_gold_shows_a_confusion_that_the_whole_crowd_shares():
    found = results(5, "confusing", 160, 4, n_gold=40)
    assert not any(result.claims for result in found)
    assert np.mean([result.estimate / result.error for result in found]) == pytest.approx(1, abs=0.35)


def test_gold_mends_labels_that_the_whole_crowd_swaps():
    def swapping(random):
        careful = guessing(0.95, 5, random)
        return lambda item, true_class, options: careful(item, {0: 1, 1: 0}.get(true_class, true_class), options)

    errors = []
    for seed in range(3):
        truth, random = draw_classes(5, None, 240, seed), Random(seed)
        crowd = arriving(lambda: swapping(random), random)  # noqa: B023
        errors.append(finished(numbered_scheme(5), crowd, truth, seed, gold=dict(enumerate(truth[:40]))).error)
    assert max(errors) < 0.12


@pytest.mark.parametrize(("n_classes", "asks"), [(8, "yes/no"), (3, "choices")])
def test_copiers_do_not_capture_a_small_job(n_classes, asks):
    found = results(10, "copiers", 80, n_classes, asks)
    assert sum(result.claims for result in found) >= 8
    assert sum(result.is_false for result in found) <= 1


def test_one_dissenter_keeps_two_who_never_disagree_from_ending_a_job():
    n_claims = 0
    for seed in range(8):
        source, truth = shared_source(0.6, 8, seed), draw_classes(8, None, 100, seed)
        team = team_of([source, guessing(0.7, 8, Random(seed)), source])
        n_claims += finished(numbered_scheme(8), team, truth, seed, choices=True).labels.estimated_error <= 0.05
    assert n_claims <= 1


@pytest.mark.parametrize("n_classes", [4, 16])
def test_people_who_all_pick_the_first_option_prove_nothing(n_classes):
    for seed in range(3):
        crowd, truth = arriving(lambda: habitual(True), Random(seed)), draw_classes(n_classes, None, 20, seed)
        job = finished(numbered_scheme(n_classes), crowd, truth, seed, choices=True)
        assert job.labels.estimated_error > 0.6


def test_a_majority_that_picks_the_first_option_does_not_outvote_those_who_look():
    found = results(10, "first-pickers", 100, 4, "choices")
    assert all(result.claims and not result.is_false for result in found)


def test_a_majority_that_tires_into_one_option_does_not_make_its_class_common():
    found = results(8, "tiring", 200, 12, "choices")
    assert sum(result.claims for result in found) >= 7
    assert not any(result.is_false for result in found)


def test_two_opposed_camps_seldom_lead_to_a_claim_on_the_wrong_side():
    n_claims = 0
    for seed in range(10):
        team = team_of([guessing(right, 2, Random(seed + n)) for n, right in enumerate([0.9, 0.1] * 4 + [0.1])])
        job = finished(numbered_scheme(2), team, draw_classes(2, None, 40, seed), seed, choices=True)
        n_claims += job.labels.estimated_error <= 0.05
    assert n_claims <= 2


def test_every_busy_worker_has_some_of_her_labels_probed():
    for seed in range(4):
        job = finished(numbered_scheme(8), alike(1, 8, seed), draw_classes(8, None, 1000, seed), seed, choices=True)
        answers = job.store.history().answers
        _, first = np.unique(answers.item, return_index=True)
        started, probed = (np.bincount(answers.worker[first], each) for each in (None, job.labels.answers >= 4))
        assert (probed[:-3][started[:-3] >= 50] > 0).all()  # a probe needs three more workers


def on_recorded_labels(n_items, rare, seed):
    """Two classes. Each item has three labels that are right four times in five, and every answer repeats one."""
    random, truth = Random(seed), draw_classes(2, (1 - rare, rare), n_items, seed)
    labels = [[guess_class(true_class, 0.82, 2, random) for _ in range(3)] for true_class in truth]
    crowd = arriving(lambda: lambda item, _, options: value_for(options, random.choice(labels[item])), random)
    return finished(numbered_scheme(2), crowd, truth, seed, choices=True)


def test_buying_more_answers_about_disputed_items_does_not_make_them_all_rare():
    jobs = [on_recorded_labels(500, 0.1, seed) for seed in range(3)]
    assert np.mean([job.error for job in jobs]) < 0.15
    assert np.mean([job.labels.estimated_error / job.error for job in jobs]) == pytest.approx(1, abs=0.25)


def test_items_on_which_everyone_is_torn_are_allowed_for():
    found = results(6, "hard-items", 250, 8, "choices")
    assert np.mean([result.error for result in found]) < 1.45 * np.mean([result.estimate for result in found])


def test_twenty_items_and_pure_guessers_hardly_ever_claim():
    assert sum(try_case(Case(seed, "guessers", 20, 2 + seed % 3, "choices")).claims for seed in range(15)) == 0


def test_a_job_stops_buying_from_coin_flippers_after_a_fair_trial():
    found = results(3, "coin-flippers", 100, 8)
    assert not any(result.claims for result in found)
    assert np.mean([result.answers_per_item for result in found]) < 35
    assert np.mean([result.estimate for result in found]) > 0.75 * np.mean([result.error for result in found])


def test_luck_does_not_add_up_to_proof_when_a_few_items_get_many_answers():
    assert sum(result.claims for result in results(20, "coin-flippers", 10, 4)) == 0


def test_two_workers_cannot_prove_either_flawless():
    jobs = []
    for seed in range(6):
        random = Random(seed)
        team = [SimulatedWorker(name, flipping(0.05, lambda _: 1, 8, random), None) for name in "ab"]
        crowd, truth = SimulatedCrowd(iter(team), at_once=2), draw_classes(8, None, 120, seed)
        jobs.append(finished(numbered_scheme(8), crowd, truth, seed, max_questions_per_worker=5))
    assert all(job.labels.estimated_error > job.error / 2 for job in jobs)


def test_discarding_the_worker_by_whom_the_questions_were_chosen_condemns_nobody_else():
    for seed in range(4):
        random, truth = Random(seed), draw_classes(5, None, 200, seed)
        first = SimulatedWorker("first", guessing(0.97, 5, random), None)
        others = (SimulatedWorker(str(number), guessing(0.88, 5, random), 2) for number in count())
        crowd = SimulatedCrowd(worker for some in ([first], others) for worker in some)
        answers = finished(numbered_scheme(5), crowd, truth, seed).store.history().answers
        fitted = fit_job(answers, frozenset({0}))
        assert fitted.labels.estimated_error < np.mean(fitted.labels.label != truth) + 0.15
        assert all(fitted.model.guessing(fitted.model.belief(worker)) < 0.9 for worker in range(1, answers.n_workers))
