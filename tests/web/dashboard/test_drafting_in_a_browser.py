import pytest

from tests.support.accessibility import serious_violations
from tests.support.browser import once_loaded
from tests.web.dashboard.browsing import SCREENS, picture

expect = pytest.importorskip("playwright.sync_api").expect


def sign_in(page, api, to):
    page.goto(api.post(f"/v1/sign-in-links?to={to}", expect=201)["url"])


@pytest.mark.long
@pytest.mark.parametrize("screen", SCREENS)
def test_one_person_drops_a_folder_loses_nothing_on_the_way_and_starts_labelling(server, new_page, tmp_path, screen):
    api, page, sent = server.api, new_page(**SCREENS[screen]), []
    page.on("request", lambda request: sent.append(request.url) if "stamp=" in request.url else None)
    (folder := tmp_path / "pets").mkdir()
    for name, content in {"a.png": picture(), "b.png": picture("blue"), "c.png": b"cut short"}.items():
        (folder / name).write_bytes(content)
    sign_in(page, api, "/plan")
    classes = page.get_by_label("One on each line", exact=True)

    classes.fill("cat\ndog")
    page.goto(page.url.partition("/plan")[0])  # before there was time to save
    page.go_back()
    page.get_by_text("Describe the 2 classes").click()
    page.locator("#class-1 summary").click()
    page.get_by_label("Description").first.fill("Has whiskers")
    page.get_by_label("Choose a folder").set_input_files(folder)
    expect(page.get_by_text("2 items found")).to_be_visible()
    expect(page.get_by_label("Files set aside")).to_contain_text("pets/c.png")
    expect(page.get_by_role("img", name="The first item")).to_have_js_property("naturalWidth", 8)
    assert serious_violations(page) == {}

    (folder / "c.png").write_bytes(picture("green"))
    page.get_by_label("Choose a folder").set_input_files(folder)
    expect(page.get_by_text("3 items found")).to_be_visible()
    assert len(sent) == 4

    page.context.clear_cookies()
    classes.fill("felid\ndog")
    page.get_by_label("API key").fill(server.key)
    page.keyboard.press("Enter")
    expect(classes).to_have_value("felid\ndog")
    expect(page.get_by_label("Description").first).to_have_value("Has whiskers")
    expect(page.get_by_text("3 items found")).to_be_visible()

    once_loaded(page.get_by_role("button", name="Start labelling")).click()
    page.click("#start")
    expect(page.locator("#item img")).to_be_visible()
    [job] = api.get("/v1/jobs")["jobs"]
    assert (job["name"], job["items"]) == ("felid, dog", 3)


def test_a_dropped_table_waits_for_its_columns_and_an_upload_outlasts_a_lost_connection(server, new_page):
    api, page = server.api, new_page()
    job = api.create_job(0)
    sign_in(page, api, f"/jobs/{job['id']}/add")
    page.route("**/files?*", lambda route: route.abort(), times=1)
    dropped = page.evaluate_handle("""() => {
      const transfer = new DataTransfer();
      transfer.items.add(new File(["key,left,right\\nk1,one,two"], "rows.csv"));
      return transfer;
    }""")
    page.dispatch_event(".drop-zone", "drop", {"dataTransfer": dropped})
    expect(page.get_by_role("alert")).to_contain_text("should workers see?")
    page.get_by_label("Text", exact=True).select_option("right")
    page.get_by_label("Id", exact=True).select_option("key")
    expect(page.locator(".as-seen")).to_contain_text("two")
    page.get_by_role("button", name="Add the items").dblclick()
    expect(page.get_by_text("The items are added")).to_be_visible()
    assert [(item["id"], item["text"]) for item in api.get(f"/v1/jobs/{job['id']}/items")["items"]] == [("k1", "two")]


def test_a_refused_import_keeps_its_file_and_a_reload_makes_no_second_key(server, new_page, tmp_path):
    api, page, file = server.api, new_page(), tmp_path / "answers.csv"
    file.write_text("item,who_did_it,label\n1,a,cat\n2,a,dog\n")
    sign_in(page, api, "/import")
    page.get_by_label("File of answers").set_input_files(file)
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("alert")).to_contain_text("“Worker”")
    page.get_by_label("Worker", exact=True).fill("who_did_it")
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("2 answers imported")).to_be_visible()

    page.get_by_role("link", name="Keys").click()
    page.get_by_label("Name").fill("Lab")
    page.get_by_role("button", name="Create key").click()
    expect(page.get_by_label("The new key")).to_be_visible()
    page.wait_for_load_state()
    assert page.reload().request.method == "GET"
    expect(page.get_by_role("button", name="Revoke")).to_have_count(1)
