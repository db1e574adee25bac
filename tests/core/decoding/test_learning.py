"""What the iterative decoder learns about a crowd, and whether its error figure holds."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.decoding_crowds import halves, simulate
from crowdcode.core.adaptive.information import Respondent
from crowdcode.core.decoding import ALONE, decode, fit
from crowdcode.core.questions import code_matrix


def yes_rates(model, worker, *questions):
    return Respondent.of(model, model.belief(worker)).yes_rates(*questions)


def assert_honest(crowd, labels, factor=1.25):
    assert 1 / factor < labels.estimated_error / crowd.error(labels) < factor


@pytest.mark.parametrize(
    "job",
    [
        ("all 70%", 2, 3000, 3, 1800),
        ("all 70%", 2, 3000, 3, 30),
        ("fair", 8, 3000, 3, 1800),
        ("polar", 8, 3000, 4, 150),
        ("hammers", 2, 5000, 3, 100),
        ("fair", 600, 3000, 3, 100),
    ],
)
def test_independent_crowds_are_measured_truly(job):
    crowd = simulate(*job)
    fitted = fit(crowd.answers)
    assert_honest(crowd, fitted.labels)
    assert crowd.error(fitted.labels) < crowd.error(decode(crowd.answers, "majority")) + 0.005
    assert (fitted.model.groups == ALONE).all()
    assert not fitted.model.ambiguity.is_proven


def test_many_weak_workers_with_few_answers_each_are_not_taken_for_blind():
    crowds = [simulate("fair", 2, 2000, 5, 1000, seed=seed) for seed in range(10)]
    ratios = [(labels := decode(crowd.answers)).estimated_error / crowd.error(labels) for crowd in crowds]
    assert 0.9 < min(ratios) <= max(ratios) < 1.5


@pytest.mark.parametrize("per_item", [3, 5, 12])
@pytest.mark.parametrize("seed", range(3))
def test_few_yes_no_answers_settle_on_a_true_figure(per_item, seed):
    questions = [(0,), (1,), (2,), (3,), (0, 1), (0, 2), (0, 3)]
    crowd = simulate("fair", 4, 3000, per_item, 100, seed=seed).asked(questions, seed)
    assert_honest(crowd, decode(crowd.answers))


def test_rare_classes_are_learned_and_not_swallowed():
    shares = [0.7, 0.2, 0.07, 0.03]
    crowd = simulate("fair", 4, 3000, 5, 60, shares=shares)
    fitted = fit(crowd.answers)
    assert fitted.model.shares == pytest.approx(shares, abs=0.03)
    assert np.mean(fitted.labels.label[crowd.truth == 3] == 3) > 0.6


@pytest.mark.parametrize("seed", range(3))
def test_shares_that_the_answers_overturn_count_as_if_none_were_given(seed):
    answers = simulate("fair", 8, 1000, 3, 60, seed=seed).answers
    misled = replace(answers, shares=np.array([0.93, *[0.01] * 7]))
    assert fit(misled).model.shares == pytest.approx(fit(answers).model.shares)


def test_workers_who_always_give_one_label_cannot_outvote_the_rest():
    crowd = simulate("all 70%", 3, 1500, 10, 40)
    crowd = crowd.with_values(np.where(crowd.answers.worker % 2, crowd.answers.value, 0))
    labels = decode(crowd.answers)
    assert crowd.error(labels) < 0.3 * crowd.error(decode(crowd.answers, "majority"))
    assert_honest(crowd, labels)


def test_each_worker_may_mix_up_her_own_pair_of_classes():
    crowd = simulate("all 70%", 4, 3000, 4, 12)
    answers = crowd.answers
    mistaken, instead = answers.worker % 4, (answers.worker + 1 + answers.worker // 4) % 4
    crowd = crowd.with_values(np.where(crowd.truth[answers.item] == mistaken, instead, answers.value))
    assert crowd.error(decode(crowd.answers)) < 0.7 * crowd.error(decode(crowd.answers, "kos"))


def test_yea_sayers_are_found_out_and_nobody_is_inverted():
    crowd = simulate("fair", 6, 1000, 20, 80).asked([(number,) for number in range(6)])
    worker, value = crowd.answers.worker, crowd.answers.value
    crowd = crowd.with_values(np.select([worker % 4 == 0, worker == 1], [1, 1 - value], value))
    fitted = fit(crowd.answers)
    model = fitted.model
    assert_honest(crowd, fitted.labels)
    assert all(model.guessing(model.belief(number)) > 0.95 for number in (1, *range(0, 80, 4)))
    assert min(yes_rates(model, 0, np.array([1]))) > 0.95
    if_listed, if_not = yes_rates(model, 1, np.array([1]))
    assert if_listed >= if_not


def test_flips_and_guesses_are_told_apart():
    guessed = simulate("all 70%", 12, 500, 30, 100).asked([(number,) for number in range(12)] + halves(12, 12))
    answers = replace(guessed.answers, n_standing=0)
    right = code_matrix([yes for (yes,) in answers.options], 12)[guessed.truth[answers.item], answers.question]
    flipped = replace(answers, value=(right ^ (np.random.default_rng(0).random(len(right)) < 0.15)).astype(int))

    def wrong_yes(answers):
        model = fit(answers).model
        return yes_rates(model, 100, np.array([1]))[1][0]

    assert wrong_yes(answers) == pytest.approx(0.3 / 11, abs=0.015)
    assert wrong_yes(flipped) == pytest.approx(0.15, abs=0.03)


def test_a_hard_question_counts_for_less():
    crowd = simulate("all 70%", 4, 2000, 10, 50).asked([(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)])
    coin = np.random.default_rng(0).integers(2, size=20_000)
    crowd = crowd.with_values(np.where(crowd.answers.question == 0, coin, crowd.answers.value))
    fitted = fit(crowd.answers)
    if_listed, if_not = yes_rates(fitted.model, 0, np.full(6, 2), np.arange(6))
    assert (if_listed - if_not)[0] < 0.15
    assert (if_listed - if_not)[1:].min() > 0.45
    assert_honest(crowd, fitted.labels)


def test_cells_where_the_taxonomy_is_wrong_are_learned():
    seen = halves(6, 12)
    crowd = simulate("all 70%", 6, 2000, 12, 50).asked(seen)
    written = [tuple(sorted({*yes} ^ {number % 6})) if number < 6 else yes for number, yes in enumerate(seen)]
    answers = replace(crowd.answers, options=[(yes,) for yes in written])
    with_right_taxonomy = crowd.error(decode(crowd.answers))
    assert crowd.error(decode(answers)) < 1.2 * with_right_taxonomy
    assert crowd.error(decode(replace(answers, n_standing=0))) > 1.3 * with_right_taxonomy


def test_repeating_an_answer_adds_nothing():
    answers = simulate("fair", 4, 300, 3, 20).answers
    thrice = {name: np.tile(getattr(answers, name), 3) for name in ("item", "worker", "question", "value")}
    assert decode(replace(answers, **thrice)).confidence == pytest.approx(decode(answers).confidence, abs=1e-5)


def test_one_persons_several_answers_are_one_opinion():
    crowd = simulate("all 70%", 8, 2000, 3, 5)
    each = {name: np.repeat(getattr(crowd.answers, name), 5) for name in ("item", "worker", "question", "value")}
    crowd = replace(crowd, answers=replace(crowd.answers, **each)).asked(halves(8, 20))
    assert_honest(crowd, decode(crowd.answers))


@pytest.mark.parametrize(("honest", "yes_no"), [("fair", False), ("hammers", False), ("fair", True)])
def test_copiers_are_found_and_discounted(honest, yes_no):
    crowd = simulate(honest, 8, 1000, 20 if yes_no else 10, 90, copiers=1 / 3)
    crowd = crowd.asked(halves(8, 30)) if yes_no else crowd
    fitted = fit(crowd.answers)
    assert (fitted.model.groups == np.where(crowd.copies, 0, ALONE)).all()
    assert crowd.error(fitted.labels) < 0.5 * crowd.error(decode(crowd.answers, "hamming"))


def test_two_sources_are_two_groups():
    crowd = simulate("fair", 8, 1000, 10, 90, copiers=0.25)
    answers, rng = crowd.answers, np.random.default_rng(5)
    second = ~crowd.copies & (np.arange(90) % 5 == 0)
    opinion = np.where(rng.random(1000) < 0.5, crowd.truth, rng.integers(8, size=1000))
    crowd = crowd.with_values(np.where(second[answers.worker], opinion[answers.item], answers.value))
    assert (fit(crowd.answers).model.groups == np.select([crowd.copies, second], [0, 1], ALONE)).all()


def test_flawless_workers_are_not_copiers():
    crowd = simulate("fair", 8, 1000, 10, 60)
    answers = crowd.answers
    crowd = crowd.with_values(np.where(answers.worker % 3, answers.value, crowd.truth[answers.item]))
    assert (fit(crowd.answers).model.groups == ALONE).all()


def test_ambiguous_items_keep_their_doubt():
    crowd = simulate("hammers", 5, 1500, 15, 100)
    answers, rng = crowd.answers, np.random.default_rng(1)
    torn = np.arange(1500) < 300
    swayed = torn[answers.item] & (rng.random(len(answers.item)) < 0.45)
    fitted = fit(replace(answers, value=(answers.value + swayed) % 5))
    assert fitted.model.ambiguity.share == pytest.approx(0.2, abs=0.06)
    right = fitted.labels.label == crowd.truth
    assert fitted.labels.confidence[torn].mean() == pytest.approx(right[torn].mean(), abs=0.1)
    assert fitted.labels.confidence[~torn].mean() > 0.95


def test_gold_shows_a_crowd_to_be_worse_than_it_looks():
    crowd = simulate("all 70%", 4, 1000, 1, 5)
    crowd = crowd.with_values(np.where(crowd.answers.worker < 3, np.arange(1000) % 4, crowd.answers.value))
    model = fit(replace(crowd.answers, gold=dict(enumerate(crowd.truth[:400].tolist())))).model
    assert [model.guessing(model.belief(worker)) > 0.5 for worker in range(5)] == [True, True, True, False, False]


def test_good_priors_help_and_bad_ones_are_distrusted():
    crowd = simulate("all 70%", 4, 1500, 3, 30)
    rng = np.random.default_rng(3)

    def error_with(reliability, claimed):
        picked = np.where(rng.random(1500) < reliability, crowd.truth, rng.integers(4, size=1500))
        priors = dict(enumerate(claimed * np.eye(4)[picked] + (1 - claimed) / 4))
        return crowd.error(decode(replace(crowd.answers, priors=priors)))

    without = crowd.error(decode(crowd.answers))
    assert error_with(0.8, claimed=0.8) < 0.65 * without
    assert error_with(0, claimed=1) < 1.15 * without
