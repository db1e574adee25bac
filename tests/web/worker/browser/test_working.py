"""The page in real Chromium."""

import html
import json
from urllib.parse import parse_qs, urlencode

import pytest

from tests.support.api import DOGS
from tests.support.browser import PHONE, launch_options
from tests.support.server import wait_until
from tests.support.visitor import answers_of, create_link, sees_truly, visits_of
from tests.web.worker.browser.browsing import READY, begin, expect, invitation, picture, press, upload

MARKUP = """<img src=x onerror="document.title='ran'"><script>document.title='ran'</script> &amp; {{ 7*7 }} 犬 🐕"""


@pytest.fixture
def page_without_cookies(playwright, tmp_path):
    """Chromium set to block all cookies, which denies a page localStorage too."""
    preferences = tmp_path / "Default" / "Preferences"
    preferences.parent.mkdir()
    preferences.write_text(json.dumps({"profile": {"default_content_setting_values": {"cookies": 2}}}))
    with playwright.chromium.launch_persistent_context(tmp_path, **launch_options(needs_preferences=True)) as context:
        yield context.new_page()


def job_for_one(api, items=4, **fields):
    return api.create_job(items, max_questions_per_worker=2, **fields)


def answer(frame, press, count):
    """`press` is given "yes" or "no"."""
    for _ in range(count):
        frame.wait_for_selector(READY)
        press(
            "yes"
            if sees_truly({"text": frame.inner_text("#item"), "question": frame.inner_text("#question")})
            else "no"
        )


def by_keyboard(page):
    return lambda word: page.keyboard.press(word[0])


def test_a_worker_finishes_a_job_by_keyboard_with_a_reload_halfway(api, new_page):
    job = job_for_one(api, consent="I take part freely.")
    page = new_page()
    page.goto(job["worker_url"])
    expect(page.get_by_role("heading", name="A few short questions")).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")

    answer(page, by_keyboard(page), 4)
    page.reload()
    expect(page.locator("#count")).to_have_text("4 answers")
    answer(page, by_keyboard(page), 4)

    expect(page.get_by_role("heading", name="This job is finished")).to_be_focused()
    [visit] = visits_of(api, job)
    expect(page.locator("#code")).to_have_text(visit["code"])
    assert [row["label"] for row in api.results(job)] == DOGS
    assert [float(row["seconds"]) > 0 for row in answers_of(api, job)] == [True] * 8
    assert page.context.cookies() == []


def test_a_worker_finishes_by_thumb_on_a_phone_and_can_retry_the_way_back(api, new_page):
    job = job_for_one(api)
    link = create_link(api, job, platform="prolific")
    page = new_page(**PHONE)
    page.route("https://app.prolific.com/**", lambda route: route.fulfill(status=503, body="Try later"))
    url = f"{link['url']}?PROLIFIC_PID=p&STUDY_ID=t&SESSION_ID=s"
    begin(page, url)

    for button in ("#yes", "#no", "#unsure", "#undo"):
        expect(page.locator(button)).to_be_in_viewport(ratio=1)
        assert page.locator(button).bounding_box()["height"] >= 44
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
    answer(page, lambda word: page.tap(f"#{word}"), 4)
    page.reload()
    answer(page, lambda word: page.tap(f"#{word}"), 4)

    for _ in range(2):
        expect(page.locator("#code")).to_have_text(link["completion_code"])
        expect(page.locator("#saved")).to_contain_text("8 answers")
        page.get_by_role("link", name="Return to Prolific").tap()
        expect(page).to_have_url(f"https://app.prolific.com/submissions/complete?cc={link['completion_code']}")
        page.goto(url)
    assert [row["label"] for row in api.results(job)] == DOGS


