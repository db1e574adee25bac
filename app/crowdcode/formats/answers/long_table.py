"""A row per answer, as crowd-kit takes it: task, worker, label. A `question` column makes them yes/no answers."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

from crowdcode.core.errors import InvalidInput, name_some
from crowdcode.formats.answers.classes import correct_slips
from crowdcode.formats.answers.collector import Asked, Collector
from crowdcode.formats.answers.options import LABEL_NAMES, choose, is_id
from crowdcode.formats.tables import Rows, column_key, truth

NAME = "a table with a row per answer"

# Names in one group are equally likely, so two of them in a header are ambiguous. A later group is a fallback.
_ITEM = (
    ("task", "taskid", "item", "itemid"),
    ("object", "objectid", "subject", "subjectid", "unitid", "exampleid", "imageid", "questionid", "documentid"),
    ("id", "image", "imageurl", "url", "file", "filename", "text", "question"),
)
_PEOPLE = ("performer", "annotator", "rater", "coder", "labeler", "labeller", "judge", "participant", "user")
_WORKER = (("worker", "workerid"), (*_PEOPLE, *(f"{name}id" for name in _PEOPLE), "username"))
_LABEL = (("label",), LABEL_NAMES)
_TIME = ("answeredat", "updatedat", "createdat", "timestamp")
COLUMNS = tuple(name for groups in (_ITEM, _WORKER, _LABEL) for group in groups for name in group)


class _Answer(NamedTuple):
    item: str
    worker: str
    label: str
    time: str
    question: str


def recognises(rows: Rows) -> bool:
    return True


def read(rows: Rows, collector: Collector) -> None:
    named = [_position(rows, "item", name, ()) for name in collector.options.item]
    items = named or [_position(rows, "item", None, _ITEM)]
    question = rows.find("question")
    if question is None or question in items:
        add_label = collector.add_label
        for item, worker, label, time, _ in _answers(rows, collector, items, None):
            add_label(item, worker, label, time)
    else:
        answers = [_Answer(*map(sys.intern, answer)) for answer in _answers(rows, collector, items, question)]
        _read_with_questions(answers, collector)


def _position(rows: Rows, option: str, given: str | None, groups: Sequence[Sequence[str]]) -> int:
    if given is not None:
        return rows.header.index(choose(rows.name, option, given, rows.header))
    for group in groups:
        if names := [name for name in rows.header if column_key(name) in group]:
            if "id" in map(column_key, names):  # It may only number the rows, while `tweet_id` names the item.
                names += [name for name in rows.header if is_id(name) and column_key(name) not in COLUMNS]
            return rows.header.index(choose(rows.name, option, None, names, ()))
    raise InvalidInput(
        rows.name,
        f"which of {name_some(rows.header, 30)} is the {option}? Pass --{option} to say. "
        "The table needs a row per answer, under a header such as task,worker,label",
    )


def _answers(rows: Rows, collector: Collector, items: list[int], question: int | None) -> Iterator[tuple[str, ...]]:
    """The fields of an `_Answer` for each row that is not rejected."""
    worker = _position(rows, "worker", collector.options.worker, _WORKER)
    label = _position(rows, "label", collector.options.label, _LABEL)
    if len({*items, worker, label}) < len(items) + 2:
        raise InvalidInput(rows.name, "the item, the worker and the label must be different columns")
    if [rows.keys[at] for at in (*items, worker, label)] != ["task", "worker", "label"]:
        item_names, worker_name, label_name = [rows.header[at] for at in items], rows.header[worker], rows.header[label]
        collector.account.notes.append(
            f"The item is in {name_some(item_names)}, the worker in {worker_name!r} and the label in {label_name!r}."
        )
    time, status, gold = rows.find(*_TIME), rows.find("status"), rows.find("gold", "gold_label")
    item_of: Callable[[Sequence[str]], str] = (
        itemgetter(items[0]) if len(items) == 1 else lambda row: "|".join(row[at] for at in items)
    )
    for row in rows:
        collector.account.rows += 1
        item = item_of(row)
        if gold is not None and gold != label and item and row[gold]:
            collector.add_gold(item, row[gold])
        if status is not None and (state := row[status].lower()) in ("rejected", "skipped"):
            collector.drop("rejected" if state == "rejected" else "skipped", item)
        else:
            yield (
                item,
                row[worker],
                row[label],
                "" if time is None else row[time],
                "" if question is None else row[question],
            )


def _read_with_questions(answers: list[_Answer], collector: Collector) -> None:
    texts = sorted({answer.question for answer in answers} - {""})
    if collector.options.question is not None:
        chosen = choose(collector.file, "question", collector.options.question, texts)
        for item, worker, label, time, question in answers:
            if question == chosen:
                collector.add_label(item, worker, label, time)
            else:
                collector.drop("other_question")
    elif asked := _yes_no_questions(texts, answers, collector):
        distinct = {question: number for number, question in enumerate(dict.fromkeys(asked))}
        collector.questions = list(distinct)
        _read_yes_no(answers, {text: distinct[meant] for text, meant in zip(texts, asked, strict=True)}, collector)
    elif len({(answer.item, answer.question) for answer in answers}) == len({answer.item for answer in answers}):
        for item, worker, label, time, _ in answers:  # The question only words the item.
            collector.add_label(item, worker, label, time)
    else:
        raise InvalidInput(
            collector.file,
            f"items were asked several questions, {name_some(texts, 3)}. Pass --question to read one of them or, "
            "if they are yes/no questions, --taxonomy with the classes for which each answer is yes",
        )


def _yes_no_questions(texts: list[str], answers: list[_Answer], collector: Collector) -> list[Asked]:
    """What each text means: one of the user's own questions, or "is it this class?". Empty if neither."""
    scheme = collector.options.scheme
    known = {question.text: question.yes for question in scheme.questions} if scheme else {}
    if scheme and not known.keys().isdisjoint(texts):
        if unknown := [text for text in texts if text not in known and text not in scheme.numbers]:
            raise InvalidInput(collector.file, f"these questions are not in the taxonomy: {name_some(unknown)}")
        yes = [tuple(scheme.classes[number] for number in known[text]) if text in known else (text,) for text in texts]
        return [Asked(text, names, 0) for text, names in zip(texts, yes, strict=True)]
    labels = [answer.label for answer in answers if answer.question and answer.label]
    mostly_yes_no = 2 * sum(truth(label) is not None for label in labels) > len(labels)
    names_classes = len(texts) > 1 or bool(scheme and set(texts) <= set(scheme.classes))
    if not mostly_yes_no or not names_classes or any(text.endswith(("?", "？")) for text in texts):
        return []
    usual = {} if scheme else correct_slips(Counter(answer.question for answer in answers), collector.account.notes)
    collector.account.notes.append('Each row was read as a yes or no to "is it the class in the question column?".')
    return [Asked(f"Is it {usual.get(text, text)}?", (usual.get(text, text),), 0) for text in texts]


def _read_yes_no(answers: list[_Answer], numbers: dict[str, int], collector: Collector) -> None:
    for item, worker, label, time, question in answers:
        if not question and truth(label) is None:
            collector.add_label(item, worker, label, time)
        elif not question or (value := truth(label)) is None:
            collector.add_label(item, worker, None if label else "")
        else:
            collector.add_answer(item, worker, numbers[question], int(value), time)
