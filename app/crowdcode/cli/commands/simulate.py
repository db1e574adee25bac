"""`crowdcode simulate`: a rehearsal of a job, before anyone is paid."""

from pathlib import Path
from typing import Annotated

import typer

from crowdcode.cli.connection import connect
from crowdcode.cli.display import print_job
from crowdcode.core.errors import InvalidInput

app = typer.Typer()


@app.command()
def simulate(
    job: Annotated[str, typer.Argument(help="A job's id, or a job file to make a rehearsal copy from.")],
    crowd: Annotated[
        str | None, typer.Option(help="fair (the default), hammers, polar, flips, copiers, rush...")
    ] = None,
    reliability: Annotated[
        float | None, typer.Option(min=0, max=1, help="In place of --crowd: each worker's chance of the true class.")
    ] = None,
    truth: Annotated[
        Path | None, typer.Option(help="A table of item and label. Other items get random classes.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    confirmed: Annotated[bool, typer.Option("--yes", "-y", help="Even if the job already has answers.")] = False,
) -> None:
    """Work a job through the API with a simulated crowd, and compare its errors with the real one."""
    from crowdcode.cli.job_creation import create_from_file
    from crowdcode.cli.rehearsal import Rehearsal, print_scores, scores, true_classes
    from crowdcode.core.crowd import Crowd
    from crowdcode.core.simulation.crowds import described_crowd, named_crowd
    from crowdcode.formats.labels import read_label_file

    if crowd and reliability is not None:
        raise InvalidInput("--reliability", "give it or --crowd, not both")
    named_crowd(crowd or "fair", 2)  # A misspelt name is refused before a job is made.
    known = read_label_file(truth) if truth else {}

    with connect() as client:
        is_file = Path(job).suffix or Path(job).is_file()
        before = create_from_file(client, Path(job), name_suffix=" (rehearsal)") if is_file else client.job(job)
        if before.answers and not confirmed:
            raise InvalidInput(job, "made-up answers would be mixed with those it has. Give its file, or pass --yes")
        if not before.items:
            raise InvalidInput(job, "it has no items to work on")
        n_classes = len(before.classes)
        if reliability is None:
            workers = named_crowd(crowd or "fair", n_classes, seed)
        else:
            workers = described_crowd(Crowd(reliability=reliability), n_classes, seed)
        classes = true_classes(before, client.items(before.id), known, workers.shares, seed)
        after = Rehearsal(client, before, workers, classes).run()
        print_job(after)
        typer.echo()
        print_scores(scores(client, after, classes))
