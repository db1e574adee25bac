"""What a job claims, what that rests on, and what it advises when it falls short."""

import random
import time

import pytest

from crowdcode.service.catalog.jobs.store import read_job
from crowdcode.service.engine.strategies.adaptive_state import settings_of
from crowdcode.service.infra.keys.callers import ADMIN
from crowdcode.service.workflows import refit
from tests.service.test_small_teams import work_on_the_page
from tests.support.api import DOGS, numbered_items, true_class
from tests.support.hits import QUESTIONS
from tests.support.marks import on_sqlite
from tests.support.people import Person, crowd_works, real_error, split_votes, stuck_reason, team_works
from tests.support.quality import change_worker, import_file, long_table, override, path
from tests.support.visitor import Visitor, visits_of

pytestmark = on_sqlite
seeds = pytest.mark.parametrize("seed", range(3))


def workers_of(api, job):
    return api.get(path(job, "workers"), limit=1000)["workers"]


def test_the_claim_names_its_evidence_and_the_next_step(api):
    job = api.create_job(60, strategy="adaptive")
    assert job["claim"] is None
    crowd_works(api, job, 0.95)
    claim = api.show(job)["claim"]
    assert (claim["basis"], stuck_reason(api, job)) == ("estimated", None)
    assert claim["message"].startswith("Estimated from the answers alone")
    assert "Certify" in claim["check"]
    pending = api.post(path(job, "audit"), {"size": 5})["pending"]
    labels = [{"item": item["id"], "label": true_class(item["id"])} for item in pending]
    api.post(path(job, "audit", "labels"), {"labels": labels})
    claim = api.show(job)["claim"]
    assert claim["basis"] == "audited"
    assert "neither confirms nor rules out the target of 5%" in claim["message"]


@pytest.mark.parametrize("asks_about_each_class", [False, True])
def test_a_claim_says_so_if_an_item_of_no_class_would_pass_for_one(api, asks_about_each_class):
    job = api.create_job(20, strategy="adaptive", questions=QUESTIONS[: 2 + asks_about_each_class])
    crowd_works(api, job, 1.0, truth=lambda item: None if item in ("item-0", "item-5") else true_class(item))
    assert api.results(job)[0]["label"] == ("" if asks_about_each_class else "Saluki")
    assert ("every item fits a class" in api.show(job)["claim"]["message"]) != asks_about_each_class


def test_a_claim_on_predictions_alone_says_that_nobody_checked_them(api):
    job = api.create_job(
        [{**item, "prior": {"Saluki": 0.99}} for item in numbered_items(20)], target_error=0.3, budget=0
    )
    api.get(path(job, "report"))
    assert "predictions that nobody has checked" in api.show(job)["claim"]["message"]


def test_workers_who_tire_into_the_first_option_are_found_out(api):
    job = api.create_job(200, strategy="adaptive")
    for name in ("ann", "bob", "cy"):
        careful, tired = Person(name), Person(name, truth=lambda item: DOGS[0])
        for person in (careful, tired, tired, tired):
            person.take_turn(api, job)
    assert [worker["id"] for worker in workers_of(api, job) if "guessing" in worker["flags"]] == ["ann", "bob", "cy"]
    crowd_works(api, job, 1.0)
    assert (api.show(job)["target_met"], real_error(api, job)) == (True, pytest.approx(0, abs=0.05))


@seeds
@pytest.mark.parametrize("n_honest", [0, 3])
def test_a_fixed_jobs_crowd_that_says_no_is_found_out(api, seed, n_honest):
    random.seed(seed)
    job = api.create_job(40, answers_per_item=7, target_error=0.05)
    for number in range(14):
        if number < n_honest:
            Person(f"w{number}", choices=False).take_turn(api, job)
        else:
            api.answer(api.lease(job, f"w{number}"), False)
    while (assignment := api.lease(job))["id"]:
        api.answer(assignment, False)
    shown = api.show(job)
    assert not shown["target_met"]
    assert shown["estimated_error"] > real_error(api, job) / 2
    flagged = [worker["id"] for worker in workers_of(api, job) if worker["flags"]]
    assert len(flagged) >= 9
    assert not {f"w{number}" for number in range(n_honest)} & set(flagged)
    assert shown["stuck"]["reason"] == "uninformative"


