"""`crowdcode pay`: the terms, the ledger and payouts. Sums are never floats, so they stay exact."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from crowdcode.cli.connection import JobId, Output, connect, given
from crowdcode.cli.display import print_fields, print_table
from crowdcode.cli.output import write_output

if TYPE_CHECKING:
    from crowdcode.client import Pay

app = typer.Typer(name="pay", help="Set what workers earn, and list whom to pay.", no_args_is_help=True)

Number = Annotated[int, typer.Argument(metavar="PAYOUT", help="The payout's number.")]

_OLD_PRICES = "still hold for some work that is in no payout. To change that, run `pay terms` with --reprice"


@app.command()
def terms(
    job: JobId,
    price: Annotated[str, typer.Option(metavar="SUM", help="For a yes/no. Longer tasks earn in proportion.")],
    currency: Annotated[str | None, typer.Option(help="USD at first.")] = None,
    fee: Annotated[str | None, typer.Option(metavar="SHARE", help="The platform's, such as 0.2.")] = None,
    scheme: Annotated[str | None, typer.Option(help="flat (at first), team or competition.")] = None,
    bonus: Annotated[str | None, typer.Option(metavar="SUM", help="A faultless pair's, per yes or no.")] = None,
    budget: Annotated[str | None, typer.Option(metavar="SUM", help="The most to pay in all, or none.")] = None,
    reprice: Annotated[bool, typer.Option("--reprice", help="Also for earlier work that is in no payout.")] = False,
) -> None:
    """Set the job's terms. What you leave out stays as it is."""
    with connect() as client:
        body = before.model_dump() if (before := client.pay(job).terms) else {}
        body |= {"bonus": "0"} if scheme == "flat" else {}
        body |= given(price=price, currency=currency and currency.upper(), fee=fee, scheme=scheme, bonus=bonus)
        body |= {"budget": None} if budget == "none" else given(budget=budget)
        _print_summary(client.set_pay(job, **body, reprice=reprice))


@app.command()
def show(job: JobId) -> None:
    """Show what was earned, paid and owed, and the payouts."""
    with connect() as client:
        _print_summary(client.pay(job))


@app.command()
def ledger(job: JobId, output: Output = None) -> None:
    """Write what each worker earned and was paid, as CSV."""
    with connect() as client:
        write_output(output, client.export_ledger(job))


@app.command()
def earnings(job: JobId, output: Output = None) -> None:
    """Write every earning and correction, as CSV."""
    with connect() as client:
        write_output(output, client.export_earnings(job))


@app.command()
def settle(job: JobId) -> None:
    """Pair and score the workers, and add their rewards to the ledger."""
    with connect() as client:
        settled = client.settle_rewards(job)
    typer.echo(f"Rewards of {settled.amount} were settled for {settled.workers:,} workers.")


@app.command()
def payout(job: JobId, backend: Annotated[str | None, typer.Option(help="Only its workers.")] = None) -> None:
    """Make a list of all that is owed. No money moves, and none of it is ever listed again."""
    with connect() as client:
        made = client.create_payout(job, backend=backend)
    typer.echo(f"Payout {made.number} is {made.amount} for {made.workers:,} workers.")
    typer.echo(f"Get the list with `crowdcode pay export {job} {made.number}`.")


@app.command()
def export(
    job: JobId,
    number: Number,
    form: Annotated[str, typer.Option("--format", help="csv, prolific-approvals or prolific-bonuses.")] = "csv",
    output: Output = None,
) -> None:
    """Write a payout's list."""
    with connect() as client:
        write_output(output, client.export_payout(job, number, form=form))


@app.command()
def paid(job: JobId, number: Number) -> None:
    """Record that you have paid a payout."""
    with connect() as client:
        client.mark_paid(job, number)
    typer.echo(f"Payout {number} is marked as paid.")


@app.command("link-reward")
def link_reward(
    job: JobId,
    link: Annotated[str, typer.Argument(help="The link's id.")],
    reward: Annotated[str, typer.Argument(help="A sum, which may be 0.")],
) -> None:
    """Say what a link's platform pays when you approve a visit there."""
    with connect() as client:
        _print_summary(client.set_link_reward(job, link, reward))


@app.command("prolific-study")
def prolific_study(
    job: JobId,
    link: Annotated[str, typer.Argument(help="The id of one of the job's Prolific links.")],
    seconds_per_answer: float = 6,
    hourly: Annotated[str | None, typer.Option(metavar="SUM", help="By default, Prolific's floor.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="The settings under the names of Prolific's API.")] = False,
) -> None:
    """Work out the settings of a Prolific study that would finish the job. Nothing is published."""
    with connect() as client:
        study = client.plan_prolific_study(job, link, seconds_per_answer=seconds_per_answer, hourly=hourly)
    settings, currency = study.settings, study.currency
    if as_json:
        typer.echo(json.dumps(settings, indent=2))
        return
    fee = f"with a fee of {study.fee}" if study.fee else "without Prolific's fee, which `pay terms --fee` adds"
    completed, no_work = (code["code"] for code in settings["completion_codes"])
    print_fields(
        {
            "Study URL": settings["external_study_url"],
            "Places": f"{settings['total_available_places']:,}, of {study.answers_per_place:,} answers each",
            "Budget": study.places_needed > settings["total_available_places"]
            and f"It pays for no more places, though the job needs {study.places_needed:,} or more",
            "Minutes": f"{settings['estimated_completion_time']}, and at most {settings['maximum_allowed_time']}",
            "Reward": f"{study.reward} {currency}, which is {study.hourly} an hour",
            "Cost": f"{study.cost} {currency}, before tax and {fee}",
            "Completed": f"code {completed}, to review manually",
            "No work": f"code {no_work}, to request a return",
        }
    )


def _print_summary(pay: "Pay") -> None:
    if not (terms := pay.terms):
        typer.echo("The job has no price yet. Set one with `crowdcode pay terms`.")
        return
    bonus = "" if terms.scheme == "flat" else f", and a {terms.scheme} bonus of {terms.bonus}"
    owed = "".join(f"; {group.amount} on {group.backend}" for group in pay.owed_by_backend)
    visits = pay.unconfirmed_visits
    print_fields(
        {
            "Price": f"{terms.price} {terms.currency} per answer{bonus}",
            "An hour": f"{pay.hourly}, as measured" if pay.hourly else f"{pay.standard_hourly}, at the standard pace",
            "Earned": str(pay.earned),
            "Paid": str(pay.paid),
            "Listed": str(pay.listed),
            "Owed": f"{pay.owed}{owed}",
            "Overpaid": pay.overpaid and f"{pay.overpaid}, by approving work that was paid as a bonus",
            "Cost": str(pay.cost),
            "Budget": terms.budget is not None and f"{terms.budget}, of which {pay.budget_left} is left",
            "Old prices": pay.repriceable is not None and _OLD_PRICES,
            "Unconfirmed": visits and f"{pay.unconfirmed}, in {visits:,} visits",
            "Rewards": pay.rewards_due and "not settled yet",
        }
    )
    if rows := [
        (row.number, row.backend or "all", row.paid_at.date() if row.paid_at else "no", row.workers, row.amount)
        for row in pay.payouts
    ]:
        typer.echo()
        print_table(("Payout", "Backend", "Paid", "Workers", "Amount"), rows, numeric_from=3)
