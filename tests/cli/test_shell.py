"""What holds for every command."""

import os
import shlex
import subprocess
import sys

import click
import pytest

from docs.generate import command_contexts
from tests.tunes import dances, tune, write_files

COMMANDS = [c for c in command_contexts() if not isinstance(c.command, click.Group)]
MUSFEAT = [sys.executable, "-m", "musfeat"]
SLOW_IMPORTS = {"Orange", "music21", "scipy", "numba", "matplotlib", "pandas", "sklearn"}


@pytest.mark.parametrize("context", COMMANDS, ids=lambda context: context.command_path)
def test_the_help_has_an_example_that_parses(context):
    lines = context.command.help.replace("\\\n", "").splitlines()
    examples = [line.strip() for line in lines if line.strip().startswith(context.command_path)]
    assert examples
    for example in examples:
        arguments = example.removeprefix(context.command_path).split(" > ")[0].split(" | ")[0]
        context.command.make_context(context.info_name, shlex.split(arguments), context.parent)


def test_an_option_has_the_same_short_form_and_kind_everywhere():
    seen = {}
    for context in COMMANDS:
        for option in (p for p in context.command.params if isinstance(p, click.Option)):
            shape = (sorted(option.opts), option.is_flag)
            assert seen.setdefault(max(option.opts, key=len), shape) == shape, context.command_path


@pytest.mark.parametrize(
    ("arguments", "meant"),
    [
        ("extrct", "extract"),
        ("extract jigs -o f.tab --featurs starter", "--features"),
        ("extract jigs -o f.tab --features startr", "starter"),
        ("extract jiggs -o f.tab", "jigs"),
        ("extract music21:bahc -o f.tab", "bach"),
        ("run jigs -o out --learner forrest", "forest"),
    ],
)
def test_a_misspelt_name_gets_a_suggestion(cli, arguments, meant):
    outcome = cli(*arguments.split())
    assert outcome.code and meant in outcome.err and outcome.err.count("\n") == 1


def test_a_closed_pipe_is_quiet():
    command = [*MUSFEAT, "notes", "music21:palestrina"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"id\tonset\tduration\tpitch")
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize(("typed", "offered"), [("ex", "extract"), ("split --me", "--method")])
def test_completion(typed, offered):
    words = {"COMP_WORDS": f"musfeat {typed}", "COMP_CWORD": str(len(typed.split()))}
    environment = os.environ | words | {"_MUSFEAT_COMPLETE": "bash_complete"}
    printed = subprocess.run(MUSFEAT, env=environment, capture_output=True, text=True).stdout
    assert f"plain,{offered}" in printed.split()


@pytest.mark.parametrize(
    ("arguments", "barred"),
    [("--help", SLOW_IMPORTS | {"numpy"}), ("extract tunes -o f.tab -j1", SLOW_IMPORTS)],
)
def test_slow_libraries_are_not_loaded(tmp_path, arguments, barred):
    dances(tmp_path / "tunes", 1)
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = subprocess.run(
        MUSFEAT + arguments.split(), cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "click" in loaded and loaded.isdisjoint(barred)


def test_results_are_utf8_whatever_the_locale(tmp_path):
    write_files(tmp_path, {"Dvořák.abc": tune(1)})
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([*MUSFEAT, "notes", tmp_path], env=environment, capture_output=True)
    assert "Dvořák.abc\t0\t" in done.stdout.decode()
