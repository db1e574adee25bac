"""Toloka's assignments. A row is one answer, and an item is named by its inputs."""

from crowdcode.formats.answers.collector import Collector
from crowdcode.formats.answers.columns import Columns
from crowdcode.formats.answers.options import choose, item_inputs
from crowdcode.formats.answers.result import Reason
from crowdcode.formats.tables import Rows

NAME = "Toloka assignments"
COLUMNS = ("assignment:workerid", "assignment:assignmentid", "assignment:status", "assignment:started")

_NOT_COUNTED: dict[str, Reason] = {"REJECTED": "rejected", "SKIPPED": "skipped", "EXPIRED": "skipped"}


def recognises(rows: Rows) -> bool:
    return "assignment:workerid" in rows.keys


def read(rows: Rows, collector: Collector) -> None:
    options = collector.options
    columns = Columns(rows, collector, (*COLUMNS, "ACCEPT:verdict"), ("input:", "output:", "golden:"))
    outputs = columns.under("output:")
    answered = [name for name, cells in outputs.items() if options.label or any(cells)]
    output = choose(rows.name, "label", options.label, answered or outputs)
    answers = zip(
        item_inputs(rows.name, options.item, columns.under("input:")),
        columns["ASSIGNMENT:worker_id"],
        outputs[output],
        columns[f"GOLDEN:{output}"],
        columns["ASSIGNMENT:status"],
        columns["ACCEPT:verdict"],
        columns["ASSIGNMENT:started"],
        strict=True,
    )
    for item, worker, label, right, status, verdict, time in answers:
        if reason := "rejected" if verdict == "-" else _NOT_COUNTED.get(status.upper()):
            collector.drop(reason, "" if right else item)
        elif right:
            collector.add_control(item, worker, label, right)
        else:
            collector.add_label(item, worker, label, time)
