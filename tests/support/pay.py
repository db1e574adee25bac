"""Shorthand for a job's pay, and for the people who are paid."""

from tests.support.api import truthfully
from tests.support.visitor import Visitor, create_link


class Pay:
    def __init__(self, api, job):
        self.api, self.job = api, job
        self.job_path = f"/v1/jobs/{job['id']}"
        self.path = f"{self.job_path}/pay"

    def terms(self, *, expect=200, **terms):
        return self.api.send("PUT", f"{self.path}/terms", terms, expect=expect).json()

    def figures(self, *names):
        summary = self.api.get(self.path)
        return tuple(summary[name] for name in names)

    def ledger(self, column):
        return {row["payee"]: row[column] for row in self.api.get(f"{self.path}/ledger")["rows"]}

    def lines(self, **body):
        """Those of a new payout."""
        number = self.api.post(f"{self.path}/payouts", body, expect=201)["number"]
        return self.api.table(f"{self.path}/payouts/{number}")

    def payout(self, **body):
        return {row["payee"]: row["total"] for row in self.lines(**body)}

    def refusal(self):
        return self.api.post(f"{self.path}/payouts", {}, expect=409)["detail"]

    def prolific_list(self, kind, number=1):
        return self.api.send("GET", f"{self.path}/payouts/{number}?format=prolific-{kind}").text.split()

    def work(self, worker, size, reply=truthfully):
        self.api.answer(self.api.lease(self.job, worker, size), reply)

    def confirm(self, *rows, even_if_older=False):
        export = "\n".join(["Submission id,Participant id,Status", *rows])
        path = f"{self.job_path}/visits/confirm/file?even_if_older={even_if_older}"
        return self.api.post(path, content=export.encode())

    def decide(self, decision, *visits, expect=200, **fields):
        return self.api.post(f"{self.job_path}/visits/{decision}", {"visits": visits, **fields}, expect=expect)


def paid_job(api, items=20, job_fields=None, **terms):
    pay = Pay(api, api.create_job(items, **(job_fields or {})))
    if terms:
        pay.terms(**terms)
    return pay


def participant(pay, link, who, session, **options):
    return Visitor(pay.api.client, link["url"], PROLIFIC_PID=who, SESSION_ID=session, STUDY_ID="study", **options)


def prolific_link(pay, reward):
    link = create_link(pay.api, pay.job, platform="prolific", answers_per_visit=5)
    pay.api.send("PUT", f"{pay.path}/links/{link['id']}", {"reward": reward})
    return link
