"""Runs the `crowdcode` command in a process that is forked from one that has already imported the service."""

import multiprocessing
import os
import sys

from crowdcode.cli.main import main

_FORKING = multiprocessing.get_context("forkserver")
_FORKING.set_forkserver_preload(["uvicorn", "crowdcode.cli.local_service", __name__])


class ForkedCommand:
    """As much of `Popen` as a test needs to crash a server."""

    def __init__(self, arguments, environment, log_path):
        self._process = _FORKING.Process(target=_run, args=[arguments, environment, log_path])
        self._process.start()
        self.kill, self.terminate = self._process.kill, self._process.terminate

    def poll(self):
        return self._process.exitcode

    def wait(self, seconds=None):
        self._process.join(seconds)
        assert self.poll() is not None, "the process did not end"


def _run(arguments, environment, log_path):
    log = os.open(log_path, os.O_WRONLY | os.O_APPEND)
    for stream in (1, 2):
        os.dup2(log, stream)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv[1:] = arguments
    main()