def test_discarding_a_crowd_that_tells_nothing_gives_its_questions_to_others(api):
    job = api.create_job(40, answers_per_item=7, target_error=0.05)
    api.work(job, False)
    assert stuck_reason(api, job) == "uninformative"
    for worker in workers_of(api, job):
        change_worker(api, job, worker["id"], discarded=True)
    api.work(job)
    assert (api.show(job)["target_met"], stuck_reason(api, job)) == (True, None)


def test_a_code_that_is_too_short_meets_its_target_once_it_is_longer(api):
    job = api.create_job(80, answers_per_item=5, target_error=0.05)
    crowd_works(api, job, 0.8, choices=False)
    assert stuck_reason(api, job) == "too_few_answers"
    api.change(job, answers_per_item=20)
    crowd_works(api, job, 0.8, prefix="later", choices=False)
    assert (api.show(job)["target_met"], stuck_reason(api, job)) == (True, None)


@seeds
def test_four_unconfirmed_browsers_cannot_carry_a_claim_until_they_are_confirmed(api, seed):
    random.seed(seed)
    job = api.create_job(20, strategy="adaptive")
    work_on_the_page(api, job, [Visitor(api.client, job["worker_url"]) for _ in range(4)])
    shown = api.show(job)
    assert not shown["target_met"]
    assert shown["stuck"]["reason"] == "unconfirmed_visitors"
    api.post(path(job, "visits", "confirm"), {"visits": [visit["code"] for visit in visits_of(api, job)]})
    crowd_works(api, job, 1.0)
    assert api.show(job)["target_met"]


@seeds
def test_discarding_a_good_worker_leaves_the_others_as_they_were(api, seed):
    classes = [*DOGS, "Beagle"]
    job = api.create_job(120, strategy="adaptive", classes=classes)
    Person("first", 0.97, seed=seed, classes=classes, choices=False).work(api, job)
    team = [Person(f"w{n}", 0.88, seed=seed, classes=classes, choices=False) for n in range(23)]
    team_works(api, job, team, size=30)
    change_worker(api, job, "first", discarded=True)
    assert not any("guessing" in worker["flags"] for worker in workers_of(api, job))
    assert abs(api.show(job)["estimated_error"] - real_error(api, job, classes)) < 0.15


