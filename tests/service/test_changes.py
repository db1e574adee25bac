"""Changing the classes and questions of a job that is under way."""

import pytest

from tests.support.api import DOGS, numbered_items, true_class
from tests.support.choices import WHOLE_LIST, ask  # noqa: F401
from tests.support.hits import QUESTIONS, new_round, result, send_results
from tests.support.marks import on_sqlite
from tests.support.missing_class import People, run
from tests.support.pay import paid_job

PUG = {"add_classes": [{"name": "Pug"}]}


def change(api, job, expect=200, **body):
    return api.post(f"/v1/jobs/{job['id']}/changes", body, expect=expect)


def labels(api, job):
    return {row["item"]: row["label"] for row in api.results(job)}


def people(settles, n_items=480):
    names = [f"class {number}" for number in range(12)]
    similar = {name: [names[(n + step) % 12] for step in (1, 11, 2)] for n, name in enumerate(names)}
    return People({f"item-{n}": names[n % 12] for n in range(n_items)}, similar, settles=settles)


@pytest.mark.long
@on_sqlite
def test_a_class_that_is_added_halfway_is_found_at_little_more_than_the_usual_cost(api):
    costs = []
    for settles in (0.25, 1.0):
        whole = run(api, people(settles, 720), "class 5")
        late = run(api, people(settles, 720), "class 5", added_after=whole.answers // 2)
        assert late.error <= 1.3 * 0.05
        assert late.recall >= 0.75
        costs.append(late.seconds / whole.seconds)
    assert sum(costs) / len(costs) <= 1.3  # one job's cost varies by a tenth from run to run


@on_sqlite
def test_a_complete_job_reopens_for_the_items_that_an_added_class_may_hold(api):
    late = run(api, people(1.0, n_items=180), "class 5", added_after=10**6, choices=False)
    assert late.recall >= 0.5  # of 15, by yes/no from people who are drawn to the nearest class
    assert late.error <= 1.3 * 0.05
    assert late.estimated_error >= (1 - late.recall) / 12 / 3  # a twelfth of the items are of the class


@on_sqlite
def test_an_items_confidence_allows_for_an_added_class_as_the_jobs_error_does(api):
    job = api.create_job(80, target_error=0.05)
    api.work(job)
    change(api, job, **PUG)
    doubts = [1 - float(row["confidence"]) for row in api.results(job)]
    assert min(doubts) > 0.15  # one class in five, and nobody has looked yet
    assert sum(doubts) / 80 == pytest.approx(api.show(job)["estimated_error"], abs=0.001)


def test_merging_costs_no_answers_and_carries_the_managers_labels(api):
    items = [*numbered_items(40), {"id": "item-43", "gold": "Saluki"}, {"id": "item-41", "prior": {"Mastiff": 0.9}}]
    job = api.create_job(items, target_error=0.02)
    path = f"/v1/jobs/{job['id']}"
    api.work(job)
    api.send("PUT", f"{path}/overrides/item-0", {"label": "Maltese"})
    drawn = [item["id"] for item in api.post(f"{path}/audit", {"size": 10})["pending"]]
    api.post(f"{path}/audit/labels", {"labels": [{"item": item, "label": true_class(item)} for item in drawn]})
    before, answers = labels(api, job), api.show(job)["answers"]

    outcome = change(api, job, merge_classes={"Mixed": ["Mastiff", "Pekingese"]})

    assert (outcome["classes"], outcome["answers"]) == (["Mixed", "Maltese", "Saluki"], 0)
    merged, after = {item: "Mixed" if name in DOGS[:2] else name for item, name in before.items()}, labels(api, job)
    assert after["item-0"] == "Maltese"
    assert len(after.items() - merged.items()) <= 1  # the refit may turn an item that was left in doubt
    assert (api.work(job), api.show(job)["answers"], api.get(f"{path}/audit")["wrong"]) == ("complete", answers, 0)
    gold, with_prior = api.get(f"{path}/items")["items"][-2:]
    assert (gold["gold"], with_prior["prior"]) == ("Saluki", pytest.approx({"Mixed": 0.9 + 0.1 / 3}))
    assert [made["summary"] for made in api.get(f"{path}/changes")["changes"]] == [outcome["summary"]]


def test_only_the_items_of_a_retired_class_are_labelled_again(api):
    pay = paid_job(
        api, [*numbered_items(80), {"id": "item-81", "gold": "Mastiff"}], {"target_error": 0.02}, price="0.1"
    )
    job = pay.job
    api.work(job)
    before = api.show(job)
    quote = change(api, job, retire_classes=["Mastiff"], dry_run=True)
    assert api.show(job) == before
    assert quote["items_asked_again"] in (20, 21)
    assert float(quote["cost"]) == pytest.approx(0.1 * quote["answers"])
    assert quote["warnings"] == ["Gold items of a retired class lose your label: 1."]

    change(api, job, retire_classes=["Mastiff"])
    now = {item: true_class(item).replace("Mastiff", "Saluki") for item in labels(api, job)}
    assert api.work(job, lambda task: now[task["item"]["id"]] in task["question"]["yes"]) == "complete"

    assert len(labels(api, job).items() - now.items()) <= 0.02 * len(now)  # the job's target
    assert api.show(job)["answers"] - before["answers"] <= quote["most_answers"]


def test_an_open_lease_keeps_its_list_its_meaning_and_its_pay(api, ask):  # noqa: F811
    ask(WHOLE_LIST)
    pay = paid_job(api, 4, {"target_error": 0.05}, price="1")
    job, asking = pay.job, {"worker": "ann", "choices": True}
    lease = api.post(f"{pay.job_path}/assignments", asking)
    change(api, job, retire_classes=["Pekingese"], edit_classes={"Maltese": {"name": "Bichon"}}, **PUG)
    change(api, job, add_classes=[{"name": "Collie"}, {"name": "Husky"}])
    assert api.post(f"{pay.job_path}/assignments", asking) == lease

    replies = [{"option": 3}, {"class": "Maltese"}, {"class": "Bichon"}, {"class": "Pug"}]
    answers = [{"task": task["id"], **reply} for task, reply in zip(lease["tasks"], replies, strict=True)]
    assert api.post(f"/v1/assignments/{lease['id']}/answers", {"answers": answers})["recorded"] == 4

    assert list(labels(api, job).values())[:3] == ["Saluki", "Bichon", "Bichon"]
    story = api.get(f"{pay.job_path}/results/item-1")
    assert [(step["answer"], step["agrees"]) for step in story["steps"]] == [("Maltese", True)]
    likeliest = [one["label"] for one in api.get(f"{pay.job_path}/results/item-3")["candidates"][:3]]
    assert set(likeliest) == {"Pug", "Collie", "Husky"}
    assert pay.figures("owed") == ("4.60",)


@on_sqlite
def test_a_lease_is_handed_out_again_after_its_question_is_retired(api):
    job = api.create_job(8, questions=QUESTIONS, target_error=0.05)
    lease = api.lease(job, worker="ann")
    texts = [question["text"] for question in QUESTIONS]
    change(api, job, retire_questions=texts)
    assert api.lease(job, worker="ann") == lease


def test_a_hit_that_is_out_is_read_by_the_questions_that_it_showed(api):
    job = api.create_job(8, questions=QUESTIONS, target_error=0.05, choices=False)
    hits = new_round(api, job)
    added = {"text": "Is it a giant?", "yes": ["Mastiff"]}
    change(api, job, retire_questions=[QUESTIONS[0]["text"]], add_questions=[added])
    assert api.table(f"/v1/jobs/{job['id']}/rounds/1/input") == hits
    send_results(api, job, [result(hit, f"W{number}") for number, hit in enumerate(hits)])
    rows = api.table(f"/v1/jobs/{job['id']}/answers")
    assert len(rows) >= 8
    assert all((true_class(row["item"]) in row["yes"]) == (row["answer"] == "yes") for row in rows)


def test_an_export_speaks_of_todays_classes_and_can_be_imported_again(api):
    job = api.create_job(24, target_error=0.02)
    api.work(job)
    change(api, job, merge_classes={"Toy": ["Pekingese", "Maltese"]}, edit_classes={"Saluki": {"name": "Hound"}})
    export = api.send("GET", f"/v1/jobs/{job['id']}/answers").content
    assert len(api.table(f"/v1/jobs/{job['id']}/answers")) == api.show(job)["answers"]
    assert api.post(f"/v1/jobs/{job['id']}/imports", content=export)["imported"] == 0
    copy = api.create_job(0, classes=["Toy", "Mastiff", "Hound"], target_error=0.02)
    api.post(f"/v1/jobs/{copy['id']}/imports", content=export)
    assert labels(api, copy) == labels(api, job)


@on_sqlite
def test_a_trees_questions_follow_its_classes(api):
    tree = {"toy": ["Pekingese", "Maltese"], "large": ["Mastiff", "Saluki"]}
    job = api.create_job(8, taxonomy={"tree": tree}, target_error=0.05)
    added = [{"name": "Pug", "yes_to": ["Is it a kind of toy?"]}]
    change(api, job, add_classes=added, edit_classes={"Maltese": {"name": "Bichon"}})
    asked = {one["text"]: one["yes"] for one in api.get(f"/v1/jobs/{job['id']}/questions")["questions"]}
    assert asked["Is it a kind of toy?"] == ["Pekingese", "Bichon", "Pug"]
    assert (asked["Is it Bichon?"], asked["Is it Pug?"]) == (["Bichon"], ["Pug"])


def test_a_fixed_job_takes_what_its_code_can_bear(api):
    job = api.create_job(8, columns=["1010", "1100", "1001"])
    api.answer(api.lease(job))
    change(api, job, retire_classes=["Pekingese"], edit_classes={"Saluki": {"name": "Hound"}})
    now = {f"item-{n}": ["Mastiff", "Mastiff", "Maltese", "Hound"][n % 4] for n in range(8)}
    assert api.work(job, lambda task: now[task["item"]["id"]] in task["question"]["yes"]) == "complete"
    assert api.show(job)["plan"]["columns"] == ["010", "100", "001"]
    assert [label for item, label in labels(api, job).items() if true_class(item) != "Pekingese"] == 2 * [
        *("Mastiff", "Maltese", "Hound")
    ]


@on_sqlite
@pytest.mark.parametrize(
    ("fields", "body", "status", "cause"),
    [
        ({}, {"add_classes": [{"name": "Saluki"}]}, 422, "in use: Saluki"),
        ({}, {"edit_classes": {"Mastiff": {"name": "Saluki"}}}, 422, "in use: Saluki"),
        ({}, {"add_classes": [{"name": "Pug", "title": "Saluki"}]}, 422, "same title"),
        ({}, {"retire_classes": ["Pug"]}, 422, "unknown class 'Pug'"),
        ({}, {"retire_classes": DOGS[1:]}, 422, "from 2 to"),
        ({}, {"merge_classes": {"Any": DOGS[:2]}, "retire_classes": DOGS[:1]}, 422, "names twice: Pekingese"),
        ({}, {}, 422, "changes nothing"),
        ({}, {"retire_questions": ["Is it?"]}, 422, "no questions that read"),
        ({"questions": QUESTIONS[:2]}, PUG, 422, "Saluki = Pug"),
        ({"questions": QUESTIONS[:2]}, {"retire_questions": [QUESTIONS[0]["text"]]}, 422, "no question tells"),
        ({"questions": QUESTIONS}, {"add_questions": QUESTIONS[2:]}, 422, "text is in use"),
        ({"columns": ["1010", "1100"]}, PUG, 409, "asks no item again"),
        ({"columns": ["1010", "1100", "0001"]}, {"retire_classes": ["Saluki"]}, 409, "'Is it Saluki?' could no"),
    ],
)
def test_a_change_that_cannot_be_made_is_refused_with_the_cause(api, fields, body, status, cause):
    job = api.create_job(**fields, **({} if "columns" in fields else {"target_error": 0.05}))
    before = api.show(job)
    assert cause.replace("'", "") in change(api, job, status, **body)["detail"].replace("'", "")
    assert (api.show(job), api.get(f"/v1/jobs/{job['id']}/changes")["changes"]) == (before, [])


@on_sqlite
def test_a_change_that_is_sent_twice_is_made_once(api):
    job, key = api.create_job(target_error=0.05), {"Idempotency-Key": "once"}
    first, second = (api.post(f"/v1/jobs/{job['id']}/changes", PUG, headers=key) for _ in range(2))
    assert first == second
    assert api.show(job)["classes"] == [*DOGS, "Pug"]


@on_sqlite
def test_a_certificate_outlives_a_new_name_and_lapses_with_new_classes(api):
    job = api.create_job(40, target_error=0.02)
    path = f"/v1/jobs/{job['id']}/audit"
    api.work(job)
    audit = api.post(path, {"certify": 0.2})
    while audit["pending"]:
        given = [{"item": item["id"], "label": true_class(item["id"])} for item in audit["pending"]]
        audit = api.post(f"{path}/labels", {"labels": given})
    change(api, job, edit_classes={"Saluki": {"name": "Hound"}})
    assert api.show(job)["certificate"] == "certified"
    assert "lapses" in change(api, job, merge_classes={"Mixed": DOGS[:2]})["warnings"][0]
    assert api.show(job)["certificate"] == "lapsed"
    assert api.post(path, {"certify": 0.2})["certificate"]["mended"] == 0
