"""The client's methods for bringing people to a job and paying them."""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any, Unpack

from crowdcode.client._paths import job_path
from crowdcode.client._replies import (
    Collected,
    Confirmed,
    Earning,
    Link,
    Pay,
    Payout,
    Round,
    Settled,
    Study,
    Visit,
    Withdrawn,
)
from crowdcode.client._requests import RoundOptions
from crowdcode.client._session import Session


class Workforce(Session):
    def upload_media(self, job_id: str, content: bytes, media_type: str, *, example: str | None = None) -> str:
        """Store a picture or a sound, and return the URL to put in an item."""
        params = {"type": media_type, "example": example}
        return str(self.request("POST", job_path(job_id, "media"), params=params, file=content, repeat="safe")["url"])

    def create_link(self, job_id: str, platform: str = "any", **settings: Any) -> Link:
        """A further way to the worker page: an `invitation` with a `name`, or the entry for a platform."""
        return Link.read(self.request("POST", job_path(job_id, "links"), body={"platform": platform, **settings}))

    def links(self, job_id: str) -> list[Link]:
        return list(self._pages(job_path(job_id, "links"), "links", Link))

    def revoke_link(self, job_id: str, link_id: str) -> None:
        self.request("POST", job_path(job_id, "links", link_id, "revoke"), repeat="safe")

    def visits(self, job_id: str) -> Iterator[Visit]:
        return self._pages(job_path(job_id, "visits"), "visits", Visit)

    def confirm_visits(self, job_id: str, ids_or_codes: Iterable[str], *, even_if_rejected: bool = False) -> Confirmed:
        """Vouch for all of them or none, so that what they earned can be paid."""
        path = job_path(job_id, "visits", "confirm")
        body = {"visits": ids_or_codes, "even_if_rejected": even_if_rejected}
        return Confirmed.read(self.request("POST", path, body=body, repeat="safe"))

    def decline_visits(self, job_id: str, ids_or_codes: Iterable[str]) -> Withdrawn:
        """They are in no further payout. Their answers still count."""
        path = job_path(job_id, "visits", "decline")
        return Withdrawn.read(self.request("POST", path, body={"visits": ids_or_codes}, repeat="safe"))

    def reopen_visits(self, job_id: str, ids_or_codes: Iterable[str]) -> Withdrawn:
        """Undo confirming or declining them."""
        path = job_path(job_id, "visits", "reopen")
        return Withdrawn.read(self.request("POST", path, body={"visits": ids_or_codes}, repeat="safe"))

    def confirm_visits_from_file(self, job_id: str, path: Path | str, *, even_if_older: bool = False) -> Confirmed:
        """As `confirm_visits`, from a platform's export of who took part."""
        url = job_path(job_id, "visits", "confirm", "file")
        return Confirmed.read(self._upload(url, Path(path), "safe", even_if_older=even_if_older))

    def create_round(self, job_id: str, **options: Unpack[RoundOptions]) -> Round:
        """Set aside the tasks that the job needs now, as HITs for you to publish."""
        return Round.read(self.request("POST", job_path(job_id, "rounds"), body=options, repeat="keyed"))

    def hit_template(self) -> Iterator[bytes]:
        """The HTML that every round fills in, in chunks."""
        return self.download("/v1/hit-template")

    def export_round(self, job_id: str, number: int) -> Iterator[bytes]:
        """Its input file, as chunks of CSV."""
        return self.download(job_path(job_id, "rounds", str(number), "input"))

    def read_round_results(self, job_id: str, path: Path | str) -> Collected:
        """A platform's results, whole or partial. Reading a file again changes nothing."""
        return Collected.read(self._upload(job_path(job_id, "rounds", "results"), Path(path), "safe"))

    def rounds(self, job_id: str) -> Iterator[Round]:
        return self._pages(job_path(job_id, "rounds"), "rounds", Round)

    def close_round(self, job_id: str, number: int) -> Round:
        """Offer its unanswered tasks again."""
        return Round.read(self.request("POST", job_path(job_id, "rounds", str(number), "close"), repeat="safe"))

    def pay(self, job_id: str) -> Pay:
        """The terms, the totals and the payouts."""
        return Pay.read(self.request("GET", job_path(job_id, "pay")))

    def set_pay(self, job_id: str, price: Decimal | str, **terms: Any) -> Pay:
        """The price of a yes/no, and maybe `currency`, `fee`, `scheme` and `bonus`. It replaces the old terms.

        A `budget` in money stays until you change it, or lift it with None.
        With `reprice=True` they also cover the earlier work that is in no payout yet.
        """
        return Pay.read(self.request("PUT", job_path(job_id, "pay", "terms"), body={"price": price, **terms}))

    def set_link_reward(self, job_id: str, link_id: str, reward: Decimal | str) -> Pay:
        """Say what the link's platform pays when you approve a visit there."""
        return Pay.read(self.request("PUT", job_path(job_id, "pay", "links", link_id), body={"reward": reward}))

    def plan_prolific_study(self, job_id: str, link_id: str, **options: Any) -> Study:
        """It takes `seconds_per_answer` and `hourly`. Nothing is published."""
        path = job_path(job_id, "pay", "prolific-study")
        return Study.read(self.request("POST", path, body={"link": link_id, **options}, repeat="safe"))

    def ledger(self, job_id: str) -> Iterator[Earning]:
        return self._pages(job_path(job_id, "pay", "ledger"), "rows", Earning)

    def export_ledger(self, job_id: str) -> Iterator[bytes]:
        return self.download(job_path(job_id, "pay", "ledger"), params={"format": "csv"})

    def export_earnings(self, job_id: str) -> Iterator[bytes]:
        """Every earning and correction, as chunks of CSV."""
        return self.download(job_path(job_id, "pay", "earnings"))

    def settle_rewards(self, job_id: str) -> Settled:
        """Pair and score the workers. No answer is rewarded twice."""
        return Settled.read(self.request("POST", job_path(job_id, "pay", "rewards")))

    def create_payout(self, job_id: str, *, backend: str | None = None) -> Payout:
        """List all that is owed. No money moves, and none of it is ever listed again."""
        path = job_path(job_id, "pay", "payouts")
        return Payout.read(self.request("POST", path, body={"backend": backend}, repeat="keyed"))

    def export_payout(self, job_id: str, number: int, *, form: str = "csv") -> Iterator[bytes]:
        """Whom to pay what, as `csv`, `prolific-approvals` or `prolific-bonuses`."""
        return self.download(job_path(job_id, "pay", "payouts", str(number)), params={"format": form})

    def mark_paid(self, job_id: str, number: int) -> Payout:
        return Payout.read(self.request("POST", job_path(job_id, "pay", "payouts", str(number), "paid"), repeat="safe"))

    def erase_worker(self, worker: str, *, job_id: str | None = None, even_if_unpaid: bool = False) -> list[str]:
        """Erase who she is for good, by default from all your jobs. Returns the ids of those that knew her."""
        body = {"worker": worker, "job": job_id, "even_if_unpaid": even_if_unpaid}
        return list(self.request("POST", "/v1/erasures", body=body)["jobs"])
