"""Record which visit of a submission has its reward"""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"

LISTED = """
UPDATE visits SET has_reward = true WHERE number IN (
    SELECT visits.number FROM payout_lines AS line
    JOIN visits ON visits.number = line.visit
    LEFT JOIN link_rewards AS reward ON reward.job = visits.job AND reward.link = visits.link AND reward.amount > 0
    GROUP BY visits.number
    HAVING sum(line.by_approval) > 0 OR sum(line.to_send) >= max(reward.amount)
)
"""
ELSEWHERE = "UPDATE visits SET has_reward = false, platform_status = NULL WHERE platform_status = 'REWARDED ELSEWHERE'"


def upgrade() -> None:
    op.add_column("visits", sa.Column("has_reward", sa.Boolean()))
    op.execute(LISTED)
    op.execute(ELSEWHERE)
