"""Answers that come after their lease has run out."""

import pytest

from tests.support.visitor import Visitor, create_link, visits_of

AN_HOUR = 3_600


@pytest.mark.parametrize("ending", [{"answers_per_item": 2}, {"target_error": 0.05}])
@pytest.mark.parametrize(("budget", "size", "most"), [(40, 10, 50), (500, 5, 510)])
def test_saved_up_leases_pass_the_budget_by_one_batch_or_two_percent(api, pass_time, ending, budget, size, most):
    job = api.create_job(600, budget=budget, **ending)
    saved = []
    for _ in range(10):
        saved.append(api.lease(job, "hoarder", size))
        pass_time(AN_HOUR)
    assert api.work(job, size=100) == "budget_spent"

    receipts = [api.answer(assignment) for assignment in saved]

    assert api.show(job)["spent"] == most
    assert sum(receipt["recorded"] for receipt in receipts) == most - budget
    assert all(receipt["recorded"] + receipt["too_late"] == size for receipt in receipts)


def test_late_answers_count_while_the_budget_has_room_and_leave_held_tasks_theirs(api, pass_time):
    job = api.create_job(100, budget=30)
    late = [api.lease(job, size=10) for _ in range(3)]
    pass_time(AN_HOUR)
    held = api.lease(job, size=20)

    assert [api.answer(assignment)["too_late"] for assignment in late] == [0, 0, 10]
    assert api.answer(held)["recorded"] == 20

    api.change(job, budget=50)
    assert api.answer(late[2])["recorded"] == 10


def test_leases_that_have_run_out_unnoticed_keep_no_late_answer_out(api, pass_time):
    job = api.create_job(100, budget=30)
    late = [api.lease(job, size=10) for _ in range(3)]
    pass_time(AN_HOUR)
    api.lease(job, size=30)
    pass_time(AN_HOUR)

    assert [api.answer(assignment)["recorded"] for assignment in late] == [10, 10, 10]


def test_visitors_share_the_one_batch_and_are_told_what_did_not_count(api, pass_time):
    job = api.create_job(200, budget=24)
    visitors = []
    for number in range(6):
        link = create_link(api, job, platform="invitation", name=f"slow {number}")
        visitors.append(Visitor(api.client, link["url"]).start())
        pass_time(AN_HOUR)
    api.work(job)

    for visitor in visitors:
        visitor.answer()

    assert api.show(job)["spent"] == 36
    assert [visitor.standing["too_late"] for visitor in visitors] == [0, 12, 12, 12, 12, 12]
    assert sum(visit["answers"] for visit in visits_of(api, job)) == 12


@pytest.mark.parametrize("order", [iter, reversed])
def test_a_visitor_cannot_save_up_tasks_in_a_job_with_no_budget(api, pass_time, order):
    job = api.create_job(200)
    visitor, saved = Visitor(api.client, create_link(api, job, platform="invitation", name="Ann")["url"]), []
    for _ in range(8):
        saved.append(visitor.start().tasks)
        pass_time(AN_HOUR)
    assert api.work(job, size=100) == "complete"

    too_late = sum(visitor.answer(tasks).standing["too_late"] for tasks in order(saved))

    assert (too_late, api.show(job)["spent"]) == (5 * 12, 400 + 3 * 12)
