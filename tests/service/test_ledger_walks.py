"""Seeded walks in which people work, a platform changes its mind, and the manager pays from the lists.

The judge is what lands in each person's pocket, beside the test's own record of each answer and its price.
"""

import random
from dataclasses import dataclass, field
from decimal import ROUND_CEILING, Decimal

import pytest

from tests.support.api import DOGS, true_class
from tests.support.hits import QUESTIONS, new_round, result, send_results
from tests.support.marks import on_sqlite
from tests.support.pay import paid_job, participant, prolific_link
from tests.support.visitor import Visitor, create_link, visits_of

PRICES = [Decimal(price) for price in ("0", "0.0035", "0.02", "0.11")]
REWARD, QUOTA, LEASE_SECONDS = Decimal("0.30"), 5, 1_000
HIT_REWARD = Decimal("0.05")
# What Prolific, or a participant there, can make of a submission without the manager.
NEXT_STATUSES = {
    "ACTIVE": ["AWAITING REVIEW", "AWAITING REVIEW", "TIMED-OUT", "RETURNED"],
    "TIMED-OUT": ["AWAITING REVIEW", "RETURNED"],
    "AWAITING REVIEW": ["RETURNED"],
}


@dataclass
class Person:
    name: str
    visitor: Visitor | None = None
    confirmed: bool = True
    declined: bool = False
    status: str | None = None
    """Her submission's, on Prolific."""
    finished: bool = False
    listed: list = field(default_factory=list)
    unlisted: list = field(default_factory=list)
    """The price of a yes/no when each answer was given, and how many of those the answer is worth."""
    pocket: Decimal = Decimal(0)

    @property
    def earned(self):
        return sum((price * worth for price, worth in self.listed + self.unlisted), Decimal(0))

    @property
    def due(self):
        in_cents = self.earned.quantize(Decimal("0.01"), ROUND_CEILING)
        return max(in_cents, REWARD) if self.status and self.finished else in_cents


def worth(n_options):
    """Of a task, beside a yes/no, which has no options."""
    return (Decimal("2.85") + Decimal("0.15") * n_options) / 3 if n_options else 1


def n_listed(task):
    return sum(bool(option["classes"]) for option in task["question"].get("options") or ())


