"""Changes a job while it runs."""

from crowdcode.core.errors import InvalidInput
from crowdcode.service.context import Service
from crowdcode.service.database import Database
from crowdcode.service.errors import Conflict
from crowdcode.service.jobs.definition import code_of
from crowdcode.service.jobs.job import SHAPE_THE_CODE, Job, Status
from crowdcode.service.jobs.schemas import JobChange
from crowdcode.service.jobs.store import lock_job, read_job
from crowdcode.service.keys.callers import Caller
from crowdcode.service.plans.columns import column_of
from crowdcode.service.plans.schemas import Plan, PlanRequest
from crowdcode.service.plans.use_cases import make_plan
from crowdcode.service.scheme import scheme_fields
from crowdcode.service.strategies import strategy_of

_SHOWN_TO_WORKERS = {"instructions", "consent"}
_CHANGE_WHAT_ITEMS_NEED = SHAPE_THE_CODE | {"budget", "max_questions_per_worker"}


def set_status(database: Database, caller: Caller, job_id: str, status: Status) -> None:
    """Pause, resume or cancel. Answers to tasks already handed out are still taken."""
    with database.write() as db, lock_job(db, caller, job_id) as job:
        if status != "cancelled":
            require_not_cancelled(job)
        job.status = status


def change_job(service: Service, caller: Caller, job_id: str, body: JobChange) -> None:
    with service.database.read() as db:
        before = read_job(db, caller, job_id)
    changes = _changes(before, body)
    plan = _replan(service, before, body) if before.strategy == "fixed" and SHAPE_THE_CODE & set(changes) else None
    with service.database.write() as db, lock_job(db, caller, job_id) as job:
        require_not_cancelled(job)
        if plan and job.definition_version != before.definition_version:
            raise Conflict("The job was changed meanwhile. Send the change again.")
        for name in changes.keys() - _SHOWN_TO_WORKERS:
            setattr(job, name, changes[name])
        if job.strategy == "adaptive" and job.target_error is None and job.budget is None:
            raise InvalidInput("target_error", "an adaptive job needs a target error or a budget")
        if shown := {name: changes[name] for name in changes.keys() & _SHOWN_TO_WORKERS}:
            job.redefine(**shown)
        if plan:
            job.redefine(plan=plan, code=max(job.definition.code, code_of(plan, job.definition.scheme), key=len))
            job.answers_per_item = plan.answers_per_item
        if _CHANGE_WHAT_ITEMS_NEED & set(changes):
            strategy_of(job).reconsider(db, job, set(changes))
            job.supply += 1
            job.starved_at = None


def require_not_cancelled(job: Job) -> None:
    if job.status == "cancelled":
        raise Conflict("The job is cancelled, which is final.")


def _changes(job: Job, body: JobChange) -> dict[str, object]:
    changes = body.model_dump(exclude_unset=True)
    for name in ("name", "answers_per_item"):
        if changes.get(name, True) is None:
            del changes[name]
    if job.strategy == "adaptive" and "answers_per_item" in changes:
        raise InvalidInput("answers_per_item", "an adaptive job has no fixed number; change target_error or budget")
    return changes


def _replan(service: Service, job: Job, body: JobChange) -> Plan:
    """A plan that keeps the columns already asked, so that no paid answer is wasted."""
    definition = job.definition
    size = body.answers_per_item or (None if body.target_error else job.answers_per_item)
    request = PlanRequest(
        **scheme_fields(definition.scheme),
        crowd=definition.crowd,
        answers_per_item=size,
        target_error=body.target_error if "target_error" in body.model_fields_set else job.target_error,
        keep_columns=[column_of(definition.question(asked), definition.n_classes) for asked in definition.code],
        max_reoffers=body.max_reoffers if "max_reoffers" in body.model_fields_set else job.max_reoffers,
    )
    return service.planners.run(make_plan, request)
