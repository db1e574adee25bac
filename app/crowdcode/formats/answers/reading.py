"""Recognises the format of a file of answers, and hands it to its reader."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any, BinaryIO, Protocol

from crowdcode.core.errors import InvalidInput
from crowdcode.formats.answers import label_studio, long_table, mturk, own, toloka, zooniverse
from crowdcode.formats.answers.collector import Collector
from crowdcode.formats.answers.options import ReadOptions
from crowdcode.formats.answers.result import AnswerFile
from crowdcode.formats.documents import JsonRecords, as_cell
from crowdcode.formats.tables import Rows, Table, column_key, is_too_sparse
from crowdcode.formats.text import TextFile

_RECORDS_FOR_HEADER = 1_000


class _Format(Protocol):
    NAME: str

    @property
    def COLUMNS(self) -> tuple[str, ...]: ...  # noqa: N802 - a constant of the format's module

    def recognises(self, rows: Rows) -> bool: ...

    def read(self, rows: Rows, collector: Collector) -> None: ...


_FORMATS: tuple[_Format, ...] = (own, mturk, toloka, zooniverse, label_studio, long_table)


def read_answers(stream: BinaryIO, name: str, options: ReadOptions | None = None) -> AnswerFile:
    """Read an export of any format that we know. `name` is the file's, for its extension and for messages."""
    options = options or ReadOptions()
    file = TextFile(stream, name)
    if not file.is_json:
        named = [column for column in (*options.item, options.worker, options.label) if column]
        known = {*map(column_key, named), *(key for reader in _FORMATS for key in reader.COLUMNS)}
        return read_rows(Table(file, known.__contains__), options)

    records = iter(JsonRecords(file))
    first = list(islice(records, _RECORDS_FOR_HEADER))
    if not first:
        raise InvalidInput(name, "the file has no answers")
    if label_studio.recognises_task(first[0]):
        collector = Collector(name, options)
        label_studio.read_tasks(chain(first, records), collector)
        return collector.finish(label_studio.NAME)
    if len(first) == 1 and all(isinstance(value, dict | list) for value in first[0].values()):
        raise InvalidInput(name, 'expected a list with an object per answer, as pandas writes with orient="records"')
    return read_rows(_as_rows(name, first, records), options)


def read_rows(rows: Rows, options: ReadOptions) -> AnswerFile:
    reader = next(reader for reader in _FORMATS if reader.recognises(rows))
    collector = Collector(rows.name, options)
    reader.read(rows, collector)
    collector.account.rows += rows.empty_rows + rows.repeated_headers
    collector.account.dropped += Counter({"empty": rows.empty_rows, "header": rows.repeated_headers})
    return collector.finish(reader.NAME)


def _as_rows(name: str, first: list[dict[str, Any]], rest: Iterable[Mapping[str, Any]]) -> Rows:
    header = list(dict.fromkeys(chain.from_iterable(first)))

    def rows() -> Iterator[list[str]]:
        given = 0
        for count, record in enumerate(chain(first, rest), start=1):
            given += len(record)
            if is_too_sparse(count * len(header), given):
                raise InvalidInput(name, "the records have few keys in common")
            yield [as_cell(record.get(key)) for key in header]

    return Rows(name, header, rows())
