"""Gathers the commands. Their modules import heavy libraries only when run, so that the command starts quickly."""

import gc
import importlib
import pkgutil

import typer

from crowdcode.cli import commands
from crowdcode.core.errors import InvalidInput

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def crowdcode() -> None:
    """Crowdsourced classification through easy yes/no questions."""


for module in pkgutil.iter_modules(commands.__path__):
    app.add_typer(importlib.import_module(f"{commands.__name__}.{module.name}").app)


def main() -> None:
    gc.set_threshold(20_000)  # at Python's own 700, a sixth of a command's start goes to searching imports for garbage
    try:
        app(prog_name="crowdcode")
    except InvalidInput as error:
        typer.echo(f"Error: {error}", err=True)
        raise SystemExit(1) from error
