from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    Table,
    Text,
)

from crowdcode.service.catalog.jobs.tables import job_column
from crowdcode.service.infra.database import Serial, metadata

# `Link` explains the columns.
links = Table(
    "links",
    metadata,
    Column("number", Serial, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    job_column(index=True),
    Column("token", Text, nullable=False, unique=True),
    Column("name", Text),
    Column("platform", Text, nullable=False),
    Column("answers_per_visit", Integer),
    Column("completion_code", Text, nullable=False),
    Column("no_work_code", Text, nullable=False),
    Column("exit_url", Text),
    Column("no_work_url", Text),
    Column("parameters", JSON(none_as_null=True)),
    Column("submit_to", JSON, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("revoked_at", Double),
)

# A visit sees and answers only its own assignments.
visit_assignments = Table(
    "visit_assignments",
    metadata,
    Column(
        "assignment",
        BigInteger,
        ForeignKey("assignments.number", ondelete="CASCADE"),
        primary_key=True,
        autoincrement=False,
    ),
    Column("visit", BigInteger, nullable=False, index=True),
    Column("borrower", Text),  # for a newcomer's assignment, the network that she is on: see `newcomers`
    Index(None, "borrower", "assignment"),
)