class Walk:
    def __init__(self, api, strategy, seed, pass_time):
        self.api, self.random, self.pass_time = api, random.Random(seed), pass_time
        fields = {
            "fixed": {"answers_per_item": 3, "questions": QUESTIONS},
            "yes/no": {"choices": False, "questions": QUESTIONS},
            "choices": {},
        }[strategy] | {"lease_seconds": LEASE_SECONDS}
        self.price = PRICES[2]
        self.pay = paid_job(api, 150, fields, price=str(self.price))
        self.job, self.study = self.pay.job, prolific_link(self.pay, str(REWARD))
        invitation = create_link(api, self.job, platform="invitation", name="invited")
        people = [Person("api-1"), Person("api-2"), Person("invited", Visitor(api.client, invitation["url"]))]
        self.people = {person.name: person for person in people}
        self.assignments, self.results, self.to_approve, self.payouts = [], [], set(), {}
        self.answered, self.is_settling = set(), False

    def some(self, condition):
        chosen = [person for person in self.people.values() if condition(person)]
        return [self.random.choice(chosen)] if chosen else []

    def lease(self):
        name = self.random.choice(["api-1", "api-2"])
        request = {"worker": name, "size": 4, "choices": name == "api-2"}
        if (assignment := self.api.post(f"{self.pay.job_path}/assignments", request))["id"]:
            self.assignments.append((self.people[name], assignment))

    def answer(self):
        """In time, late, or once more."""
        for person, assignment in self.random.sample(self.assignments, min(1, len(self.assignments))):
            tasks = self.random.sample(assignment["tasks"], self.random.randint(1, len(assignment["tasks"])))
            answers = [{"task": task["id"], "class": true_class(task["item"]["id"])} for task in tasks]
            self.api.post(f"/v1/assignments/{assignment['id']}/answers", {"answers": answers})
            person.unlisted += [
                (self.price, worth(n_listed(task))) for task in tasks if task["id"] not in self.answered
            ]
            self.answered |= {task["id"] for task in tasks}

    def arrive(self):
        name = f"person-{len(self.people)}"
        if self.random.random() < 0.7:
            person = Person(name, participant(self.pay, self.study, name, f"s-{name}"), False, status="ACTIVE")
        else:
            person = Person(name, Visitor(self.api.client, self.job["worker_url"], worker=name), False)
        if person.visitor.start().tasks:
            self.people[name] = person
            self.work_on_the_page(person)

    def work_on_the_page(self, person=None):
        for chosen in [person] if person else self.some(lambda person: person.visitor and not person.finished):
            visitor = chosen.visitor if chosen.visitor.standing and chosen.visitor.tasks else chosen.visitor.start()
            tasks = visitor.tasks[: self.random.choice([1, 2, QUOTA, QUOTA])]
            for _ in range(self.random.choice([1, 2])):
                visitor.turn(answers=[{"task": task["id"], "class": DOGS[0]} for task in tasks])
            chosen.unlisted += [(self.price, worth(task["none_option"])) for task in tasks]
            chosen.finished = bool(chosen.status) and len(chosen.listed + chosen.unlisted) >= QUOTA

    def do_a_hit(self):
        """Each has a worker of its own, whom approving pays its reward."""
        if self.results and self.random.random() < 0.5:
            send_results(self.api, self.job, self.results)
            return
        [hit] = new_round(self.api, self.job, hit_size=3, max_hits=1)
        seconds = Decimal(str(self.api.get(f"{self.pay.job_path}/rounds")["rounds"][-1]["hit_seconds"]))
        person = Person(f"hit-{len(self.results)}", unlisted=[(self.price, seconds / 3)])
        self.people[person.name] = person
        self.results.append(result(hit, person.name, {"q1": "yes"}, Reward=f"${HIT_REWARD}"))
        send_results(self.api, self.job, self.results[-1:])

    def wait(self):
        self.pass_time(self.random.choice([70, LEASE_SECONDS + 1]))

    def move_on_prolific(self):
        for person in self.some(lambda person: person.status in NEXT_STATUSES):
            person.status = self.random.choice(NEXT_STATUSES[person.status])

    def upload_export(self):
        listed = [person for person in self.people.values() if person.status]
        self.pay.confirm(*(f"s-{person.name},{person.name},{person.status}" for person in listed))
        for person in listed:
            person.confirmed |= person.status != "ACTIVE" and not person.declined

    def decide(self, decision=None, people=None):
        for person in people or self.some(lambda person: person.name.startswith("person")):
            decision = decision or self.random.choice(["confirm", "confirm", "decline", "reopen"])
            [code] = [v["code"] for v in visits_of(self.api, self.job) if v["platform_worker"] == person.name]
            self.pay.decide(decision, code)
            person.confirmed, person.declined = decision == "confirm", decision == "decline"

    def change_price(self):
        self.price, reprice = self.random.choice(PRICES), self.random.random() < 0.5
        self.pay.terms(price=str(self.price), reprice=reprice)
        for person in self.people.values() if reprice else ():
            person.unlisted = [(self.price, worth) for _, worth in person.unlisted]

    def pay_out(self):
        if self.pay.figures("owed") == ("0.00",):
            self.pay.refusal()
            return
        number = len(self.payouts) + 1
        self.payouts[number] = self.pay.lines()
        for line in self.payouts[number]:
            person = self.people[line["payee"]]
            assert person.confirmed
            person.listed, person.unlisted = person.listed + person.unlisted, []
            person.pocket += Decimal(line["total" if line["backend"] == "files" else "to_send"])
            if "Do not approve" in line["notes"]:
                self.to_approve.discard(person.name)
        for session in self.pay.prolific_list("approvals", number):
            person = self.people[session.removeprefix("s-")]
            self.to_approve.add(person.name)
            if not self.is_settling and self.random.random() < 0.5:  # before the manager gets to it
                person.status = "RETURNED"

    def approve(self):
        """It works only on a submission that still awaits review."""
        for person in (self.people[name] for name in self.to_approve):
            if person.status == "AWAITING REVIEW":
                person.status = "APPROVED"
                person.pocket += REWARD

    def mark_paid(self):
        if self.payouts:
            self.api.post(f"{self.pay.path}/payouts/{self.random.choice(list(self.payouts))}/paid")

    def due(self, person):
        return max(person.due, HIT_REWARD) if person.name.startswith("hit") else person.due

    def step(self):
        often = [self.lease, self.answer, self.arrive, self.work_on_the_page, self.move_on_prolific, self.upload_export]
        seldom = [self.do_a_hit, self.wait, self.decide, self.change_price, self.approve, self.mark_paid]
        self.random.choice([*often, *often, self.pay_out, self.pay_out, *seldom])()
        earned = {payee: Decimal(amount) for payee, amount in self.pay.ledger("earned").items()}
        for person in self.people.values():
            assert earned.get(person.name, 0) == (person.earned if person.confirmed else 0), person
            assert person.pocket <= self.due(person), person

    def settle(self):
        self.is_settling = True
        self.upload_export()
        for person in self.people.values():
            if person.status == "ACTIVE":
                person.status = "TIMED-OUT"
            if not person.confirmed:
                self.decide("confirm", [person])
        self.upload_export()
        self.pay_out()
        self.approve()
        self.upload_export()
        for number, lines in self.payouts.items():
            self.api.post(f"{self.pay.path}/payouts/{number}/paid")
            assert self.api.table(f"{self.pay.path}/payouts/{number}") == lines


