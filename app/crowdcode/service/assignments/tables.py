from sqlalchemy import JSON, Boolean, Column, Double, Index, Integer, Table, Text

from crowdcode.service.database import Serial, metadata
from crowdcode.service.jobs.tables import job_column

assignments = Table(
    "assignments",
    metadata,
    Column("number", Serial, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    job_column(),
    Column("worker", Integer, nullable=False),
    Column("tasks", JSON, nullable=False),  # [item, question, slot] for each
    Column("unanswered", Integer, nullable=False),
    Column("leased_at", Double, nullable=False),
    Column("expires_at", Double, nullable=False),
    Column("held_until", Double),  # `expires_at` until it is finished or its tasks are taken back, then null
    Index(None, "job", "held_until"),
    Index(None, "job", "worker", "held_until"),
    sqlite_autoincrement=True,
)

# Tasks given out and not answered. An expired one stays: its worker may answer late, and is not given it again.
leases = Table(
    "leases",
    metadata,
    job_column(primary_key=True),
    Column("item", Integer, primary_key=True, autoincrement=False),
    Column("worker", Integer, primary_key=True, autoincrement=False),
    Column("question", Text, primary_key=True),
    Column("slot", Integer),
    Column("expired", Boolean, nullable=False),
    sqlite_with_rowid=False,
)
