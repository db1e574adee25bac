import random
import re

import pytest

from tests.support.api import true_class
from tests.support.marks import on_sqlite
from tests.support.people import Person, crowd_works, split_votes
from tests.support.quality import job_from_file, path
from tests.web.dashboard.browsing import words

pytestmark = on_sqlite


def test_an_estimate_is_called_one_and_comes_with_its_check(api, admin):
    job = api.create_job(20, strategy="adaptive")
    crowd_works(api, job, 1.0)
    page = words(admin.get(f"/jobs/{job['id']}"))
    assert "Estimated from the answers alone" in page
    assert "Certify the job" in page
    assert ", met" not in page


@pytest.mark.parametrize(("goal", "says"), [(0.3, "within it by this estimate"), (0.05, "certified")])
def test_a_target_is_called_certified_only_by_a_certificate_that_is_as_tight(api, admin, goal, says):
    job = api.create_job(20, strategy="adaptive")
    crowd_works(api, job, 1.0)
    audit = api.post(path(job, "audit"), {"certify": goal})
    while labels := [{"item": item["id"], "label": true_class(item["id"])} for item in audit["pending"]]:
        audit = api.post(path(job, "audit", "labels"), {"labels": labels})
    assert api.show(job)["certified_error"] == goal
    assert re.search(rf"Target 5(\.0)?%, {says}", words(admin.get(f"/jobs/{job['id']}")))


def test_one_persons_job_says_so_and_offers_its_link(api, admin):
    job = api.create_job(8, strategy="adaptive")
    Person("ann").work(api, job)
    page = admin.get(f"/jobs/{job['id']}")
    assert "nobody checked them" in words(page)
    assert job["worker_url"] in page.text


def test_a_stalled_job_can_be_resumed_from_its_page(api, admin):
    job, rng = api.create_job(10, strategy="adaptive"), random.Random(0)
    api.work(job, lambda _: rng.random() < 0.5)
    resume = f"/jobs/{job['id']}/status/open"
    assert resume in admin.get(f"/jobs/{job['id']}").text
    admin.post(resume)
    assert api.lease(job)["tasks"]


def test_saving_the_settings_leaves_follow_ups_on_until_a_limit_is_typed(api, admin):
    job = api.create_job(strategy="adaptive")
    settings = f"/jobs/{job['id']}/settings"
    admin.post(settings, max_questions_per_worker="", dismiss_weak="yes")
    assert (api.show(job)["follow_ups"], api.show(job)["dismiss_weak"]) == (True, True)
    admin.post(settings, max_questions_per_worker="1")
    assert not api.show(job)["follow_ups"]


def test_strays_are_shown_and_the_manager_can_name_one(api, admin):
    job = api.create_job(8, strategy="adaptive")
    Person("ann", truth=lambda item: None if item == "item-0" else "Saluki").work(api, job)
    here = f"/jobs/{job['id']}"
    assert "Fitting no class: 1 item" in words(admin.get(here))
    assert "item-0" in words(admin.get(f"{here}/items?which=no_class"))
    assert "Fits no class" in words(admin.get(f"{here}/item?id=item-0"))
    assert "item-1 is now in no class" in words(admin.post(f"{here}/review/doubtful?id=item-1", class_number=4))
    api.post(path(job, "audit"), {"size": 7})
    assert "and the crowd agrees" in words(admin.post(f"{here}/audit?id=item-0", class_number=4))
    assert [row["status"] for row in api.results(job)[:2]] == ["no_class"] * 2


def test_an_item_that_fits_two_classes_shows_both(api, admin):
    job = job_from_file(api, split_votes(80))
    assert "Also fits" in words(admin.get(f"/jobs/{job['id']}/items?which=two_classes"))
    assert "It seems to fit both" in words(admin.get(f"/jobs/{job['id']}/review/doubtful"))
