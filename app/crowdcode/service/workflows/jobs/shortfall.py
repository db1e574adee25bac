"""Why a complete job fell short, and what would help."""

from sqlalchemy import Connection, func, select

from crowdcode.service.catalog.jobs.job import Job
from crowdcode.service.catalog.workers.tables import workers
from crowdcode.service.engine.exhaustion import may_work
from crowdcode.service.engine.store.models import latest_model
from crowdcode.service.engine.store.verdict import is_held, target_met
from crowdcode.service.engine.strategies.adaptive_state import state_of
from crowdcode.service.workflows.jobs.schemas import Stuck

_BLIND = 0.5
_LEAST_BLIND_ERROR = _BLIND / 2  # with two classes
_FEW_VISITORS = 12

_NOTHING_TOLD = "Check that the items show and the questions are clear, and discard any worker who is guessing"
_UNPROVEN = "If nearly all items are of one class, or people disagree in two camps, certify the job instead"
_STALLED = Stuck(
    reason="stalled",
    message=f"The answers were getting nowhere, so the job stopped buying them. {_NOTHING_TOLD}. Then resume the job. "
    f"{_UNPROVEN}.",
)
_UNINFORMATIVE = Stuck(
    reason="uninformative",
    message=f"The answers may say nothing about the items. {_NOTHING_TOLD}: her questions then go to other workers. "
    f"{_UNPROVEN}.",
)
_UNCONFIRMED = Stuck(
    reason="unconfirmed_visitors",
    message="The answers come from a few visitors whom nobody has confirmed, and who may be one person. "
    "Confirm their visits if you know that they are different people, or certify the job.",
)
_BIASED = Stuck(
    reason="biased_crowd",
    message="Your gold items show mistakes that the whole crowd shares, and more answers would repeat them. "
    "Certify the job: your labels then mend the items that are likeliest to be wrong.",
)
_AMBIGUOUS = Stuck(
    reason="ambiguous_items",
    message="People keep disagreeing about some items, or cannot tell, and more answers would not settle them. "
    "Label the least certain items yourself, or certify the job.",
)
_AUDITED = Stuck(
    reason="audited_above_target",
    message="Your audit puts the error above the target. Certify the job, which mends labels until the target holds. "
    "The audit says whether more answers may help too.",
)
_ENDED_EARLY = Stuck(
    reason="too_few_answers",
    message="The estimate rose above the target after the job had ended. Resume the job to buy more answers.",
)
_SHORT_CODE = Stuck(
    reason="too_few_answers",
    message="Every question has been asked, and the estimate is above the target. Raise answers_per_item.",
)


def why_short(db: Connection, job: Job) -> Stuck | None:
    is_met = target_met(job)
    if job.budget_is_spent and job.counts.n_open_items and not is_met:
        where = " in the terms of pay" if job.counts.funded_answers == 0 else ""
        advice = f"The budget is spent. Raise it{where} to go on with the open items."
        return Stuck(reason="budget_spent", message=advice)
    if count := job.counts.n_broken_items:
        advice = f"{count:,} of the items could not be shown to workers. List the broken items, mend them, and retry."
        return Stuck(reason="broken_items", message=advice)
    if is_met or (is_met is None and job.fit.audit):
        return None
    if job.counts.is_exhausted:
        return _unchecked(db, job)
    if job.strategy == "adaptive" and state_of(job).rule.ending == "stalled":
        return _STALLED
    if is_held(job):
        return _AUDITED
    if job.strategy == "fixed" and _is_blind(db, job):
        return _UNINFORMATIVE
    if is_met is None:
        return None
    if job.counts.n_open_items:
        return _ENDED_EARLY
    return _lasting_doubt(db, job) or (_SHORT_CODE if job.strategy == "fixed" else _AMBIGUOUS)


def waits_for_resume(job: Job) -> bool:
    """Whether a complete job has stopped short of what more answers could bring."""
    if job.strategy == "fixed" or job.budget_is_spent or target_met(job):
        return False
    return state_of(job).rule.ending == "stalled" or job.counts.n_open_items > 0


def _is_blind(db: Connection, job: Job) -> bool:
    # The estimate comes first, so that a list of jobs loads few models.
    if (job.fit.estimated_error or 0) <= _LEAST_BLIND_ERROR:
        return False
    model = latest_model(db, job)
    return max(model.blindness, model.guessed_share) > _BLIND


def _unchecked(db: Connection, job: Job) -> Stuck:
    n_people = db.scalar(select(func.count()).where(may_work(job))) or 0
    found = (
        f"All {n_people:,} workers have said what they can, and that is too little to show how many labels are wrong."
        if n_people > 1
        else "One person gave the labels and nobody checked them, so the job cannot know how many are wrong."
    )
    return Stuck(reason="unchecked", message=f"{found} Certify the job, or share the worker link with someone else.")


def _lasting_doubt(db: Connection, job: Job) -> Stuck | None:
    if latest_model(db, job).bias.is_measured:
        return _BIASED
    counted = (workers.c.job == job.number) & ~workers.c.discarded & (workers.c.n_answers > 0)
    visitors = select(func.count(), func.sum(workers.c.n_answers)).where(counted, ~workers.c.confirmed)
    n_visitors, n_answers = db.execute(visitors).one()
    return _UNCONFIRMED if 0 < n_visitors <= _FEW_VISITORS and 2 * n_answers > job.counts.n_answers else None
