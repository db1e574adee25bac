from collections import Counter
from dataclasses import replace
from itertools import chain, islice
from random import Random

import numpy as np
import pytest

from benchmarks.adaptive_costs import lead_by_two
from benchmarks.adaptive_runs import Setting, mean_of, run_adaptive
from benchmarks.adaptive_strays import try_strays
from benchmarks.honesty import Case, try_case
from crowdcode.core.adaptive.course import Goal
from crowdcode.core.adaptive.loop import Request
from crowdcode.core.adaptive.screening import Applicant
from crowdcode.core.crowd import Crowd
from crowdcode.core.decoding.workers import GUESSERS, HABITUAL, WorkerBelief
from crowdcode.core.questions import Scheme
from crowdcode.core.simulation.crowds import CROWDS, SimulatedCrowd, described_crowd, named_crowd
from crowdcode.core.simulation.job import Member, SimulatedJob
from crowdcode.core.simulation.running import draw_classes, run
from crowdcode.core.simulation.workers import SimulatedWorker, guessing
from crowdcode.core.taxonomy import order_questions

EIGHT = Scheme(tuple("abcdefgh"))
FIVE_PERCENT = Goal(0.05)


def finished(crowd, scheme=EIGHT, n_items=300, goal=FIVE_PERCENT, **options):
    crowd = named_crowd(crowd, len(scheme.classes)) if isinstance(crowd, str) else crowd
    job, truth = SimulatedJob(scheme, n_items, goal, **options), draw_classes(len(scheme.classes), None, n_items, 0)
    run(job, crowd, truth)
    job.cost, job.error = job.store.n_answers / n_items, np.mean(job.labels.label != truth)
    return job


@pytest.mark.parametrize("crowd", CROWDS)
def test_the_target_is_met_and_the_estimate_holds_on_every_crowd(crowd):
    found = [try_case(Case(seed, crowd, 120, 8, "choices")) for seed in range(3)]
    assert np.mean([result.estimate for result in found]) <= 0.055
    assert np.mean([result.error for result in found]) <= 0.075


@pytest.mark.parametrize(("crowd", "oracle_cost"), [("hammers", 11), ("polar", 18), ("fair", 16)])
def test_yes_no_questions_meet_the_target_for_much_less_than_the_best_fixed_code_costs(crowd, oracle_cost):
    found = [try_case(Case(seed, crowd, 250, 8)) for seed in range(2)]
    assert all(result.claims for result in found)
    assert np.mean([result.error for result in found]) <= 0.07
    assert np.mean([result.answers_per_item for result in found]) < oracle_cost / 1.4


def test_guessers_who_come_first_do_not_mislead_the_job():
    crowd = named_crowd("hammers", 8)
    first = [SimulatedWorker(f"guesser {n}", guessing(1 / 8, 8, Random(n)), 10) for n in range(8)]
    assert finished(replace(crowd, workers=chain(first, crowd.workers)), n_items=100).error <= 0.12


def test_experts_among_guessers_are_not_taken_for_copiers():
    scheme = Scheme(tuple(map(str, range(32))))
    job = SimulatedJob(scheme, 2000, Goal(0.01), seed=9)
    run(job, named_crowd("hammers", 32, 9), draw_classes(32, None, 2000, 9))
    assert job.labels.estimated_error <= 0.01
    assert job.loop.model.groups.max() < 0


def test_equally_able_workers_are_not_dismissed():
    job = finished(described_crowd(Crowd(reliability=0.7), 8), n_items=600)
    assert job.n_dismissed <= 0.05 * job.store.n_workers


def test_a_budget_is_spent_exactly_and_more_of_it_buys_less_error():
    small, large = (finished("fair", n_items=150, goal=Goal(budget=budget)) for budget in (601, 1503))
    assert (small.store.n_answers, large.store.n_answers) == (601, 1503)
    assert large.error < small.error / 2


