"""What the request bodies of all features have in common."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, StringConstraints

# PostgreSQL cannot store NUL in text, so neither database is given any.
_NO_NUL = r"^[^\x00]*$"

Name = Annotated[str, StringConstraints(min_length=1, max_length=500, pattern=_NO_NUL)]
Sentence = Annotated[str, StringConstraints(min_length=1, max_length=5_000, pattern=_NO_NUL)]
LongText = Annotated[str, StringConstraints(max_length=100_000, pattern=_NO_NUL)]
MediaUrl = Annotated[str, StringConstraints(max_length=4_000, pattern=r"^((?i:https?)://|/media/)[^\x00-\x1f]+$")]


class Body(BaseModel):
    """A misspelt field is refused: ignoring it could spend the manager's money on something she did not ask for."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)
