import html
import re

import pytest

from crowdcode.web.dashboard import drafts
from tests.support.api import DOGS
from tests.support.marks import on_sqlite
from tests.web.dashboard.browsing import words

pytestmark = on_sqlite

FORM = {"classes": "\r\n".join(DOGS), "target_error": "7", "reliability": "80", "name": "Dogs", "strategy": "fixed"}
TREE = "path\ntoy/Pekingese\ntoy/Maltese\nlarge/Mastiff\nlarge/Saluki\n"


def wording_fields(page):
    return {html.unescape(text): name for name, text in re.findall(r'name="(wording-\w+)" value="(.*?)"', page.text)}


def launched(api):
    [job] = api.get("/v1/jobs")["jobs"]
    return api.show(job), api.get(f"/v1/jobs/{job['id']}/questions")["questions"]


def test_the_page_shows_the_apis_plan_and_launches_it_once(api, admin):
    form = FORM | {"items": "one\r\n\r\ntwo", "price": "0.02", "fee": "25", "attempt": "the-same"}
    plan = api.post("/v1/plans", {"classes": DOGS, "crowd": {"reliability": 0.8}, "target_error": 0.07})
    size = plan["answers_per_item"]
    assert f"{size} answers per item {2 * size} answers · {0.05 * size:.2f} USD" in words(admin.post("/plan", **form))
    assert api.get("/v1/jobs")["jobs"] == []

    admin.post("/plan/launch", **form)
    admin.post("/plan/launch", **form)
    job, _ = launched(api)
    assert (job["plan"]["columns"], job["target_error"], job["items"]) == (plan["columns"], 0.07, 2)
    assert api.get(f"/v1/jobs/{job['id']}/pay")["terms"]["fee"] == "0.25"


@pytest.mark.parametrize(
    ("pasted", "classes"),
    [
        ("name\r\n\r\n Refund, partial \r\n[spam]\t", ["name", "Refund, partial", "[spam]"]),
        ("cat, dog,", ["cat", "dog"]),
        ("class\tflies\r\ncat\tno\r\nowl\tyes", ["cat", "owl"]),
    ],
)
def test_pasted_classes_are_read_as_they_were_meant(api, admin, pasted, classes):
    admin.post("/plan/launch", **FORM | {"classes": pasted})
    assert launched(api)[0]["classes"] == classes


def test_a_taxonomys_questions_are_asked_in_the_managers_words(api, admin):
    form, files = FORM | {"classes": ""}, {"taxonomy_file": ("dogs.csv", TREE)}
    fields = wording_fields(admin.post("/plan", files=files, **form))
    first, *others = fields
    admin.post("/plan/launch", files=files, **form, **{fields[first]: "Is it tiny?"})
    assert [question["text"] for question in launched(api)[1]] == ["Is it tiny?", *others]


def test_composed_questions_can_be_kept_and_reworded_until_the_classes_change(api, admin):
    keep = re.search(r'name="keep"\s+value="(.*?)"', admin.post("/plan", **FORM).text)[1]
    assert not wording_fields(admin.post("/plan", **FORM | {"classes": "a\nb\nc\nd"}, keep=keep))
    text, field = next(iter(wording_fields(admin.post("/plan", **FORM, keep=keep)).items()))
    admin.post("/plan/launch", **FORM, keep=keep, **{field: "Is it fluffy?"})
    question = launched(api)[1][0]
    assert (question["text"], question["yes"]) == ("Is it fluffy?", [name for name in DOGS if name in text])


def test_a_mistake_is_named_the_input_is_kept_and_nothing_is_made(api, admin):
    files = {"items_file": ("items.csv", "id,text,gold\n1,a,Saluki\n2,b,Poodle\n")}
    page = admin.post("/plan/launch", files=files, **FORM, instructions="Look closely", expect=422)
    assert "Items, number 2, gold: unknown class 'Poodle'" in words(page)
    assert "Look closely</textarea>" in page.text
    assert 'value="80"' in page.text
    assert api.get("/v1/jobs")["jobs"] == []


def test_a_target_that_no_fixed_code_reaches_is_said_to_be_so(admin):
    assert "no better than chance" in words(admin.post("/plan", **FORM | {"reliability": "25"}))


@pytest.mark.parametrize("field", ["target_error", "missing"])
def test_a_percentage_is_refused_in_percent(admin, field):
    assert "from 0 to below 100" in words(admin.post("/plan", **FORM | {field: "100"}, expect=422))


def test_a_launch_with_too_many_items_says_what_to_do(admin, monkeypatch):
    monkeypatch.setattr(drafts, "MAX_ITEMS_PER_REQUEST", 2)
    page = admin.post("/plan/launch", **FORM, items="a\nb\nc", expect=422)
    assert "at most 2. Launch with none, and add the whole file" in words(page)
    admin.post("/plan/launch", **FORM | {"reliability": "100"}, items="a\nb")
