"""Statements that the two databases spell differently, and shortcuts for the few that every lease and answer runs."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from sqlalchemy import URL, ColumnElement, Connection, Dialect, Table, TypeDecorator, UpdateBase, bindparam
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement
from sqlalchemy.types import NullType


def insert_into(db: Connection, table: Table) -> postgresql.Insert | sqlite.Insert:
    """An insert that can take `on_conflict_do_nothing` and `on_conflict_do_update`."""
    return sqlite.insert(table) if db.dialect.name == "sqlite" else postgresql.insert(table)


def execute_many(db: Connection, statement: UpdateBase, rows: Sequence[Mapping[str, object]]) -> None:
    """The rows go straight to the driver, so they must hold only numbers and text.

    The statement must be built once, and take every value from the rows.
    """
    db.exec_driver_sql(_text_of(statement, db.dialect.name, tuple(rows[0])), rows)


@cache
def _text_of(statement: UpdateBase, dialect_name: str, columns: tuple[str, ...]) -> str:
    driver, style = ("pysqlite", "named") if dialect_name == "sqlite" else ("psycopg", "pyformat")
    dialect = URL.create(f"{dialect_name}+{driver}").get_dialect()(paramstyle=style)  # type: ignore[call-arg]
    return str(statement.compile(dialect=dialect, column_keys=list(columns)))


def one_of(column: ColumnElement[int], parameter: str) -> ColumnElement[bool]:
    """Like `in_` for a list of numbers, but bound as one value, so the statement is not rewritten for each length."""
    return _OneOf(column, bindparam(parameter, type_=_Numbers()))


class _Numbers(TypeDecorator[list[int]]):
    impl = NullType
    cache_ok = True

    def process_bind_param(self, value: list[int] | None, dialect: Dialect) -> object:
        return json.dumps(value) if dialect.name == "sqlite" else value


class _OneOf(FunctionElement[bool]):
    inherit_cache = True


@compiles(_OneOf)
def _spell_one_of(element: _OneOf, compiler: SQLCompiler, **options: Any) -> str:
    column, numbers = (compiler.process(clause, **options) for clause in element.clauses)
    if compiler.dialect.name == "sqlite":
        return f"{column} IN (SELECT value FROM json_each({numbers}))"
    return f"{column} = ANY(CAST({numbers} AS integer[]))"