def test_a_tight_budget_still_gives_every_item_a_label():
    assert (finished("fair", n_items=150, goal=Goal(budget=300)).labels.label >= 0).all()


def test_priors_save_answers():
    truth = draw_classes(8, None, 300, 0)
    priors = {item: np.where(np.arange(8) == truth[item], 0.86, 0.02) for item in range(300)}
    assert finished("fair", priors=priors).cost < finished("fair").cost / 1.5


def test_priors_that_are_sure_and_wrong_do_not_end_the_job_or_spoil_it():
    wrong = draw_classes(8, None, 400, 1)
    job = finished("fair", n_items=400, priors={item: np.eye(8)[wrong[item]] for item in range(400)})
    assert job.labels.estimated_error <= 0.05
    assert job.error <= 0.1


def test_one_person_is_asked_only_until_she_has_named_a_class():
    alone = replace(named_crowd("fair", 8), workers=iter([SimulatedWorker("me", guessing(1, 8, Random(0)), None)]))
    job = finished(alone, n_items=50, max_questions_per_worker=100)
    assert (job.is_complete, job.error) == (False, 0)
    assert job.cost < 5


def test_gold_is_a_small_part_of_the_work_and_its_questions_look_like_the_others():
    truth = draw_classes(8, None, 500, 0)
    answers = finished("fair", n_items=500, gold=dict(enumerate(truth[:60]))).store.history().answers
    listed = [answers.options[question][0] for question in answers.question]
    lengths = np.array(list(map(len, listed)))
    true = np.array([truth[item] in yes for item, yes in zip(answers.item, listed, strict=True)])
    gold = answers.item < 60
    assert 0.02 < gold.mean() < 0.16
    assert lengths[gold].mean() == pytest.approx(lengths[~gold].mean(), abs=0.5)
    assert true[gold].mean() == pytest.approx(true[~gold].mean(), abs=0.17)


@pytest.mark.parametrize("ordered", [False, True])
def test_a_small_team_is_never_given_a_task_twice_nor_more_than_its_limit(ordered):
    scheme = replace(EIGHT, questions=tuple(order_questions(EIGHT, EIGHT.classes))) if ordered else EIGHT
    job = finished("small-team", scheme, n_items=100, max_questions_per_worker=3)
    answers = job.store.history().answers
    assert set(Counter(zip(answers.item, answers.worker, answers.question, strict=True)).values()) == {1}
    assert max(Counter(zip(answers.item, answers.worker, strict=True)).values()) in (2, 3)
    assert job.error <= 0.12


@pytest.mark.parametrize("crowd", [Crowd(reliability=1 / 8), Crowd(missing=1.0)])
def test_a_crowd_that_tells_nothing_ends_the_job_early_and_short_of_its_target(crowd):
    job = finished(described_crowd(crowd, 8), n_items=2000)
    assert job.is_complete
    assert job.labels.estimated_error > 0.5
    assert job.cost < 8


def test_a_newcomer_mostly_checks_labels_that_are_already_likely():
    job, truth = SimulatedJob(EIGHT, 1000, FIVE_PERCENT, choices=True), draw_classes(8, None, 1000, 0)
    crowd = named_crowd("fair", 8)
    run(job, replace(crowd, workers=islice(crowd.workers, 10)), truth)
    assert job.loop.state.totals.unstarted > 100
    is_started = [job.labels.answers[item] > 0 for _ in range(3) for item, _ in job.lease(Member(), 20)]
    assert np.mean(is_started) >= 0.55


def test_only_those_who_tell_nothing_are_turned_away_unless_the_manager_says_so():
    def dismissed(crowd, **options):
        jobs = [finished(named_crowd(crowd, 8, seed), n_items=1000, choices=True, **options) for seed in range(2)]
        return sum(job.n_dismissed for job in jobs) / sum(job.store.n_workers for job in jobs)

    assert dismissed("fair") < 0.03
    assert dismissed("fair", dismiss_weak=True) > 0.06
    assert 0.15 < dismissed("hammers") < 0.45


