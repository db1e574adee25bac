"""Seeded walks that mix every change with leases, late answers, refits and payouts.

Workers are truthful about the classes that their task showed. So whatever has changed since, each answer must still
agree with its item's class, and be paid once.
"""

import json
from decimal import Decimal
from itertools import count
from random import Random

import pytest

from tests.support.pay import paid_job

LEASE_SECONDS = 1_000


class Walk:
    def __init__(self, api, seed, pass_time):
        self.api, self.random, self.pass_time = api, Random(seed), pass_time
        self.names = (f"c{number}" for number in count())
        self.classes = [next(self.names) for _ in range(5)]
        self.truth = {f"i{number}": self.classes[number % 5] for number in range(15)}
        self.version = dict.fromkeys(self.truth, 0)
        self.moved = set()
        """The items that an added or retired class has given another class than workers saw."""
        self.has_questions = seed % 2
        asked = [{"text": f"Like {name}?", "yes": [name]} for name in self.classes] if self.has_questions else None
        fields = {"classes": self.classes, "questions": asked, "target_error": 0.02, "lease_seconds": LEASE_SECONDS}
        self.pay = paid_job(api, [{"id": item, "text": "0"} for item in self.truth], fields, price="1")
        self.path, self.held, self.given = self.pay.job_path, {}, []
        self.earned, self.paid, self.n_changes = Decimal(0), Decimal(0), 0

    def lease(self, worker=None, size=None):
        asking = {"worker": worker or f"w{self.random.randrange(20)}", "size": size or self.random.randint(1, 8)}
        lease = self.api.post(f"{self.path}/assignments", asking | {"choices": self.random.random() < 0.6})
        if lease["id"] and lease["id"] not in self.held:
            self.held[lease["id"]] = [self.reply(task) for task in lease["tasks"]]
        assert all(task["item"]["text"] == str(self.version[task["item"]["id"]]) for task in lease["tasks"])
        return lease["reason"]

    def reply(self, task):
        item, question = task["item"]["id"], task["question"]
        if options := [option["classes"] for option in question.get("options") or []]:
            option = next((n for n, names in enumerate(options) if self.truth[item] in names), len(options) - 1)
            reply, n_named = {"option": option}, sum(map(len, options))
        else:
            reply, n_named = {"answer": self.truth[item] in question["yes"]}, 1
        return {"task": task["id"], **reply}, (item, self.version[item]), n_named

    def answer(self):
        if waiting := [assignment for assignment, tasks in self.held.items() if tasks]:
            assignment = self.random.choice(waiting)
            tasks, cut = self.held[assignment], self.random.randint(1, 8)
            sent, self.held[assignment] = tasks[:cut], tasks[cut:]
            for recorded in (len(sent), 0):
                body = {"answers": [reply for reply, *_ in sent]}
                assert self.api.post(f"/v1/assignments/{assignment}/answers", body)["recorded"] == recorded
            self.given += [about for _, about, _ in sent]

    def change(self, heirs=None, **body):
        self.classes = self.api.post(f"{self.path}/changes", body)["classes"]
        self.truth = {item: (heirs or {}).get(name, name) for item, name in self.truth.items()}
        self.n_changes += 1

    def question_for(self, name):
        return [{"text": f"Like {name}?", "yes": [name]}] if self.has_questions else []

    def add_class(self):
        name = next(self.names)
        self.change(add_classes=[{"name": name}], add_questions=self.question_for(name))

    def rename(self):
        old, new = self.random.choice(self.classes), next(self.names)
        self.change({old: new}, edit_classes={old: {"name": new}})

    def merge(self):
        if len(self.classes) > 3:
            members, name = self.random.sample(self.classes, 2), next(self.names)
            self.change(
                dict.fromkeys(members, name), merge_classes={name: members}, add_questions=self.question_for(name)
            )

    def retire(self):
        if len(self.classes) > 3:
            old, heir = self.random.sample(self.classes, 2)
            self.moved |= {item for item, name in self.truth.items() if name == old}
            self.change({old: heir}, retire_classes=[old])

    def change_question(self):
        if self.has_questions:
            old, text = self.random.choice(self.api.get(f"{self.path}/questions")["questions"]), next(self.names)
            if self.random.random() < 0.5:
                self.change(edit_questions={old["text"]: {"text": text}})
            else:
                self.change(retire_questions=[old["text"]], add_questions=[{"text": text, "yes": old["yes"]}])

    def edit_item(self):
        item, kind = self.random.choice(list(self.truth)), self.random.choice(["text", "gold", "remove"])
        path = f"{self.path}/items/{item}"
        if kind == "gold" and self.api.get(f"{self.path}/results/{item}")["item"]["gold"]:
            self.api.send("PATCH", path, {"gold": None})
        elif kind == "gold":
            self.api.send("PATCH", path, {"gold": self.truth[item]})
        elif kind == "text":
            self.version[item], self.truth[item] = self.version[item] + 1, self.random.choice(self.classes)
            self.api.send("PATCH", path, {"text": str(self.version[item]), "gold": None})
            self.moved.discard(item)
        else:
            self.api.send("DELETE", path, expect=204)
            del self.truth[item], self.version[item]
        self.n_changes += 1

    def wait(self):
        self.pass_time(0.6 * LEASE_SECONDS)

    def pay_out(self):
        if Decimal(self.pay.figures("owed")[0]):
            self.paid += sum(map(Decimal, self.pay.payout().values()))

    def check(self):
        """Reading the job waits for a refit."""
        job, rows = self.api.show(self.pay.job), self.api.table(f"{self.path}/answers")
        assert (job["answers"], job["spent"], job["items"]) == (len(self.given), len(self.given), len(self.truth))
        rows = [row for row in rows if row["worker"]]
        current = [item for item, version in self.given if self.version.get(item) == version]
        assert sorted(row["item"] for row in rows) == sorted(current)
        for row in rows:
            if row["answer"] and row["item"] not in self.moved:
                assert self.agrees(row), row
        assert len(self.api.get(f"{self.path}/changes")["changes"]) == self.n_changes

    def agrees(self, row):
        name = self.truth[row["item"]]
        if row["yes"]:
            return (name in json.loads(row["yes"])) == (row["answer"] == "yes")
        if not row["options"]:
            return row["answer"] == name
        place = next((str(n) for n, option in enumerate(json.loads(row["options"])) if name in option), "none")
        return row["answer"] == place

    def step(self):
        weights = {self.lease: 10, self.answer: 9, self.edit_item: 2, self.wait: 1, self.pay_out: 1, self.check: 2}
        weights |= dict.fromkeys((self.add_class, self.rename, self.merge, self.retire, self.change_question), 1)
        self.random.choices(list(weights), list(weights.values()))[0]()

    def finish(self):
        for number in range(300):
            while any(self.held.values()):
                self.answer()
            if self.lease(f"last-{number}", 20) == "complete":
                return
        raise AssertionError("the job does not end")


@pytest.mark.parametrize(("database_url", "seed"), [("sqlite", 0), ("postgresql", 3)], indirect=["database_url"])
def test_no_answer_or_cent_is_lost_or_reinterpreted(api, pass_time, seed):
    walk = Walk(api, seed, pass_time)
    for _ in range(80):
        walk.step()
    walk.finish()
    walk.check()
    labels = {row["item"]: row["label"] for row in api.results(walk.pay.job) if row["item"] not in walk.moved}
    assert labels == {item: name for item, name in walk.truth.items() if item not in walk.moved}
    walk.pay_out()
    assert sum(walk.pay.ledger("answers").values()) == len(walk.given)
    assert walk.paid == sum(map(Decimal, walk.pay.ledger("earned").values())) >= len(walk.given)
