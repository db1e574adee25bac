"""Each sample export against an independent reading of it. The samples are synthetic; only their structure is real."""

import json
from collections import Counter

import pytest

from crowdcode.core.decoding import decode
from tests.formats.files import EXPORTS, export

EXPECTED = json.loads((EXPORTS / "expected.json").read_text(encoding="utf-8"))
REASONS = {
    "rejected": "rejected",
    "missing": "missing",
    "skipped": "skipped",
    "superseded": "superseded",
    "invalid": "invalid",
    "other_workflow": "other_workflow",
    "separator_rows": "empty",
    "gold_answers": "control",
    "unannotated_rows": "unassigned",
}


@pytest.mark.parametrize("name", EXPECTED)
def test_votes_items_and_gold(name):
    file, expected = export(name), EXPECTED[name]

    assert Counter((vote.item, vote.worker, vote.answer) for vote in file.votes()) == Counter(
        map(tuple, expected["votes"])
    )
    assert sorted(file.item_ids) == sorted(expected["items"])
    assert file.gold == expected.get("gold", {})


@pytest.mark.parametrize("name", EXPECTED)
def test_every_dropped_answer_has_its_reason(name):
    account, expected = export(name).account, EXPECTED[name]
    dropped = {ours: expected[theirs] for theirs, ours in REASONS.items() if theirs in expected}
    if "gold" in expected:
        dropped["reference"] = len(expected["gold"])

    assert (account.rows, account.votes) == (expected["records"], expected["n_votes"])
    assert account.dropped == dropped
    assert account.wrong_controls == expected.get("gold_wrong", 0)


@pytest.mark.parametrize("name", EXPECTED)
def test_majority_gives_the_plurality_label_and_reports_ties(name):
    file, expected = export(name), EXPECTED[name]

    for row in file.label_rows(decode(file.answers, "majority")):
        top = expected["items"][row.item]["top"]
        if row.item in file.gold:
            assert (row.label, row.status) == (file.gold[row.item], "gold")
        else:
            assert row.label in (top or [None])
            assert row.status == {0: "unanswered", 1: "labelled"}.get(len(top), "tied")
