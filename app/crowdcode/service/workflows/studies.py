"""The settings of a Prolific study that would finish a job."""

from decimal import Decimal
from math import ceil

from crowdcode.backends import prolific
from crowdcode.core.errors import InvalidInput
from crowdcode.service.catalog.jobs.store import read_job
from crowdcode.service.catalog.terms.schemas import Terms
from crowdcode.service.catalog.terms.store import require_terms
from crowdcode.service.channels.links.use_cases import show_link
from crowdcode.service.engine.earnings.funds import Purse
from crowdcode.service.infra.context import Service
from crowdcode.service.infra.errors import Conflict
from crowdcode.service.infra.keys.callers import Caller
from crowdcode.service.infra.money import from_millionths, round_up, smallest_coin, to_millionths
from crowdcode.service.pay.schemas import CompletionCode, Study, StudyRequest, StudySettings
from crowdcode.service.pay.terms import read_link_rewards, set_link_reward
from crowdcode.service.workflows.forecasts.use_cases import outlook_of

_READING_MINUTES = 1


def plan_study(service: Service, caller: Caller, job_id: str, request: StudyRequest, public_url: str) -> Study:
    link = show_link(service.database, caller, job_id, request.link, public_url)
    if link.platform != prolific.NAME or link.revoked_at or not link.answers_per_visit:
        raise InvalidInput("link", "it must be a Prolific link that has not been revoked")
    with service.database.read() as db:
        job = read_job(db, caller, job_id)
        terms = require_terms(db, job)
        published_reward = read_link_rewards(db, job)[link.id] if link.visits else None
        purse = Purse.of(db, job)
    hourly = _hourly(terms, request.hourly)
    _, answers, longer = outlook_of(service, caller, job_id)
    if answers is None:
        raise Conflict("The job is too large to forecast before its first answers. Try it on a few workers first.")
    limits = (
        link.answers_per_visit,
        job.counts.n_open_items * job.settings.max_questions_per_worker,
        job.settings.max_answers_per_worker,
    )
    per_place = min(answers, *(limit for limit in limits if limit is not None))
    if not per_place or job.status in ("complete", "cancelled"):
        raise Conflict("The job needs no more answers.")

    minutes = _READING_MINUTES + ceil(per_place * longer * request.seconds_per_answer / 60)
    earned = ceil(per_place * longer * to_millionths(terms.price))
    fair = max(earned, -(-to_millionths(hourly) * minutes // 60))
    # Prolific lets a study have more places once it is published, but not another reward.
    reward = to_millionths(published_reward) if published_reward else round_up(fair, terms.currency)
    places = needed = ceil(answers / per_place)
    if purse.terms:
        places = min(places, purse.left // max(reward, earned))
    if places < 1:
        raise Conflict(f"The budget cannot pay a reward of {from_millionths(reward)} {terms.currency}. Raise it first.")
    set_link_reward(service.database, caller, job_id, link.id, from_millionths(reward))
    settings = StudySettings(
        name=job.name,
        internal_name=job.id,
        description=f"Answer up to {per_place} short questions{'' if job.may_ask_choices else ' with yes or no'}.",
        external_study_url=link.entry_url,
        completion_codes=[
            CompletionCode(code=link.completion_code, code_type="COMPLETED", actions=[{"action": "MANUALLY_REVIEW"}]),
            CompletionCode(code=link.no_work_code, code_type="OTHER", actions=[prolific.NO_WORK_ACTION]),
        ],
        total_available_places=places,
        estimated_completion_time=minutes,
        maximum_allowed_time=prolific.least_time_allowed(minutes),
        reward=reward // smallest_coin(terms.currency),
    )
    return Study(
        settings=settings,
        currency=terms.currency,
        answers=answers,
        answers_per_place=per_place,
        places_needed=needed,
        reward=from_millionths(reward),
        hourly=from_millionths(round(reward * 60 // minutes, -4)),
        fee=from_millionths(terms.with_fee(reward * places) - reward * places),
        cost=from_millionths(terms.with_fee(reward * places)),
    )


def _hourly(terms: Terms, asked: Decimal | None) -> Decimal:
    floor = prolific.HOURLY_FLOOR.get(terms.currency)
    if floor is None:
        raise Conflict(f"Prolific pays in {' or '.join(prolific.HOURLY_FLOOR)}, and this job in {terms.currency}.")
    if asked is not None and asked < floor:
        raise InvalidInput("hourly", f"Prolific's floor is {floor} {terms.currency} an hour")
    return asked or floor
