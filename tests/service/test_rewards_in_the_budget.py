"""A platform pays a link's reward for each finished visit, however little was earned. The budget allows for that."""

import random
from decimal import Decimal

import pytest

from tests.support.marks import on_sqlite
from tests.support.pay import paid_job, participant, prolific_link
from tests.support.visitor import create_link, visits_of


def study(api, budget="6.50", fields=None, **terms):
    """A visit's five answers earn 0.05, and its reward is 2.00."""
    pay = paid_job(api, 200, fields, price="0.01", budget=budget, **terms)
    link = prolific_link(pay, "2.00")
    return pay, lambda name: participant(pay, link, name, f"s-{name}")


def cost_of_all(pay):
    pay.decide("confirm", *(visit["code"] for visit in visits_of(pay.api, pay.job)))
    return Decimal(*pay.figures("cost"))


def test_visitors_are_turned_away_once_their_rewards_have_used_the_budget(api):
    pay, visitor = study(api, "8.00", fee="0.25")
    assert [visitor(name).work().reason for name in "abcd"] == [*["visit_done"] * 3, "budget_spent"]
    assert (cost_of_all(pay), *pay.figures("budget_left")) == (Decimal("7.50"), "0.50")
    assert api.show(pay.job)["stuck"]["reason"] == "budget_spent"

    pay.terms(price="0.01", fee="0.25", budget="10")
    assert (api.show(pay.job)["stuck"], visitor("e").work().reason) == (None, "visit_done")
    assert api.show(pay.job)["status"] == "complete"


@on_sqlite
def test_whoever_has_begun_gives_all_the_answers_that_her_reward_pays_for(api):
    pay, visitor = study(api, "6.00")
    people = [visitor(name).start() for name in "abcd"]
    assert people.pop().reason == "budget_spent"
    assert api.lease(pay.job)["reason"] == "all_leased"
    while working := [person for person in people if person.tasks]:
        for person in working:
            person.answer(person.tasks[:1])
    assert ([visit["answers"] for visit in visits_of(api, pay.job)], cost_of_all(pay)) == ([5, 5, 5], 6)


@on_sqlite
def test_a_reward_is_kept_for_an_unfinished_visit_until_the_platform_gives_it_up(api, pass_time):
    pay, visitor = study(api, "2.50")
    quitter = visitor("ann").start()
    quitter.answer(quitter.tasks[:1])
    pass_time(3_600)
    assert visitor("bob").start().reason == "budget_spent"
    assert "unfinished visits" in api.show(pay.job)["stuck"]["message"]

    pay.confirm("s-ann,ann,TIMED-OUT")
    assert visitor("cat").work().reason == "visit_done"
    assert (quitter.answer().standing["too_late"], quitter.reason) == (4, "budget_spent")
    assert cost_of_all(pay) == Decimal("2.01")


@on_sqlite
def test_a_reward_that_is_set_late_counts_for_the_visits_so_far(api):
    pay = paid_job(api, 200, price="0.01", budget="5")
    link = create_link(api, pay.job, platform="prolific", answers_per_visit=5)
    participant(pay, link, "ann", "s1").work()
    api.send("PUT", f"{pay.path}/links/{link['id']}", {"reward": "2"})
    assert pay.figures("budget_left") == ("3.00",)


@on_sqlite
def test_a_study_has_no_more_places_than_the_budget_pays_for(api):
    pay = paid_job(api, 200, price="0.01", fee="0.33", budget="5")
    request = {"link": create_link(api, pay.job, platform="prolific")["id"]}
    planned = api.post(f"{pay.path}/prolific-study", request)
    assert (planned["settings"]["total_available_places"], planned["places_needed"]) == (2, 4)
    assert Decimal(planned["cost"]) <= 5
    pay.terms(price="0.01", budget="1")
    assert "cannot pay" in api.post(f"{pay.path}/prolific-study", request, expect=409)["detail"]


@on_sqlite
@pytest.mark.parametrize("fields", [None, {"target_error": 0.01}], ids=["fixed", "adaptive"])
@pytest.mark.parametrize("seed", range(2))
def test_whoever_comes_lingers_or_gives_up_the_cost_stays_within_the_budget(api, pass_time, fields, seed):
    chance, (pay, visitor), people = random.Random(seed), study(api, "10.10", fields), []
    for step in range(50):
        if chance.random() < 0.3 or not people:
            people += [person for person in [visitor(f"p{step}").start()] if person.tasks]
        person = chance.choice(people)
        if chance.random() < 0.15:
            pass_time(3_600)
            pay.confirm("{SESSION_ID},{PROLIFIC_PID},TIMED-OUT".format(**person.query))
        else:
            person.answer(person.tasks[: chance.randint(1, 3)])
    for person in people:
        person.work()
    assert 8 <= cost_of_all(pay) <= Decimal("10.10")
