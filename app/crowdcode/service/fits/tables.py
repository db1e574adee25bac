from sqlalchemy import BigInteger, Column, Double, LargeBinary, Table

from crowdcode.service.database import metadata
from crowdcode.service.jobs.tables import job_column

# The latest fit of each job. Derived from the answers: deleting a row loses nothing.
fits = Table(
    "fits",
    metadata,
    job_column(primary_key=True),
    Column("revision", BigInteger, nullable=False),
    Column("model", LargeBinary, nullable=False),
)

# What each refit found, for charts of a job over time.
fit_history = Table(
    "fit_history",
    metadata,
    job_column(primary_key=True),
    Column("revision", BigInteger, primary_key=True, autoincrement=False),
    Column("fitted_at", Double, nullable=False),
    Column("answers", BigInteger, nullable=False),
    Column("spent", BigInteger, nullable=False),
    Column("estimated_error", Double, nullable=False),
    Column("audited_error", Double),
)
