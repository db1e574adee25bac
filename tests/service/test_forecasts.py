import pytest

from crowdcode.core.adaptive.course import Goal
from crowdcode.core.crowd import Crowd
from crowdcode.core.questions import Scheme
from crowdcode.core.simulation.crowds import described_crowd
from crowdcode.core.simulation.job import SimulatedJob
from crowdcode.core.simulation.running import draw_classes, run

pytestmark = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


@pytest.fixture(autouse=True)
def short_forecasts(monkeypatch):
    monkeypatch.setattr("crowdcode.core.simulation.forecast._ANSWERS", 3_000)


def test_a_forecast_is_near_what_the_job_costs_and_stands_beside_the_fixed_plan(api):
    request = {"classes": 8, "crowd": {"reliability": 0.8}, "item_count": 600, "price": 0.02, "fee": 0.2}
    forecast = api.post("/v1/forecasts", request)
    job = SimulatedJob(Scheme(tuple("abcdefgh")), 600, Goal(0.05), seed=77)
    run(job, described_crowd(Crowd(reliability=0.8), 8, 77), draw_classes(8, None, 600, 77))
    assert forecast["answers"] == pytest.approx(job.store.n_answers, rel=0.15)
    assert forecast["cost"] == pytest.approx(forecast["answers"] * 0.024, abs=0.02)
    assert forecast["fixed_answers_per_item"] == api.post("/v1/plans", request)["answers_per_item"]
    assert forecast["saving"] > 1.5
    assert forecast["curve"][-1] == {"answers_per_item": forecast["answers_per_item"], "error": forecast["error"]}


def test_a_budget_in_money_limits_the_forecast(api):
    request = {"classes": 8, "item_count": 100_000, "price": 0.07, "budget": 21_000, "target_error": 0.01}
    forecast = api.post("/v1/forecasts", request)
    assert (forecast["answers"], forecast["target_met"], forecast["saving"]) == (300_000, False, None)


def test_a_budget_without_an_item_count_is_refused(api):
    assert "item_count" in api.send("POST", "/v1/forecasts", {"classes": 8, "budget": 100}, expect=422).text


def test_a_running_job_forecasts_what_is_left(api):
    job = api.create_job(150, target_error=0.05, crowd={"reliability": 0.97})
    path = f"/v1/jobs/{job['id']}/forecast"
    at_first = api.get(path)
    for _ in range(16):
        api.answer(api.lease(job))
    api.results(job)
    midway = api.get(path)
    api.work(job)
    spent = api.show(job)["answers"]
    assert (at_first["answers"], midway["answers"]) == (0, 320)
    assert [at_first["answers_total"], midway["answers_total"]] == pytest.approx([spent, spent], rel=0.35)
    assert api.get(path) == {"answers": spent, "answers_left": 0, "answers_total": spent}


def test_a_fixed_job_has_its_empty_slots_left_within_its_budget(api):
    job = api.create_job(10)
    api.answer(api.lease(job, size=3))
    assert api.get(f"/v1/jobs/{job['id']}/forecast")["answers_left"] == 17
    api.change(job, budget=8)
    assert api.get(f"/v1/jobs/{job['id']}/forecast")["answers_left"] == 5
