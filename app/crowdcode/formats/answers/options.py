"""What a user can tell the readers, and how they choose a column when she has not."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from crowdcode.core.errors import InvalidInput, name_some
from crowdcode.core.questions import Scheme
from crowdcode.formats.tables import column_key

LABEL_NAMES = ("label", "answer", "result", "response", "choice", "class", "category", "annotation", "rating", "vote")

_COMMENT = re.compile(r"comment|feedback|remark|reason|explanation|^notes?$", re.IGNORECASE)
_ID = re.compile(r"(?i:(?:^|[\W_])(?:q|u|uu)?id(?:$|[\W_\d]))|[a-z]I[dD]$")


@dataclass(frozen=True)
class ReadOptions:
    """All optional. A column may be named without its platform's prefix, such as `Input.`."""

    item: Sequence[str] = ()
    """The columns that together name an item."""

    worker: str | None = None
    label: str | None = None
    """The column, field or task that holds the answer."""

    question: str | None = None
    """Read only the rows with this in their `question` column."""

    workflow: str | None = None
    """A Zooniverse workflow's id or name."""

    controls: Mapping[str, str] = field(default_factory=dict)
    """The right answer to each MTurk field that is a control."""

    gold: Mapping[str, str] = field(default_factory=dict)
    """The known classes of some items."""

    scheme: Scheme | None = None
    """The classes in their order, and the questions that a `question` column may quote. Other labels are refused."""


def parse_controls(controls: Iterable[str]) -> dict[str, str]:
    """`ReadOptions.controls`, from a FIELD=CLASS for each."""
    pairs = [control.partition("=") for control in controls]
    if not all(map(all, pairs)):
        raise InvalidInput("control", "give a field and its right answer, as in check=Oak")
    return {name: right for name, _, right in pairs}


def choose(
    file: str, option: str, given: str | None, candidates: Collection[str], usual: Iterable[str] = LABEL_NAMES
) -> str:
    """The candidate that the user named, or the only plausible one; otherwise say which option settles it."""
    if given is not None:
        for wanted in (given, re.sub(r"(?i)^(?:input|answer|output)[.:]|\.label$", "", given)):
            if matches := [name for name in candidates if column_key(name) == column_key(wanted)]:
                return given if given in matches else matches[0]
        raise InvalidInput(file, f"--{option} is {given!r}, but the file has {name_some(list(candidates), 30)}")
    plausible = [name for name in candidates if not _COMMENT.search(name)] or list(candidates)
    likely = [name for name in plausible if column_key(name) in usual] or plausible
    if len(likely) == 1:
        return likely[0]
    if not likely:
        raise InvalidInput(file, f"no {option} was found in the file")
    raise InvalidInput(file, f"the {option} could be any of {name_some(likely, 30)}. Pass --{option} to say which")


def item_inputs(file: str, given: Sequence[str], inputs: Mapping[str, Sequence[str]]) -> list[str]:
    """Each row's item, from the inputs that a platform showed: their ids if they have any, else all that vary."""
    if given:
        return join_columns(inputs[choose(file, "item", name, inputs)] for name in given)
    if not inputs:
        raise InvalidInput(file, "the file has no input column to name the items")
    varying = [name for name, cells in inputs.items() if len(set(cells)) > 1]
    ids = list(filter(is_id, varying or inputs))
    items = join_columns(inputs[name] for name in sorted(ids or varying or inputs))
    for name in varying if ids else ():
        require_one_per_item(file, items, name, inputs[name])
    return items


def is_id(column: str) -> bool:
    return _ID.search(column) is not None


def join_columns(columns: Iterable[Sequence[str]]) -> list[str]:
    return ["|".join(cells) if any(cells) else "" for cells in zip(*columns, strict=True)]


def require_one_per_item(file: str, items: Iterable[str], name: str, cells: Iterable[str]) -> None:
    """Refuse to pool answers that were given to different things under one id."""
    first: dict[str, str] = {}
    for item, cell in zip(items, cells, strict=True):
        if item and cell and first.setdefault(item, cell) != cell:
            raise InvalidInput(
                file, f"item {item!r} has more than one {name!r}. Pass --item with each column that names an item"
            )
