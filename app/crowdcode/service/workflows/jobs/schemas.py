from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from crowdcode.core.planning.limits import MAX_ANSWERS_PER_ITEM
from crowdcode.service.catalog.items.schemas import ItemList
from crowdcode.service.catalog.jobs.job import Status, StrategyName
from crowdcode.service.catalog.jobs.words import check_words
from crowdcode.service.infra.paging import Page
from crowdcode.service.infra.schemas import Body, LongText, Name, Sentence, explained
from crowdcode.service.planning.schemas import DEFAULT_TARGET_ERROR, Columns, CrowdBody, Plan
from crowdcode.service.planning.scheme import QuestionBody, SchemeBody
from crowdcode.service.quality.certificates import CertificateStatus
from crowdcode.service.workflows.machines.schemas import Learning

TargetError = Annotated[float, Field(ge=1e-6, lt=1, description="The share of labels that may be wrong.")]
AnswersPerItem = Annotated[int, Field(ge=1, le=MAX_ANSWERS_PER_ITEM)]
AnswerCount = Annotated[int, Field(ge=0, le=10**12)]
Language = Annotated[
    str,
    Field(pattern=explained(r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{1,8}){0,4}$", "must be a language tag, such as de or pt-BR")),
]


class SettingsBody(Body):
    """What can be set when a job is created, and changed while it runs."""

    target_error: TargetError | None = Field(
        None, description=f"The share of labels that may be wrong: {DEFAULT_TARGET_ERROR} if nothing else ends the job."
    )
    answers_per_item: AnswersPerItem | None = Field(None, description="Implies the fixed strategy.")
    budget: AnswerCount | None = Field(None, description="The most answers to pay for, missing ones included.")
    max_reoffers: int = Field(0, ge=0, le=100, description="How many other workers a fixed job offers a skipped task.")
    max_questions_per_worker: int = Field(
        1, ge=1, le=MAX_ANSWERS_PER_ITEM, description="About one item. Setting it turns follow-up questions off."
    )
    max_answers_per_worker: AnswerCount | None = Field(None, description="In the whole job.")
    lease_seconds: float = Field(600, gt=0, le=30 * 86_400, description="How long a worker has for an assignment.")
    instructions: LongText | None = Field(None, description="Shown to workers before they start.")
    consent: LongText | None = Field(None, description="Workers must agree to this before they start.")
    choices: bool = Field(True, description="False keeps an adaptive job to yes/no questions, as a fixed job is.")
    learn: bool = Field(True, description="Whether an adaptive job learns a model from its items.")
    min_answers: int = Field(1, ge=0, le=1, description="With 0, an adaptive job may leave an item to its machines.")
    dismiss_weak: bool = Field(False, description="Turn away weak workers too, not only those who tell nothing.")
    language: Language | None = Field(None, description="Of the worker page, for screen readers.", examples=["pt-BR"])
    words: Annotated[dict[Name, Sentence], AfterValidator(check_words)] = Field(
        {}, description="The worker page's own words, in the workers' language.", examples=[{"yes": "Sim", "no": "Não"}]
    )


SHOWN_TO_WORKERS = {"instructions", "consent", "language", "words"}
"""The settings that are kept with a job's definition."""


class JobCreate(SettingsBody, SchemeBody):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {
                    "name": "Dog breeds",
                    "classes": ["Pekingese", "Mastiff", "Maltese", "Saluki"],
                    "questions": [
                        {"text": "Is the dog small?", "yes": ["Pekingese", "Maltese"]},
                        {"text": "Does it have a snub nose?", "yes": ["Pekingese", "Mastiff"]},
                    ],
                    "items": [{"id": "dog-1", "image_url": "https://example.com/1.jpg"}],
                    "target_error": 0.05,
                }
            ]
        }
    )

    name: Name
    items: ItemList = Field([])
    crowd: CrowdBody = CrowdBody()
    strategy: StrategyName | None = Field(
        None, description="Adaptive, unless `answers_per_item` or `columns` is given."
    )
    learn_from: Name | None = Field(None, description="The id of an earlier job, to start from what it learned.")
    columns: Columns | None = Field(None, description="A code of your own. Implies the fixed strategy.")


class JobChange(SettingsBody):
    """Only the fields that are sent change. Null lifts a budget or a cap."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"budget": 20_000}]})

    name: Name | None = None


Basis = Literal["certified", "audited", "estimated"]


class Stuck(BaseModel):
    reason: Literal[
        "no_items",
        "paused",
        "budget_spent",
        "budget_freed",
        "starved",
        "no_workers",
        "broken_items",
        "unchecked",
        "stalled",
        "uninformative",
        "unconfirmed_visitors",
        "biased_crowd",
        "ambiguous_items",
        "too_few_answers",
        "audited_above_target",
    ]
    message: str = Field(description="What is wrong, and what to change.")


class Claim(BaseModel):
    basis: Basis = Field(description="The best evidence that there is for the job's error.")
    message: str = Field(description="The error, what it rests on, and how it stands to the target.")
    check: str | None = Field(description="The one step that would check it. Null once it is certified.")


class JobReply(BaseModel):
    id: str
    name: str
    manager: str
    status: Status
    strategy: StrategyName
    created_at: datetime
    classes: list[str]
    worker_url: str

    items: int
    open_items: int = Field(description="Items that still need answers.")
    broken_items: int = Field(description="Items that were set aside because they could not be shown.")
    workers: int
    answers: int = Field(description="Missing ones included.")
    missing_answers: int
    leased_tasks: int = Field(description="Tasks that workers hold now.")
    spent: int = Field(description="Answers that count against the budget: all but imported ones.")
    progress: float = Field(description="From 0 to 1.")
    stuck: Stuck | None

    estimated_error: float | None = Field(description="From the answers, as of the latest refit.")
    audited_error: float | None = Field(description="From the manager's labels, once the whole sample has them.")
    audited_interval: tuple[float, float] | None = Field(description="Its 95% interval.")
    certified_error: float | None = Field(description="Proven with 95% confidence. Null until then, and once lapsed.")
    certificate: CertificateStatus | None = Field(description="Null until the manager asks to certify.")
    claim: Claim | None = Field(description="Null until there is an estimate.")
    target_met: bool | None = Field(description="By the evidence that `claim` names. Null when the job has no target.")
    plan: Plan | None = Field(description="An adaptive job's is the fixed code it replaces, if one is quickly found.")

    target_error: float | None
    answers_per_item: int | None
    budget: int | None
    max_reoffers: int
    max_questions_per_worker: int
    max_answers_per_worker: int | None
    lease_seconds: float
    instructions: str | None
    consent: str | None
    choices: bool
    dismiss_weak: bool
    follow_ups: bool = Field(description="Whether a worker with nothing else to do is asked again about an item.")
    learn: bool
    min_answers: int
    learning: Learning
    language: str | None
    words: dict[str, str]


class JobPage(Page):
    jobs: list[JobReply] = Field(description="Here their plans have no `columns`, `questions` or `curve`.")


class QuestionList(BaseModel):
    questions: list[QuestionBody] = Field(description="Empty when the service composes its own.")
