import re
import signal
import socket
import subprocess
import sys

import httpx

from crowdcode.cli.demo_jobs import TRUTH, job_for_a_person
from crowdcode.client import Client


def test_the_demo_shows_the_saving_and_leaves_a_job_for_a_person(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setenv("CROWDCODE_DATABASE_URL", f"sqlite:///{tmp_path}/real.db")
    command = [sys.executable, "-m", "crowdcode", "demo"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, encoding="utf-8", cwd=tmp_path) as demo:
        try:
            said = ""
            while "dashboard" not in said and (line := demo.stdout.readline()):
                said += line
            url, key = re.search(r"CROWDCODE_URL=(\S+) CROWDCODE_KEY=(\S+)", said).groups()
            with Client(url, key, transport=httpx.HTTPTransport()) as client:
                yours, adaptive, fixed = client.jobs()
                task = client.request_assignment(yours.id, "me").tasks[0]
            with httpx.Client(trust_env=False) as browser:
                signed_in = browser.get(said.split()[-1])
        finally:
            demo.send_signal(signal.SIGTERM)

    real_errors = {
        (strategy, decoder): float(real)
        for strategy, decoder, real in re.findall(r"(?m)^(\w+) +(\w+) .* ([\d.]+)%$", said)
    }
    assert {decoder for strategy, decoder in real_errors if strategy == "fixed"} == {
        "majority",
        "hamming",
        "kos",
        "iterative",
    }
    assert max(real_errors["fixed", "hamming"], real_errors["adaptive", "iterative"]) < 12
    assert (fixed.status, adaptive.status, yours.status) == ("complete", "complete", "open")
    assert adaptive.answers < fixed.answers / 2
    assert yours.worker_url in said
    assert not signed_in.is_error
    assert task.question.text.startswith("Does it show")
    assert (demo.returncode, list(tmp_path.iterdir())) == (0, [])


def test_one_person_can_finish_the_job_that_is_left_for_her(client):
    job = client.create_job(**job_for_a_person())
    while (assignment := client.request_assignment(job.id, "me")).id:
        answers = {task.id: TRUTH[task.item.id] in task.question.yes for task in assignment.tasks}
        client.submit_answers(assignment.id, answers)

    assert (assignment.reason, client.job(job.id).answers) == ("complete", 24)
    assert all(result.label == TRUTH[result.item] for result in client.results(job.id))


def test_a_port_in_use_is_named(crowdcode, monkeypatch):
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        outcome = crowdcode("demo", "--exit", "--port", taken.getsockname()[1])

    assert (outcome.code, "--port: cannot listen" in outcome.err) == (1, True)
