"""Changes a job while it runs."""

from dataclasses import asdict

from crowdcode.core.errors import InvalidInput
from crowdcode.service.catalog.jobs.definition import code_of
from crowdcode.service.catalog.jobs.job import SHAPE_THE_CODE, Job, Status
from crowdcode.service.catalog.jobs.store import read_job, require_goal, require_not_cancelled
from crowdcode.service.engine.changes import reopen, settings_changed
from crowdcode.service.engine.earnings.funds import spend_again
from crowdcode.service.engine.freshness import fitted_job
from crowdcode.service.engine.lock import lock_job
from crowdcode.service.engine.store.verdict import heed_audit
from crowdcode.service.infra.context import Service
from crowdcode.service.infra.database import Database
from crowdcode.service.infra.errors import Conflict
from crowdcode.service.infra.keys.callers import Caller
from crowdcode.service.planning.columns import column_of
from crowdcode.service.planning.plans import make_plan
from crowdcode.service.planning.schemas import CrowdBody, Plan, PlanRequest
from crowdcode.service.planning.scheme import scheme_fields
from crowdcode.service.quality.certificates import keeping_certificate
from crowdcode.service.workflows.jobs.creating import require_machines_allowed
from crowdcode.service.workflows.jobs.schemas import SHOWN_TO_WORKERS, JobChange
from crowdcode.service.workflows.jobs.shortfall import waits_for_resume

_CHANGE_WHAT_ITEMS_NEED = SHAPE_THE_CODE | {
    "budget",
    "max_questions_per_worker",
    "choices",
    "dismiss_weak",
    "learn",
    "min_answers",
}
_MACHINES = {"learn", "min_answers"}


def set_status(database: Database, caller: Caller, job_id: str, status: Status) -> None:
    """Pause, resume or cancel. Answers to tasks already handed out are still taken."""
    if status == "open":  # a fit that is under way would put back the decision to stop
        fitted_job(database, caller, job_id, when=lambda job: job.status == "complete")
    with database.write() as db, lock_job(db, caller, job_id) as job:
        if status != "cancelled":
            require_not_cancelled(job)
        if status == "open":
            spend_again(db, job)
        if status == "open" and job.status == "complete" and waits_for_resume(job):
            with keeping_certificate(db, job):
                reopen(db, job)
        job.status = status


def change_job(service: Service, caller: Caller, job_id: str, body: JobChange) -> None:
    with service.database.read() as db:
        before = read_job(db, caller, job_id)
    changes = _changes(before, body)
    plan = replan(service, before, body) if before.strategy == "fixed" and SHAPE_THE_CODE & set(changes) else None
    with service.database.write() as db, lock_job(db, caller, job_id) as job:
        require_not_cancelled(job)
        if plan and job.definition_version != before.definition_version:
            raise Conflict("The job was changed meanwhile. Send the change again.")
        job.name = body.name or job.name
        changes = {
            name: value
            for name, value in changes.items()
            if name not in _MACHINES or value != getattr(job.settings, name)
        }
        job.settings.follow_ups &= "max_questions_per_worker" not in changes
        vars(job.settings).update({name: changes[name] for name in changes.keys() & vars(job.settings)})
        require_goal(job, "target_error")
        if shown := {name: changes[name] for name in changes.keys() & SHOWN_TO_WORKERS}:
            job.redefine(**shown)
        if plan:
            code = max(job.definition.code, code_of(plan, job.definition.scheme), key=len)
            job.redefine(plan=plan.model_dump(mode="json"), code=code)
            job.settings.answers_per_item = plan.answers_per_item
        if _CHANGE_WHAT_ITEMS_NEED & set(changes):
            if changes.keys() & {"target_error", "budget"}:
                heed_audit(job)
            with keeping_certificate(db, job):
                settings_changed(db, job, set(changes))


def _changes(job: Job, body: JobChange) -> dict[str, object]:
    require_machines_allowed(job.strategy, body.min_answers)
    changes = body.model_dump(exclude_unset=True)
    for name in ("name", "answers_per_item"):
        if changes.get(name, True) is None:
            del changes[name]
    if job.strategy == "adaptive" and "answers_per_item" in changes:
        raise InvalidInput("answers_per_item", "an adaptive job has no fixed number; change target_error or budget")
    return changes


def replan(service: Service, job: Job, body: JobChange) -> Plan:
    """A plan that keeps the columns already asked, so that no paid answer is wasted."""
    definition = job.definition
    size = body.answers_per_item or (None if body.target_error else job.settings.answers_per_item)
    request = PlanRequest(
        **scheme_fields(definition.scheme),
        crowd=CrowdBody(**asdict(definition.crowd)),
        answers_per_item=size,
        target_error=body.target_error if "target_error" in body.model_fields_set else job.settings.target_error,
        keep_columns=[column_of(definition.question(asked), definition.n_classes) for asked in definition.code],
        max_reoffers=body.max_reoffers if "max_reoffers" in body.model_fields_set else job.settings.max_reoffers,
    )
    return service.planners.for_size(request.n_classes).run(make_plan, request)
