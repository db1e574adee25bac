"""`crowdcode erase`: forget who a worker is."""

from typing import Annotated

import typer

from crowdcode.cli.connection import connect

app = typer.Typer()


@app.command()
def erase(
    worker: Annotated[str, typer.Argument(help="Her id on any platform, or her name in a job's reports.")],
    job: Annotated[str | None, typer.Option(help="Only in this job.")] = None,
    even_if_unpaid: Annotated[bool, typer.Option("--even-if-unpaid", help="Although she has not been paid.")] = False,
    confirmed: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Erase a worker's identity from all your jobs. Her answers stay."""
    if not confirmed:
        typer.confirm(f"Erase {worker!r} from {job or 'every job'} for good?", abort=True)
    with connect() as client:
        jobs = client.erase_worker(worker, job_id=job, even_if_unpaid=even_if_unpaid)
    typer.echo(f"Erased from {', '.join(jobs)}." if jobs else "No job knows that worker.", err=not jobs)
    raise typer.Exit(0 if jobs else 1)
