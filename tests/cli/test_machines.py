import csv
import json

import numpy as np

from tests.support.api import DOGS, numbered_items


def test_aggregate_learns_from_the_items_and_labels_those_that_nobody_answered(crowdcode, tmp_path):
    rng, truth = np.random.default_rng(0), np.arange(400) % 4
    vectors = np.eye(4)[truth] + 0.2 * rng.normal(size=(400, 4))
    items, answers, labels = (tmp_path / name for name in ("items.jsonl", "answers.csv", "labels.csv"))
    items.write_text("".join(json.dumps({"id": n, "embedding": row}) + "\n" for n, row in enumerate(vectors.tolist())))
    said = np.where(rng.random((2, 300)) < 0.7, truth[:300], rng.integers(4, size=(2, 300)))
    votes = [f"{n},w{(n + turn) % 7},{DOGS[said[turn, n]]}\n" for turn in (0, 1) for n in range(300)]
    answers.write_text("item,worker,label\n" + "".join(votes))

    def rows_and_error(*options):
        assert crowdcode("aggregate", answers, "--output", labels, *options).code == 0
        rows = list(csv.DictReader(labels.read_text().splitlines()))
        return rows, np.mean([row["label"] != DOGS[truth[int(row["item"])]] for row in rows])

    rows, error = rows_and_error("--items", items)
    assert error < 0.06 < 0.15 < rows_and_error()[1]
    assert [row["status"] for row in rows] == ["labelled"] * 300 + ["predicted"] * 100


def test_predictions_are_added_shown_and_deleted(crowdcode, client, tmp_path):
    job = client.create_job(name="Dogs", classes=DOGS, items=numbered_items(3), budget=0)
    (file := tmp_path / "predictions.csv").write_text("item,label\nitem-0,Saluki\nitem-1,Maltese\n")
    assert "added: 2" in crowdcode("predictions", "add", job.id, file, "--model", "v1").out
    assert client.add_predictions(job.id, "v2", [{"item": "item-2", "label": "Mastiff"}]) == 1
    assert [result.label for result in client.results(job.id)] == ["Saluki", "Maltese", "Mastiff"]

    crowdcode("predictions", "delete", job.id, "--model", "v2")
    shown = crowdcode("machines", job.id).out
    assert ("v1" in shown, "v2" in shown) == (True, False)
