"""Workers' visits to links. The worker page writes them, and the budget and the ledger read what they cost."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    Table,
    Text,
    UniqueConstraint,
    case,
    func,
)

from crowdcode.service.catalog.jobs.tables import job_column
from crowdcode.service.infra.database import Serial, metadata

# `Visit` explains the columns.
visits = Table(
    "visits",
    metadata,
    Column("number", Serial, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    job_column(index=True),
    Column("link", BigInteger, nullable=False),
    Column("digest", Text, nullable=False),
    Column("worker", Integer, nullable=False),
    Column("platform", Text, nullable=False),
    Column("platform_worker", Text),
    Column("platform_assignment", Text),
    Column("platform_study", Text),
    Column("code", Text, nullable=False),
    Column("n_answers", Integer, nullable=False),
    Column("seconds", Double, nullable=False),
    Column("started_at", Double, nullable=False),
    Column("consented_at", Double),
    Column("finished_at", Double),
    Column("ending", Text),
    Column("confirmed_at", Double),
    Column("declined_at", Double),
    Column("platform_status", Text),
    Column("earlier_statuses", JSON, nullable=False, server_default="[]"),
    Column("payee", Text),
    Column("has_reward", Boolean),
    UniqueConstraint("link", "digest"),
    Index(None, "job", "platform_worker"),
    Index(None, "job", "worker"),
)

VISIT_STATE = case(
    (visits.c.confirmed_at.is_not(None), "confirmed"),
    (visits.c.declined_at.is_not(None), "declined"),
    (func.lower(visits.c.platform_status) == "rejected", "rejected"),
    else_="waiting",
).label("state")
