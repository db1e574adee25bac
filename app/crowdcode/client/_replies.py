"""What the service replies. Generated from its schemas by `python -m tests.support.client_replies`: do not edit."""

from datetime import datetime
from decimal import Decimal
from typing import Any

from pydantic import Field

from crowdcode.client._session import Reply


class Plan(Reply):
    answers_per_item: int
    columns: list[str]
    questions: list[dict[str, Any]]  # One for each column, in order.
    predicted_error: float  # Under minimum-Hamming decoding.
    method: str
    error_interval: tuple[float, float]  # The 95% interval of a simulated error.
    target_error: float | None = None
    target_met: bool | None = None  # False when the given size or the budget falls short of the target.
    majority_error: float  # Of as many answers, spent on a vote per bit of the class's number.
    majority_method: str
    curve: list[dict[str, Any]]  # Points other than the plan's own are rougher: to about 7%.
    cost: dict[str, Any]
    confusions: list[dict[str, Any]]  # The pairs of classes that cause the most errors.
    suggested_split: list[str]  # A new question helps most if it is true of just these classes.
    chernoff_bound: float | None = None  # For independent workers and at most 64 classes.
    quality_bound: dict[str, Any] | None = None
    crowds: list[dict[str, Any]]  # The request's crowds, the cheapest that meets the target first.
    direct: dict[str, Any] | None = None
    ways: list[dict[str, Any]] | None = None  # The plan, and then plain picks from the whole list by the same crowd.


class Forecast(Reply):
    answers_per_item: float  # Missing answers included.
    answers: int | None = None  # For all items. Null without an item count.
    cost: float | None = None  # For all items, with the fee. Null without a price and an item count.
    error: float  # What the job will estimate its error to be when it ends.
    target_met: bool | None = None
    curve: list[dict[str, Any]]  # The error as this job spends. A smaller budget may do better.
    fixed_answers_per_item: float | None = None  # Null if no fixed plan is to be had quickly.
    saving: float | None = None  # How many times as many answers the fixed plan needs for the target.
    ways: list[dict[str, Any]]  # With choices, with yes/no only, the fixed code, and plain picks.


class Stuck(Reply):
    reason: str
    message: str  # What is wrong, and what to change.


class Claim(Reply):
    basis: str  # The best evidence that there is for the job's error.
    message: str  # The error, what it rests on, and how it stands to the target.
    check: str | None = None  # The one step that would check it. Null once it is certified.


class Learning(Reply):
    state: str
    progress: float  # Of the embedding, from 0 to 1.
    message: str


class Job(Reply):
    id: str
    name: str
    manager: str
    status: str
    strategy: str
    created_at: datetime
    classes: list[str]
    worker_url: str
    items: int
    open_items: int  # Items that still need answers.
    broken_items: int  # Items that were set aside because they could not be shown.
    workers: int
    answers: int  # Missing ones included.
    missing_answers: int
    leased_tasks: int  # Tasks that workers hold now.
    spent: int  # Answers that count against the budget: all but imported ones.
    progress: float  # From 0 to 1.
    stuck: Stuck | None = None
    estimated_error: float | None = None  # From the answers, as of the latest refit.
    audited_error: float | None = None  # From the manager's labels, once the whole sample has them.
    audited_interval: tuple[float, float] | None = None  # Its 95% interval.
    certified_error: float | None = None  # Proven with 95% confidence. Null until then, and once lapsed.
    certificate: str | None = None  # Null until the manager asks to certify.
    claim: Claim | None = None  # Null until there is an estimate.
    target_met: bool | None = None  # By the evidence that `claim` names. Null when the job has no target.
    plan: Plan | None = None  # An adaptive job's is the fixed code it replaces, if one is quickly found.
    target_error: float | None = None
    answers_per_item: int | None = None
    budget: int | None = None
    max_reoffers: int
    max_questions_per_worker: int
    max_answers_per_worker: int | None = None
    lease_seconds: float
    instructions: str | None = None
    consent: str | None = None
    choices: bool
    dismiss_weak: bool
    follow_ups: bool  # Whether a worker with nothing else to do is asked again about an item.
    learn: bool
    min_answers: int
    learning: Learning
    language: str | None = None
    words: dict[str, str]


