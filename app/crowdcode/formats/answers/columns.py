"""Gathers a platform's export by column, since which column means what depends on all of the rows."""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from crowdcode.core.errors import InvalidInput
from crowdcode.formats.answers.collector import Collector
from crowdcode.formats.tables import Rows

Column = Sequence[str]


class Columns:
    """Only the wanted columns are kept, and equal cells share one string, so a wide export costs little."""

    def __init__(self, rows: Rows, collector: Collector, names: Iterable[str], prefixes: Iterable[str] = ()) -> None:
        starts = tuple(prefixes)
        positions = {rows.find(name) for name in names} - {None}
        self._rows = rows
        self._cells: dict[int, list[str]] = {
            at: [] for at, name in enumerate(rows.header) if at in positions or name.lower().startswith(starts)
        }
        self.length = 0
        for row in rows:
            self.length += 1
            for at, cells in self._cells.items():
                cells.append(sys.intern(row[at]))
        if not self.length:
            raise InvalidInput(rows.name, "the file has no answers")
        collector.account.rows += self.length

    def __getitem__(self, name: str) -> Column:
        """Blank if the file has no such column."""
        position = self._rows.find(name)
        return [""] * self.length if position is None else self._cells[position]

    def under(self, prefix: str) -> dict[str, Column]:
        """The columns whose names start so, by the rest of their names."""
        named = ((self._rows.header[at], cells) for at, cells in self._cells.items())
        return {name[len(prefix) :]: cells for name, cells in named if name.lower().startswith(prefix)}


def json_cell(cell: str) -> Any:
    """What a cell holds, or None if it is not JSON."""
    try:
        return json.loads(cell)
    except (ValueError, RecursionError):
        return None


def objects(value: object) -> list[dict[str, Any]]:
    """The objects in what should be a list of them."""
    return [entry for entry in value if isinstance(entry, dict)] if isinstance(value, list) else []