def test_a_worker_finishes_a_hit_in_a_cross_site_frame_with_cookies_off(api, page_without_cookies, other_site):
    job = job_for_one(api)
    link = create_link(api, job, platform="mturk", submit_to=[other_site.url])
    query = urlencode({"workerId": "A1", "assignmentId": "X", "hitId": "H", "turkSubmitTo": other_site.url})
    host = f'<iframe name="hit" width="700" height="500" src="{html.escape(link["url"] + "?" + query)}"></iframe>'
    other_site.pages["/"] = (200, {"Content-Type": "text/html"}, host.encode())
    page = page_without_cookies

    def open_hit():
        page.goto("about:blank")
        page.goto(other_site.url)
        return page.frame("hit")

    frame = open_hit()
    assert (
        frame.evaluate("() => { try { localStorage.length } catch (error) { return error.name } }") == "SecurityError"
    )
    frame.click("#start")
    answer(frame, by_keyboard(page), 4)
    frame = open_hit()
    wait_until(lambda: api.show(job)["answers"] == 4)
    frame = open_hit()
    expect(frame.locator("#count")).to_have_text("4 of 8")
    answer(frame, lambda word: frame.click(f"#{word}"), 4)

    # The platform loses the first submission.
    for status, text in [(503, "Try later"), (200, "Submitted")]:
        other_site.pages["/mturk/externalSubmit"] = (status, {"Content-Type": "text/html"}, text.encode())
        frame.get_by_role("button", name="Submit HIT").click()
        expect(frame.locator("body")).to_have_text(text)
        frame = open_hit()

    [visit] = visits_of(api, job)
    forms = [parse_qs(body.decode()) for method, _, _, body in other_site.requests if method == "POST"]
    assert forms == [{"assignmentId": ["X"], "code": [visit["code"]]}] * 2
    assert [(row["label"], row["answers"]) for row in api.results(job)] == [(dog, "2") for dog in DOGS]


def test_a_guest_whose_browser_stores_nothing_is_the_same_worker_after_a_reload(api, page_without_cookies):
    job = job_for_one(api, 20)
    page = begin(page_without_cookies, job["worker_url"])
    answer(page, by_keyboard(page), 2)
    page.reload()
    expect(page.locator("#count")).to_have_text("2 answers")
    assert [visit["answers"] for visit in visits_of(api, job)] == [2]


def test_markup_shows_as_text(api, new_page):
    questions = [{"text": MARKUP, "yes": yes, "hint": MARKUP} for yes in (DOGS[:2], DOGS[::2])]
    fields = {"questions": questions, "answers_per_item": 2, "instructions": MARKUP, "consent": MARKUP}
    job = api.create_job([{"id": "a", "text": MARKUP}], **fields)
    page = new_page()

    page.goto(f"{job['worker_url']}?assignmentId=ASSIGNMENT_ID_NOT_AVAILABLE")
    expect(page.get_by_text(MARKUP, exact=True)).to_have_count(5)
    page.goto(create_link(api, job, platform="invitation", name=MARKUP)["url"])
    expect(page.locator("#intro").get_by_text(MARKUP, exact=True)).to_have_count(3)
    page.click("#start")

    for part in ("#item", "#question", "#hint"):
        expect(page.locator(part)).to_have_text(MARKUP)
    expect(page.locator("main img, main script")).to_have_count(0)
    assert page.title() != "ran"


def test_undo_takes_back_an_answer_before_it_is_sent(api, new_page):
    job = api.create_job(4)
    page = begin(new_page(), invitation(api, job))
    shown = page.inner_text("#item")

    page.keyboard.press("y")
    expect(page.locator("#undo")).to_contain_text("Undo “Yes”")
    page.keyboard.press("u")
    expect(page.locator("#item")).to_have_text(shown)
    press(page, "c")
    page.get_by_role("button", name="Finish").click()

    expect(page.locator("#saved")).to_contain_text("1 answer is saved")
    assert [(row["item"][-1], row["answer"]) for row in answers_of(api, job)] == [(shown[-1], "")]
    page.get_by_role("button", name="Answer more").click()
    page.wait_for_selector(READY)


