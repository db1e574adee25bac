"""`crowdcode workers`: see who answers well, and stop those who do not."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

import typer

from crowdcode.cli.connection import JobId, connect
from crowdcode.cli.display import print_table, with_interval

if TYPE_CHECKING:
    from crowdcode.client import WorkerReport

app = typer.Typer(name="workers", help="List a job's workers, block them, or discard answers.", no_args_is_help=True)

WorkerId = Annotated[str, typer.Argument(help="The worker's id, as listed.")]


@app.command("list")
def list_workers(job_id: JobId) -> None:
    """List the workers, the least accurate first."""
    with connect() as client:
        _print(sorted(client.workers(job_id), key=lambda worker: (worker.accuracy is None, worker.accuracy)))


@app.command()
def block(job_id: JobId, worker: WorkerId) -> None:
    """Give her no more work. Her answers still count."""
    with connect() as client:
        _print([client.change_worker(job_id, worker, blocked=True)])


@app.command()
def discard(job_id: JobId, worker: WorkerId) -> None:
    """Give her no more work, and label the items without her answers."""
    with connect() as client:
        _print([client.change_worker(job_id, worker, discarded=True)])


@app.command()
def restore(job_id: JobId, worker: WorkerId) -> None:
    """Undo a block or a discard."""
    with connect() as client:
        _print([client.change_worker(job_id, worker, blocked=False, discarded=False)])


def _print(workers: Iterable["WorkerReport"]) -> None:
    def notes(worker: "WorkerReport") -> str:
        states = [state for state in ("blocked", "discarded", "dismissed") if getattr(worker, state)]
        return ", ".join([*states, *worker.flags, *([] if worker.group is None else [f"group {worker.group}"])])

    rows = [
        (worker.id, notes(worker), f"{worker.answers:,}", with_interval(worker.accuracy, worker.accuracy_interval))
        for worker in workers
    ]
    print_table(("Worker", "Notes", "Answers", "Accuracy (95% interval)"), rows, numeric_from=2)
