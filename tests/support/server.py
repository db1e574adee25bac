"""`crowdcode serve` as a real process, on loopback."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress

import httpx

from tests.support.api import ADMIN_KEY, Api
from tests.support.forking import ForkedCommand


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def pause():
    time.sleep(0.02)


def wait_until(condition, seconds=60):
    """Background work goes on meanwhile, in simulated time as in real time."""
    deadline = time.time() + seconds
    while not condition():
        assert time.time() < deadline, "waited in vain"
        pause()


def wait_for(seconds):
    """Long enough for background work to do what it should not."""
    end = time.time() + seconds
    wait_until(lambda: time.time() >= end)


class Server:
    def __init__(self, database_url, *, workers=1, forked=False, **settings):
        """`settings` are named as in `Settings`. A forked server skips the imports, which are most of its start."""
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.workers, self.forked = workers, forked
        settings = {"database_url": database_url, "admin_key": ADMIN_KEY, "compute_processes": 0, **settings}
        self.environment = {f"CROWDCODE_{name.upper()}": str(value) for name, value in settings.items()}
        self.log = tempfile.NamedTemporaryFile("a+b")  # noqa: SIM115
        self.api = Api(httpx.Client(base_url=self.url, timeout=60))

    def start(self):
        self.process = self._launch(["serve", f"--port={self.port}", f"--workers={self.workers}"])
        deadline = time.monotonic() + 90
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(httpx.TransportError):
                self.api.client.get("/health")
                return self
            time.sleep(0.05)
        self.kill()
        raise RuntimeError(f"The server did not start:\n{self.output()}")

    def _launch(self, arguments):
        environment = os.environ | self.environment
        if self.forked:
            return ForkedCommand(arguments, environment, self.log.name)
        command = [sys.executable, "-m", "crowdcode", *arguments]
        return subprocess.Popen(command, env=environment, stdout=self.log, stderr=self.log)

    def output(self):
        # The server writes at the same offset, so reading must not move it.
        return os.pread(self.log.fileno(), os.fstat(self.log.fileno()).st_size, 0).decode(errors="replace")

    def wait_for_output(self, text):
        wait_until(lambda: text in self.output())

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        self.process.wait(60)
