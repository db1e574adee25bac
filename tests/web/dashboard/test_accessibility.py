"""Every page, with long names and text that runs from right to left."""

import pytest

from tests.support.accessibility import serious_violations
from tests.web.dashboard.browsing import SCREENS
from tests.web.dashboard.test_every_page import page_paths

CLASSES = ["كلب صغير (لعبة)", "כלב גדול, 2", "Donaudampfschifffahrtsgesellschaftskapitänshund" * 2, "Saluki"]


def busy_job(api):
    items = [{"id": f"item-{number}", "text": f"هذا كلب لطيف جدا، رقم {number}!"} for number in range(12)]
    items[0]["gold"] = CLASSES[2]
    job = api.create_job(items, name=f"{CLASSES[2]} {CLASSES[0]}", classes=CLASSES, answers_per_item=5)
    api.send("PUT", f"/v1/jobs/{job['id']}/pay/terms", {"price": "0.02"})
    for number, name in enumerate(CLASSES):
        api.answer(api.lease(job, name), number % 2 == 0)
    api.post(f"/v1/jobs/{job['id']}/rounds", {}, expect=201)
    api.results(job)
    return job


@pytest.mark.long
@pytest.mark.parametrize(("screen", "colours"), [("phone", "dark"), ("desktop", "light")])
def test_no_page_has_a_serious_fault_or_is_wider_than_the_screen(server, new_page, screen, colours):
    page, faults = new_page(**SCREENS[screen], color_scheme=colours), {}
    job = busy_job(server.api)

    def check(path):
        page.goto(server.url + path)
        overflow = page.evaluate("document.documentElement.scrollWidth") - SCREENS[screen]["viewport"]["width"]
        if found := serious_violations(page) or max(0, overflow):
            faults[path] = found

    check("/sign-in")
    page.goto(server.api.post("/v1/sign-in-links", expect=201)["url"])
    for path in [*page_paths(job["id"]), "/mistyped"]:
        if not path.endswith(".html"):  # a download
            check(f"{path}?id=item-0")
    assert faults == {}
