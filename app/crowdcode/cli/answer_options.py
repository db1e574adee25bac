"""The options that say how to read a file of answers, which `aggregate` and `import` share."""

from typing import Annotated

import typer

_PANEL = "Reading the file (needed only when it is ambiguous)"

Item = Annotated[
    list[str] | None,
    typer.Option(help="The column that names the item. Repeat it for several.", rich_help_panel=_PANEL),
]
Worker = Annotated[str | None, typer.Option(help="The column that names the worker.", rich_help_panel=_PANEL)]
Label = Annotated[str | None, typer.Option(help="The column, field or task with the answer.", rich_help_panel=_PANEL)]
Question = Annotated[str | None, typer.Option(help="Read only the answers to this question.", rich_help_panel=_PANEL)]
Workflow = Annotated[str | None, typer.Option(help="A Zooniverse workflow's id or name.", rich_help_panel=_PANEL)]
Control = Annotated[
    list[str] | None,
    typer.Option(
        metavar="FIELD=CLASS", help="An MTurk field that is a control, and its right answer.", rich_help_panel=_PANEL
    ),
]
