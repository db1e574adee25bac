"""Reads a job from a YAML or JSON file, together with the files that it names."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from crowdcode.core.errors import InvalidInput
from crowdcode.formats.documents import as_name, read_document
from crowdcode.formats.items import read_items
from crowdcode.formats.taxonomies import read_taxonomy, taxonomy_from_document
from crowdcode.formats.text import TextFile, open_file

_SCHEME_KEYS = ("questions", "taxonomy", "classes")


def read_job_file(path: Path | str) -> dict[str, Any]:
    """The body of a request to create the job, with all its items."""
    job, items = split_job_file(path)
    listed = list(items)
    return job | {"items": listed} if listed else job


def split_job_file(path: Path | str) -> tuple[dict[str, Any], Iterator[dict[str, Any]]]:
    """The job without its items, and the items as a stream, which opens their file only when it is read.

    `classes`, `questions`, `taxonomy` and `items` may each be the name of a file, relative to the job's own.
    """
    with open_file(path) as stream:
        document = read_document(TextFile(stream, str(path)))
    if not isinstance(document, dict):
        raise InvalidInput(str(path), "a job is a mapping, with keys such as name, classes and items")
    folder = Path(path).parent
    items = document.pop("items", None) or []
    if not isinstance(items, str) and not (isinstance(items, list) and all(isinstance(item, dict) for item in items)):
        raise InvalidInput(f"{path}, items", "expected a file's name, or a list of items that each have an id")
    try:
        return _with_scheme(document, folder), _items_of(folder / items) if isinstance(items, str) else iter(items)
    except InvalidInput:
        raise
    except ValueError as error:
        raise InvalidInput(str(path), str(error)) from None


def _with_scheme(document: dict[str, Any], folder: Path) -> dict[str, Any]:
    job = {key: value for key, value in document.items() if key not in _SCHEME_KEYS}
    if "name" in job:
        job["name"] = as_name(job["name"])
    for key in _SCHEME_KEYS:
        if value := document.get(key):
            fragment = read_taxonomy(folder / value) if isinstance(value, str) else taxonomy_from_document({key: value})
            if "taxonomy" in fragment:
                job.pop("classes", None)  # The taxonomy names every class; the questions may not.
            job |= fragment
    return job


def _items_of(path: Path) -> Iterator[dict[str, Any]]:
    with open_file(path) as stream:
        yield from read_items(stream, str(path))
