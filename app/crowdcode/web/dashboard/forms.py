"""What a browser posted, read into the values that use cases take."""

from collections.abc import Sequence
from decimal import Decimal, InvalidOperation

from pydantic import ValidationError
from starlette.datastructures import FormData, UploadFile

from crowdcode.core.errors import InvalidInput
from crowdcode.service.errors import Conflict, Refusal
from crowdcode.service.problems import STATUSES
from crowdcode.service.schemas import faults_of

MISTAKES = (InvalidInput, ValidationError, Conflict)
"""What a person can put right in the form, which is therefore shown again with her input."""

_LARGEST = 10**15


class Form:
    def __init__(self, posted: FormData | None = None) -> None:
        self._posted = posted or FormData()

    def __contains__(self, name: str) -> bool:
        return name in self._posted

    def typed(self, name: str, otherwise: object = None) -> str:
        """The field as it was posted, to be shown again."""
        value = self._posted.get(name, otherwise)
        return "" if value is None or isinstance(value, UploadFile) else str(value).replace("\r\n", "\n")

    def text(self, name: str) -> str | None:
        text = self.typed(name).strip()
        if "\x00" in text:
            raise InvalidInput(name, "the text holds a NUL character")
        return text or None

    def required(self, name: str) -> str:
        if (text := self.text(name)) is None:
            raise InvalidInput(name, "fill this in")
        return text

    def number(self, name: str, unit: float = 1) -> float | None:
        """`unit` is what one of the field's units comes to: 0.01 for a percentage, 60 for minutes."""
        if (text := self.text(name)) is None:
            return None
        try:
            if abs(value := Decimal(text)) < _LARGEST:
                return float(value * Decimal(str(unit)))
        except (InvalidOperation, ArithmeticError):
            pass
        raise InvalidInput(name, f"{text[:40]!r} is not a number that can be used here")

    def file(self, name: str) -> UploadFile | None:
        value = self._posted.get(name)
        return value if isinstance(value, UploadFile) and value.filename else None


def faults_in(mistake: Exception) -> Sequence[InvalidInput]:
    if isinstance(mistake, ValidationError):
        return faults_of(mistake.errors())
    return [mistake if isinstance(mistake, InvalidInput) else InvalidInput("", str(mistake))]


def status_of(error: Exception) -> int:
    return STATUSES[type(error)] if isinstance(error, Refusal) else 422
