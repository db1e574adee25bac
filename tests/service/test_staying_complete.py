"""Workers who are told that a job is finished go away. So it opens again only when the manager asks for more work."""

import pytest

from tests.support.api import true_class
from tests.support.marks import on_sqlite
from tests.support.pay import Pay
from tests.support.people import Person, crowd_works, stuck_reason
from tests.support.quality import override, path
from tests.support.visitor import Visitor, visits_of

pytestmark = on_sqlite


def half_mistaken(item):
    number = int(item.removeprefix("item-"))
    return true_class(f"item-{number + (number < 10)}")


@pytest.fixture
def pay(api, pass_time):
    """Of a job that met its target, before answers that were still out raised its estimate."""
    pay = Pay(api, job := api.create_job(20, strategy="adaptive"))
    pay.terms(price="0.01")
    slow = {}
    for number in range(3):
        person = Person(f"slow-{number}", truth=half_mistaken, choices=False)
        slow[person] = person.lease(api, job)
        pass_time(601)
    visitor = Visitor(api.client, job["worker_url"]).start()
    visitor.answer(visitor.tasks[:1])
    pass_time(601)
    assert (api.work(job), api.show(job)["target_met"]) == ("complete", True)
    for person, assignment in slow.items():
        person.submit(api, assignment)
    return pay


def standing(api, job):
    api.get(path(job, "report"))  # waits for the refit
    return api.show(job)["status"], api.show(job)["target_met"], stuck_reason(api, job), api.lease(job)["reason"]


def test_answers_that_were_still_out_leave_it_complete_and_say_that_it_is_short(api, pay):
    assert standing(api, pay.job) == ("complete", False, "too_few_answers", "complete")
    assert api.post(path(pay.job, "resume"))["status"] == "open"
    crowd_works(api, pay.job, 1.0, prefix="later")
    assert api.show(pay.job)["target_met"]


def confirm_the_visits(api, pay):
    pay.decide("confirm", *(visit["code"] for visit in visits_of(api, pay.job)))


def correct_a_label(api, pay):
    override(api, pay.job, "item-1", true_class("item-1"))


def audit(api, pay):
    drawn = api.post(path(pay.job, "audit"), {"size": 3})["pending"]
    labels = [{"item": item["id"], "label": true_class(item["id"])} for item in drawn]
    api.post(path(pay.job, "audit", "labels"), {"labels": labels})


def cap_the_cost_and_reprice(api, pay):
    pay.terms(price="0.02", budget="100", reprice=True)


@pytest.mark.parametrize("chore", [confirm_the_visits, correct_a_label, audit, cap_the_cost_and_reprice])
def test_paying_and_checking_buy_nothing(api, pay, chore):
    chore(api, pay)
    status, *_, reason = standing(api, pay.job)
    assert (status, reason) == ("complete", "complete")


def merge_classes(api, job):
    api.post(path(job, "changes"), {"merge_classes": {"Maltese": ["Maltese", "Saluki"]}})


def remove_an_item(api, job):
    api.send("DELETE", path(job, "items", "item-0"), expect=204)


@pytest.mark.parametrize("edit", [merge_classes, remove_an_item])
def test_a_newcomer_still_reopens_an_unchecked_job_after_an_edit(api, edit):
    job = api.create_job(30, strategy="adaptive")
    Person("ann").work(api, job)
    edit(api, job)
    Person("ann").work(api, job)
    assert stuck_reason(api, job) == "unchecked"
    assert Person("bob").lease(api, job, 5)["tasks"]
    assert api.show(job)["status"] == "open"
