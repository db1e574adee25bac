"""`crowdcode keys`: an admin's commands for API keys."""

from typing import Annotated

import typer

from crowdcode.cli.connection import connect
from crowdcode.cli.display import print_table

app = typer.Typer(name="keys", help="Make, list and revoke API keys. Needs an admin's key.", no_args_is_help=True)


@app.command()
def create(
    name: Annotated[str, typer.Argument(help="Who or what it is for.")],
    admin: Annotated[bool, typer.Option("--admin", help="It sees every job, and manages keys.")] = False,
    manager: Annotated[str | None, typer.Option(help="An earlier key's manager, whose jobs it will open.")] = None,
) -> None:
    """Make a key. It alone goes to standard output, and is never shown again."""
    with connect() as client:
        key = client.create_key(name, role="admin" if admin else "manager", manager=manager)
    typer.echo(f"Made {key.id}, with the role {key.role}. The key is shown only this once:", err=True)
    typer.echo(key.key)


@app.command("list")
def list_keys() -> None:
    """List the keys, without their secrets."""
    with connect() as client:
        keys = client.keys()
    rows = [
        (
            key.id,
            key.name,
            key.role,
            key.manager,
            key.created_at.date(),
            key.revoked_at.date() if key.revoked_at else "",
        )
        for key in keys
    ]
    print_table(("Key", "Name", "Role", "Manager", "Created", "Revoked"), rows)


@app.command()
def revoke(key_id: Annotated[str, typer.Argument(metavar="KEY", help="The key's id, as listed.")]) -> None:
    """Revoke a key. Its manager's jobs stay."""
    with connect() as client:
        client.revoke_key(key_id)
    typer.echo(f"Revoked {key_id}.")
