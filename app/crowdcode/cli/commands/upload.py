"""`crowdcode upload`: a folder of pictures or sounds becomes the items of a job."""

import random
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from crowdcode.cli.connection import JobId, connect
from crowdcode.cli.display import plain, progress_bars
from crowdcode.core.errors import InvalidInput, name_some

if TYPE_CHECKING:
    from crowdcode.client import Client

app = typer.Typer()

_ITEMS_AT_ONCE = 50


@app.command()
def upload(
    job_id: JobId,
    folder: Annotated[Path, typer.Argument(exists=True, file_okay=False)],
    gold: Annotated[bool, typer.Option("--gold", help="Each subfolder is named for the class of its files.")] = False,
    examples: Annotated[
        bool, typer.Option("--examples", help="Not items, but pictures that questions name as /media/examples/PATH.")
    ] = False,
    as_is: Annotated[bool, typer.Option("--as-is", help="Keep pictures' size and metadata.")] = False,
) -> None:
    """Add a folder's pictures and sounds to a job, each with its path as its id. Run it again to resume."""
    from crowdcode.cli.media_files import files_in, is_picture, is_sound

    if gold and examples:
        raise InvalidInput("--gold", "examples are not items, so they have no class")
    found = files_in(folder)
    files = {name: path for name, path in found.items() if is_picture(path) or (is_sound(path) and not examples)}
    if others := [name for name in found if name not in files]:
        typer.echo(plain(f"Left out, as not of a kind that can be shown: {name_some(others)}"), err=True)
    if not files:
        raise InvalidInput(str(folder), "it holds no pictures or sounds")
    with connect() as client:
        job = client.job(job_id)
        uploader = _Uploader(client, job.id, as_is)
        if examples:
            typer.echo(f"Examples uploaded: {uploader.add_examples(files):,}")
        else:
            classes = _classes_by_folder(files, job.classes) if gold else {}
            present = {item.id for item in client.items(job.id)}
            new = {name: path for name, path in files.items() if name not in present}
            typer.echo(f"Items added: {uploader.add_items(new, classes):,}. There already: {len(files) - len(new):,}.")
    for fault in uploader.faults:
        typer.echo(plain(f"Not uploaded: {fault}"), err=True)
    raise typer.Exit(int(bool(uploader.faults)))


@dataclass
class _Uploader:
    client: "Client"
    job_id: str
    as_is: bool
    faults: list[InvalidInput] = field(default_factory=list)
    """One bad file does not hold up the rest."""

    def add_examples(self, files: Mapping[str, Path]) -> int:
        return sum(1 for _ in self._uploads(files, are_examples=True))

    def add_items(self, files: Mapping[str, Path], classes: Mapping[str, str]) -> int:
        from crowdcode.cli.media_files import is_sound

        added = 0
        waiting: list[Any] = []
        for name, url in self._uploads(files):
            kind = "audio_url" if is_sound(files[name]) else "image_url"
            waiting.append({"id": name, kind: url, "gold": classes.get(name)})
            if len(waiting) == _ITEMS_AT_ONCE:
                added, waiting = added + self.client.add_items(self.job_id, waiting), []
        return added + (self.client.add_items(self.job_id, waiting) if waiting else 0)

    def _uploads(self, files: Mapping[str, Path], *, are_examples: bool = False) -> Iterator[tuple[str, str]]:
        from crowdcode.cli.media_files import read_media

        route = f"/v1/jobs/{self.job_id}/media"
        # In a random order, so that a job that is already running does not show one class's folder after another.
        with progress_bars() as bars:
            bar = bars.add_task("Uploading", total=len(files), note="")
            for name in random.sample(list(files), len(files)):
                with self._noting_faults(name):
                    content, media_type = read_media(files[name], as_is=self.as_is)
                    params = {"type": media_type, "example": name if are_examples else None}
                    yield name, self.client.request("POST", route, params=params, file=content, repeat="safe")["url"]
                bars.advance(bar)

    @contextmanager
    def _noting_faults(self, name: str) -> Iterator[None]:
        from crowdcode.client import InvalidRequest

        try:
            yield
        except InvalidInput as error:
            self.faults.append(InvalidInput(name, error.reason))
        except InvalidRequest as error:
            self.faults.append(InvalidInput(name, "; ".join(error.faults.values())))


def _classes_by_folder(files: Mapping[str, Path], classes: list[str]) -> dict[str, str]:
    folders = {name: name.partition("/")[0] for name in files}
    if strays := sorted(set(folders.values()) - set(classes)):
        raise InvalidInput("--gold", f"not the folder of a class: {name_some(strays)}. There are {name_some(classes)}")
    return folders
