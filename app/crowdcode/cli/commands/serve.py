"""`crowdcode serve`."""

from contextlib import closing
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65_535)] = 8000,
    workers: Annotated[int, typer.Option(min=1, help="How many server processes to run.")] = 1,
) -> None:
    """Migrate the database, then serve the API and the pages."""
    import uvicorn

    from crowdcode.service.database import Database
    from crowdcode.service.keys.use_cases import create_first_admin_key
    from crowdcode.service.migrate import migrate
    from crowdcode.service.settings import Settings

    settings = Settings()
    with closing(Database(settings.database_url)) as database:
        migrate(database)
        if settings.admin_key is None and (created := create_first_admin_key(database)):
            typer.echo(f"Your admin key, shown only this once: {created.key}")
    uvicorn.run(
        "crowdcode.service.app:create_app", factory=True, host=host, port=port, workers=workers, access_log=False
    )
