"""Reads a job's items from CSV, JSON or JSON Lines."""

import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, BinaryIO

from crowdcode.core.errors import InvalidInput, name_some
from crowdcode.formats.documents import JsonRecords, as_name
from crowdcode.formats.tables import Table, column_key
from crowdcode.formats.text import TextFile

_FIELD_NAMES = {
    "id": ("id", "itemid", "item"),
    "text": ("text",),
    "image_url": ("imageurl", "image"),
    "audio_url": ("audiourl", "audio"),
    "gold": ("gold", "goldlabel"),
    "metadata": ("metadata",),
    "prior": ("prior",),
}
_KNOWN = {key for keys in _FIELD_NAMES.values() for key in keys}
_CONTENT = ("text", "image_url", "audio_url")
_PRIOR_COLUMN = re.compile(r"prior\s*[:.]\s*(.+)", re.IGNORECASE | re.DOTALL)


def read_items(stream: BinaryIO, name: str) -> Iterator[dict[str, Any]]:
    """Item bodies for the API, one at a time. `name` is the file's, for its extension and for messages.

    Columns that mean nothing to us become metadata. A file with no ids gets the items' positions, from 1.
    """
    file = TextFile(stream, name)
    source = JsonRecords(file) if file.is_json else Table(file, _KNOWN.__contains__)
    count, numbered = 0, False
    for count, record in enumerate(_rows(source) if isinstance(source, Table) else source, start=1):
        try:
            fields = _fields(tuple(record))
            numbered = "id" not in fields.values() and (count == 1 or numbered)
            item = _item(record, fields, str(count) if numbered else "")
        except (ValueError, OverflowError, RecursionError) as error:
            raise source.error(str(error)) from None
        yield item
    if not count:
        raise InvalidInput(name, "the file has no items")


def _rows(table: Table) -> Iterable[dict[str, str]]:
    names = [name or f"column {position}" for position, name in enumerate(table.header, start=1)]
    if len(set(names)) < len(names):
        raise table.error("two columns have the same name")
    return (dict(zip(names, row, strict=True)) for row in table)


@lru_cache(maxsize=16)
def _fields(columns: tuple[str, ...]) -> dict[str, str]:
    """The item's field that each known column fills."""
    fields = {}
    keyed = [(column_key(column), column) for column in columns]
    for field, keys in _FIELD_NAMES.items():
        for wanted in keys:
            if matches := [column for key, column in keyed if key == wanted]:
                if len(matches) > 1:
                    raise ValueError(f"{name_some(matches)} all name the item's {field}")
                fields[matches[0]] = field
                break
    if not {"id", *_CONTENT} & set(fields.values()):
        raise ValueError(f"none of id, text, image_url and audio_url is among the columns, {name_some(columns)}")
    return fields


def _item(record: Mapping[str, Any], fields: Mapping[str, str], default_id: str) -> dict[str, Any]:
    item: dict[str, Any] = {"id": default_id}
    for column, value in record.items():
        if value is None or value == "":
            continue
        field = fields.get(column)
        if field == "metadata":
            extra = _mapping(value)
            item.setdefault("metadata", {}).update({column: value} if extra is None else extra)
        elif field == "prior":
            item.setdefault("prior", {}).update(_prior(value))
        elif field:
            item[field] = as_name(value)
        elif prior := _PRIOR_COLUMN.fullmatch(column):
            item.setdefault("prior", {})[prior[1]] = _probability(value)
        else:
            item.setdefault("metadata", {})[column] = value
    if not item["id"]:
        raise ValueError("the item has no id")
    if item.keys().isdisjoint(_CONTENT) and any(field in _CONTENT for field in fields.values()):
        raise ValueError(f"item {item['id']!r} has no text, picture or sound for a worker to judge")
    return item


def _mapping(value: object) -> dict[str, Any] | None:
    """An object, or a cell that holds one as JSON."""
    if isinstance(value, str) and value.startswith("{"):
        value = json.loads(value)
    return value if isinstance(value, dict) else None


def _prior(value: object) -> dict[str, float]:
    if (chances := _mapping(value)) is None:
        raise ValueError('a prior is a probability for each class, as in {"cat": 0.8, "dog": 0.2}')
    return {name: _probability(chance) for name, chance in chances.items()}


def _probability(value: object) -> float:
    # Between 0 and 1 a comma can only be a decimal comma.
    text = as_name(value).replace(",", ".")
    try:
        chance = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        chance = math.nan
    if not 0 <= chance <= 1:
        raise ValueError(f"the prior {value!r} is not a probability from 0 to 1")
    return chance