class Item(Reply):
    id: str  # The manager's own, unique in the job.
    text: str | None = None
    image_url: str | None = None
    audio_url: str | None = None
    metadata: dict[str, Any] | None = None  # Kept for the manager. Workers never see it.
    gold: str | None = None  # The item's class, if known. It tests workers, who cannot tell.
    prior: dict[str, float] | None = None


class BrokenItem(Reply):
    id: str
    image_url: str | None = None
    audio_url: str | None = None
    reason: str


class Option(Reply):
    text: str
    classes: list[str]  # Empty for "none of these", which comes last.
    description: str | None = None
    example_urls: list[str] | None = None


class Question(Reply):
    text: str
    yes: list[str] = Field([])  # The classes for which the answer is yes.
    options: list[Option] | None = None  # Of a choice.
    hint: str | None = None  # Shown to workers under the question.
    example_urls: list[str]  # Pictures for which the answer is yes.


class Feedback(Reply):
    answer: bool | None = None  # The right answer to a yes/no.
    option: int | None = None  # The position of the right option of a choice.
    gold: str  # The item's class.
    title: str  # What workers call that class.
    explanation: str


class PracticeNote(Reply):
    feedback: Feedback | None = None  # Null in the entry test, whose answers are never shown.


class Task(Reply):
    id: str
    item: Item
    question: Question
    practice: PracticeNote | None = None  # Left out of real work.


class Assignment(Reply):
    id: str | None = None  # Null when there is no work, and `reason` says why.
    expires_at: datetime | None = None
    tasks: list[Task]  # Those not answered yet.
    reason: str | None = None
    retry_after: float | None = None  # Seconds after which there may be work, if waiting can help.


class Receipt(Reply):
    recorded: int  # Answers that were new. The rest had been received before, or came too late.
    remaining: int  # Tasks of the assignment that still have no answer.
    too_late: int  # Answers that were neither stored nor paid for: their lease had run out, and so had the budget.


class Result(Reply):
    item: str
    label: str | None = None  # Null when the item has no answer that counts, or fits no class.
    confidence: float  # The chance that the label is right.
    answers: int  # Missing ones included.
    status: str
    second: str | None = None  # Only of an item that fits two classes.


class ImportAccount(Reply):
    format: str
    rows: int  # Some formats put several answers in a row.
    imported: int
    already_present: int
    dropped: dict[str, int]  # By reason.
    new_items: int
    new_workers: int
    notes: list[str]


class Agreement(Reply):
    pairs: int  # How many such pairs of answers there are. A short code may have none.
    observed: float | None = None  # The share that agree.
    alpha: float | None = None  # Krippendorff's: 1 is perfect, 0 is chance. Null if nothing varies.


class ClassCount(Reply):
    name: str
    items: int


class TaskSeconds(Reply):
    yes_no: float  # About one class, or of your own.
    whole_list: float


class ConfusedPair(Reply):
    classes: tuple[str, str]
    items: float  # How many items of the one are expected to be labelled as the other.


class JobReport(Reply):
    answers: int  # Those that the latest refit read. The report is as of that refit.
    accuracy: float | None = None  # The share of answers that are right, missing ones aside.
    agreement: Agreement
    class_counts: list[ClassCount]  # In the order of the job's classes.
    unlabelled: int
    no_class: int  # Items that fit no class. They are not among the unlabelled.
    two_classes: int  # Items that fit two. Each is counted under its label.
    seconds: TaskSeconds | None = None  # As an adaptive job has learned them from `seconds`.
    suggestion_pull: float | None = None  # The share of answers that go to a class as it is named.
    confused_pairs: list[ConfusedPair]  # The worst first.
    gold_answered: int  # Gold items that the crowd has answered.
    gold_missed: int  # Those that its answers alone would label wrongly.
    groups: int  # Groups of workers who seem to copy one source.
    crowd: dict[str, Any] | None = None  # As measured. Pass it to POST /v1/plans to price a larger job.


