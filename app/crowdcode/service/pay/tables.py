"""Sums of money are in millionths."""

from sqlalchemy import BigInteger, Column, Double, Integer, Table, Text

from crowdcode.service.catalog.jobs.tables import job_column
from crowdcode.service.infra.database import metadata

# Numbered from 1 within a job.
payouts = Table(
    "payouts",
    metadata,
    job_column(primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("backend", Text),
    Column("workers", Integer, nullable=False),
    Column("amount", BigInteger, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("paid_at", Double),
)

payout_lines = Table(
    "payout_lines",
    metadata,
    job_column(primary_key=True),
    Column("payout", Integer, primary_key=True, autoincrement=False),
    Column("worker", Integer, primary_key=True, autoincrement=False),
    Column("visit", BigInteger, primary_key=True, autoincrement=False),
    Column("by_approval", BigInteger, nullable=False),
    Column("to_send", BigInteger, nullable=False),
    Column("work", BigInteger, nullable=False),  # that it covers, and which can no longer be repriced
    Column("pay", BigInteger, nullable=False),  # for that work
    Column("note", Text),
)
