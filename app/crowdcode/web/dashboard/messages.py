"""Puts the service's messages, which name the API's fields, into the words and units of the pages."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from pydantic import ValidationError

from crowdcode.core.errors import InvalidInput
from crowdcode.service.infra.schemas import faults_of


class PageField(NamedTuple):
    label: str
    control: str | None = None
    """Its name in the form, if that is not the API's."""
    factor: float = 1
    unit: str = ""


# A field that is not here is labelled by its name, with spaces for underscores.
_FIELDS = {
    "lease_seconds": PageField("Time for an assignment", "lease_minutes", 1 / 60, " minutes"),
    "lease_minutes": PageField("Time for an assignment"),
    "target_error": PageField("Target error", None, 100, "%"),
    "fee": PageField("Fee", None, 100, "%"),
    "crowd.reliability": PageField("Reliability", "reliability", 100, "%"),
    "crowd.missing": PageField("Can’t tell", "missing", 100, "%"),
    "missing": PageField("Can’t tell"),
    "price": PageField("Pay per answer"),
    "max_questions_per_worker": PageField("Questions per worker and item"),
    "max_answers_per_worker": PageField("Answers per worker"),
    "max_reoffers": PageField("Offer a skipped task again"),
    "max_listed_classes": PageField("Classes in a question"),
    "exit_url": PageField("Address to return to"),
    "url": PageField("Address"),
    "image_url": PageField("Picture"),
    "audio_url": PageField("Sound"),
    "example_urls": PageField("Examples"),
    "hit_size": PageField("Tasks in a HIT"),
    "max_hits": PageField("HITs in a round"),
    "hours": PageField("Time for a round", None, 1, " hours"),
    "job_name": PageField("Name of the job"),
    "even_if_older": PageField("Believe this list"),
    "even_if_rejected": PageField("Pay anyway"),
    "even_if_unpaid": PageField("Erase though unpaid"),
    "job_id": PageField("Job"),
    "taxonomy": PageField("Classes", "classes"),
    "Idempotency-Key": PageField("This form"),
}
_BOUNDS = {"le": "at most", "lt": "below", "ge": "at least", "gt": "above"}
_PLAINLY = {
    "missing": "fill this in",
    "int_from_float": "give a whole number",
    "int_type": "fill this in",
    "float_type": "fill this in",
    "decimal_type": "fill this in",
    "string_type": "fill this in",
    "string_too_short": "fill this in",
    "decimal_max_places": "it has too many decimal places",
    "literal_error": "choose one from the list",
}
_API_FIELD = re.compile(r"[a-z_]+(\.[0-9]{1,9}(\.[a-z_]+)*)?")
_NAMES = "|".join(name for name in (*_FIELDS, "answers_per_item", "answers_per_visit") if "_" in name)
# What is in quotes is the user's own text, and stays as it is.
_TERM = re.compile(rf"""(?<!\w)(?:'[^']*'|"[^"]*")|`?\b({_NAMES})\b`?|(?:([Pp])ass |(?<![\w-]))--([a-z]+)\b""")
_FLAG_ADVICE = re.compile(r"\bsend (?=`?even_if_)")
_COLUMN_ADVICE = re.compile(r"Call it text, image_url or audio_url, .*$")


def faults_in(mistake: Exception) -> Sequence[InvalidInput]:
    if isinstance(mistake, ValidationError):
        errors = mistake.errors()
        return [_reworded(fault, error) for fault, error in zip(faults_of(errors), errors, strict=False)]
    return [mistake if isinstance(mistake, InvalidInput) else InvalidInput("", str(mistake))]


def _reworded(fault: InvalidInput, error: Mapping[str, Any]) -> InvalidInput:
    field, context = _page_field(fault.field), error.get("ctx", {})
    for bound, words in _BOUNDS.items():
        if bound in context:
            limit = float(context[bound]) * field.factor
            return InvalidInput(fault.field, f"must be {words} {limit:,.13g}{field.unit}")
    if error["type"] == "string_too_long":
        return InvalidInput(fault.field, f"it is longer than the limit of {context['max_length']:,} characters")
    return InvalidInput(fault.field, _PLAINLY.get(error["type"], fault.reason))


def _page_field(field: str) -> PageField:
    known = _FIELDS.get("taxonomy" if field.startswith("taxonomy.") else field)
    return known or PageField(field.replace("_", " ").capitalize())


def control_name(field: str) -> str:
    return _page_field(field).control or field


def field_name(field: str) -> str:
    """`items.3.gold` as "Items, number 4, gold". A place in a file is left as it is."""
    if field in _FIELDS or (field.startswith("taxonomy.") and field.split(".")[1] in ("table", "tree", "ordered")):
        return _page_field(field).label
    if not _API_FIELD.fullmatch(field):
        return field
    steps = (f"number {int(step) + 1}" if step.isdigit() else _page_field(step).label for step in field.split("."))
    return ", ".join(steps).capitalize()


def plain_words(message: str) -> str:
    """A field of the API, or an option of the command line, becomes the label that it has on the pages."""

    def reword(found: re.Match[str]) -> str:
        if not (name := found[1] or found[3]):
            return found[0]
        verb = {"P": "Fill in ", "p": "fill in ", None: ""}[found[2]]
        return f"{verb}“{_page_field(name).label}”"

    message = _FLAG_ADVICE.sub("tick ", message)
    return _TERM.sub(reword, _COLUMN_ADVICE.sub("Choose it under the table’s first rows", message))
