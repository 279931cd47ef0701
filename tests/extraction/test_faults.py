"""Each fault really happens, to the real command."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import musfeat
from musfeat.batch import parts
from tests.tunes import cells, dances, tune, write_files

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals and limits")

# A title names a fault. The file `trap` arms it, and the file `slow` slows every piece.
PLUGIN = """
import ctypes, os, re, time
from pathlib import Path
from musfeat import feature

@feature
def touchy(score):
    with open("tried", "a") as tried:
        print(os.getpid(), score.title, file=tried)
    if Path("slow").exists():
        time.sleep(0.2)
    if Path("trap").exists():
        if score.title == "hang":
            ctypes.PyDLL(None).pause()
        if score.title == "crash":
            ctypes.string_at(0)
        if score.title == "memory":
            bytearray(4 << 30)
        if score.title == "wait":
            while Path("trap").exists():
                time.sleep(0.05)
        elif score.title == "raise" or Path("trap").read_text() == "all":
            raise KeyError("no")
    return len(score.notes) + int(os.environ["OPENBLAS_NUM_THREADS"])
"""
OPTIONS = {"features": "starter", "plugins": "faults.py", "jobs": 1}
COMMAND = [sys.executable, "-m", "musfeat", "extract", "tunes", "-o", "f.tab"]
COMMAND += ["--features", "starter", "--plugin", "faults.py"]


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_files(".", {"faults.py": PLUGIN, "trap": ""})
    dances("tunes", 15)


def add(title):
    write_files("tunes", {f"jig/007{title}.abc": tune(title).replace(f"Tune {title}", title)})


def extract(output="f.tab", **options):
    return musfeat.extract("tunes", output, **OPTIONS | options)


def start(*options, **settings):
    return subprocess.Popen([*COMMAND, *options], stderr=subprocess.PIPE, text=True, **settings)


def until(condition):
    deadline = time.monotonic() + 90
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def tried():
    lines = Path("tried").read_text().split("\n")[:-1] if Path("tried").exists() else []
    return [(int(pid), title) for pid, title in (line.split(" ", 1) for line in lines)]


def is_dead(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def assert_ends_as_if_undisturbed(**options):
    for switch in ("slow", "trap"):
        Path(switch).unlink(missing_ok=True)
    summary = extract(**options)
    extract("calm.tab")
    assert Path("f.tab").read_bytes() == Path("calm.tab").read_bytes()
    return summary


@pytest.mark.parametrize(
    ("fault", "limit", "reason"),
    [
        ("hang", {"timeout": 2}, "timeout: took more than 2 s"),
        ("crash", {}, "crashed its worker (SIGSEGV)"),
        ("memory", {"memory": "1G"}, "out of memory"),
    ],
)
def test_a_bad_piece_costs_its_own_row_and_is_not_tried_again(fault, limit, reason):
    add(fault)
    extract(**limit)
    table = cells("f.tab")
    statuses = dict(zip(table["id"], table["status"], strict=True))
    assert statuses.pop(f"jig/007{fault}.abc") == reason and set(statuses.values()) == {"ok"}
    tries = tried()
    assert extract(**limit).failed == 1 and tried() == tries
    assert assert_ends_as_if_undisturbed(retry_failed=True).computed == 1
    assert extract(features="starter,P-1").failed == 0


def test_a_piece_is_tried_again_without_the_feature_that_may_have_killed_it():
    add("crash")
    assert extract().failed == 1
    assert extract(plugins=()).failed == 0
    assert extract().failed == 1


def test_a_failed_feature_is_retried_only_on_request():
    add("raise")
    assert extract().missing == {"touchy": {"failed: faults.py, line 23: KeyError: 'no'": 1}}
    Path("trap").unlink()
    assert extract().missing
    assert not assert_ends_as_if_undisturbed(retry_failed=True).missing


@pytest.mark.parametrize("busy", [False, True])
def test_a_killed_worker_costs_nothing(busy):
    add("wait")
    run = start("--jobs", "2")
    waiting = until(lambda: [pid for pid, title in tried() if title == "wait"])[0]
    others = until(lambda: {pid for pid, _ in tried()} - {waiting})
    if not busy:
        # Without the checkpoint having stayed the same for a flush, it might still be at work.
        until(lambda: parts.listed(Path("f.checkpoint")))
    os.kill(waiting if busy else others.pop(), signal.SIGKILL)
    time.sleep(0.2)
    Path("trap").unlink()
    assert "Traceback" not in run.communicate()[1] and run.returncode == 0
    assert assert_ends_as_if_undisturbed().computed == 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_keeps_its_work_and_leaves_no_worker(number):
    add("hang")
    run = start("--jobs", "1", start_new_session=True)
    until(lambda: "hang" in [title for _, title in tried()])
    finished = len(tried()) - 1
    if number == signal.SIGKILL:
        until(lambda: parts.listed(Path("f.checkpoint")))
    children = psutil.Process(run.pid).children(recursive=True)
    # A terminal sends Ctrl-C to the workers too.
    (os.killpg if number == signal.SIGINT else os.kill)(run.pid, number)
    messages = run.communicate(timeout=60)[1]
    assert run.returncode == (-9 if number == signal.SIGKILL else 128 + number), messages
    assert "Traceback" not in messages and not Path("f.tab").exists()
    until(lambda: all(map(is_dead, children)))
    assert 31 - finished <= assert_ends_as_if_undisturbed().computed < 31


def test_a_full_disk_is_one_line_and_what_was_there_stays():
    import resource

    extract()
    earlier = Path("f.tab").read_bytes()
    dances("tunes", 200)
    Path("tried").unlink()
    Path("tried").symlink_to(os.devnull)
    # Past this size writes fail as they do on a full disk; Python ignores the signal.
    run = start("-j1", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000)))
    messages = run.communicate(timeout=60)[1]
    assert run.returncode == 1 and messages.count("\n") == 1 and "cannot write" in messages
    assert Path("f.tab").read_bytes() == earlier and not list(Path().rglob("*.tmp"))
    assert assert_ends_as_if_undisturbed().computed == 370


def test_a_damaged_part_is_noticed_and_recomputed(cli):
    extract()
    part = parts.listed(Path("f.checkpoint"))[0]
    part.write_bytes(part.read_bytes().replace(b"Tune", b"Tuna"))
    outcome = cli(*COMMAND[3:], "-j1")
    assert outcome.code == 0 and "is damaged" in outcome.err
    assert_ends_as_if_undisturbed()


def test_two_runs_on_one_checkpoint():
    dances("tunes", 8)
    Path("slow").touch()
    runs = [start("-j2"), start("-j2")]
    assert [run.wait() for run in runs] == [0, 0]
    assert assert_ends_as_if_undisturbed().computed == 0


def test_a_file_that_goes_during_the_run_costs_its_row():
    def remove_one(what, done, total):
        if what == "files":
            Path("tunes/reel/014.abc").unlink()

    assert list(extract(progress=remove_one).failures) == [
        "cannot be opened: No such file or directory"
    ]
    assert assert_ends_as_if_undisturbed().done == 29


def test_trouble_is_told_early_and_max_failures_stops_the_run(cli):
    dances("tunes", 150)
    Path("trap").write_text("all")
    outcome = cli(*COMMAND[3:], "-j1", "--max-failures", "20")
    assert outcome.code == 1 and not Path("f.tab").exists() and len(tried()) < 300
    assert "touchy failed on all of the first" in outcome.err and "stopped after" in outcome.err
    assert cli(*COMMAND[3:], "-j1", "--max-failures", "5%").code == 1
    write_files("tunes", {f"a{n}.abc": f"X:{n}\nK:Hmaj\nabc\n" for n in range(100)})
    outcome = cli(*COMMAND[3:], "-j1")
    assert outcome.code == 0 and "most pieces fail" in outcome.err


def test_a_piece_is_tried_again_when_its_limit_is_raised():
    add("memory")
    assert extract(memory="1G").failed == 1
    Path("trap").unlink()
    assert extract(memory="900M").failed == 1
    assert extract(memory="2G").failed == 0
