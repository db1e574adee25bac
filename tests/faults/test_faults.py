import sys

import pytest

from tests.faults.harness import run_faults
from tests.support.postgres import find_binaries


@pytest.mark.long
@pytest.mark.parametrize(
    "database",
    [
        pytest.param(
            "sqlite", marks=pytest.mark.skipif(sys.platform != "linux", reason="filling the disk needs Linux")
        ),
        pytest.param("postgresql", marks=pytest.mark.skipif(not find_binaries(), reason="PostgreSQL is not installed")),
    ],
)
def test_no_acknowledged_answer_is_lost_or_doubled(database):
    harness = run_faults(database, n_faults=5)
    assert list(harness.faults.values()) == [1] * 5
    assert harness.retried["no reply"]
    assert harness.acknowledged
