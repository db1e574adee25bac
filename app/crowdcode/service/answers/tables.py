from sqlalchemy import BigInteger, Column, Double, Integer, Table, Text

from crowdcode.service.database import metadata
from crowdcode.service.jobs.tables import job_column

# Append-only. The key keeps an item's answers together, and lets nobody answer the same task twice.
answers = Table(
    "answers",
    metadata,
    job_column(primary_key=True),
    Column("item", Integer, primary_key=True, autoincrement=False),
    Column("worker", Integer, primary_key=True, autoincrement=False),
    Column("question", Text, primary_key=True),  # see `asked`
    Column("value", Integer, nullable=False),  # as in `core.answers`
    Column("slot", Integer),  # the column of a fixed job's code
    Column("assignment", BigInteger),  # null for an imported answer
    Column("answered_at", Double, nullable=False),
    Column("seconds", Double),
    sqlite_with_rowid=False,
)
