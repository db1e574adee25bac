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
    job = api.create_job(150, target_error=0.05, crowd={"reliability": 1})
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
    assert api.get(path) == {
        "answers": spent,
        "answers_left": 0,
        "answers_total": spent,
        "hours_left": 0,
        "cost_left": None,
    }


def test_a_fixed_job_has_its_empty_slots_left_within_its_budget(api):
    job = api.create_job(10)
    api.answer(api.lease(job, size=3))
    assert api.get(f"/v1/jobs/{job['id']}/forecast")["answers_left"] == 17
    api.change(job, budget=8)
    assert api.get(f"/v1/jobs/{job['id']}/forecast")["answers_left"] == 5


def test_a_forecast_gives_hours_and_money_for_each_way(api):
    request = {"classes": 10, "crowd": {"reliability": 0.8}, "item_count": 600, "price": 0.01, "target_error": 0.05}
    ways = {way["name"]: way for way in api.post("/v1/forecasts", request)["ways"]}
    job = SimulatedJob(Scheme(tuple("abcdefghij")), 600, Goal(0.05), choices=True, seed=77)
    run(job, described_crowd(Crowd(reliability=0.8), 10, 77), draw_classes(10, None, 600, 77))
    assert list(ways) == ["choices", "yes_no", "fixed", "one_pick", "lead_by_two"]
    assert ways["choices"]["hours"] == pytest.approx(job.seconds / 3_600, rel=0.25)
    assert ways["choices"]["cost"] == pytest.approx(ways["choices"]["hours"] * 12, rel=0.1)
    assert ways["yes_no"]["cost"] == pytest.approx(ways["yes_no"]["answers_per_item"] * 6)
    assert [ways["one_pick"][name] for name in ("hours", "cost")] == pytest.approx([0.725, 8.7])
    assert (ways["one_pick"]["error"], ways["one_pick"]["target_met"]) == (pytest.approx(0.2, abs=0.02), False)


def test_plain_picks_go_on_to_the_lead_that_meets_the_target(api):
    """Between two classes this is the gambler's ruin, whose error and length are known."""
    ways = api.post("/v1/plans", {"classes": 2, "crowd": {"reliability": 0.7}, "target_error": 0.1})["ways"]
    for lead, way in enumerate(ways[1:], 1):
        error = 1 / (1 + (7 / 3) ** lead)
        assert way["error"] == pytest.approx(error, abs=0.02)
        assert way["answers_per_item"] == pytest.approx(lead * (1 - 2 * error) / 0.4, rel=0.05)
    assert [way["target_met"] for way in ways] == [True, False, False, True]


def test_a_running_job_forecasts_its_hours_and_money(api):
    job = api.create_job(10)
    api.send("PUT", f"/v1/jobs/{job['id']}/pay/terms", {"price": "0.05", "fee": "0.2"})
    forecast = api.get(f"/v1/jobs/{job['id']}/forecast")
    assert (forecast["hours_left"], forecast["cost_left"]) == (pytest.approx(20 * 3 / 3_600), "1.20")
