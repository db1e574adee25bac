import csv
import re

import pytest

from tests.service.test_certifying import certify
from tests.support.api import DOGS, true_class
from tests.support.browser import PHONE, once_loaded
from tests.support.quality import path

expect = pytest.importorskip("playwright.sync_api").expect


TREE = "path\ntoy/Pekingese\ntoy/Maltese\nlarge/Mastiff\nlarge/Saluki\n"
ITEMS = "id,text\n" + "".join(f"item-{number},A dog <{number}>\n" for number in range(24))


def upload(page, label, name, text):
    once_loaded(page.get_by_label(label)).set_input_files(
        {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    )


@pytest.mark.long
def test_from_signing_in_to_the_export_and_then_on_a_phone(server, new_page):
    page, errors = new_page(permissions=["clipboard-read", "clipboard-write"]), []
    page.on("console", lambda line: errors.append(line.text) if line.type in ("error", "warning") else None)

    page.goto(server.url)
    page.get_by_label("API key").fill(server.key)
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Plan your first job").click()

    upload(page, "Choose a file of classes", "dogs.csv", TREE)
    upload(page, "Choose files", "items.csv", ITEMS)
    expect(page.get_by_text("24 items found")).to_be_visible()
    page.get_by_label("Question 1", exact=True).fill("Is it a lap dog?")
    page.get_by_role("slider").press("ArrowLeft")
    expect(page.locator("#costs .chart")).to_contain_text("Target 6%")
    expect(page.locator(".chart polyline")).to_have_count(3)
    expect(page.get_by_label("Question 1", exact=True)).to_have_value("Is it a lap dog?")
    page.get_by_label("Name", exact=True).fill("Dog breeds")
    page.get_by_role("button", name="Launch the job").click()

    once_loaded(page.get_by_role("button", name="Copy worker link")).click()
    [job] = server.api.get("/v1/jobs")["jobs"]
    assert page.evaluate("navigator.clipboard.readText()") == job["worker_url"]
    assert (job["strategy"], job["target_error"], job["items"]) == ("adaptive", 0.06, 24)
    assert server.api.get(f"/v1/jobs/{job['id']}/questions")["questions"][0]["text"] == "Is it a lap dog?"

    assert server.api.work(job) == "complete"
    expect(page.locator("#job-heading")).to_contain_text("Complete")  # with no reload
    expect(page.get_by_role("img", name=re.compile("estimated error went"))).to_be_visible()

    page.get_by_role("link", name="Open the audit").click()
    page.get_by_label("Items in the sample").fill("4")
    page.keyboard.press("Enter")
    for done in range(4):
        expect(page.get_by_text(f"{done} of 4 labelled")).to_be_visible()
        page.wait_for_load_state()
        right = job["classes"].index(true_class(page.locator(".showing h2").inner_text()))
        page.keyboard.press(str(1 + (right if done else (right + 1) % len(DOGS))))
    expect(page.get_by_text("differs from yours on 1 of 4 items")).to_be_visible()

    page.get_by_text("Export", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name=re.compile("^Labels")).click()
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert len(rows) == 24
    assert all(row["label"] == true_class(row["item"]) for row in rows if row["status"] != "audited")
    assert errors == []

    phone = new_page(**PHONE, storage_state=page.context.storage_state())
    tabs = [link.get_attribute("href") for link in page.locator(".top nav a, .tabs a").all()]
    for address in [*tabs, f"/jobs/{job['id']}/item?id=item-1"]:
        phone.goto(server.url + address)
        assert phone.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"], address


def test_hasty_hands_label_nothing_and_stale_figures_are_said_to_be_so(server, new_page):
    api, page = server.api, new_page()
    job = api.create_job()
    api.work(job)
    api.results(job)
    page.goto(api.post(f"/v1/sign-in-links?to=/jobs/{job['id']}/review/doubtful", expect=201)["url"])
    # The second half of a double click; then Skip, and a key that is meant for the item after.
    page.evaluate("""() => {
      const sent = { bubbles: true, cancelable: true };
      document.querySelector(".choices button").dispatchEvent(new MouseEvent("click", { ...sent, detail: 2 }));
      for (const key of "s1") document.body.dispatchEvent(new KeyboardEvent("keydown", { ...sent, key }));
    }""")
    expect(page).to_have_url(re.compile(r"\?cursor=1$"))
    assert "overridden" not in {row["status"] for row in api.results(job)}

    page.get_by_role("link", name="Overview").click()
    once_loaded(page.get_by_role("link", name="Open the audit")).press("Shift")
    api.post(f"/v1/jobs/{job['id']}/items", {"items": [{"id": "item-99", "text": "One more"}]})
    expect(page.locator("#overview")).to_contain_text("Time left")
    expect(page.get_by_role("link", name="Open the audit")).to_be_focused()
    page.route(page.url, lambda route: route.fulfill(status=502))
    expect(page.get_by_text("These figures may be out of date")).to_be_visible()


def test_with_many_classes_the_keys_work_from_inside_the_box(server, new_page):
    api, page = server.api, new_page()
    job = api.create_job(20, classes=[f"class {letter}" for letter in "abcdefghijux"], target_error=0.1)
    certify(api, job, 0.5)
    page.goto(api.post(path(job, "audit", "link"))["url"])

    page.keyboard.press("Alt+x")
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert api.get(path(job, "audit"))["certificate"]["unsure"] == 1
    page.wait_for_load_state()
    page.keyboard.press("Alt+u")
    page.wait_for_url(re.compile("redo="))
    page.get_by_label("Class", exact=True).press_sequentially("s x\n")

    expect(page.get_by_text("Saved.")).to_be_visible()
    assert api.get(path(job, "audit"))["certificate"]["unsure"] == 0
