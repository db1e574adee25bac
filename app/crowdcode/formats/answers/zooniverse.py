"""Zooniverse's classifications. A row holds a volunteer's answers to every task of one workflow."""

from collections import Counter
from typing import Any

from crowdcode.core.errors import name_some
from crowdcode.formats.answers.collector import Collector, only_choice
from crowdcode.formats.answers.columns import Column, Columns, json_cell, objects
from crowdcode.formats.answers.options import choose
from crowdcode.formats.documents import as_cell
from crowdcode.formats.tables import Rows, truth

NAME = "Zooniverse classifications"
COLUMNS = ("username", "workflowid", "workflowname", "createdat", "goldstandard", "annotations", "subjectids")


def recognises(rows: Rows) -> bool:
    return {"username", "annotations", "subjectids"} <= set(rows.keys)


def read(rows: Rows, collector: Collector) -> None:
    columns = Columns(rows, collector, COLUMNS)
    in_workflow = _in_workflow(columns["workflow_id"], columns["workflow_name"], collector)
    cells = columns["annotations"]
    labels = {cell: _labels(cell) for cell in dict.fromkeys(cells[row] for row in in_workflow)}
    task = _task(Counter(task for row in in_workflow for task in labels[cells[row]] or ()), collector)
    subjects, users, times = columns["subject_ids"], columns["user_name"], columns["created_at"]
    gold_standard = columns["gold_standard"]

    for _ in range(columns.length - len(in_workflow)):
        collector.drop("other_workflow")
    for row in in_workflow:
        tasks = labels[cells[row]]
        label = None if tasks is None else tasks.get(task, "")
        if label and subjects[row] and truth(gold_standard[row]):
            collector.add_gold(subjects[row], label)
            collector.drop("reference")
        else:
            collector.add_label(subjects[row], users[row], label, times[row])


def _in_workflow(ids: Column, names: Column, collector: Collector) -> list[int]:
    """The rows of the workflow that the user named, or else of the largest."""
    workflows = Counter(ids)
    chosen = workflows.most_common(1)[0][0]
    if collector.options.workflow is not None:
        by_name = dict(zip(names, ids, strict=True)) | {workflow: workflow for workflow in workflows}
        chosen = by_name[choose(collector.file, "workflow", collector.options.workflow, by_name)]
    elif len(workflows) > 1:
        others = name_some([workflow for workflow in workflows if workflow != chosen])
        collector.account.notes.append(f"Read the largest workflow, {chosen!r}. For {others}, pass --workflow.")
    return [row for row, workflow in enumerate(ids) if workflow == chosen]


def _task(tasks: Counter[str], collector: Collector) -> str:
    """The task that the user named, or else the first of those that are asked most."""
    if collector.options.label is not None or len(tasks) < 2:
        return choose(collector.file, "label", collector.options.label, tasks)
    chosen, *others = [task for task, _ in tasks.most_common()]
    collector.account.notes.append(f"Read the first task, {chosen!r}. For {name_some(others)}, pass --label.")
    return chosen


def _labels(cell: str) -> dict[str, str | None] | None:
    annotations = json_cell(cell)
    if not isinstance(annotations, list):
        return None
    return {as_cell(annotation.get("task")): _label(annotation.get("value")) for annotation in objects(annotations)}


def _label(value: Any) -> str | None:
    """A single answer, a list of ticked ones, or a survey's choices. A drawing is not a label."""
    choices = value if isinstance(value, list) else [value]
    if any(isinstance(choice, dict) and "choice" not in choice for choice in choices):
        return None
    return only_choice([as_cell(choice["choice"] if isinstance(choice, dict) else choice) for choice in choices])
