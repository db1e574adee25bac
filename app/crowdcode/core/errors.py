"""The error that every part of the project raises for input that it cannot accept."""

from collections.abc import Sequence


class InvalidInput(ValueError):
    """`field` says where the fault is (`items.3.gold`, `birds.csv, line 7`), and `reason` what it is."""

    def __init__(self, field: str, reason: str) -> None:
        super().__init__(field, reason)
        self.field = field
        self.reason = reason

    def __str__(self) -> str:
        return f"{self.field}: {self.reason}"


def name_some(names: Sequence[str], most: int = 10) -> str:
    """Quote names for a message, which stays readable however many there are."""
    shown = ", ".join(repr(name) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"
