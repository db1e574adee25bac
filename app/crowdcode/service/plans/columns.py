"""Translates between questions and columns, which are strings with a character per class."""

from collections.abc import Sequence

from crowdcode.core.errors import InvalidInput
from crowdcode.core.questions import Question, Scheme

Asked = tuple[Question, int | None]
"""A question, and its place among the manager's if it is one of hers."""


def column_of(question: Question, n_classes: int) -> str:
    characters = ["0"] * n_classes
    for number in question.yes:
        characters[number] = "1"
    return "".join(characters)


def read_columns(scheme: Scheme, columns: Sequence[str], field: str) -> list[Asked]:
    """The question behind each column. The complement of a manager's question is that question."""
    n_classes = len(scheme.classes)
    places = {question.yes: index for index, question in reversed(list(enumerate(scheme.questions)))}
    asked: list[Asked] = []
    for position, column in enumerate(columns):
        if len(column) != n_classes:
            raise InvalidInput(f"{field}.{position}", f"{len(column)} characters for {n_classes} classes")
        yes, no = (tuple(number for number, bit in enumerate(column) if bit == side) for side in "10")
        if not yes or not no:
            raise InvalidInput(f"{field}.{position}", "the answer is the same for every class, so it tells nothing")
        if not scheme.questions:
            asked.append((scheme.compose(yes), None))
        elif (index := places.get(yes, places.get(no))) is not None:
            asked.append((scheme.questions[index], index))
        else:
            raise InvalidInput(f"{field}.{position}", "none of the questions splits the classes this way")
    return asked
