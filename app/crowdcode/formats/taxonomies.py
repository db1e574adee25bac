"""Reads classes, questions and taxonomies into the part of a request that describes them."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from crowdcode.core.errors import InvalidInput, name_some
from crowdcode.core.questions import MAX_CLASSES
from crowdcode.core.taxonomy import Cell
from crowdcode.formats.documents import MAX_DEPTH, as_name, read_document
from crowdcode.formats.spellings import lookalikes
from crowdcode.formats.tables import Table, column_key, truth
from crowdcode.formats.text import TextFile, open_file

MAX_CELLS = 5_000_000

_CLASS = ("class", "classes", "classname", "label", "labels", "name")
_QUESTION = ("question", "text")
_PARENT = ("parent", "group")
_RANK = ("rank", "order")
_KNOWN = {*_CLASS, *_QUESTION, *_PARENT, *_RANK, "path"}
_SCHEME_KEYS = ("classes", "questions", "taxonomy")
_FORMS = {"tree", "table", "ordered"}
_LEVEL = re.compile(r"level([0-9]{1,3})")
_FRACTION = re.compile(r"-?[0-9]*[.,]0*[1-9][0-9]*|[0-9.,]+ ?%")
_RANK_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?")
_NUMERAL = re.compile(r"-?[0-9.,]+")
_UNKNOWN = re.compile(r"|\?|n/?a|nan|#[a-z/0]+[!?]?", re.IGNORECASE)
_TICKS = {"x", "X", "✓", "✔"}

Fragment = dict[str, Any]
Branches = dict[str, "Branches"]


def read_taxonomy(path: Path | str) -> Fragment:
    """Part of a request body, with keys among `classes`, `questions` and `taxonomy`."""
    with open_file(path) as stream:
        return read_taxonomy_stream(stream, str(path))


def read_taxonomy_stream(stream: BinaryIO, name: str) -> Fragment:
    """As `read_taxonomy`, for an upload. The extension of `name` tells YAML from a table or a list."""
    file = TextFile(stream, name)
    try:
        if file.is_json or file.suffix in (".yaml", ".yml"):
            return taxonomy_from_document(read_document(file))
        return _from_table(Table(file, _KNOWN.__contains__))
    except InvalidInput:
        raise
    except ValueError as error:
        raise InvalidInput(name, str(error)) from None


def taxonomy_from_document(document: Any) -> Fragment:
    """Takes a request's own keys, one form of taxonomy, a list of questions or of classes, or a bare tree."""
    if not document or not isinstance(document, dict | list):
        raise ValueError("expected a list of classes or of questions, or a tree")
    if isinstance(document, list):
        if all(isinstance(entry, dict) and "yes" in entry for entry in document):
            return _question_list([_question(entry) for entry in document])
        if not any(isinstance(entry, dict | list) for entry in document):
            return {"classes": _names(document)}
    elif len(document) == 1 and document.keys() <= _FORMS:
        return {"taxonomy": _form(*next(iter(document.items())))}
    elif document.keys() & _SCHEME_KEYS:
        return _scheme(document)
    return {"taxonomy": {"tree": _tree(document)}}


def _scheme(document: dict[str, Any]) -> Fragment:
    fragment: Fragment = {}
    if questions := document.get("questions"):
        fragment |= _question_list([_question(entry) for entry in _list(questions)])
    if taxonomy := document.get("taxonomy"):
        fragment.pop("classes", None)
        fragment |= taxonomy_from_document(taxonomy)
    if classes := document.get("classes"):
        fragment["classes"] = classes if isinstance(classes, int) else _names(classes)
    return fragment


def _form(form: str, value: Any) -> Fragment:
    if form == "tree":
        return {"tree": _tree(value)}
    if form == "ordered":
        return {"ordered": _names(value)}
    if not isinstance(value, dict) or value.keys() != {"attributes", "rows"} or not isinstance(value["rows"], dict):
        raise ValueError("a table has `attributes`, and `rows` with a list of values for each class")
    rows = {name: [as_name(cell) for cell in _list(row)] for name, row in value["rows"].items()}
    return _attribute_table(_names(value["attributes"]), rows)


def _tree(node: Any) -> Any:
    if isinstance(node, dict):
        return {name: None if branch is None else _tree(branch) for name, branch in node.items()}
    if isinstance(node, list):
        return [_tree(child) if isinstance(child, dict | list) else _name(child) for child in node]
    return [_name(node)]


