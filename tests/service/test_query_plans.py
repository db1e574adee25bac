"""PostgreSQL has no statistics about a new job. A request must still read only its own items."""

import pytest
from sqlalchemy import event

from tests.support.marks import on_postgresql


def rows_read(plan):
    own = plan["Actual Loops"] * (plan["Actual Rows"] + plan.get("Rows Removed by Filter", 0))
    return max([own, *map(rows_read, plan.get("Plans", []))])


@on_postgresql
@pytest.mark.parametrize("strategy", ["fixed", "adaptive"])
def test_a_lease_and_its_answers_read_a_small_part_of_a_new_job(api, service, strategy):
    job = api.create_job(2_000, strategy=strategy)
    for _ in range(2):
        api.answer(api.lease(job, size=1_000))
    api.results(job)
    queries = []

    @event.listens_for(service.database.engine, "before_cursor_execute")
    def note(connection, cursor, statement, parameters, context, many):
        if statement.startswith("SELECT") and ("unnest" in statement or "ORDER BY item_states.rank" in statement):
            queries.append((statement, parameters))

    api.answer(api.lease(job, size=5))
    assert queries
    with service.database.read() as db:
        for statement, parameters in list(queries):
            (explained,) = db.exec_driver_sql(f"EXPLAIN (ANALYZE, FORMAT JSON) {statement}", parameters).scalar()
            assert rows_read(explained["Plan"]) < 400, statement
