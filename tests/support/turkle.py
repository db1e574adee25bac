"""A real Turkle from PyPI, in its own environment and on loopback, and scripted people who work on it."""

import fcntl
import hashlib
import os
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import httpx
import pytest

from tests.support.hits import tasks_in, true_answers
from tests.support.server import free_port

TOKEN = "5ec2e7" * 6 + "0000"
PASSWORD = "for-tests-only"

_SITE = Path(__file__).with_name("turkle_site")


def _installed_python():
    """The environment is kept in the user's cache folder, under the digest of what is in it."""
    requirements = _SITE / "requirements.txt"
    digest = hashlib.sha256(requirements.read_bytes() + sys.version.encode()).hexdigest()[:12]
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "crowdcode-tests"
    folder = cache / f"turkle-{digest}"
    python, ready = folder / "bin" / "python", folder / "ready"
    cache.mkdir(parents=True, exist_ok=True)
    with (cache / "turkle.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (ready.exists() and python.exists()):
            install = [
                sys.executable,
                "-m",
                "uv",
                "pip",
                "install",
                "--python",
                python,
                "--no-deps",
                "-r",
                requirements,
            ]
            for command in ([sys.executable, "-m", "venv", "--clear", "--without-pip", folder], install):
                if (done := subprocess.run(command, capture_output=True, text=True)).returncode:
                    pytest.skip(f"Turkle could not be installed: {done.stderr[-300:]}")
            ready.touch()
    return python


@pytest.fixture(scope="session")
def turkle(tmp_path_factory):
    python, folder, port = _installed_python(), tmp_path_factory.mktemp("turkle"), free_port()
    environment = {"DJANGO_SETTINGS_MODULE": "site_settings", "TURKLE_DATABASE": str(folder / "turkle.db")}
    with (folder / "log").open("w") as log:
        command = [python, _SITE / "run.py", str(port), TOKEN]
        process = subprocess.Popen(command, env=os.environ | environment, stdout=log, stderr=log)
    try:
        site, deadline = TurkleSite(f"http://127.0.0.1:{port}"), time.monotonic() + 120
        while not site.is_up():
            assert process.poll() is None, (folder / "log").read_text()
            assert time.monotonic() < deadline, "Turkle did not start"
            time.sleep(0.1)
        yield site
    finally:
        process.kill()
        process.wait()


def _client(url, **options):
    return httpx.Client(
        base_url=url, timeout=60, trust_env=False, verify=False, **options
    )  # Plain HTTP: no TLS to load.


class TurkleSite:
    def __init__(self, url):
        self.url = url
        self.api = _client(f"{url}/api/", headers={"Authorization": f"Token {TOKEN}"})
        self._people, self._projects = {}, {}

    def is_up(self):
        with suppress(httpx.TransportError):
            return self.api.get("users/").is_success
        return False

    def person(self, name):
        if name not in self._people:
            self.api.post("users/", json={"username": name, "password": PASSWORD}).raise_for_status()
            self._people[name] = Person(self.url, name)
        return self._people[name]

    def projects(self, job):
        found, page = [], "projects/"
        while page:
            reply = self.api.get(page).json()
            found += [project for project in reply["results"] if project["filename"].startswith(job["id"])]
            page = reply["next"]
        return found

    def batches(self, job):
        if not self._projects.get(job["id"]):
            self._projects[job["id"]] = self.projects(job)
        replies = (self.api.get(f"projects/{project['id']}/batches/") for project in self._projects[job["id"]])
        return [batch for reply in replies for batch in reply.json().get("results", [])]

    def open_batches(self, job):
        return [batch for batch in self.batches(job) if batch["active"] and not batch["completed"]]

    def download_as_admin(self, batch):
        return Person(self.url, "admin").browser.get(f"/admin/turkle/batch/{batch['id']}/download/").content


class Person:
    def __init__(self, url, name):
        self.name = name
        self.browser = _client(url)
        self.browser.get("/login/")
        self._post("/login/", {"username": name, "password": PASSWORD})

    def accept(self, batch):
        """The address of her assignment and its tasks, or None if no HIT is left."""
        address = self.browser.get(f"/batch/{batch['id']}/accept_next_task/").headers["location"]
        if "/assignment/" not in address:
            return None
        return address, tasks_in(self.browser.get(address.replace("/assignment/", "/assignment/iframe/")).text)

    def submit(self, address, fields):
        self._post(address, fields)

    def _post(self, address, fields):
        reply = self.browser.post(address, data={**fields, "csrfmiddlewaretoken": self.browser.cookies["csrftoken"]})
        assert reply.status_code == 302, reply.text


def connect(api, job, site, *, expect=200, **settings):
    body = {"url": site.url, "token": TOKEN, "poll_seconds": 0.1, **settings}
    return api.send("PUT", f"/v1/jobs/{job['id']}/turkle", body, expect=expect).json()


def publish(api, job, **request):
    return api.post(f"/v1/jobs/{job['id']}/turkle/publish", request)


def work_through(site, job, people):
    """The people take turns at the open HITs, and answer truly. Returns who gave how many answers."""
    given = Counter()
    for batch in site.open_batches(job):
        while accepted := (person := site.person(next(people))).accept(batch):
            address, tasks = accepted
            person.submit(address, true_answers(tasks))
            given[person.name] += len(tasks)
    return given
