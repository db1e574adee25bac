"""`crowdcode hits` and `crowdcode turkle`: rounds of HITs, as files or through Turkle's API."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

from crowdcode.cli.connection import ExistingFile, JobId, connect
from crowdcode.cli.display import plain, print_table
from crowdcode.cli.output import write_output
from crowdcode.core.errors import InvalidInput

app = typer.Typer()
hits = typer.Typer(name="hits", help="Write rounds of HITs in MTurk's format, and read results.", no_args_is_help=True)
turkle = typer.Typer(name="turkle", help="Have a job published on Turkle, round after round.", no_args_is_help=True)
app.add_typer(hits)
app.add_typer(turkle)

HitSize = Annotated[int | None, typer.Option(help="The most tasks in a HIT: 10 by default.")]
MaxHits = Annotated[int | None, typer.Option(help="The most HITs in a round.")]
Hours = Annotated[float | None, typer.Option(help="After this, tasks with no result are offered again.")]
DirectMedia = Annotated[
    bool, typer.Option("--direct-media", help="Load pictures from their own host, which shows their file names.")
]

_LOCAL_MEDIA = re.compile(rb"src='https?://(127\.0\.0\.1|localhost)")
_SET_ASIDE = {
    "repeats": "answers were repeats: they are paid for, and their tasks go to someone else",
    "blanks": "tasks were left blank, and are offered again",
    "read_before": "rows had been read before",
    "changed": "answers differ from those read before, which stand",
    "rejected": "rows are rejected, and were not read",
    "unknown": "rows are not for this job",
}


@hits.command()
def write(
    job: JobId,
    folder: Annotated[Path, typer.Option(help="Where to put template.html and round-N.csv.")] = Path(),
    hit_size: HitSize = None,
    max_hits: MaxHits = None,
    hours: Hours = None,
    direct_media: DirectMedia = False,
    again: Annotated[int | None, typer.Option(metavar="ROUND", help="Write this round's files once more.")] = None,
) -> None:
    """Set aside the tasks that the job needs now, and write them as a batch for you to publish."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InvalidInput(str(folder), f"cannot make this folder: {error.strerror}") from None
    template = folder / "template.html"
    with connect() as client:
        if not template.exists():  # The manager may have restyled it.
            write_output(template, client.download("/v1/hit-template"))
        if (number := again) is None:
            body = _given(hit_size=hit_size, max_hits=max_hits, hours=hours, direct_media=direct_media)
            made = client.request("POST", f"/v1/jobs/{job}/rounds", body=body, repeat="keyed")
            number = made["number"]
            typer.echo(f"Round {number} has {made['tasks']:,} tasks in {made['hits']:,} HITs.")
        batch = folder / f"round-{number}.csv"
        write_output(batch, client.download(f"/v1/jobs/{job}/rounds/{number}/input"))
    typer.echo(f"Publish {batch} once, with {template} and one assignment per HIT.")
    if _LOCAL_MEDIA.search(batch.read_bytes()):
        typer.echo(
            "Its pictures or sounds load only on this computer. For other people, give the service a "
            f"CROWDCODE_PUBLIC_URL, and write the round again with --again {number}.",
            err=True,
        )


@hits.command()
def read(job: JobId, results: ExistingFile) -> None:
    """Read the platform's results CSV, whole or partial. Reading a file again changes nothing."""
    with connect() as client:
        path = f"/v1/jobs/{job}/rounds/results"
        report = client.request("POST", path, file=results, params={"name": results.name}, repeat="safe")
        status = client.request("GET", f"/v1/jobs/{job}")["status"]
    typer.echo(f"Recorded {report['counted']:,} answers from {report['submissions']:,} new submissions.")
    for name, meaning in _SET_ASIDE.items():
        if report[name]:
            typer.echo(f"{report[name]:,} {meaning}.")
    typer.echo(f"The job is {status}.")


@hits.command("list")
def list_rounds(job: JobId) -> None:
    """List the job's rounds."""
    names = ("number", "backend", "state", "hits", "hits_out", "tasks", "counted", "repeats", "blanks")
    with connect() as client:
        rounds = client.request("GET", f"/v1/jobs/{job}/rounds", params={"limit": 10_000})["rounds"]
    header = ("Round", "Backend", "State", "HITs", "Out", "Tasks", "Counted", "Repeats", "Blanks")
    print_table(header, ([round_[name] for name in names] for round_ in rounds), numeric_from=3)


@hits.command()
def close(job: JobId, number: Annotated[int, typer.Argument(metavar="ROUND")]) -> None:
    """Offer a round's unanswered tasks again. Cancel a batch that you published yourself on its platform first."""
    with connect() as client:
        closed = client.request("POST", f"/v1/jobs/{job}/rounds/{number}/close", repeat="safe")
    typer.echo(f"Round {number} is {closed['state']}.")


@turkle.command("connect")
def connect_turkle(
    job: JobId,
    url: Annotated[str, typer.Argument(help="Turkle's home page.")],
    token: Annotated[
        str, typer.Option(envvar="TURKLE_TOKEN", prompt=True, hide_input=True, help="A staff user's API token.")
    ],
) -> None:
    """Connect the job to a Turkle. This publishes nothing."""
    _tell(job, "PUT", "", {"url": url, "token": token})


@turkle.command()
def publish(
    job: JobId,
    hit_size: HitSize = None,
    max_hits: MaxHits = None,
    hours: Hours = None,
    direct_media: DirectMedia = False,
) -> None:
    """Publish round after round, until the job is complete or you stop it."""
    _tell(job, "POST", "/publish", _given(hit_size=hit_size, max_hits=max_hits, hours=hours, direct_media=direct_media))


@turkle.command()
def stop(job: JobId) -> None:
    """Publish no more, and withdraw the rounds that are out."""
    _tell(job, "POST", "/stop")


@turkle.command()
def status(job: JobId) -> None:
    """Show what is out on Turkle, and any problem."""
    _tell(job, "GET", "")


@turkle.command()
def disconnect(job: JobId) -> None:
    """Forget the token."""
    with connect() as client:
        client.request("DELETE", f"/v1/jobs/{job}/turkle")
    typer.echo("Disconnected.")


def _tell(job: str, method: str, action: str, body: dict[str, Any] | None = None) -> None:
    with connect() as client:
        health = client.request(method, f"/v1/jobs/{job}/turkle{action}", body=body, repeat="safe")
    doing = "Publishing on" if health["publishing"] else "Not publishing on"
    typer.echo(f"{doing} {plain(health['url'])}. HITs out: {health['hits_out']:,}.")
    if health["problem"]:
        typer.echo(health["problem"])


def _given(**options: object) -> dict[str, object]:
    return {name: value for name, value in options.items() if value is not None}
