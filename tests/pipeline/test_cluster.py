"""These submit real jobs, so they run only where MUSFEAT_TEST_SLURM says that this is welcome."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest

import musfeat
from tests.tunes import dances

on_slurm = pytest.mark.skipif(not os.environ.get("MUSFEAT_TEST_SLURM"), reason="needs a Slurm")

PLUGIN = """
import os, time
from pathlib import Path
from musfeat import feature

@feature
def slow(score):
    task = os.environ.get("SLURM_ARRAY_TASK_ID")
    if task and not os.environ.get("SLURM_RESTART_COUNT"):
        with open(f"begun-{task}", "a") as begun:
            begun.write(".")
        time.sleep(float(Path("pause").read_text()) * (task == "0"))
    return len(score.notes)
"""
OPTIONS = ("--features", "starter", "--plugin", "slow.py", "--label", "folder")


@pytest.fixture(autouse=True)
def project(cli, tmp_path, monkeypatch):
    folder = tmp_path / "a folder; with $igns"
    dances(folder / "tunes", 40)
    monkeypatch.chdir(folder)
    Path("slow.py").write_text(PLUGIN)


def until(condition):
    deadline = time.monotonic() + 240
    while not condition():
        assert time.monotonic() < deadline, logs()
        time.sleep(0.5)


def logs():
    return "".join(path.read_text() for path in Path("f.checkpoint/slurm").glob("*.out"))


def assert_finishes_as_one_run_does(cli, jobs):
    queue = ["squeue", "--noheader", "--jobs", ",".join(jobs)]
    until(lambda: not subprocess.run(queue, capture_output=True).stdout)
    cli("extract", "tunes", "-o", "calm.tab", "-j1", *OPTIONS)
    assert Path("f.tab").read_bytes() == Path("calm.tab").read_bytes(), logs()


@on_slurm
def test_a_task_cancelled_halfway(cli):
    Path("pause").write_text("2")
    jobs = cli("extract", "tunes", "-o", "f.tab", *OPTIONS, "--slurm", 2, "--time", 10).out.split()
    until(lambda: Path("begun-0").exists() and len(Path("begun-0").read_text()) > 4)
    subprocess.run(["scancel", f"{jobs[0]}_0"], check=True)
    assert_finishes_as_one_run_does(cli, jobs)
    assert "shard 0/2" not in logs()
    by_the_other, by_the_last = (
        int(re.search(rf"{name}: \d+ pieces \((\d+) computed", logs())[1])
        for name in ("shard 1/2", "f.tab")
    )
    assert by_the_last and by_the_other + by_the_last < 80


@on_slurm
def test_a_task_that_reaches_its_time_limit_resumes(cli):
    Path("pause").write_text("2")
    options = ("--slurm", 2, "--time", 1, "--partition", "main")
    jobs = cli("extract", "tunes", "-o", "f.tab", *OPTIONS, *options).out.split()

    def start_again():
        # Slurm holds a requeued job back for two minutes, unless told otherwise.
        update = ["scontrol", "update", f"job={jobs[0]}_0", "starttime=now"]
        subprocess.run(update, capture_output=True)
        return "shard 0/2" in logs()

    until(lambda: "Requeued job" in logs())
    # A job that starts again within the second in which it was stopped can be lost.
    time.sleep(3)
    until(start_again)
    assert_finishes_as_one_run_does(cli, jobs)
    assert re.search(r"shard 0/2: .* computed, [1-9]\d* from the checkpoint", logs())
    assert "f.tab: 80 pieces (0 computed" in logs() and "Traceback" not in logs(), logs()


@on_slurm
def test_a_refusal_is_one_line(cli):
    outcome = cli("extract", "tunes", "-o", "f.tab", *OPTIONS, "--slurm", 2, "--partition", "none")
    assert outcome.code == 1 and "partition" in outcome.err and outcome.err.count("\n") == 1


@on_slurm
def test_from_inside_an_allocation_and_with_further_options(cli):
    Path("pause").write_text("0")
    command = [sys.executable, "-m", "musfeat", "extract", "tunes", "-o", "f.tab", *OPTIONS]
    command += ["--slurm", "2", "--sbatch", "comment='two words'", "--sbatch", "--nice 5"]
    done = subprocess.run(["salloc", "-n", "2", "-O", *command], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    jobs = done.stdout.split()
    shown = subprocess.check_output(["scontrol", "show", "job", jobs[1]], text=True)
    assert "Comment=two words" in shown and "Nice=5" in shown and "Requeue=1" in shown
    assert_finishes_as_one_run_does(cli, jobs)
    assert "f.tab: 80 pieces (0 computed" in logs(), logs()
    assert [job.state for job in musfeat.status("f.tab").jobs] == ["done"] * 3


@on_slurm
def test_status_names_the_jobs_that_died(cli):
    dying = "import os, sys\nif os.environ.get('SLURM_JOB_ID'): sys.exit('no such module')\n"
    Path("slow.py").write_text(dying + PLUGIN)
    jobs = cli("extract", "tunes", "-o", "f.tab", *OPTIONS, "--slurm", 1).out.split()
    until(lambda: {job.state for job in musfeat.status("f.tab").jobs} == {"died"})
    shown = cli("status", "f.tab").out
    assert "2 died" in shown and f"job {jobs[0]} (shard 0/1) died: failed; " in shown
    assert "no such module" in shown


@on_slurm
def test_too_large_an_array_names_the_option(cli):
    outcome = cli("extract", "tunes", "-o", "f.tab", *OPTIONS, "--slurm", 1002)
    assert outcome.code == 1 and "--slurm 1002 is more jobs" in outcome.err


@pytest.mark.parametrize("option", ["-C avx2", "qos=a\\\nb", "ntasks=4", "time=5", "qos='a"])
def test_an_option_that_cannot_go_to_sbatch_is_refused(cli, option):
    outcome = cli("extract", "tunes", "-o", "f.tab", "--slurm", 2, "--sbatch", option)
    assert outcome.code == 2 and "sbatch" in outcome.err


def test_without_slurm_the_message_names_shards(cli, monkeypatch):
    monkeypatch.setenv("PATH", "")
    outcome = cli("extract", "tunes", "-o", "f.tab", "--slurm", 2)
    assert outcome.code == 1 and "--shard" in outcome.err