class DoubtfulCell(Reply):
    name: str
    expected: bool  # The taxonomy's answer.
    yes_rate: float
    answers: int


class QuestionReport(Reply):
    text: str
    yes: list[str] | None = None  # Null for a row that sums up composed questions or choices.
    answers: int  # Missing ones included.
    missing_rate: float  # The share that are can't tell.
    accuracy: float | None = None
    accuracy_interval: tuple[float, float] | None = None  # 95%.
    agreement: Agreement
    doubtful_cells: list[DoubtfulCell]


class WorkerReport(Reply):
    id: str
    kind: str
    channel: str  # Where she came from: `named` if you gave her name, or else a backend.
    outside_id: str  # Her id there. With the channel, it is the same in all your jobs.
    confirmed: bool  # False for a visitor whom nobody has vouched for.
    answers: int  # Missing ones included.
    missing_answers: int
    blocked: bool
    discarded: bool
    dismissed: bool  # By an adaptive job, for guessing.
    accuracy: float | None = None
    accuracy_interval: tuple[float, float] | None = None  # 95%.
    flags: list[str]
    group: int | None = None  # Workers with the same number seem to copy one source.
    seconds_per_answer: float | None = None


class ItemToReview(Reply):
    item: Item
    result: Result


class Certification(Reply):
    status: str
    message: str  # What the status means, and what to do next.
    goal: float
    is_active: bool  # False once a sample of a given size has been drawn since.
    items: int  # Those that the goal is about: all but gold.
    checked: int  # Items that have a label of yours, or a can't tell.
    mended: int  # Those where yours is not the crowd's.
    unsure: int  # Those where you could not tell. They count as wrong until you label them.
    unsure_items: list[str]  # The first 100 of them.
    checks_left: int  # How many more labels will probably be needed.
    error_bound: float  # The most that can be wrong, with 95% confidence, as of your latest label.
    expected_error: float  # A best guess, with no guarantee.
    certified_at: datetime | None = None


class MoreAnswers(Reply):
    message: str
    answers: int  # A rough guess, and the most that the job would buy.
    target_error: float  # The target that the job would be given.
    checks_saved: int | None = None  # Labels of yours, when certifying.


class Audit(Reply):
    size: int  # 0 until a sample is drawn. When certifying, the items asked for so far.
    labelled: int
    pending: list[Item]  # The next items to label, without their priors or the crowd's labels.
    audited_error: float | None = None  # Null until a whole sample is labelled.
    audited_interval: tuple[float, float] | None = None  # 95%.
    scored: int  # The size of the sample that the figure rests on.
    wrong: int  # Of those.
    revised: int  # Labels of the sample that you changed. The interval's high end counts the first.
    certified_error: float | None = None  # The goal, while it is proven.
    certificate: Certification | None = None  # Null until you ask to certify.
    more_answers: MoreAnswers | None = None  # Advice to reopen the job. Only POST /more-answers does so.
    uncovered_items: int  # Items that could not be drawn, as they came later. Draw again for them.


class Machine(Reply):
    name: str
    kind: str
    model: str | None = None  # The pretrained model that embedded the items.
    items: int  # Those that it has a label for.
    accuracy: float | None = None  # Estimated from the answers. Null until people have checked enough.


class MachineReport(Reply):
    learning: Learning
    machines: list[Machine]
    checked_items: int  # Of the random sample on which the machines' confidence is tested.
    predicted_items: int  # Items that have a machine's label, and no person's answer.
    seconds_spent: float  # By people, on this job.
    seconds_saved: float | None = None  # An estimate, against the same job without machines.


class Link(Reply):
    id: str
    platform: str
    name: str | None = None
    url: str
    entry_url: str  # What to give the platform: `url`, with any placeholders that it fills in.
    answers_per_visit: int | None = None
    completion_code: str
    no_work_code: str
    exit_url: str | None = None
    no_work_url: str | None = None
    parameters: dict[str, Any] | None = None
    submit_to: list[str]
    created_at: datetime
    revoked_at: datetime | None = None
    visits: int
    answers: int