@pytest.mark.parametrize("seed", range(2))
def test_a_crowd_finishes_what_one_imported_model_began(api, seed):
    classes = [f"intent {number}" for number in range(77)]
    job, model = (
        api.create_job(150, strategy="adaptive", classes=classes),
        Person("m", 0.85, seed=seed, classes=classes),
    )
    import_file(api, job, long_table((item["id"], "m", model.sees(item["id"])) for item in numbered_items(150)))
    crowd_works(api, job, 0.88, seed=seed, classes=classes, choices=False, most=21 * 150 // 20)
    assert real_error(api, job, classes) <= 0.1


@seeds
def test_people_who_confirm_an_imported_models_labels_are_not_taken_for_yea_sayers(api, seed):
    """Nearly every early answer is a yes. A fit may then take the model for a guesser, and them for no better."""
    classes = [f"intent {number}" for number in range(77)]
    job = api.create_job(400, strategy="adaptive", classes=classes)
    model = Person("m", 0.85, seed=seed, classes=classes)
    import_file(api, job, long_table((item["id"], "m", model.sees(item["id"])) for item in numbered_items(400)))
    for number in range(5):
        person = Person(f"w{number}", 0.8, seed=seed, classes=classes, choices=False)
        assert [person.take_turn(api, job) for _ in range(5)] == [None] * 5
        assert not any(worker["flags"] for worker in workers_of(api, job))


def test_a_stalled_job_waits_for_the_manager_and_goes_on_when_she_resumes_it(api):
    job, rng = api.create_job(10, strategy="adaptive"), random.Random(0)
    assert api.work(job, lambda _: rng.random() < 0.5) == "complete"
    assert stuck_reason(api, job) == "stalled"
    for worker in workers_of(api, job):
        change_worker(api, job, worker["id"], discarded=True)
    assert api.post(path(job, "resume"))["status"] == "open"
    crowd_works(api, job, 1.0)
    assert (api.show(job)["target_met"], real_error(api, job)) == (True, 0)


def test_resuming_a_job_that_met_its_target_buys_nothing(api):
    job = api.create_job(20, strategy="adaptive")
    crowd_works(api, job, 1.0)
    api.post(path(job, "pause"))
    assert api.post(path(job, "resume"))["status"] == "complete"
    assert api.lease(job)["reason"] == "complete"


def test_labelling_the_ambiguous_items_meets_the_target(api):
    job = api.create_job(80, strategy="adaptive", target_error=0.05)
    import_file(api, job, split_votes(80))
    crowd_works(api, job, 1.0, most=30)
    assert stuck_reason(api, job) == "ambiguous_items"
    for entry in api.get(path(job, "review"), limit=20)["items"]:
        override(api, job, entry["item"]["id"], true_class(entry["item"]["id"]))
    crowd_works(api, job, 1.0, prefix="later")
    assert api.show(job)["target_met"]


def test_gold_that_shows_a_shared_mistake_is_named(api):
    gold = [{**item, "gold": true_class(item["id"])} for item in numbered_items(40, start=100)]
    job = api.create_job(numbered_items(100) + gold, strategy="adaptive")
    seen = {f"item-{n}": true_class(f"item-{n + (n % 3 == 0)}") for n in range(140)}
    import_file(api, job, long_table((item, f"w{n}", label) for item, label in seen.items() for n in range(6)))
    crowd_works(api, job, 1.0, truth=seen.get, most=30)
    assert stuck_reason(api, job) == "biased_crowd"


@pytest.mark.real_time
def test_nobody_is_sent_home_on_the_word_of_a_fit_that_is_out_of_date(api, monkeypatch):
    job = api.create_job(20, strategy="adaptive")
    crowd_works(api, job, 1.0)
    fit_job = refit.fit_job
    monkeypatch.setattr(refit, "fit_job", lambda *given: time.sleep(1) or fit_job(*given))
    for worker in workers_of(api, job):
        change_worker(api, job, worker["id"], discarded=True)
    assert api.lease(job)["tasks"]


def test_dismissing_weak_workers_is_the_managers_choice(api, service):
    job = api.create_job(strategy="adaptive")
    assert not job["dismiss_weak"]
    assert api.change(job, dismiss_weak=True)["dismiss_weak"]
    with service.database.read() as db:
        assert settings_of(read_job(db, ADMIN, job["id"])).dismiss_weak


def test_retrying_broken_items_reopens_a_finished_job(api):
    job = api.create_job([*numbered_items(12), {"id": "item-12"}], strategy="adaptive")
    visitor = Visitor(api.client, job["worker_url"]).start()
    while visitor.tasks:
        visitor.answer()
    crowd_works(api, job, 1.0)
    assert stuck_reason(api, job) == "broken_items"
    api.send("POST", path(job, "broken-items", "retry"), expect=204)
    assert [task["item"]["id"] for task in api.lease(job)["tasks"]].count("item-12") == 1


def test_a_raised_budget_buys_the_rest(api):
    job = api.create_job(20, target_error=0.05, budget=15)
    assert (crowd_works(api, job, 1.0), stuck_reason(api, job)) == ("budget_spent", "budget_spent")
    api.change(job, budget=500)
    crowd_works(api, job, 1.0, prefix="later")
    assert (api.show(job)["target_met"], stuck_reason(api, job)) == (True, None)
