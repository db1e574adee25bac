"""Crowds that err together: the hedge, what gold corrects, and the workers' intervals."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.decoding_crowds import judges, simulate
from crowdcode.core.answers import DIRECT, Answers
from crowdcode.core.decoding import CrowdModel, decode, fit
from crowdcode.core.decoding.hedge import Hedge
from crowdcode.core.reports.evidence import Evidence
from crowdcode.core.reports.workers import score_workers

SEEDS = range(4)


def errors_on_the_rest(crowd, items):
    """Without these items as gold, and with them."""
    gold = {item: crowd.truth[item] for item in items.tolist()}
    fits = fit(crowd.answers), fit(replace(crowd.answers, gold=gold))
    return [np.delete(each.labels.label != crowd.truth, items).mean() for each in fits]


def test_shared_mistakes_on_a_common_class_do_not_pass_for_a_rare_one():
    errors = []
    for seed in SEEDS:
        crowd = judges(2000, 5, 50, rare=0.05, shared=0.5, seed=seed)
        fitted = fit(crowd.answers)
        unhedged = replace(fitted.model, hedge=Hedge()).label(crowd.answers)
        errors.append([crowd.error(each) for each in (fitted.labels, unhedged, decode(crowd.answers, "majority"))])
    hedged, unhedged, vote = np.mean(errors, axis=0)
    assert hedged < 0.8 * min(unhedged, vote)


@pytest.mark.parametrize("seed", SEEDS)
def test_independent_workers_who_overlook_a_rare_class_are_not_hedged(seed):
    crowd = judges(2000, 5, 50, rare=0.2, shared=0, leaning=1, seed=seed)
    fitted = fit(crowd.answers)
    assert not fitted.model.hedge.is_used
    assert crowd.error(fitted.labels) < crowd.error(decode(crowd.answers, "majority")) / 2


def test_a_leaning_crowd_is_not_hedged_when_the_classes_are_equal():
    crowd = judges(2000, 7, 30, rare=0.5, shared=0.5, leaning=0.6)
    assert crowd.error(fit(crowd.answers).labels) < 0.8 * crowd.error(decode(crowd.answers, "majority"))


def test_with_nothing_to_tell_workers_apart_labels_stay_near_the_vote():
    crowd = judges(600, 15, 200, rare=0.1, shared=0.6, leaning=-0.5)
    anonymous = replace(crowd.answers, worker=np.arange(9000) % 199)
    assert crowd.error(fit(anonymous).labels) < crowd.error(decode(anonymous, "majority")) + 0.02


def test_a_weak_crowds_common_class_is_not_put_down_to_a_lean_that_all_share():
    for seed in range(10):
        crowd, rng = judges(600, 7, 30, rare=0.05, shared=0.8, seed=seed), np.random.default_rng(seed)
        crowd = crowd.with_values(np.where(rng.random(4200) < 0.6, rng.integers(2, size=4200), crowd.answers.value))
        assert crowd.error(fit(crowd.answers).labels) < crowd.error(decode(crowd.answers, "majority")) + 0.03


def test_room_for_strays_does_not_raise_the_estimate_of_a_job_that_has_none():
    answers = judges(1000, 7, 30, rare=0.5, shared=0.6).answers
    plain, with_strays = fit(answers), fit(answers.with_strays())
    assert with_strays.model.ambiguity.is_proven
    assert with_strays.labels.estimated_error == pytest.approx(plain.labels.estimated_error, rel=0.2)


def test_the_hedge_overrules_no_lone_answer():
    crowd = judges(2000, 3, 50, rare=0.05, shared=0.5)
    answers = crowd.answers.only((crowd.answers.item >= 300) | (np.arange(6000) % 3 == 0))
    fitted = fit(answers)
    assert fitted.model.hedge.is_used
    assert (fitted.labels.label[:300] == answers.value[:300]).all()


def test_a_stored_model_keeps_its_hedge_and_what_gold_taught_it():
    crowd = judges(1000, 5, 50, rare=0.1, shared=0.5)
    answers = replace(crowd.answers, gold=dict(enumerate(crowd.truth[:100])))
    fitted, some = fit(answers), np.arange(50, 1000, 7)
    assert fitted.model.hedge.is_used
    assert fitted.model.recalibration.is_used

    labels = CrowdModel.from_bytes(fitted.model.to_bytes()).label(answers.about(some))

    assert (labels.label == fitted.labels.label[some]).all()
    assert labels.confidence == pytest.approx(fitted.labels.confidence[some], abs=1e-5)


def test_gold_moves_the_line_that_a_whole_crowd_draws_wrongly():
    crowds = [judges(2000, 7, 30, rare=0.5, shared=0.75, leaning=0.8, seed=seed) for seed in SEEDS]
    without, with_gold = np.mean([errors_on_the_rest(crowd, np.arange(100)) for crowd in crowds], axis=0)
    assert with_gold < 0.8 * without


def test_as_much_gold_of_a_rare_class_as_of_a_common_one_is_not_read_as_bias():
    errors = []
    for seed in SEEDS:
        crowd = judges(3000, 5, 50, rare=0.05, shared=0.25, seed=seed)
        picked = np.concatenate([np.flatnonzero(crowd.truth == number)[:50] for number in (0, 1)])
        errors.append(errors_on_the_rest(crowd, picked))
    without, with_gold = np.mean(errors, axis=0)
    assert with_gold < without + 0.005


def test_a_little_balanced_gold_does_not_even_out_the_classes_of_a_weak_crowd():
    harm = []
    for seed in range(12):
        crowd, rng = judges(600, 3, 30, rare=0.05, shared=0.8, seed=seed), np.random.default_rng(seed)
        crowd = crowd.with_values(np.where(rng.random(1800) < 0.6, rng.integers(2, size=1800), crowd.answers.value))
        picked = np.concatenate([np.flatnonzero(crowd.truth == number)[:10] for number in (0, 1)])
        without, with_gold = errors_on_the_rest(crowd, picked)
        harm.append(with_gold - without)
    assert max(harm) < 0.04
    assert np.mean(harm) < 0.005


def with_a_blind_spot(n_seeing, seed=3):
    """All but so many of twelve workers take class 1 for class 0."""
    crowd = simulate("hammers", 4, 400, 8, 12, seed=seed)
    answers = replace(crowd.answers, gold=dict(enumerate(crowd.truth[:60])))
    seen = np.where((answers.worker >= n_seeing) & (crowd.truth[answers.item] == 1), 0, crowd.truth[answers.item])
    slips = np.random.default_rng(0).random(len(seen)) < 0.05
    return replace(crowd, answers=answers).with_values((seen + 2 * slips) % 4)


def test_gold_that_everyone_misses_counts_against_the_crowd_and_not_its_workers():
    crowd = with_a_blind_spot(n_seeing=0)
    fitted = fit(crowd.answers)
    assert min(fitted.model.traits(fitted.model.belief(worker))[0] for worker in range(12)) > 0.8
    assert fitted.labels.estimated_error == pytest.approx(crowd.error(fitted.labels), abs=0.08)


def test_gold_still_finds_the_few_who_see_what_the_rest_miss():
    crowd = with_a_blind_spot(n_seeing=2)
    assert crowd.error(fit(crowd.answers).labels) < crowd.error(decode(crowd.answers, "majority")) / 2


def test_missed_gold_is_not_excused_because_it_might_have_been_picked():
    crowds = [with_a_blind_spot(n_seeing=2, seed=seed) for seed in range(10)]
    found = [(crowd, fit(crowd.answers).labels) for crowd in crowds]
    # One random sample in twenty looks picked for certain.
    assert sum(labels.estimated_error < crowd.error(labels) / 2 for crowd, labels in found) <= 1


def intervals(crowd):
    """How many workers' real accuracy is in their interval, its mean width, and by how much the figures flatter."""
    answers, model = crowd.answers, fit(crowd.answers).model
    scores = score_workers(Evidence.of(answers, model), model)
    real = np.bincount(answers.worker, answers.value == crowd.truth[answers.item]) / np.bincount(answers.worker)
    covered = (scores.low <= real) & (real <= scores.high)
    return np.mean([covered, scores.high - scores.low, scores.accuracy - real], axis=1)


