"""The manual is true: its references are current, its links lead somewhere, its examples run."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from docs.generate import FOLDER, pages

PAGES = [FOLDER.parent / "README.md", *sorted(FOLDER.glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
NAMED_FILE = re.compile(r"`(\w+\.py)`[^`]*\Z")


def test_the_reference_pages_are_current():
    for name, text in pages().items():
        assert (FOLDER / name).read_text(encoding="utf-8") == text, "run make docs"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def without_figures(text):
    """Scores may differ by a piece between machines; the known answer has its own test."""
    return " ".join(re.sub(r"\d[\d.,]*", "0", text).split())


@pytest.mark.skipif(sys.platform == "win32", reason="the examples are for a POSIX shell")
@pytest.mark.parametrize(
    "name",
    ["../README.md", "tutorial.md", "attribution.md", "features.md", "cluster.md", "python.md"],
)
def test_the_examples_run_and_print_what_is_shown(name, tmp_path):
    text = (FOLDER / name).read_text(encoding="utf-8")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "XDG_CACHE_HOME": str(tmp_path / "cache")}
    printed = []

    def run(*command):
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, done.stderr
        printed.append(without_figures(done.stderr + done.stdout))

    for block in BLOCK.finditer(text):
        language, code = block.groups()
        if language == "python" and (file := NAMED_FILE.search(text[: block.start()])):
            (tmp_path / file[1]).write_text(code, encoding="utf-8")
        elif language == "python":
            run(sys.executable, "-c", code)
        elif language == "sh":
            run("sh", "-ec", re.sub(r"(?m)^(pip|make|git) .*", "", code))
        elif language == "output":
            for line in code.splitlines():
                assert without_figures(line.replace("...", "")) in printed[-1]
    assert printed
