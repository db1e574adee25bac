"""`crowdcode links`: the ways into a job's worker page, and who came by them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from crowdcode.cli.connection import JobId, connect
from crowdcode.cli.display import plain, print_fields, print_table
from crowdcode.core.errors import InvalidInput

if TYPE_CHECKING:
    from crowdcode.client import Client, Withdrawn

app = typer.Typer(name="links", help="Invite workers, connect platforms, and revoke links.", no_args_is_help=True)

Codes = Annotated[list[str], typer.Argument(help="Visits' own codes, or their ids.")]

_CONFIRMED = {"confirmed": "yes", "waiting": "no"}
_WITH_OWN_CODES = ("invitation", "mturk")


@app.command()
def invite(job_id: JobId, names: Annotated[list[str], typer.Argument(help="A name for each person.")]) -> None:
    """Make a personal link for each name. Someone who has one already keeps it."""
    with connect() as client:
        live = [link for link in client.links(job_id) if link.platform == "invitation" and not link.revoked_at]
        urls = {link.name: link.url for link in live}
        for name in names:
            if name not in urls:
                urls[name] = client.create_link(job_id, "invitation", name=name).url
    print_table(("Worker", "Link"), [(name, urls[name]) for name in dict.fromkeys(names)])


@app.command()
def create(
    job_id: JobId,
    platform: Literal["any", "mturk", "prolific", "connect", "custom"] = "any",
    name: Annotated[str | None, typer.Option(help="A note for you.")] = None,
    answers_per_visit: Annotated[int | None, typer.Option(help="A visit ends after so many.")] = None,
    completion_code: Annotated[str | None, typer.Option(help="Left out, one is made up.")] = None,
    no_work_code: Annotated[str | None, typer.Option(help="For someone who answered nothing.")] = None,
    exit_url: Annotated[str | None, typer.Option(help="May hold {code}, {worker}, {assignment} and {study}.")] = None,
    no_work_url: Annotated[str | None, typer.Option(help="The exit for someone who answered nothing.")] = None,
    worker_parameter: Annotated[str | None, typer.Option(help="A custom platform's name for the worker's id.")] = None,
    assignment_parameter: Annotated[str | None, typer.Option(help="Its name for the session's id.")] = None,
    study_parameter: Annotated[str | None, typer.Option(help="Its name for the study's id.")] = None,
    submit_to: Annotated[list[str] | None, typer.Option(help="A site that turkSubmitTo may name.")] = None,
) -> None:
    """Make a link for a platform, or a further open one."""
    parameters = {"worker": worker_parameter, "assignment": assignment_parameter, "study": study_parameter}
    settings = {
        "name": name,
        "answers_per_visit": answers_per_visit,
        "completion_code": completion_code,
        "no_work_code": no_work_code,
        "exit_url": exit_url,
        "no_work_url": no_work_url,
        "parameters": {role: text for role, text in parameters.items() if text} or None,
        "submit_to": submit_to or [],
    }
    with connect() as client:
        link = client.create_link(job_id, platform, **settings)
    shares_a_code = platform not in ("any", *_WITH_OWN_CODES)
    lines = {
        "Link": link.id,
        "URL": link.entry_url,
        "Answers a visit": link.answers_per_visit,
        "Completion code": shares_a_code and link.completion_code,
        "No-work code": shares_a_code and link.no_work_code,
    }
    print_fields(lines)


@app.command("list")
def list_links(job_id: JobId) -> None:
    """List a job's links, with how much each was used."""
    with connect() as client:
        links = client.links(job_id)
    rows = [
        (
            *(link.id, link.platform, link.name or "", "revoked" if link.revoked_at else link.entry_url),
            *(("", "") if link.platform in _WITH_OWN_CODES else (link.completion_code, link.no_work_code)),
            *(f"{link.visits:,}", f"{link.answers:,}"),
        )
        for link in links
    ]
    header = ("Link", "Platform", "Name", "URL", "Completion code", "No-work code", "Visits", "Answers")
    print_table(header, rows, numeric_from=6)


@app.command()
def revoke(
    job_id: JobId,
    link_id: Annotated[str, typer.Argument(metavar="LINK", help="The link's id.")],
    discard: Annotated[
        bool, typer.Option("--discard", help="Also leave out the answers of its visitors who are not confirmed.")
    ] = False,
) -> None:
    """Close a link for good. The job's own link is replaced by a new one."""
    with connect() as client:
        before = client.job(job_id).worker_url
        client.revoke_link(job_id, link_id)
        if discard:
            typer.echo(f"Workers discarded: {_discard_unconfirmed(client, job_id, link_id):,}.")
        after = client.job(job_id).worker_url
    typer.echo(f"Revoked {link_id}." + (f" The job's own link is now {after}" if after != before else ""))


@app.command()
def visits(job_id: JobId) -> None:
    """List who was given work on the page, with the code that each is shown at the end."""
    with connect() as client:
        rows = [
            (
                *(visit.worker, visit.platform_assignment or "", visit.code, visit.ending or ""),
                *(_CONFIRMED.get(visit.state, visit.state), f"{visit.answers:,}", f"{visit.seconds:,.0f}"),
            )
            for visit in client.visits(job_id)
        ]
    print_table(("Worker", "Assignment", "Code", "Ending", "Confirmed", "Answers", "Seconds"), rows, numeric_from=5)


@app.command()
def confirm(
    job_id: JobId,
    codes: Annotated[list[str] | None, typer.Argument(help="Visits' own codes, or their ids.")] = None,
    file: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="The platform's export of who took part.")
    ] = None,
    even_if_rejected: Annotated[bool, typer.Option("--even-if-rejected", help="Although the platform did.")] = False,
    even_if_older: Annotated[bool, typer.Option("--even-if-older", help="The file is the newest export.")] = False,
) -> None:
    """Vouch for visitors, so that what they earned can be paid."""
    if bool(codes) == bool(file):
        raise InvalidInput("confirm", "give either codes or --file")
    with connect() as client:
        if file:
            reply = client.confirm_visits_from_file(job_id, file, even_if_older=even_if_older)
        else:
            reply = client.confirm_visits(job_id, codes or [], even_if_rejected=even_if_rejected)
    for line in (*(f"Passed over {reason}" for reason in reply.passed_over), *reply.flagged):
        typer.echo(plain(line.replace("send even_if_older", "pass --even-if-older")), err=True)
    typer.echo(f"Visits confirmed: {reply.confirmed:,}. Confirmed before: {reply.already_confirmed:,}.")


@app.command()
def decline(job_id: JobId, codes: Codes) -> None:
    """Leave these visits out of all further payouts. Their answers still count."""
    with connect() as client:
        _print_withdrawn("declined", client.decline_visits(job_id, codes))


@app.command()
def reopen(job_id: JobId, codes: Codes) -> None:
    """Undo confirming or declining these visits."""
    with connect() as client:
        _print_withdrawn("reopened", client.reopen_visits(job_id, codes))


def _print_withdrawn(done: str, reply: "Withdrawn") -> None:
    listed = f" Already in a payout, which does not change: {reply.in_payouts:,}." if reply.in_payouts else ""
    typer.echo(f"Visits {done}: {reply.changed:,}.{listed}")


def _discard_unconfirmed(client: "Client", job_id: str, link_id: str) -> int:
    everyone = list(client.visits(job_id))
    vouched_for = {visit.worker for visit in everyone if visit.confirmed_at}
    strangers = {visit.worker for visit in everyone if visit.link == link_id} - vouched_for
    for worker in strangers:
        client.change_worker(job_id, worker, discarded=True)
    return len(strangers)
