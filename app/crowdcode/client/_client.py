"""A method for each thing that a program would ask of the service."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from time import sleep
from typing import Any, Literal, TypeVar, Unpack
from urllib.parse import quote

from crowdcode.client._replies import Assignment, Item, Job, Key, Plan, Question, Receipt, Reply, Result
from crowdcode.client._requests import Decoder, JobChange, NewItem, NewJob, PlanRequest
from crowdcode.client._session import Session

R = TypeVar("R", bound=Reply)

_LARGE_PAGE = 10_000


class Client(Session):
    """Use it in a `with` block, or close it. Threads may share one."""

    def plan(self, **request: Unpack[PlanRequest]) -> Plan:
        """Design a code and predict its error. Nothing is stored."""
        return Plan.read(self.request("POST", "/v1/plans", body=request, repeat="safe"))

    def create_job(self, **job: Unpack[NewJob]) -> Job:
        """The job is open for work at once."""
        return Job.read(self.request("POST", "/v1/jobs", body=job, repeat="keyed"))

    def job(self, job_id: str) -> Job:
        return Job.read(self.request("GET", _job(job_id)))

    def jobs(self, *, everyones: bool = False) -> Iterator[Job]:
        """Newest first. Only an admin can list everyone's."""
        return self._pages("/v1/admin/jobs" if everyones else "/v1/jobs", "jobs", Job)

    def watch(self, job_id: str, *, every: float = 1.0) -> Iterator[Job]:
        """The job as it stands every so many seconds, until it is complete or cancelled."""
        while (job := self.job(job_id)).status not in ("complete", "cancelled"):
            yield job
            sleep(every)
        yield job

    def change_job(self, job_id: str, **changes: Unpack[JobChange]) -> Job:
        """None lifts a budget or a cap."""
        return Job.read(self.request("PATCH", _job(job_id), body=changes, repeat="safe"))

    def pause_job(self, job_id: str) -> Job:
        return Job.read(self.request("POST", _job(job_id, "pause"), repeat="safe"))

    def resume_job(self, job_id: str) -> Job:
        return Job.read(self.request("POST", _job(job_id, "resume"), repeat="safe"))

    def cancel_job(self, job_id: str) -> Job:
        """End the job for good. Its answers and results stay."""
        return Job.read(self.request("POST", _job(job_id, "cancel"), repeat="safe"))

    def delete_job(self, job_id: str) -> None:
        """Delete the job with its items and answers. This cannot be undone."""
        self.request("DELETE", _job(job_id))

    def questions(self, job_id: str) -> list[Question]:
        """The job's own questions: none if the service composes them."""
        return list(self._pages(_job(job_id, "questions"), "questions", Question))

    def add_items(self, job_id: str, items: Iterable[NewItem]) -> int:
        """Add all of them or none, and return how many. For very many, `add_items_from_file` streams."""
        return int(self.request("POST", _job(job_id, "items"), body={"items": items}, repeat="keyed")["added"])

    def add_items_from_file(self, job_id: str, path: Path | str) -> int:
        """As `add_items`, from CSV, JSON or JSON Lines."""
        return int(self._upload(_job(job_id, "items", "file"), Path(path))["added"])

    def items(self, job_id: str) -> Iterator[Item]:
        return self._pages(_job(job_id, "items"), "items", Item, limit=_LARGE_PAGE)

    def request_assignment(self, job_id: str, worker: str, *, size: int = 20) -> Assignment:
        """Lease tasks to a worker. Asking again returns her unfinished assignment."""
        body = {"worker": worker, "size": size}
        return Assignment.read(self.request("POST", _job(job_id, "assignments"), body=body, repeat="safe"))

    def submit_answers(self, assignment_id: str, answers: Mapping[str, bool | None]) -> Receipt:
        """`answers` maps task ids to yes, no, or None for can't tell. They are stored when this returns."""
        body = {"answers": [{"task": task, "answer": answer} for task, answer in answers.items()]}
        path = _path("assignments", assignment_id, "answers")
        return Receipt.read(self.request("POST", path, body=body, repeat="safe"))

    def results(self, job_id: str, *, decoder: Decoder = "iterative") -> Iterator[Result]:
        return self._pages(_job(job_id, "results"), "results", Result, decoder=decoder, limit=_LARGE_PAGE)

    def export_labels(self, job_id: str, *, decoder: Decoder = "iterative") -> Iterator[bytes]:
        """The results, as chunks of CSV."""
        return self.download(_job(job_id, "results"), params={"format": "csv", "decoder": decoder})

    def export_answers(self, job_id: str) -> Iterator[bytes]:
        """Every answer, as chunks of CSV."""
        return self.download(_job(job_id, "answers"))

    def create_key(
        self, name: str, *, role: Literal["manager", "admin"] = "manager", manager: str | None = None
    ) -> Key:
        """With the `manager` of an earlier key, the new one opens the same jobs."""
        return Key.read(self.request("POST", "/v1/admin/keys", body={"name": name, "role": role, "manager": manager}))

    def keys(self) -> list[Key]:
        return list(self._pages("/v1/admin/keys", "keys", Key))

    def revoke_key(self, key_id: str) -> None:
        self.request("DELETE", _path("admin", "keys", key_id))

    def sign_in_link(self, to: str = "/") -> str:
        """A link that opens that page of the dashboard with this key's permissions: once, and only for minutes."""
        return str(self.request("POST", "/v1/sign-in-links", params={"to": to}, repeat="safe")["url"])

    def _upload(self, path: str, file: Path, **params: Any) -> Any:
        return self.request("POST", path, params={"name": file.name, **params}, file=file, repeat="keyed")

    def _pages(self, path: str, field: str, kind: type[R], **params: Any) -> Iterator[R]:
        while True:
            page = self.request("GET", path, params=params)
            yield from map(kind.read, page[field])
            if page.get("next_cursor") is None:
                return
            params["cursor"] = page["next_cursor"]


def _job(job_id: str, *rest: str) -> str:
    return _path("jobs", job_id, *rest)


def _path(*steps: str) -> str:
    # Dots are escaped too, so that an id of ".." stays an id.
    return "/v1/" + "/".join(quote(step, safe="").replace(".", "%2E") for step in steps)
