import io
from pathlib import Path

from crowdcode.formats.answers import ReadOptions, read_answers

EXPORTS = Path(__file__).parents[1] / "data" / "exports"


def stream(text):
    return io.BytesIO(text if isinstance(text, bytes) else text.encode())


def answers_in(text, name="answers.csv", **options):
    return read_answers(stream(text), name, ReadOptions(**options))


def export(name, **options):
    return answers_in((EXPORTS / name).read_bytes(), name, **options)


def votes(file):
    return [(vote.item, vote.worker, vote.answer) for vote in file.votes()]
