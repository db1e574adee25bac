"""What the service asks of a strategy."""

from collections.abc import Sequence, Set
from typing import Protocol

from sqlalchemy import Connection

from crowdcode.core.answers import Answers
from crowdcode.core.decoding import Fit
from crowdcode.service.answers.tasks import Answer, Task
from crowdcode.service.items.states import ItemState
from crowdcode.service.jobs.job import Job
from crowdcode.service.workers.store import Worker


class Strategy(Protocol):
    """It keeps the job's item states up to date. Methods that take `db` run under the job's lock."""

    def admit(self, db: Connection, job: Job, items: range) -> list[ItemState]:
        """The first states of items that have just been stored."""

    def offer(self, db: Connection, job: Job, worker: Worker, size: int) -> list[Task]:
        """Choose at most `size` tasks, and rank their items as if leased. Changes to `worker` are saved."""

    def take_answers(self, db: Connection, job: Job, worker: Worker, answers: Sequence[Answer]) -> None:
        """These answers have just been stored. Changes to `worker` are saved."""

    def review(self, db: Connection, job: Job, items: Sequence[int]) -> None:
        """Something else has changed for a batch of items: leases expired, say."""

    def reconsider(self, db: Connection, job: Job, changed: Set[str]) -> None:
        """These settings of the job have changed."""

    def take_fit(self, db: Connection, job: Job, answers: Answers, fit: Fit) -> Sequence[int]:
        """A refit has just been stored. Returns the items to `review`, which is done in short transactions."""

    def conclude_fit(self, db: Connection, job: Job) -> None:
        """Those items have been reviewed, and `job.is_fitted` says whether the fit saw every answer."""

    def is_finished(self, job: Job) -> bool:
        """Whether there is nothing more to ask. The budget is not the strategy's concern."""

    def needs_refit(self, job: Job) -> bool:
        """Whether it cannot wait for the next scheduled refit."""

    def progress(self, job: Job) -> float:
        """From 0 to 1."""
