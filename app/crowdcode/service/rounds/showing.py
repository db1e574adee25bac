"""A round as its workers will see it: with no item ids, which may give the class away, and no sign of gold."""

from hashlib import blake2b

from sqlalchemy import Connection, select

from crowdcode.backends.base import Batch, Hit, ShownTask
from crowdcode.service.answers.asked import key_of
from crowdcode.service.answers.tasks import Task
from crowdcode.service.batches import batched
from crowdcode.service.items.tables import items
from crowdcode.service.jobs.job import Job
from crowdcode.service.pay.terms import pay_notice
from crowdcode.service.rounds.store import Round, hits_of


def batch_of(db: Connection, job: Job, round_: Round, public_url: str) -> Batch:
    held = hits_of(db, round_)
    columns = select(*items.c["number", "text", "image_url", "audio_url"]).where(items.c.job == job.number)
    content = {
        row.number: row
        for numbers in batched({task.item for assignment in held.values() for task in assignment.tasks})
        for row in db.execute(columns.where(items.c.number.in_(numbers)))
    }
    # Items often come sorted by class, so their numbers are hidden, under a salt that workers never see.
    salt = f"{job.id} {job.created_at}".encode()[:64]

    def opaque(text: str) -> str:
        return blake2b(text.encode(), digest_size=6, key=salt).hexdigest()

    def absolute(url: str) -> str:
        return public_url + url if url.startswith("/") else url

    def shown(task: Task) -> ShownTask:
        item, question = content[task.item], job.definition.question(task.asked)
        return ShownTask(
            item_key=opaque(f"item {task.item}"),
            question_key=opaque(key_of(task.asked)),
            question=question.text,
            text=item.text,
            image_url=item.image_url and absolute(item.image_url),
            audio_url=item.audio_url and absolute(item.audio_url),
            hint=question.hint,
            example_urls=[absolute(url) for url in question.example_urls],
        )

    return Batch(
        title=job.name,
        hits=[Hit(hit, [shown(task) for task in assignment.tasks]) for hit, assignment in held.items()],
        instructions=[text for text in (job.definition.instructions, pay_notice(db, job)) if text],
        consent=job.definition.consent,
        max_questions_per_worker=job.max_questions_per_worker,
    )
