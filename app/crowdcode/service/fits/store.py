"""The latest model of each job's crowd, which each process keeps in memory until a newer one is stored."""

import threading
from collections import OrderedDict

import numpy as np
from sqlalchemy import Connection, bindparam, select

from crowdcode.core.decoding import CrowdModel
from crowdcode.service.fits.tables import fits
from crowdcode.service.jobs.job import Job
from crowdcode.service.sql import insert_into

_CACHED_MODELS = 64
_models: OrderedDict[str, tuple[int | None, CrowdModel]] = OrderedDict()
_models_lock = threading.Lock()

_REVISION = select(fits.c.revision).where(fits.c.job == bindparam("job"))


def latest_model(db: Connection, job: Job) -> CrowdModel:
    revision = db.scalar(_REVISION, {"job": job.number})
    cached = _models.get(job.id)
    if cached and cached[0] == revision:
        return cached[1]
    stored = db.scalar(select(fits.c.model).where(fits.c.job == job.number))
    model = CrowdModel.from_bytes(stored) if stored else _initial_model(job)
    with _models_lock:
        _models[job.id] = (revision, model)
        _models.move_to_end(job.id)
        if len(_models) > _CACHED_MODELS:
            _models.popitem(last=False)
    return model


def store_model(db: Connection, job: Job, revision: int, model: bytes) -> None:
    row = {"revision": revision, "model": model}
    db.execute(
        insert_into(db, fits).values(job=job.number, **row).on_conflict_do_update(index_elements=["job"], set_=row)
    )


def _initial_model(job: Job) -> CrowdModel:
    definition = job.definition
    shares = None if definition.scheme.shares is None else np.array(definition.scheme.shares)
    return CrowdModel.initial(
        definition.n_classes, shares, definition.crowd.crowd(definition.n_classes).mean_reliability
    )
