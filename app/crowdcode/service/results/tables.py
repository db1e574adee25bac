from sqlalchemy import Column, Integer, Table

from crowdcode.service.database import metadata
from crowdcode.service.jobs.tables import job_column

# Labels that the manager put in place of the crowd's. Unlike gold, they tell the decoder nothing.
overrides = Table(
    "overrides",
    metadata,
    job_column(primary_key=True),
    Column("item", Integer, primary_key=True, autoincrement=False),
    Column("label", Integer, nullable=False),
)
