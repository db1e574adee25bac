import itertools
from dataclasses import replace

import numpy as np
import pytest

from crowdcode.core.crowd import Copiers, Crowd, SpammerHammer
from crowdcode.core.planning import majority_code, predict_error, simulation
from crowdcode.core.planning.chernoff import chernoff_bound
from crowdcode.core.planning.direct import plurality_error, smallest_vote
from crowdcode.core.planning.prediction import Effort
from crowdcode.core.planning.quality import crowd_quality, quality_bound, quality_budget
from tests.core.planning.support import REFERENCE, acted_out_error, brute_force_error, matrix

EQ16, EQ17 = (matrix(REFERENCE["codes"][name]) for name in ("eq16", "eq17"))


def simulated(seed=0, precision=0.02):
    return Effort(enumeration=0, precision=precision, seed=seed)


def random_case(seed, most_answers):
    """Every mix of dependence, copiers and missing answers comes round as the seed counts up."""
    rng = np.random.default_rng(seed)
    n_classes, n_answers = rng.integers(2, 6), rng.integers(1, most_answers + 1)
    questions = rng.random((n_classes, 4)) < 0.5
    code = questions[:, rng.integers(4, size=n_answers)] ^ (rng.random(n_answers) < 0.5)
    mean = rng.uniform(0.2, 0.95)
    crowd = [
        Crowd(mean),
        Crowd(mean, pair_covariance=-rng.random() * min(mean, 1 - mean) ** 2),
        Crowd(mean, pair_covariance=rng.random() * mean * (1 - mean)),
        Crowd(beta=tuple(rng.uniform(0.3, 5, 2)), source_concentration=rng.choice([0, 0.3, 4])),
        Crowd(spammer_hammer=SpammerHammer(mean, 0.95, 0.3), source_concentration=rng.choice([0, 0.3, 4])),
    ][seed % 5]
    crowd = replace(crowd, missing=seed % 2 * rng.random() / 2, copiers=None if seed % 3 else Copiers(*rng.random(2)))
    return code, crowd, rng.dirichlet(np.ones(n_classes))


@pytest.mark.parametrize("seed", range(60))
def test_enumeration_equals_brute_force(seed):
    case = random_case(seed, most_answers=5)
    prediction = predict_error(*case)
    assert (prediction.method, prediction.error) == ("exact", pytest.approx(brute_force_error(*case), rel=1e-9))


@pytest.mark.parametrize("seed", range(30))
def test_simulation_agrees_with_enumeration(seed):
    case = random_case(seed, most_answers=24)
    exact, estimate = predict_error(*case), predict_error(*case, simulated(seed))
    assert (exact.method, estimate.method) == ("exact", "simulated")
    assert abs(estimate.error - exact.error) <= 4 * estimate.standard_error + 1e-9


@pytest.mark.parametrize(
    "crowd",
    [
        Crowd(0.93),
        Crowd(0.97, missing=0.15),
        Crowd(0.92, pair_covariance=-0.006),
        Crowd(0.98, pair_covariance=0.005, missing=0.05),
        Crowd(beta=(57, 3), source_concentration=2),
        Crowd(beta=(57, 3), source_concentration=2, pair_covariance=-0.002, missing=0.02),
        Crowd(0.98, copiers=Copiers(0.05, 0.7)),
    ],
)
def test_simulation_finds_errors_of_one_in_a_million(crowd):
    code = np.repeat(matrix(["1000", "0110", "0011"]), [18, 12, 12], axis=1)
    shares = np.array([0.4, 0.3, 0.2, 0.1])
    exact, estimate = predict_error(code, crowd, shares), predict_error(code, crowd, shares, simulated())
    assert exact.method == "exact"
    assert exact.error < 4e-6
    assert estimate.standard_error < 0.041 * estimate.error
    assert abs(estimate.error - exact.error) < 4 * estimate.standard_error


@pytest.mark.parametrize("reliability", [0.4, 0.9])
def test_the_interval_holds_the_truth_as_often_as_it_says(reliability):
    exact = predict_error(EQ17, Crowd(reliability)).error
    intervals = [predict_error(EQ17, Crowd(reliability), None, simulated(seed, 0.05)).interval for seed in range(200)]
    assert 180 <= sum(low <= exact <= high for low, high in intervals) <= 198


