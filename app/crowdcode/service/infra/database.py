"""Connections and transactions, the same for SQLite and PostgreSQL."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlalchemy import URL, BigInteger, Connection, Engine, Integer, MetaData, create_engine, event, make_url
from sqlalchemy.engine.interfaces import DBAPIConnection
from sqlalchemy.exc import ArgumentError

from crowdcode.core.errors import InvalidInput
from crowdcode.service.infra.group_commit import BUSY_SECONDS, RETRY_SECONDS, GroupCommit
from crowdcode.service.infra.precedence import going_first, wait_for_lull
from crowdcode.service.infra.prepared import execute_on_sqlite
from crowdcode.service.infra.shares import Shares

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)

Serial = BigInteger().with_variant(Integer, "sqlite")
"""A key that numbers itself. SQLite does that only for a column declared INTEGER."""


# A machine that loses power closes no connection. By default TCP notices after two hours, and until then PostgreSQL
# would keep that replica's lock on a job, or a replica would wait for that database. These make it half a minute.
_KEEPALIVES = {"keepalives_idle": 15, "keepalives_interval": 5, "keepalives_count": 3}
_UNACKNOWLEDGED_MS = 30_000


class Database:
    def __init__(self, url: str) -> None:
        self.url = url
        self.engine = _engine(url)
        self.is_sqlite = self.engine.dialect.name == "sqlite"
        self._group_commit = GroupCommit(self.engine) if self.is_sqlite else None
        self._write = self._group_commit.write if self._group_commit else self.engine.begin
        # On SQLite, writers who queue together share a commit. On PostgreSQL they only fill the pool.
        self._readers, self._writers = Shares(per_job=6), Shares(per_job=8 if self.is_sqlite else 3)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A snapshot: every query sees the same moment, and no writer waits for it."""
        with self._readers.place(), self.engine.connect() as db:
            if self.is_sqlite:
                db.exec_driver_sql("BEGIN")
            else:
                db.execution_options(isolation_level="REPEATABLE READ")
            yield db

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction that is on disk when the block ends, or undone if it raises. Never nest two."""
        with self._writers.place(), going_first(), self._write() as db:
            yield db

    def give_way(self) -> None:
        """Call it between the transactions of a long piece of work, so that other writers hardly notice it."""
        if self.is_sqlite:
            with self.engine.connect() as db:  # or the log is copied by whoever commits next, while all others wait
                execute_on_sqlite(db, "PRAGMA wal_checkpoint(PASSIVE)")
            time.sleep(2 * RETRY_SECONDS)
        wait_for_lull()

    def close(self) -> None:
        if self._group_commit:
            self._group_commit.close()
        self.engine.dispose()


def _engine(text: str) -> Engine:
    try:
        url = make_url(text)
    except (ArgumentError, ValueError) as error:
        raise InvalidInput("CROWDCODE_DATABASE_URL", "not a URL") from error
    if url.get_backend_name() in ("postgres", "postgresql"):
        return _postgresql_engine(url)
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise InvalidInput("CROWDCODE_DATABASE_URL", "must be sqlite:///FILE or postgresql://USER:PASSWORD@HOST/NAME")
    return _sqlite_engine(url)


def _postgresql_engine(url: URL) -> Engine:
    engine = create_engine(
        url.set(drivername="postgresql+psycopg"),
        pool_size=10,
        max_overflow=10,
        hide_parameters=True,
        connect_args={"connect_timeout": 5, "tcp_user_timeout": _UNACKNOWLEDGED_MS, **_KEEPALIVES},
    )
    event.listen(engine, "connect", _configure_postgresql)
    return engine


def _configure_postgresql(connection: DBAPIConnection, _: object) -> None:
    tcp = {f"tcp_{name}": value for name, value in {"user_timeout": _UNACKNOWLEDGED_MS, **_KEEPALIVES}.items()}
    # A prepared statement keeps its plan, and a scan chosen while a table was empty would slow as it fills.
    # A bitmap scan would read and sort the whole queue of a new job, which it takes to be tiny, to find its head.
    settings = {**tcp, "enable_seqscan": "off", "enable_bitmapscan": "off", "jit": "off"}
    connection.cursor().execute("; ".join(f"SET {name} = {value}" for name, value in settings.items()))
    connection.commit()


def _sqlite_engine(url: URL) -> Engine:
    with suppress(OSError):  # it is there already, or connecting will say what is wrong
        Path(str(url.database)).touch(mode=0o600, exist_ok=False)  # it will hold platform tokens
    engine = create_engine(
        url,
        pool_size=10,
        pool_use_lifo=True,  # the one used last has its statements ready
        max_overflow=-1,
        hide_parameters=True,
        connect_args={"timeout": BUSY_SECONDS},
    )
    event.listen(engine, "connect", _configure_sqlite)
    return engine


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # `read` and `write` say how a transaction begins
    for pragma in (
        "journal_mode=WAL",
        "synchronous=FULL",
        "fullfsync=ON",  # on macOS, a plain fsync leaves the data in the drive's cache
        "foreign_keys=ON",
        "secure_delete=ON",
        "cache_size=-32000",
        "wal_autocheckpoint=4000",
    ):
        connection.execute(f"PRAGMA {pragma}")