def test_answers_outlive_a_dropped_connection_a_closed_tab_and_lost_replies(api, new_page):
    job = job_for_one(api)
    url = invitation(api, job)
    page = begin(new_page(), url)
    context = page.context

    context.set_offline(True)
    answer(page, by_keyboard(page), 5)
    expect(page.get_by_role("alert")).to_contain_text("No connection")
    page.close()
    assert api.show(job)["answers"] < 5
    context.set_offline(False)

    page = context.new_page()
    page.route("**/turn", lambda route: (route.fetch(), route.abort()), times=1)
    page.goto(url)
    expect(page.locator("#count")).to_have_text("5 answers")
    answer(page, by_keyboard(page), 3)

    expect(page.locator("#saved")).to_contain_text("8 answers")
    expect(page.get_by_role("alert")).to_be_hidden()
    assert [(row["label"], row["answers"]) for row in api.results(job)] == [(dog, "2") for dog in DOGS]


def test_an_answer_that_can_never_be_taken_does_not_hold_up_the_rest(api, new_page):
    """As after the service is restored from a backup, which has never heard of the task."""
    job = job_for_one(api)
    page = begin(new_page(), invitation(api, job))
    page.evaluate("import('/work/assets/outbox.js').then(({ outbox }) => outbox.add({ task: '999-0', answer: true }))")

    answer(page, by_keyboard(page), 8)

    expect(page.locator("#saved")).to_contain_text("8 answers")


def test_pictures_are_loaded_ahead_and_examples_are_shown(api, new_page):
    examples = ["/media/examples/small.png", "/media/examples/not-uploaded.png"]
    questions = [{"text": "Is it?", "yes": yes, "example_urls": examples} for yes in (DOGS[:2], DOGS[::2])]
    job = api.create_job([], questions=questions, answers_per_item=2)
    upload(api, job, picture(0), "image/png", example="small.png")
    items = [{"id": n, "image_url": upload(api, job, picture(n), "image/png")} for n in (1, 2, 3)]
    api.post(f"/v1/jobs/{job['id']}/items", {"items": items})
    page = begin(new_page(**PHONE), invitation(api, job))
    page.wait_for_function(
        "() => performance.getEntriesByType('resource').filter(r => /media/.test(r.name)).length >= 4"
    )

    page.context.set_offline(True)
    page.tap("#yes")

    expect(page.locator("#item img")).to_have_js_property("naturalWidth", 1200)
    expect(page.locator("#item img")).to_be_in_viewport(ratio=1)
    expect(page.locator("#examples img")).to_have_js_property("naturalWidth", 1200)
    page.keyboard.press("z")
    expect(page.locator("#zoomed")).to_have_js_property("src", page.locator("#item img").evaluate("img => img.src"))
    page.keyboard.press("Escape")
    page.tap("#examples button")
    expect(page.locator("#zoomed")).to_be_visible()


def test_an_upload_never_runs_as_a_page(api, new_page):
    url = upload(api, api.create_job(), picture(0, (2, 2)) + b"<script>document.title = 'ran'</script>", "image/png")
    page = new_page().context.new_page()
    headers = page.goto(str(api.client.base_url.join(url))).headers
    assert page.evaluate("[document.contentType, document.scripts.length, origin]") == ["image/png", 0, "null"]
    assert headers["x-content-type-options"] == "nosniff"


def test_a_consent_text_added_midway_is_shown_and_can_be_declined(api, new_page):
    job = api.create_job(20)
    page = begin(new_page(), invitation(api, job))
    api.change(job, consent="A new text.")
    answer(page, by_keyboard(page), 1)

    expect(page.get_by_text("A new text.")).to_be_visible()
    page.get_by_role("button", name="I do not agree").click()

    expect(page.locator("#saved")).to_contain_text("1 answer")
    assert (visits_of(api, job)[0]["consented_at"], api.show(job)["leased_tasks"]) == (None, 0)


def test_a_waiting_worker_goes_on_by_herself_when_the_job_resumes(api, new_page):
    job = api.create_job()
    page = begin(new_page(), job["worker_url"])
    page.clock.install()
    api.post(f"/v1/jobs/{job['id']}/pause")
    page.reload()
    expect(page.get_by_role("heading", name="This job is paused")).to_be_visible()

    api.post(f"/v1/jobs/{job['id']}/resume")
    page.clock.fast_forward(15_000)

    expect(page.locator(READY)).to_be_visible()