def _question(entry: Any) -> Fragment:
    if not isinstance(entry, dict) or "yes" not in entry:
        raise ValueError("each question needs its `text`, and under `yes` the classes for which the answer is yes")
    return entry | {side: _names(entry[side]) for side in ("yes", "no") if side in entry}


def _question_list(questions: list[Fragment]) -> Fragment:
    """A class that no question says yes to can be named under `no`, which is otherwise not needed."""
    classes = [name for question in questions for name in (*question["yes"], *question.pop("no", ()))]
    return {"classes": list(dict.fromkeys(classes)), "questions": questions}


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _names(value: Any) -> list[str]:
    return [_name(entry) for entry in _list(value)]


def _name(value: Any) -> str:
    if value is None:
        raise ValueError("a name is blank; put quotes around a class called null")
    return as_name(value)


def _from_table(table: Table) -> Fragment:
    rows = []
    for row in table:
        rows.append(row)
        if len(rows) * len(row) > MAX_CELLS:
            raise table.error(f"the table is over the limit of {MAX_CELLS:,} cells")
    if not rows:
        raise ValueError("there is nothing under the header")
    if table.find("question") is not None or None not in (table.find("text"), table.find("yes")):
        return _questions_from_table(table, rows)
    if (paths := _paths(table, rows)) is not None:
        return {"taxonomy": {"tree": _tree_of_paths(paths)}}
    named = table.find(*_CLASS)
    classes = [row[named or 0] for row in rows]
    if len(table.header) == 1:
        return {"classes": classes if named is not None else [*table.header, *classes]}
    if "" in classes:
        raise ValueError(f"row {classes.index('') + 1} of the table names no class")
    if column_key(classes[-1]) in ("total", "totals"):
        raise ValueError("the last row is a row of totals, not a class; remove it")
    if (rank := table.find(*_RANK) if len(table.header) == 2 else table.find("rank")) is not None:
        return {"taxonomy": {"ordered": _in_order(classes, [row[rank] for row in rows])}}
    return {"taxonomy": _attributes_from_table(table, rows, named or 0)}


def _questions_from_table(table: Table, rows: list[list[str]]) -> Fragment:
    """A row per question, with either a `yes` column that lists classes, or a yes/no column for each class."""
    text, hint, yes, no = table.find(*_QUESTION) or 0, table.find("hint"), table.find("yes"), table.find("no")
    classes = {position: name for position, name in enumerate(table.header) if position not in (text, hint)}
    questions: list[Fragment] = []
    for row in rows:
        question: Fragment = {"text": row[text]}
        if yes is not None:
            question |= {"yes": _listed(row[yes]), "no": [] if no is None else _listed(row[no])}
        else:
            cells = dict(zip(classes.values(), _cells(row[text], [row[at] for at in classes]), strict=True))
            if unclear := [name for name, cell in cells.items() if not isinstance(cell, bool)]:
                raise ValueError(f"{row[text]!r} has neither yes nor no for {name_some(unclear)}")
            question["yes"] = [name for name, cell in cells.items() if cell]
        if not question["text"] or not question["yes"]:
            raise ValueError(f"question {len(questions) + 1} ({row[text]!r}) needs a text, and a class with a yes")
        questions.append(question | ({"hint": row[hint]} if hint is not None and row[hint] else {}))
    fragment = _question_list(questions)
    _require_one_spelling(fragment["classes"])
    return fragment | ({"classes": list(classes.values())} if yes is None else {})


def _listed(cell: str) -> list[str]:
    separator = next((mark for mark in "|;\n" if mark in cell), ",")
    return [name for part in cell.split(separator) if (name := part.strip())]


def _paths(table: Table, rows: list[list[str]]) -> Iterable[list[str]] | None:
    """From the root to each node, if the table is a tree: as paths, as a column per level, or by naming parents."""
    named = table.find(*_CLASS)
    # Among other attributes, a group is only one more.
    parent = None if len(table.keys) < 2 else table.find(*_PARENT) if len(table.keys) == 2 else table.find("parent")
    levels = sorted((int(level[1]), at) for at, key in enumerate(table.keys) if (level := _LEVEL.fullmatch(key)))
    if (path := table.find("path")) is not None:
        separator = ">" if any(">" in row[path] for row in rows) else "/"
        paths = [[step.strip() for step in row[path].split(separator)] for row in rows]
    elif levels:
        paths = [[row[at] for _, at in levels] for row in rows]
    elif parent is not None:
        child = table.find(*_CLASS, "child", "id")
        return _paths_by_parent([(row[int(parent == 0) if child is None else child], row[parent]) for row in rows])
    else:
        return None
    if named is None:
        return paths
    return [path if path[-1] == row[named] else [*path, row[named]] for path, row in zip(paths, rows, strict=True)]


