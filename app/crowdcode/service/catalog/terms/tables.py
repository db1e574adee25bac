from sqlalchemy import BigInteger, Column, Table, Text

from crowdcode.service.catalog.jobs.tables import job_column
from crowdcode.service.infra.database import metadata

# `Terms` explains the columns. The numbers are in millionths.
pay_terms = Table(
    "pay_terms",
    metadata,
    job_column(primary_key=True),
    *(Column(name, Text, nullable=False) for name in ("currency", "scheme")),
    *(Column(name, BigInteger, nullable=False) for name in ("price", "fee", "bonus")),
    Column("budget", BigInteger),
)

# What the platform behind a link pays when the manager approves a visit there.
link_rewards = Table(
    "link_rewards",
    metadata,
    job_column(primary_key=True),
    Column("link", BigInteger, primary_key=True, autoincrement=False),
    Column("amount", BigInteger, nullable=False),
)
