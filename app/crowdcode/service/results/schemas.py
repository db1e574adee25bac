from pydantic import BaseModel, Field

from crowdcode.formats.labels import Status
from crowdcode.service.paging import Page


class Result(BaseModel):
    item: str
    label: str | None = Field(description="Null when the item has no yes or no.")
    confidence: float = Field(description="The chance that the label is right.")
    answers: int = Field(description="Missing ones included.")
    status: Status


class ResultPage(Page):
    results: list[Result]
