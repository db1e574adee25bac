"""Types the tutorial's commands as they stand, with a team that tells the animals by their colour."""

import csv
import io
import re
import shlex
from pathlib import Path

import httpx
from PIL import Image

from tests.support.server import wait_until
from tests.support.visitor import Visitor

TUTORIAL = (Path(__file__).parents[2] / "docs" / "tutorial.md").read_text("utf-8")
ANIMALS = ["cat", "dog", "rabbit", "parrot"]


def test_the_tutorial_leads_from_photos_to_labels(crowdcode, client, local, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("pets.yaml").write_text(re.search(r"```yaml\n(.*?)```", TUTORIAL, re.DOTALL)[1])
    Path("photos").mkdir()
    truth = {f"IMG_{number}.jpg": ANIMALS[number % 4] for number in range(24)}
    for name, animal in truth.items():
        Image.new("L", (8, 8), 80 * ANIMALS.index(animal)).save(f"photos/{name}")
    create, upload, invite, watch, export = re.findall(r"^\$ (?:job=\$\()?crowdcode ([^)\n]*)", TUTORIAL, re.MULTILINE)
    job = crowdcode(*shlex.split(create)).out.strip()

    def run(command):
        outcome = crowdcode(*shlex.split(command.replace("$job", job)))
        assert outcome.code == 0, outcome.err
        return outcome.out

    def looks(task):
        animal = ANIMALS[round(Image.open(io.BytesIO(browser.get(task["image_url"]).content)).getpixel((0, 0))[0] / 80)]
        return animal == "parrot" if "feathers" in task["question"] else animal in task["question"]

    run(upload)
    with httpx.Client(base_url=local.url, trust_env=False) as browser:
        team = [Visitor(browser, url).start() for url in re.findall(r"http\S+", run(invite))]
        wait_until(lambda: {member.answer(reply=looks).reason for member in team} == {"complete"})
    run(watch)
    run(export)

    assert {row["item"]: row["label"] for row in csv.DictReader(Path("labels.csv").read_text().splitlines())} == truth
