"""The whole schema. Importing a module of tables declares them."""

import crowdcode.service.catalog.items.tables
import crowdcode.service.catalog.jobs.tables
import crowdcode.service.catalog.machines.tables
import crowdcode.service.catalog.media.tables
import crowdcode.service.catalog.terms.tables
import crowdcode.service.catalog.workers.tables
import crowdcode.service.catalog.workers.visits
import crowdcode.service.channels.language_models.tables
import crowdcode.service.channels.links.tables
import crowdcode.service.channels.rounds.tables
import crowdcode.service.channels.turkle.tables
import crowdcode.service.engine.earnings.tables
import crowdcode.service.engine.store.editions
import crowdcode.service.engine.store.tables
import crowdcode.service.infra.chores.tables
import crowdcode.service.infra.idempotency.tables
import crowdcode.service.infra.keys.tables
import crowdcode.service.pay.tables
import crowdcode.service.quality.reports.tables
import crowdcode.service.quality.tables
import crowdcode.service.webhooks.tables
import crowdcode.service.workflows.arrivals.tables
import crowdcode.service.workflows.drafts.tables
import crowdcode.service.workflows.edits.tables  # noqa: F401
from crowdcode.service.infra.database import metadata

TABLES = metadata.sorted_tables
"""Each comes after those that it refers to."""