class Visit(Reply):
    id: str
    link: str
    worker: str  # Her name in the job's answers and reports.
    platform: str
    platform_worker: str | None = None
    platform_assignment: str | None = None
    platform_study: str | None = None
    code: str  # Hers alone. She is shown it at the end, unless the platform shares one code.
    answers: int
    seconds: float  # Spent on those answers, as her browser measured it.
    started_at: datetime
    consented_at: datetime | None = None
    finished_at: datetime | None = None
    ending: str | None = None  # Why it finished.
    state: str  # `declined` is by you, and `rejected` on its platform.
    confirmed_at: datetime | None = None  # Nothing that she earned in it is paid until then.
    platform_status: str | None = None  # As in the platform's list, when that was last uploaded.


class Confirmed(Reply):
    confirmed: int  # Visits that were not confirmed before.
    already_confirmed: int
    passed_over: list[str]  # Each row of a platform's list that confirmed nobody, and why.
    flagged: list[str]  # Submissions that must not be approved, or whose pay a verdict has changed.


class Withdrawn(Reply):
    changed: int
    in_payouts: int  # Visits that a payout lists already. It does not change.


class Round(Reply):
    number: int
    backend: str
    state: str
    batch: str | None = None  # Its id on its platform.
    hits: int
    hits_out: int  # Those that still hold their tasks, waiting for a result.
    tasks: int
    hit_seconds: float  # The standard time of its longest HIT.
    hit_pay: Decimal | None = None  # What that HIT earns today: a reward that needs no bonus on top.
    submissions: int
    counted: int  # Answers that count.
    repeats: int  # Answers that are paid for but do not count: see `Collected`.
    blanks: int
    created_at: datetime
    expires_at: datetime


class Collected(Reply):
    submissions: int  # Rows that were new.
    counted: int  # Answers that count.
    repeats: int  # Answers that the worker could not have been asked for. Paid, and asked of someone else.
    blanks: int  # Tasks with no answer, which are offered again.
    too_late: int  # Answers to closed HITs that the budget has no room for. Raise it and read again.
    read_before: int  # Rows that an earlier file had.
    changed: int  # Answers that differ from an earlier file's. The first ones stand.
    rejected: int  # Rows that you rejected on the platform. Their tasks are offered again.
    unknown: int  # Rows for HITs that are not this job's.


class TurkleStatus(Reply):
    backend: str
    job: str
    job_name: str
    url: str
    publishing: dict[str, Any] | None = None  # How rounds are made, while they are being published.
    rounds_out: int
    hits_out: int
    checked_at: datetime | None = None
    problem: str | None = None  # What went wrong when it was last checked, or why publishing stopped.


class LanguageModel(Reply):
    name: str
    url: str
    model: str
    input_price: Decimal
    output_price: Decimal
    cap: Decimal
    max_output_tokens: int
    calls_at_once: int
    timeout_seconds: float
    state: str
    message: str  # What it is doing, or why it is not, and what to change.
    spent: Decimal  # A call whose charge is not known counts as the most that it can be.
    labels: int
    missing: int  # Items that it refused, could not tell, or gave junk or no reply for.
    takes_pictures: bool  # False once the endpoint has refused one.
    accuracy: float | None = None  # Estimated from people's answers. Null until there are enough.
    cost_per_label: float | None = None
    worth_per_label: float  # The pay that one of its labels is estimated to save.


class Terms(Reply):
    price: Decimal  # For a yes/no, a "can't tell" too. A choice earns more, by its standard time.
    currency: str
    fee: Decimal  # The platform's, as a share of pay.
    scheme: str
    bonus: Decimal  # What a faultless pair earns on top, for each yes or no.
    budget: Decimal | None = None  # The most to pay, with bonuses and the fee. Left out, it stays.


class Owed(Reply):
    backend: str
    workers: int
    amount: Decimal


class Payout(Reply):
    number: int
    backend: str | None = None  # Null if it covers every backend.
    workers: int
    amount: Decimal
    created_at: datetime
    paid_at: datetime | None = None  # When the manager marked it as paid.