def test_workers_intervals_allow_for_shared_mistakes():
    crowds = [judges(2000, 7, 20, rare=0.5, shared=0.7, seed=seed) for seed in SEEDS]
    covered, width, flattery = np.mean([intervals(crowd) for crowd in crowds], axis=0)
    assert covered > 0.9
    assert width < 0.2
    assert flattery < 0.04


def test_workers_intervals_stay_narrow_in_an_independent_crowd():
    covered, width, flattery = np.mean([intervals(simulate("fair", 4, 2000, 5, 20, seed=s)) for s in SEEDS], axis=0)
    assert covered > 0.9
    assert width < 0.12
    assert abs(flattery) < 0.01


def test_a_few_missed_gold_items_raise_the_estimate_in_proportion():
    rises = []
    for seed in range(8):
        crowd = simulate("fair", 8, 1000, 4, 30, seed=seed)
        labels = fit(crowd.answers).labels
        gold = dict(enumerate(crowd.truth[:40]))
        # The crowd's second guess is right on three of its less sure items: too few to prove any one bias.
        posterior = fit(crowd.answers).model.posterior(crowd.answers)[:40]
        right = np.flatnonzero(labels.label[:40] == crowd.truth[:40])
        misses = {int(item): posterior[item].argsort()[-2] for item in right[labels.confidence[right].argsort()[:3]]}
        kept, missed = (fit(replace(crowd.answers, gold=each)).labels for each in (gold, gold | misses))
        rises.append(missed.estimated_error / kept.estimated_error)
    assert np.mean(rises) > 1.25


@pytest.mark.parametrize(("n_classes", "n_guessers"), [(2, 0), (4, 0), (4, 1), (16, 0)])
def test_a_label_that_everybody_gives_stands_but_is_doubted(n_classes, n_guessers):
    n_workers, classes = 4 + n_guessers, list(map(str, range(n_classes)))
    item, worker = np.divmod(np.arange(300 * n_workers), n_workers)
    value = np.where(worker < 4, 1, np.random.default_rng(0).integers(n_classes, size=len(item)))
    answers = Answers(item, worker, np.full(len(item), DIRECT), value, list(map(str, range(300))), n_workers, classes)
    labels = fit(answers).labels
    assert set(labels.label) == {1}
    assert labels.estimated_error > 0.1
