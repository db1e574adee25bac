"""Works out a file's classes from the names that it uses."""

import re
from collections.abc import Mapping, Sequence

from crowdcode.core.errors import InvalidInput, name_some
from crowdcode.core.questions import MAX_CLASSES
from crowdcode.formats.spellings import lookalikes, loose, slips

_NUMBER = re.compile(r"-?[0-9]{1,15}(?:\.[0-9]+)?")
_UNSEEN_CLASSES = ("(another class)", "(a further class)")
_MOST_NOTES = 3


def infer_classes(file: str, counts: Mapping[str, int], notes: list[str]) -> tuple[list[str], dict[str, int]]:
    """The classes, with numbers in their natural order, and the class that each name in `counts` stands for."""
    if len(counts) > MAX_CLASSES:
        raise InvalidInput(file, f"more than {MAX_CLASSES:,} different labels. Is --label the right column?")
    corrections = correct_slips(counts, notes)
    classes = sorted(counts.keys() - corrections.keys())
    if all(map(_NUMBER.fullmatch, classes)):
        classes.sort(key=float)
    for group in lookalikes(classes)[:_MOST_NOTES]:
        notes.append(f"{name_some(group)} look alike, but each is common, so they were read as different classes.")
    numbers = {name: number for number, name in enumerate(classes)}
    return classes, numbers | {slip: numbers[usual] for slip, usual in corrections.items()}


def correct_slips(counts: Mapping[str, int], notes: list[str]) -> dict[str, str]:
    corrections = slips(counts)
    if corrections:
        read_as = ", ".join(f"{slip!r} as {usual!r}" for slip, usual in list(corrections.items())[:_MOST_NOTES])
        more = f" and {len(corrections) - _MOST_NOTES} more" if len(corrections) > _MOST_NOTES else ""
        notes.append(f"Read {read_as}{more}. To keep such spellings apart, list the classes with --taxonomy.")
    return corrections


def match_classes(file: str, counts: Mapping[str, int], classes: Sequence[str]) -> dict[str, int]:
    """Which of the given classes each name in `counts` stands for."""
    numbers = {name: number for number, name in enumerate(classes)}
    ambiguous = {loose(group[0]) for group in lookalikes(classes)}
    loosely = {loose(name): number for name, number in numbers.items() if loose(name) not in ambiguous}
    if unknown := sorted(name for name in counts if name not in numbers and loose(name) not in loosely):
        raise InvalidInput(file, f"{name_some(unknown)}: not among the classes, {name_some(classes)}")
    return {name: loosely[loose(name)] for name in counts if name not in numbers} | numbers


def at_least_two(classes: Sequence[str]) -> Sequence[str]:
    """Workers who all gave one label still had a choice, and a decoder needs one."""
    return [*classes, *(name for name in _UNSEEN_CLASSES if name not in classes)][: max(2, len(classes))]
