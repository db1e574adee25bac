"""Reads and saves a job's terms of pay. Saving needs the job's lock."""

from decimal import Decimal

from sqlalchemy import Connection, bindparam, delete, insert, select

from crowdcode.service.catalog.jobs.job import Job
from crowdcode.service.catalog.terms.schemas import Terms
from crowdcode.service.catalog.terms.tables import link_rewards, pay_terms
from crowdcode.service.infra.errors import Conflict
from crowdcode.service.infra.money import from_millionths, to_millionths
from crowdcode.service.infra.prepared import scalar

_NUMBERS = ("price", "fee", "bonus")
_PRICE = select(pay_terms.c.price).where(pay_terms.c.job == bindparam("job"))


def read_terms(db: Connection, job: Job) -> Terms | None:
    if row := db.execute(select(pay_terms).where(pay_terms.c.job == job.number)).first():
        price, fee, bonus = (Decimal(getattr(row, name)) / 10**6 for name in _NUMBERS)
        budget = None if row.budget is None else from_millionths(row.budget)
        return Terms(price=price, currency=row.currency, fee=fee, scheme=row.scheme, bonus=bonus, budget=budget)
    return None


def require_terms(db: Connection, job: Job) -> Terms:
    if terms := read_terms(db, job):
        return terms
    raise Conflict("The job has no price yet. Set its terms of pay first.")


def read_price(db: Connection, job: Job) -> int:
    """In millionths, and 0 until there are terms."""
    return scalar(db, _PRICE, {"job": job.number}) or 0


def read_link_reward(db: Connection, job: Job, link: int) -> int:
    """In millionths, and 0 until it is set."""
    return db.scalar(select(link_rewards.c.amount).filter_by(job=job.number, link=link)) or 0


def save_terms(db: Connection, job: Job, terms: Terms) -> None:
    numbers = {name: to_millionths(getattr(terms, name)) for name in _NUMBERS}
    numbers |= {} if terms.budget is None else {"budget": to_millionths(terms.budget)}
    db.execute(delete(pay_terms).where(pay_terms.c.job == job.number))
    db.execute(insert(pay_terms).values(job=job.number, currency=terms.currency, scheme=terms.scheme, **numbers))


def pay_notice(db: Connection, job: Job) -> str | None:
    """The terms as workers are told them: a reward moves nobody who does not know of it."""
    terms = read_terms(db, job)
    if terms is None or not (terms.price or terms.bonus):
        return None
    words = job.definition.all_words
    # The manager's words may hold stray braces, which `format` would refuse.
    sentences = [words["pay"].replace("{price}", f"{terms.price} {terms.currency}")]
    if job.may_ask_choices and terms.price:
        sentences.append(words["pay_lists"])
    if terms.scheme in ("team", "competition"):
        most = terms.bonus * (2 if terms.scheme == "competition" else 1)
        sentences += [words["pay_paired"], words[f"pay_{terms.scheme}"].replace("{bonus}", f"{most} {terms.currency}")]
    return " ".join(sentences)
