"""Strategies decide which question to ask about which item, and when a job has asked enough."""

import importlib

from crowdcode.service.jobs.job import Job
from crowdcode.service.strategies.base import Strategy


def strategy_of(job: Job) -> Strategy:
    strategy: Strategy = importlib.import_module(f"{__name__}.{job.strategy}").STRATEGY
    return strategy