def under_way(seed):
    """A job of six classes that six workers have started."""
    job = SimulatedJob(Scheme(tuple("abcdef")), 1000, FIVE_PERCENT, choices=True, seed=seed)
    crowd, truth = named_crowd("fair", 6, seed), draw_classes(6, None, 1000, seed)
    run(job, replace(crowd, workers=islice(crowd.workers, 6)), truth)
    return job, truth


def test_a_tireless_guesser_is_turned_away_after_a_few_batches():
    given = []
    for seed in range(8):
        job, truth = under_way(seed)
        before, guesser = job.store.n_answers, SimulatedWorker("guesser", guessing(1 / 6, 6, Random(seed + 99)), 50)
        run(job, SimulatedCrowd(iter([guesser])), truth)
        given.append(job.store.n_answers - before)
    assert np.median(given) <= 200


def test_a_worker_who_may_be_guessing_is_checked_as_a_newcomer_is():
    job, _ = under_way(0)
    assert job.loop.state.totals.unstarted > 100

    def started_share(odds):
        worker = Applicant(job.store.n_workers, 40, belief=WorkerBelief(np.where(GUESSERS, np.log(odds), 0)))
        tasks = job.loop.offer(Request(worker, 100, 0, None, choices=True))
        return np.mean([job.labels.answers[item] > 0 for item, _ in tasks])

    assert started_share(1e-3) + 0.25 < started_share(30)


@pytest.mark.parametrize("doubt", ["suspicion", "blindness"])
def test_a_seeming_guesser_is_heard_out_while_the_others_are_in_doubt_too(doubt):
    job, _ = under_way(0)
    job.loop.model = replace(job.loop.model, **{doubt: 0.3})
    belief = WorkerBelief(np.where(GUESSERS & ~HABITUAL, 20.0, 0))
    assert [job.loop.dismisses(Applicant(99, given, belief=belief)) for given in (60, 100)] == [False, True]


@pytest.mark.parametrize("choices", [True, False])
def test_strays_are_marked_for_little_more_time(choices):
    runs = [try_strays("hammers", 6, 400, seed, choices=choices) for seed in range(3)]
    extra_cost, found, wrongly_marked = np.mean(runs, axis=0)
    assert extra_cost < 1.4
    assert found >= 0.85
    assert wrongly_marked < 0.01


@pytest.mark.parametrize(("crowd", "most"), [("hammers", 0.7), ("fair", 1.1)])
def test_the_time_of_choices_beside_picking_until_one_label_leads_by_two(crowd, most):
    setting = replace(Setting.named(crowd, 20, n_items=500), choices=True)
    picks = mean_of(lead_by_two(setting, seed) for seed in range(2))
    ours = mean_of(run_adaptive(replace(setting, target=picks.error), seed) for seed in range(2))
    assert ours.error < 1.15 * picks.error + 3 / 1000  # three items of the thousand, for chance
    assert ours.cost < most * picks.cost


def test_a_job_knows_roughly_what_it_will_cost_and_better_as_it_goes():
    ratios = []
    for seed in range(3):
        crowd, truth = named_crowd("fair", 12, seed), draw_classes(12, None, 800, seed)
        job, expected = SimulatedJob(Scheme(tuple("abcdefghijkl")), 800, FIVE_PERCENT, choices=True, seed=seed), {}
        while not job.is_complete:
            run(job, replace(crowd, workers=islice(crowd.workers, 1)), truth)
            expected[job.store.n_answers] = job.loop.state.rule.expected_answers or 0
        total = job.store.n_answers
        ratios.append(np.interp([total / 3, 0.8 * total], list(expected), list(expected.values())) / total)
    early, late = np.mean(ratios, axis=0)
    assert early == pytest.approx(1, abs=0.3)
    assert late == pytest.approx(1, abs=0.2)
