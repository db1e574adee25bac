import pytest

from tests.support.api import DOGS, numbered_items
from tests.support.marks import on_sqlite
from tests.support.quality import (
    direct_labels,
    export,
    import_file,
    job_from_file,
    labels,
    long_table,
    noisily,
    override,
    path,
)


def test_a_small_team_gets_agreement_a_table_of_workers_and_an_export_that_reimports(api):
    job = api.create_job(10, classes=DOGS[:2], columns=["10"] * 3)
    replies = {"ann": "yyyyynnnnn", "bob": "yyyynnnnn-", "cy": "-yyyynnnyn"}
    for worker, letters in replies.items():
        by_item = {f"item-{n}": {"y": True, "n": False}.get(letter) for n, letter in enumerate(letters)}
        api.answer(api.lease(job, worker), lambda task, by_item=by_item: by_item[task["item"]["id"]])

    report, [question] = api.get(path(job, "report")), api.get(path(job, "report", "questions"))["questions"]

    # 14 yeses and 14 noes; two items have two differing pairs each, among three answers.
    expected = {"pairs": 26, "observed": pytest.approx(22 / 26), "alpha": pytest.approx(1 - 2 / (14 * 14 / 27))}
    assert report["agreement"] == expected
    assert question["agreement"] == expected
    assert (question["yes"], question["answers"], question["missing_rate"]) == (DOGS[:1], 30, pytest.approx(2 / 30))
    assert report["class_counts"] == [{"name": name, "items": 5} for name in DOGS[:2]]
    table = [(w["id"], w["answers"], w["missing_answers"]) for w in api.get(path(job, "workers"))["workers"]]
    assert table == [("ann", 10, 0), ("bob", 10, 1), ("cy", 10, 1)]
    assert labels(api, job_from_file(api, export(api, job))) == labels(api, job)


@on_sqlite
@pytest.mark.parametrize("n_items", [0, 3])
def test_a_job_without_answers_has_empty_reports(api, n_items):
    job = api.create_job(n_items)

    report = api.get(path(job, "report"))

    assert (report["answers"], report["accuracy"], report["crowd"], report["unlabelled"]) == (0, None, None, n_items)
    assert api.get(path(job, "report", "questions"))["questions"] == []
    assert api.get(path(job, "workers"), order="accuracy")["workers"] == []
    assert api.get(path(job, "review"), which="tied")["items"] == []


@on_sqlite
def test_a_pilot_prices_the_full_job(api):
    job = job_from_file(api, long_table(direct_labels(300, dict.fromkeys("abcdefg", 0.65))))
    counts = api.get(path(job, "report"))["class_counts"]
    moved = next(item for item, label in labels(api, job).items() if label == counts[0]["name"])
    override(api, job, moved, counts[1]["name"])

    report = api.get(path(job, "report"))

    measured, real = (
        api.post("/v1/plans", {"classes": 4, "crowd": crowd, "answers_per_item": 9})["predicted_error"]
        for crowd in (report["crowd"], {"reliability": 0.65})
    )
    assert measured == pytest.approx(real, rel=0.2)
    assert [new["items"] - old["items"] for old, new in zip(counts, report["class_counts"], strict=True)] == [
        -1,
        1,
        0,
        0,
    ]
    assert [row["text"] for row in api.get(path(job, "report", "questions"))["questions"]] == ["Which class is it?"]


@on_sqlite
def test_an_adaptive_job_has_a_history_and_sums_up_its_composed_questions(api):
    job = api.create_job(30, target_error=0.1)
    api.work(job, noisily(0.8))

    points, shown = api.get(path(job, "report", "history"))["points"], api.show(job)
    questions = api.get(path(job, "report", "questions"))["questions"]

    assert [point["spent"] for point in points] == sorted(point["spent"] for point in points)
    assert (points[-1]["spent"], points[-1]["estimated_error"]) == (shown["spent"], shown["estimated_error"])
    assert "Questions about one class" in [question["text"] for question in questions]
    assert sum(question["answers"] for question in questions) == shown["answers"]


@on_sqlite
def test_workers_who_copy_one_source_are_shown_as_a_group(api):
    rows = direct_labels(300, dict.fromkeys(["ann", "bob", "cy", "dee", "source"], 0.7))
    copies = [(item, f"copier-{n}", label) for item, worker, label in rows if worker == "source" for n in range(3)]
    job = job_from_file(api, long_table(rows + copies))

    groups = {worker["id"]: worker["group"] for worker in api.get(path(job, "workers"))["workers"]}

    assert {name for name, group in groups.items() if group is not None} == {
        "source",
        *(f"copier-{n}" for n in range(3)),
    }
    assert api.get(path(job, "report"))["groups"] == 1


@on_sqlite
@pytest.mark.parametrize(("n_misleading", "is_met"), [(0, True), (8, False), (20, False)])
def test_gold_that_the_whole_crowd_gets_wrong_raises_the_estimate(api, n_misleading, is_met):
    items = numbered_items(100)
    for number, item in enumerate(items[:20]):
        item["gold"] = DOGS[(number + (number < n_misleading)) % 4]
    job = api.create_job(items, target_error=0.05, budget=0)
    import_file(api, job, long_table(direct_labels(100, dict.fromkeys("abcde", 0.8))))

    shown, report = api.show(job), api.get(path(job, "report"))

    assert (report["gold_answered"], shown["target_met"]) == (20, is_met)
    assert report["gold_missed"] == pytest.approx(n_misleading, abs=2)
    assert shown["estimated_error"] > n_misleading / 20 / 3


@on_sqlite
def test_new_items_count_as_wrong_until_they_have_labels(api):
    job = api.create_job(20, target_error=0.1)
    import_file(api, job, long_table(direct_labels(20, dict.fromkeys("abcde", 1))))
    assert api.show(job)["target_met"]

    api.post(path(job, "items"), {"items": numbered_items(5, start=20)})

    shown = api.show(job)
    assert (shown["estimated_error"], shown["target_met"]) == (pytest.approx(0.2, abs=0.01), False)
    api.change(job, target_error=1e-320, expect=422)
