from random import Random

import numpy as np

from benchmarks.honesty import Case, try_case
from crowdcode.core.adaptive.course import Goal
from crowdcode.core.simulation.crowds import SimulatedCrowd, arriving
from crowdcode.core.simulation.job import SimulatedJob
from crowdcode.core.simulation.running import run
from crowdcode.core.simulation.workers import SimulatedWorker, guessing


def results(n_seeds, *case, **fields):
    return [try_case(Case(seed, *case, **fields)) for seed in range(n_seeds)]


def finished(scheme, crowd, truth, seed, **options):
    job = SimulatedJob(scheme, len(truth), Goal(0.05), seed=seed, **options)
    run(job, crowd, truth)
    job.error = np.mean(job.labels.label != truth)
    return job


def alike(reliability, n_classes, seed):
    random = Random(seed)
    return arriving(lambda: guessing(reliability, n_classes, random), random)


def team_of(answerers):
    members = [SimulatedWorker(str(number), each, None) for number, each in enumerate(answerers)]
    return SimulatedCrowd(iter(members), len(members))
