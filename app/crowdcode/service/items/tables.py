from sqlalchemy import JSON, Column, Double, Index, Integer, Table, Text, UniqueConstraint, text

from crowdcode.service.database import metadata
from crowdcode.service.jobs.tables import job_column

_ON_OFFER = text("rank IS NOT NULL")
_HAS_GOLD = text("gold IS NOT NULL")

# Numbered from 0 within a job, in the order of arrival.
items = Table(
    "items",
    metadata,
    job_column(primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("id", Text, nullable=False),
    Column("gold", Integer),
    Column("prior", JSON(none_as_null=True)),
    Column("text", Text),
    Column("image_url", Text),
    Column("audio_url", Text),
    Column("metadata", JSON(none_as_null=True)),
    UniqueConstraint("job", "id"),
    Index("ix_items_gold", "job", "number", sqlite_where=_HAS_GOLD, postgresql_where=_HAS_GOLD),
)

# The queue. Kept apart from the content, since every lease and answer rewrites it. `ItemState` explains the columns.
item_states = Table(
    "item_states",
    metadata,
    job_column(primary_key=True),
    Column("item", Integer, primary_key=True, autoincrement=False),
    Column("status", Text, nullable=False),
    Column("rank", Double),
    Column("doubt", Double),
    # Partial, or PostgreSQL may use it to find one item of a job that it takes to be tiny, and read them all.
    Index("ix_item_states_on_offer", "job", "rank", sqlite_where=_ON_OFFER, postgresql_where=_ON_OFFER),
    sqlite_with_rowid=False,
)