def _paths_by_parent(links: list[tuple[str, str]]) -> Iterable[list[str]]:
    groups = {parent for _, parent in links}
    parents: dict[str, str] = {}
    for child, parent in links:
        if not child:
            raise ValueError(f"a row under {parent!r} names no class")
        if child in groups and parents.setdefault(child, parent) != parent:
            raise ValueError(f"the group {child!r} has two parents, {parents[child]!r} and {parent!r}")
    for child, parent in links:
        path = [child, parent]
        while path[-1] in parents:
            path.append(parents[path[-1]])
            if len(path) > MAX_DEPTH:
                raise ValueError(f"the parents of {child!r} go round in a circle, or are more than {MAX_DEPTH} deep")
        yield path[::-1]


def _tree_of_paths(paths: Iterable[Sequence[str]]) -> Any:
    root: Branches = {}
    names: set[str] = set()
    for path in paths:
        if len(path) > MAX_DEPTH:
            raise ValueError(f"the tree is more than {MAX_DEPTH} deep")
        names.update(path)
        branches = root
        for step in filter(None, path):
            branches = branches.setdefault(step, {})
    _require_one_spelling(names)
    return _compact(root)


def _require_one_spelling(names: Iterable[str]) -> None:
    """Where a name is typed many times, a slip would quietly make a new class or group."""
    if groups := lookalikes(names):
        raise ValueError(f"{name_some(groups[0])} look like one name; spell it one way")


def _compact(branches: Branches) -> Any:
    if any(branches.values()):
        return {name: _compact(below) or None for name, below in branches.items()}
    return list(branches)


def _in_order(classes: list[str], ranks: list[str]) -> list[str]:
    if not all(map(_RANK_NUMBER.fullmatch, ranks)) or len(set(map(float, ranks))) < len(ranks):
        raise ValueError("each class needs a number of its own as its rank")
    return [name for _, name in sorted(zip(map(float, ranks), classes, strict=True))]


def _attributes_from_table(table: Table, rows: list[list[str]], class_column: int) -> Fragment:
    # An unnamed column is a spreadsheet's row numbers, or an empty one.
    columns = [at for at, name in enumerate(table.header) if at != class_column and column_key(name)]
    values: dict[str, list[str]] = {}
    for row in rows:
        if row[class_column] in values:
            raise ValueError(f"the class {row[class_column]!r} has more than one row")
        values[row[class_column]] = [row[at] for at in columns]
    return _attribute_table([table.header[at] for at in columns], values)


def _attribute_table(attributes: list[str], rows: dict[str, list[str]]) -> Fragment:
    if len(rows) > MAX_CLASSES:
        raise ValueError(f"there are more than {MAX_CLASSES:,} classes")
    if uneven := [name for name, row in rows.items() if len(row) != len(attributes)]:
        raise ValueError(f"there are {len(attributes)} attributes, but not as many values for {name_some(uneven)}")
    columns = [_cells(attribute, [row[at] for row in rows.values()]) for at, attribute in enumerate(attributes)]
    cells = {name: [column[at] for column in columns] for at, name in enumerate(rows)}
    return {"table": {"attributes": attributes, "rows": cells}}


def _cells(attribute: str, values: list[str]) -> list[Cell]:
    """Booleans if all the values say yes or no, else the values as they are. An unknown value is None, never no."""
    distinct = set(values)
    if distinct - {""} and distinct - {""} <= _TICKS:
        return [bool(value) for value in values]
    known = {value for value in distinct if not _UNKNOWN.fullmatch(value)}
    if all(truth(value) is not None for value in known):
        return [truth(value) for value in values]
    odd = sorted(value for value in known if truth(value) is None and not _NUMERAL.fullmatch(value))
    if odd and {truth(value) for value in known} >= {True, False}:
        raise ValueError(f"{attribute!r} mixes yes and no with {name_some(odd)}")
    if fractions := sorted(filter(_FRACTION.fullmatch, known)):
        raise ValueError(f"{attribute!r} holds measurements such as {fractions[0]}; cut them into yes and no")
    return [value if value in known else None for value in values]
