"""Runs the manual's examples. A page's `sh` blocks are one script, and its `python` blocks another.

They run in a folder that holds a copy of `examples/`, with CROWDCODE_URL and CROWDCODE_KEY set for a real server.
What cannot run here (it needs a platform, a data set, or never ends) is fenced as `console`.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.api import ADMIN_KEY
from tests.support.server import Server

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/**/*.md")])
RUNNERS = {"sh": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"]}


def script(page, language):
    return "\n".join(re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = Server(f"sqlite:///{tmp_path_factory.mktemp('docs')}/docs.db").start()
    yield server
    server.stop()


@pytest.mark.parametrize(
    ("page", "language"),
    [pytest.param(page, kind, id=f"{page.stem}-{kind}") for page in PAGES for kind in RUNNERS if script(page, kind)],
)
def test_the_examples_run(page, language, server, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    variables = {"CROWDCODE_URL": server.url, "CROWDCODE_KEY": ADMIN_KEY, "NO_PROXY": "127.0.0.1"}
    variables["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = [*RUNNERS[language], script(page, language)]
    done = subprocess.run(
        command, cwd=tmp_path, env=os.environ | variables, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
