"""Times each read of the API, each bulk write and each command, on a usual job and one ten times its size.

python -m benchmarks.endpoints [--items 10000]
"""

import argparse
import os
import subprocess
import sys
import time
from tempfile import TemporaryDirectory

from benchmarks.seeding import seed_answers
from benchmarks.traffic import CLASSES, create_job, durable_database, running_server
from tests.support.api import ADMIN_KEY, numbered_items

PLAN = {"classes": CLASSES, "target_error": 0.05}


def requests(api, job_id, n_items):
    job = f"/v1/jobs/{job_id}"
    for template, operations in api.get("/openapi.json")["paths"].items():
        path = template.replace("{job_id}", job_id).replace("{item}", "item-7")
        if "get" in operations and "{" not in path and not path.endswith("/turkle"):
            yield f"GET {template}", lambda path=path: api.send("GET", path)
    for decoder in ("iterative", "hamming", "kos"):
        yield f"all labels, {decoder}", lambda decoder=decoder: api.results({"id": job_id}, decoder=decoder)
    yield "plan", lambda: api.post("/v1/plans", PLAN)
    yield "forecast", lambda: api.post("/v1/forecasts", {**PLAN, "item_count": n_items})
    items = numbered_items(n_items)
    for strategy in ("fixed", "adaptive"):
        yield f"create a job with its items, {strategy}", lambda s=strategy: api.create_job(items, **PLAN, strategy=s)
    exported = api.send("GET", f"{job}/answers").content
    yield "import its answers as a new job", lambda: api.post("/v1/imports", content=exported, expect=201, timeout=None)
    yield "draw an audit", lambda: api.post(f"{job}/audit", {"size": 100})
    yield "override a label", lambda: api.send("PUT", f"{job}/overrides/item-7", {"label": "a"})
    yield "discard a worker", lambda: api.send("PATCH", f"{job}/workers/seeded-0", {"discarded": True})
    yield "change answers per item", lambda: api.change({"id": job_id}, answers_per_item=12)
    yield "make a round of HITs", lambda: api.post(f"{job}/rounds", {}, expect=201)
    yield "delete the job", lambda: api.send("DELETE", job, params={"force": True}, expect=204)


def commands(server, job_id, folder):
    variables = os.environ | server.environment | {"CROWDCODE_URL": server.url, "CROWDCODE_KEY": ADMIN_KEY}
    for command in COMMANDS:
        arguments = [sys.executable, "-m", "crowdcode", *command.replace("JOB", job_id).split()]
        yield (
            f"crowdcode {command}",
            lambda a=arguments: subprocess.run(a, env=variables, cwd=folder, check=True, capture_output=True),
        )


COMMANDS = (
    "--help",
    "plan --classes 8 --target-error 0.05",
    "jobs status JOB",
    "report JOB",
    "jobs export JOB --output labels.csv",
    "jobs export JOB --answers --output answers.csv",
    "aggregate answers.csv --output again.csv",
    "backup backup.db",
)


def time_all(n_items):
    seconds = {}
    with durable_database("sqlite") as url, running_server(url) as server, TemporaryDirectory() as folder:
        job_id = create_job(server.api, "fixed", n_items, answers_per_item=10)
        seed_answers(url, job_id, 10, leave=10)
        for steps in (commands(server, job_id, folder), requests(server.api, job_id, n_items)):
            for name, step in steps:
                started = time.perf_counter()
                step()
                seconds[name] = time.perf_counter() - started
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=10_000, help="with ten answers each")
    n_items = parser.parse_args().items
    usual, large = time_all(n_items), time_all(10 * n_items)
    print(f"{'seconds, by items':52} {n_items:9,} {10 * n_items:9,}")
    for name in sorted(usual, key=large.get, reverse=True):
        print(f"{name:52} {usual[name]:9.3f} {large[name]:9.3f}")


if __name__ == "__main__":
    main()
