"""Label Studio's exports: its full JSON, and the flat table of its CSV and JSON-MIN."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from crowdcode.core.errors import InvalidInput
from crowdcode.formats.answers.collector import Collector, only_choice
from crowdcode.formats.answers.columns import Column, Columns, json_cell, objects
from crowdcode.formats.answers.options import choose, item_inputs
from crowdcode.formats.documents import as_cell
from crowdcode.formats.tables import Rows, column_key

NAME = "Label Studio export"
COLUMNS = ("id", "annotator", "annotationid", "createdat", "updatedat", "leadtime", "agreement")


class _Annotation(NamedTuple):
    item: str
    worker: str
    choices: Mapping[str, list[str]]
    time: str
    is_reference: bool


def recognises_task(record: Mapping[str, Any]) -> bool:
    return isinstance(record.get("annotations"), list) and "data" in record


def read_tasks(tasks: Iterable[Mapping[str, Any]], collector: Collector) -> None:
    """Only annotations vote: drafts and predictions do not."""
    annotations = []
    for position, task in enumerate(tasks, start=1):
        if not (item := _item(task, collector)):
            raise InvalidInput(collector.file, f"task {position} has no id")
        collector.add_item(item)
        for annotation in objects(task.get("annotations")):
            collector.account.rows += 1
            if annotation.get("was_cancelled") is True:
                collector.drop("skipped")
            else:
                annotations.append(_annotation(item, annotation))

    fields = dict.fromkeys(name for annotation in annotations for name in annotation.choices)
    field = choose(collector.file, "label", collector.options.label, fields)
    for item, worker, choices, time, is_reference in annotations:
        label = only_choice(choices.get(field, ()))
        if is_reference and label:
            collector.add_gold(item, label)
            collector.drop("reference")
        else:
            collector.add_label(item, worker, label, time)


def _item(task: Mapping[str, Any], collector: Collector) -> str:
    if not collector.options.item:
        return as_cell(task.get("id"))
    data = {"id": task.get("id")} | (task["data"] if isinstance(task.get("data"), dict) else {})
    return item_inputs(collector.file, collector.options.item, {name: [as_cell(data[name])] for name in data})[0]


def _annotation(item: str, annotation: Mapping[str, Any]) -> _Annotation:
    worker = annotation.get("completed_by")
    if isinstance(worker, dict):
        worker = worker.get("id", worker.get("email"))
    choices: dict[str, list[str]] = defaultdict(list)
    for result in objects(annotation.get("result")):
        if (chosen := _choices(result.get("value"))) is not None:
            choices[as_cell(result.get("from_name"))] += chosen
    time = as_cell(annotation.get("updated_at") or annotation.get("created_at"))
    return _Annotation(item, as_cell(worker), choices, time, annotation.get("ground_truth") is True)


def _choices(value: object) -> list[str] | None:
    """What was chosen in a choices, taxonomy or rating control. Spans and boxes classify no item."""
    if not isinstance(value, dict):
        return None
    if isinstance(value.get("choices"), list):
        return list(map(as_cell, value["choices"]))
    if isinstance(value.get("taxonomy"), list):
        return [" > ".join(map(as_cell, path)) for path in value["taxonomy"] if isinstance(path, list)]
    return [as_cell(value["rating"])] if "rating" in value else None


def recognises(rows: Rows) -> bool:
    return {"id", "annotator", "annotationid"} <= set(rows.keys)


def read(rows: Rows, collector: Collector) -> None:
    options = collector.options
    columns = Columns(rows, collector, (), prefixes=("",))
    named = columns.under("")
    items = item_inputs(rows.name, options.item or ["id"], named)
    fields = {name: cells for name, cells in named.items() if name and column_key(name) not in COLUMNS and any(cells)}
    # The tasks' own data is in columns too, but it never differs between two annotations of one task.
    differing = [name for name, cells in fields.items() if not options.label and _differs(columns["id"], cells)]
    labels = fields[choose(rows.name, "label", options.label, differing or fields)]

    # The newest annotation comes first here, so the order of rows cannot stand in for a time.
    times = columns["updated_at"] if any(columns["updated_at"]) else columns["annotation_id"]
    for item, worker, cell, time in zip(items, columns["annotator"], labels, times, strict=True):
        if item and not (worker or cell):
            collector.drop("unassigned", item)
        else:
            collector.add_label(item, worker, _label(cell), time)


def _differs(tasks: Column, cells: Column) -> bool:
    return len(set(zip(tasks, cells, strict=True))) > len(set(tasks))


def _label(cell: str) -> str | None:
    """One choice is written bare, and anything else as JSON."""
    value = json_cell(cell) if cell.startswith(("{", "[")) else None
    if value is None:
        return cell
    results = [_choices(result) for result in (value if isinstance(value, list) else [value])]
    return None if None in results else only_choice([choice for chosen in results for choice in chosen or ()])
