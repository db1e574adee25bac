"""Shorthand for the tests of results, reports, audits and imports."""

import random
from urllib.parse import quote

from tests.support.api import DOGS, true_class, truthfully


def path(job, *parts):
    return "/".join([f"/v1/jobs/{job['id']}", *(quote(part, safe="") for part in parts)])


def long_table(rows):
    return "task,worker,label\n" + "".join(",".join(row) + "\n" for row in rows)


def direct_labels(n_items, reliabilities, *, start=0, seed=0):
    """Each worker names the class of each item, and is right as often as her reliability says."""
    rng = random.Random(seed)
    rows = []
    for item in (f"item-{number}" for number in range(start, start + n_items)):
        wrong = [name for name in DOGS if name != true_class(item)]
        for worker, reliability in reliabilities.items():
            rows.append((item, worker, true_class(item) if rng.random() < reliability else rng.choice(wrong)))
    return rows


def import_file(api, job, text, *, expect=200, **params):
    return api.post(path(job, "imports"), content=text, params=params, expect=expect)


def job_from_file(api, text, **params):
    return api.post("/v1/imports", content=text, params=params, expect=201)["job"]


def export(api, job):
    return api.send("GET", path(job, "answers")).text


def labels(api, job, **params):
    return {row["item"]: row["label"] for row in api.results(job, **params)}


def change_worker(api, job, worker, *, expect=200, **change):
    return api.send("PATCH", path(job, "workers", worker), change, expect=expect).json()


def override(api, job, item, label, *, expect=200):
    return api.send("PUT", path(job, "overrides", item), {"label": label}, expect=expect).json()


def noisily(reliability, *, missing=0.0, seed=0):
    """A worker who guesses the class, and answers for her guess."""
    rng = random.Random(seed)

    def reply(task):
        if rng.random() < missing:
            return None
        return truthfully(task) if rng.random() < reliability else rng.choice(DOGS) in task["question"]["yes"]

    return reply
