"""Workers who are told that a job is finished go away. So it opens again only when the manager asks for more work."""

import pytest

from tests.support.api import true_class
from tests.support.marks import on_sqlite
from tests.support.pay import Pay, paid_job, prolific_link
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


def spent_on_bonuses(api, strategy):
    """Its budget kept back a competition's best bonus for each of ten answers."""
    fields = {"strategy": strategy, "choices": False} if strategy == "adaptive" else None
    pay = paid_job(api, 100, fields, price="0.02", scheme="competition", bonus="0.04", budget="1")
    pay.work("ann", 10)
    assert stuck_reason(api, pay.job) == "budget_spent"
    api.post(f"{pay.path}/rewards")
    return pay


def resume(pay):
    pay.api.post(path(pay.job, "resume"))


def raise_the_budget(pay):
    pay.terms(price="0.02", scheme="competition", bonus="0.04", budget="1.01")


@pytest.mark.parametrize("go_on", [resume, raise_the_budget])
@pytest.mark.parametrize("strategy", ["fixed", "adaptive"])
def test_money_that_settling_frees_is_spent_only_when_the_manager_says_so(api, strategy, go_on):
    pay = spent_on_bonuses(api, strategy)
    status, _, *reasons = standing(api, pay.job)
    assert (status, *reasons) == ("complete", "budget_freed", "budget_spent")
    [left] = pay.figures("budget_left")
    assert f"{left} USD" in api.show(pay.job)["stuck"]["message"]
    go_on(pay)
    assert len(api.lease(pay.job, "bob", 4)["tasks"]) == 4


def test_putting_the_pay_in_order_does_not_spend_what_settling_freed(api):
    pay = spent_on_bonuses(api, "fixed")
    prolific_link(pay, "0.10")
    pay.terms(price="0.01", scheme="competition", bonus="0.04", fee="0.1", reprice=True)
    assert (api.show(pay.job)["status"], stuck_reason(api, pay.job)) == ("complete", "budget_freed")