@pytest.mark.parametrize(
    ("database_url", "seed"), [("sqlite", 0), ("sqlite", 1), ("postgresql", 0)], indirect=["database_url"]
)
@pytest.mark.parametrize("strategy", ["fixed", "yes/no", "choices"])
def test_each_piece_of_work_is_paid_exactly_once(api, pass_time, database_url, strategy, seed):
    walk = Walk(api, strategy, f"{database_url.partition(':')[0]} {strategy} {seed}", pass_time)
    for _ in range(90):
        walk.step()
    walk.settle()

    pockets = {person.name: person.pocket for person in walk.people.values()}
    assert pockets == {person.name: walk.due(person) for person in walk.people.values()}
    assert walk.pay.figures("listed", "owed", "overpaid") == ("0.00", "0.00", "0.00")
    assert Decimal(*walk.pay.figures("paid")) == sum(pockets.values()) > 0
    api.send("DELETE", walk.pay.job_path, expect=204)


class SharedWalk:
    """Ann brings one submission to two jobs by several links, and exports reach the jobs one at a time, or late."""

    def __init__(self, api, seed):
        self.api, self.random = api, random.Random(seed)
        self.prices = {paid_job(api, 40, price=price): Decimal(price) for price in ("0.02", "0.04")}
        self.status, self.uploaded, self.may_approve = "ACTIVE", [], False
        self.earnings, self.pocket = [], Decimal(0)

    def visit(self, pay):
        session = self.random.choice(["s1", "s1", ""])
        visitor = participant(pay, prolific_link(pay, str(REWARD)), "ann", session).start()
        visitor.answer(visitor.tasks[:QUOTA])
        self.earnings.append(self.prices[pay] * QUOTA)
        pay.decide("confirm", visits_of(self.api, pay.job)[-1]["code"])

    def upload(self, pay):
        if self.may_approve and self.status == "AWAITING REVIEW":
            self.status = "APPROVED"
            self.pocket += REWARD
        else:
            self.status = self.random.choice(NEXT_STATUSES.get(self.status, [self.status]))
        self.uploaded.append(self.status)
        pay.confirm(f"s1,ann,{self.status}")

    def upload_an_old_export(self, pay):
        pay.confirm(f"s1,ann,{self.random.choice(self.uploaded or [self.status])}")

    def pay_out(self, pay):
        if pay.figures("owed") != ("0.00",):
            [line] = pay.lines()
            self.api.post(f"{pay.path}/payouts/{pay.figures('payouts')[0][-1]['number']}/paid")
            self.pocket += Decimal(line["to_send"])
            self.may_approve |= line["by_approval"] != "0.00"
            self.may_approve &= "Do not approve" not in line["notes"]


@on_sqlite
@pytest.mark.parametrize("seed", range(4))
def test_a_submission_in_two_jobs_is_paid_one_reward(api, seed):
    walk = SharedWalk(api, seed)
    both = list(walk.prices)
    for pay in both:
        walk.visit(pay)
    steps = [walk.visit, walk.upload_an_old_export, *[walk.upload, walk.pay_out] * 2]
    for step in [*walk.random.sample(steps, len(steps)), walk.upload]:
        step(walk.random.choice(both))
    for step in (walk.pay_out, walk.upload) * 2:
        for pay in both:
            step(pay)

    assert walk.pocket in {sum(walk.earnings) - replaced + REWARD for replaced in walk.earnings}
    for pay in walk.random.sample(both, 2):
        api.post("/v1/erasures", {"worker": "ann", "job": pay.job["id"]})
        assert [one.figures("owed", "overpaid") for one in both] == [("0.00", "0.00")] * 2
    assert sum(Decimal(*pay.figures("paid")) for pay in both) == walk.pocket
