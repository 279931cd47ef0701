"""The HTML report, as a browser shows it."""

import os
import shutil
import subprocess

import lxml.html
import pytest

from musfeat.pipeline.evaluate import evaluate
from tests.learning.samples import blobs, saved

TITLE = "</title><script>document.body.remove()</script> & <b>Reel"
CLASS = '"><i>jig'
SECTIONS = ["verdict", "scores", "confusion", "audit", "tree", "map", "mistakes", "repeat"]


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    cells, labels = blobs(40, (CLASS, "reel"), apart=20)
    labels[0] = "reel"
    table = saved(folder / "t.tab", cells, labels, title=[TITLE] * 40)
    evaluate(table, folds=2, learners="logistic,tree", report=folder / "report.html")
    return folder / "report.html"


def check(html):
    page = lxml.html.fromstring(html)
    assert page.xpath("//@id") == SECTIONS
    assert page.findtext(".//h1").startswith("logistic gets 97.5% right")
    assert not page.xpath("//script | //i | //img | //@src | //@href[. != 'data:,']")
    assert len(page.xpath("//*[@class='map']/circle")) == 40
    mistake = page.xpath("//*[@id='mistakes']/following::table[1]//td")
    assert [cell.text for cell in mistake[:4]] == ["piece0", TITLE, "reel", CLASS]
    assert "--folds 2 --learner logistic --learner tree --seed 0" in page.findtext(".//pre")


def test_the_page_is_whole_and_keeps_text_as_text(report):
    check(report.read_text(encoding="utf-8"))


def test_chromium_sees_the_same(report):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("Chromium is not installed")
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync"
    flags += " --disable-background-networking --disable-component-update --dump-dom"
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags += " --no-sandbox"
    profile = f"--user-data-dir={report.parent / 'profile'}"
    command = [chromium, *flags.split(), profile, report.as_uri()]
    check(subprocess.run(command, capture_output=True, check=True, timeout=120).stdout.decode())
