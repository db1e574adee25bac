"""`crowdcode audit`: measure a job's real error on a random sample that you label."""

from typing import TYPE_CHECKING, Annotated

import typer

from crowdcode.cli.connection import ExistingFile, JobId, Output, connect
from crowdcode.cli.display import with_interval
from crowdcode.cli.output import write_output
from crowdcode.core.errors import InvalidInput

if TYPE_CHECKING:
    from crowdcode.client import Audit

app = typer.Typer(name="audit", help="Measure a job's real error on a random sample.", no_args_is_help=True)

_CANNOT_TELL = "?"


@app.command()
def draw(
    job_id: JobId,
    size: Annotated[int, typer.Option(min=1, help="Of the whole sample. It can grow, but not shrink.")] = 100,
    output: Output = None,
) -> None:
    """Draw the sample, and write the items still to be labelled as a sheet to fill in."""
    from crowdcode.formats.tables import write_csv

    if output and output.is_file():
        raise InvalidInput("--output", f"{output} exists, and may hold your labels. Submit it, or choose another name")
    with connect() as client:
        audit = client.draw_audit(job_id, size)
    rows = ((item.id, "", item.text, item.image_url, item.audio_url) for item in audit.pending)
    write_output(output, map(str.encode, write_csv(("item", "label", "text", "image_url", "audio_url"), rows)))
    typer.echo(_progress(audit), err=True)


@app.command()
def submit(job_id: JobId, file: ExistingFile) -> None:
    """Send the sheet's labels. Blank ones wait for later, and ? means that you cannot tell."""
    from crowdcode.formats.labels import read_label_file

    labels = read_label_file(file)
    with connect() as client:
        unsure = None if _CANNOT_TELL in client.job(job_id).classes else _CANNOT_TELL
        audit = client.label_audit(job_id, {item: None if label == unsure else label for item, label in labels.items()})
    typer.echo(_progress(audit))


def _progress(audit: "Audit") -> str:
    if audit.labelled < audit.size or audit.audited_error is None:
        return f"{audit.labelled:,} of {audit.size:,} items are labelled. Fill in `label`, then run `audit submit`."
    error = with_interval(audit.audited_error, audit.audited_interval)
    return f"The crowd was wrong on {audit.wrong:,} of {audit.scored:,}. Audited error, with its 95% interval: {error}"