def test_sampling_the_situations_leaves_the_estimate_unbiased(monkeypatch):
    monkeypatch.setattr(simulation, "_MAX_BOUNDS", 2_000)
    crowd = Crowd(0.95, copiers=Copiers(0.1, 0.6))
    estimates = [predict_error(EQ17, crowd, None, simulated(seed, 0.05)) for seed in range(60)]
    errors = np.array([estimate.error for estimate in estimates])
    assert errors.mean() == pytest.approx(predict_error(EQ17, crowd).error, abs=4 * errors.std() / 60**0.5)
    assert np.mean([estimate.standard_error for estimate in estimates]) == pytest.approx(errors.std(), rel=0.35)


@pytest.mark.parametrize("covariance", [-0.2, 0.2])
def test_pairs_with_common_sources_follow_their_generative_model(covariance):
    rng, n_items, code = np.random.default_rng(0), 200_000, majority_code(4, 8)
    breaks = rng.beta(1, 3, (n_items, 30))
    sticks = breaks * np.cumprod(np.c_[np.ones(n_items), 1 - breaks[:, :-1]], axis=1)
    levels = np.sum(sticks * (rng.random(sticks.shape) < 0.5), axis=1, keepdims=True)
    luck = rng.random((n_items, 8))
    tied = rng.random((n_items, 4)) < abs(covariance) / 0.25
    luck[:, 1::2] = np.where(tied, luck[:, ::2] if covariance > 0 else 1 - luck[:, ::2], luck[:, 1::2])
    crowd = Crowd(spammer_hammer=SpammerHammer(0.5, 1, 0), source_concentration=3, pair_covariance=covariance)
    assert predict_error(code, crowd).error == pytest.approx(acted_out_error(code, luck < levels, rng), abs=0.004)


def test_very_many_sources_are_independent_workers():
    crowd = Crowd(beta=(7, 3), pair_covariance=-0.02)
    spread = predict_error(EQ16, replace(crowd, source_concentration=1e9))
    assert spread.error == pytest.approx(predict_error(EQ16, crowd).error, rel=1e-7)


def test_a_wide_lopsided_code_is_simulated_rightly():
    rng = np.random.default_rng(0)
    code = rng.random((100, 70)).argsort(axis=0) < 8
    acted_out = acted_out_error(code, rng.random((40_000, 70)) < 0.8, rng)
    assert predict_error(code, Crowd(0.8)).error == pytest.approx(acted_out, rel=0.08)


@pytest.mark.parametrize("seed", range(0, 60, 5))
def test_the_chernoff_bound_is_a_bound(seed):
    code, crowd, shares = random_case(seed, most_answers=24)
    assert chernoff_bound(code, crowd, shares) >= predict_error(code, crowd.averaged(), shares).error * (1 - 1e-9)


@pytest.mark.parametrize(("n_classes", "n_labels"), [(2, 1), (2, 6), (3, 4), (3, 7), (5, 5), (9, 4)])
def test_plurality_vote_equals_brute_force(n_classes, n_labels):
    expected = 0
    for votes in itertools.product(range(n_classes), repeat=n_labels):
        counts = [votes.count(number) for number in range(n_classes)]
        chance = 0.55 ** counts[0] * (0.45 / (n_classes - 1)) ** (n_labels - counts[0])
        expected += chance * (1 - (counts[0] == max(counts)) / counts.count(max(counts)))
    assert plurality_error(n_classes, 0.55, n_labels) == pytest.approx(expected, rel=1e-10)


def test_the_smallest_plurality_vote():
    assert smallest_vote(2, 0.7, 0.05) == (17, pytest.approx(predict_error(majority_code(2, 17), Crowd(0.7)).error))
    assert smallest_vote(1000, 0.95, 0.05) == (1, pytest.approx(0.05))
    assert smallest_vote(4, 0.25, 0.05) == (1, pytest.approx(0.75))
    assert smallest_vote(2, 0.51, 0.05).n_labels == 200


def test_quality_is_the_mean_squared_edge():
    crowd = Crowd(beta=(4, 2))
    reliabilities = crowd.draw_reliabilities(np.random.default_rng(0), 100_000)
    assert crowd_quality(crowd) == pytest.approx(np.mean((2 * reliabilities - 1) ** 2), rel=0.02)
    assert crowd_quality(Crowd(spammer_hammer=SpammerHammer(0.3, 1, 1 / 8)), n_classes=8) == pytest.approx(0.3)


@pytest.mark.parametrize(("n_ordered", "budget"), [(2, 160), (5, 4 * 246)])
def test_the_quality_budget_is_the_least_that_meets_the_bound(n_ordered, budget):
    assert quality_budget(0.3, 0.05, n_ordered) == budget
    assert quality_bound(0.3, budget, n_ordered) <= 0.05 < quality_bound(0.3, budget - 1, n_ordered)
    assert quality_bound(0.3, 4, n_ordered) is None