class Pay(Reply):
    terms: Terms | None = None  # Null until a price is set.
    earned: Decimal  # By confirmed workers.
    cost: Decimal  # Paid, listed and owed together, with the platform's fee.
    budget_left: Decimal | None = None  # Of the terms' budget, if every visit is confirmed.
    standard_hourly: Decimal | None = None  # What the price comes to at three seconds for a yes/no.
    hourly: Decimal | None = None  # And at this job's measured seconds. Null until ten answers are timed.
    paid: Decimal
    listed: Decimal  # In payouts that are not marked as paid.
    owed: Decimal  # To confirmed workers, and in no payout yet.
    overpaid: Decimal  # By approving work on a platform after it was listed as a bonus.
    repriceable: Decimal | None = None  # The pay that is in no payout, if some is not at today's price.
    owed_by_backend: list[Owed]
    unconfirmed_visits: int
    unconfirmed: Decimal  # What those visits will have earned if they are confirmed.
    rewards_due: bool  # Whether some answers still wait for the pairs' rewards to be settled.
    link_rewards: dict[str, Decimal | None]  # By link: what its platform pays for an approval.
    payouts: list[Payout]


class Earning(Reply):
    worker: str
    backend: str
    payee: str  # Her id on that backend.
    visit: str | None = None
    confirmed: bool
    answers: int  # Those that are paid for.
    partner: str | None = None
    score: Decimal | None = None  # From 0 to 1, when rewards were last settled.
    reward: Decimal
    earned: Decimal  # For her answers, and the reward. Nothing until it is confirmed.
    paid: Decimal
    listed: Decimal
    owed: Decimal
    code: str | None = None  # The visit's.
    overpaid: Decimal
    note: str | None = None  # Why her submission must not be approved for this visit.


class Settled(Reply):
    workers: int
    amount: Decimal


class Study(Reply):
    settings: dict[str, Any]
    currency: str
    answers: int  # What the job is expected to need from now on.
    answers_per_place: int
    places_needed: int  # For those answers. The study has fewer if the budget cannot pay for all.
    reward: Decimal
    hourly: Decimal
    fee: Decimal  # By the job's terms. If they have none, Prolific's comes on top of the cost.
    cost: Decimal  # Of all places, with that fee and before any tax.


class CrewMember(Reply):
    id: str  # Her `outside_id` in each job.
    channel: str
    jobs: int
    answers: int
    accuracy: float | None = None  # The mean of her accuracy in each job, weighted by her answers.
    dismissals: int  # Jobs that dismissed her for guessing.
    on_trial: bool  # Whether her record is a guesser's, so that a new job tries her on a few tasks.
    blocked: bool  # In all your jobs.


class Lesson(Reply):
    item: str  # The id of a gold item.
    explanation: str  # Shown with the right answer, once the worker has given hers.


class Practice(Reply):
    lessons: list[Lesson]
    pass_mark: float | None = None
    test_items: list[str]  # Their answers are never shown.
    answers: int  # Given in practice. They are paid, and count in the job's `spent`.
    passed: int  # Workers who have finished it, with the pass mark if there is one.
    failed: int


class Webhook(Reply):
    id: str
    url: str
    events: list[str] | None = None
    job_id: str | None = None
    created_at: datetime
    disabled_at: datetime | None = None  # When the receiver answered 410, or had failed for three days.
    secret: str | None = Field(None, repr=False)  # Verifies the signatures. It is not shown again.


class Key(Reply):
    id: str
    name: str
    role: str
    manager: str
    created_at: datetime
    revoked_at: datetime | None = None
    key: str | None = Field(None, repr=False)  # Shown this once. Only its hash is stored.


class Change(Reply):
    made_at: datetime
    answers: int  # How many the job had by then.
    summary: list[str]


class ChangeOutcome(Reply):
    dry_run: bool
    summary: list[str]  # All that the change does, including what follows from it.
    classes: list[str]
    items_asked_again: int  # Expected. Like the next four, an estimate from the latest refit.
    answers: int  # The further answers that are expected.
    most_answers: int  # Should every item that it may touch have to be asked again.
    cost: Decimal | None = None  # Of `answers`, with the fee. Null if the job has no price.
    currency: str | None = None
    warnings: list[str]
