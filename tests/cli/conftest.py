import csv
import sys
from typing import NamedTuple

import pytest

from crowdcode.cli.local_service import local_service
from crowdcode.cli.main import main


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def rows(self):
        return list(csv.DictReader(self.out.splitlines(keepends=True)))


@pytest.fixture
def crowdcode(capsys, monkeypatch):
    """Runs the command in this process."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["crowdcode", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return Outcome(stopped.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="module")
def local():
    with local_service() as service:
        yield service


@pytest.fixture
def client(local, monkeypatch):
    """Points the commands at a running service, and gives a client for it."""
    monkeypatch.setenv("CROWDCODE_URL", local.url)
    monkeypatch.setenv("CROWDCODE_KEY", local.key)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return local.client
