"""No command replaces one of its inputs, or a file that it did not write and nobody named."""

import shutil
from pathlib import Path

import click
import pytest

import musfeat
from musfeat.cli.main import musfeat as command_line
from tests.sounds import encoded, tone
from tests.tunes import dances, tune, write_files

STORED = Path(__file__).parent / "stored"
SCORES = ("tunes/jig/000.abc",)
LABELLED = ("tunes --label csv:l.csv:type", (*SCORES, "l.csv"))

# For each command: its arguments, the files that those read, and a suffix for each output option.
COMMANDS = {
    "clean": ("sound/a.flac", ["sound/a.flac"], {"--output": ".wav"}),
    "contrast": ("t.tab", ["t.tab"], {"--report": ".html"}),
    "evaluate": ("t.tab", ["t.tab"], {"--report": ".html", "--predictions": ".csv"}),
    "explain": ("models tunes", SCORES, {"--report": ".html"}),
    "extract": (f"{LABELLED[0]} --like t.tab", [*LABELLED[1], "t.tab"], {"--output": ".csv"}),
    "kernels generate": ("k.npz tunes", ["k.npz", *SCORES], {"--output": ".mid"}),
    "kernels learn": ("tunes --only t.tab", ["t.tab", *SCORES], {"--output": ".npz"}),
    "kernels show": ("k.npz tunes", ["k.npz", *SCORES], {"--output": ".png"}),
    "map": ("t.tab", ["t.tab"], {"--output": ".tab", "--report": ".html"}),
    "patterns": (*LABELLED, {"--dictionary": ".json", "--picture": ".png", "--coverage": ".png"}),
    "plot": ("tunes", SCORES, {"--output": ".png"}),
    "run": (f"{LABELLED[0]} -o out", LABELLED[1], {"--report": ".html", "--predictions": ".csv"}),
    "similar": ("tunes", SCORES, {"--matrix": ".dst"}),
    "split": ("t.tab --train a.tab --test b.tab", ["t.tab"], {"--train": ".tab", "--test": ".tab"}),
}
INPUT_OPTIONS = {"--like", "--plugin", "--corpora", "--only", "--models"}
FOLDERS = {("run", "--output"), ("train", "--output")}


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    tunes = dances(folder / "tunes")
    rows = [f"{path.relative_to(folder)},{path.parent.name}\n" for path in tunes.glob("*/*")]
    sound = encoded(tone(440), ".flac")
    write_files(folder, {"l.csv": "".join(["file,type\n", *rows]), "sound/a.flac": sound})
    musfeat.extract(tunes, folder / "t.tab", features="starter", label="folder", jobs=1)
    musfeat.train(folder / "t.tab", folder / "models")
    shutil.copy(next(STORED.rglob("kernels*.npz")), folder / "k.npz")
    return folder


@pytest.fixture
def inputs(cli, prepared):
    shutil.copytree(prepared, ".", dirs_exist_ok=True)


def path_options(group=command_line, above=()):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        if isinstance(command, click.Group):
            yield from path_options(command, (*above, name))
        for option in command.params:
            if isinstance(option, click.Option) and isinstance(option.type, click.Path):
                yield " ".join((*above, name)), option.opts[-1]


def test_every_output_of_every_command_is_tried_here():
    found = {pair for pair in path_options() if pair[1] not in (*INPUT_OPTIONS, "--checkpoint")}
    tried = {(name, option) for name, (_, _, outputs) in COMMANDS.items() for option in outputs}
    assert found == tried | FOLDERS


@pytest.mark.parametrize("name", COMMANDS)
def test_no_output_replaces_an_input(cli, inputs, name):
    arguments, read, outputs = COMMANDS[name]
    for option, suffix in outputs.items():
        for path in map(Path, read):
            # A second name for the input, so that the output's name has the right form.
            before, link = path.read_bytes(), Path(f"link{suffix}")
            link.hardlink_to(path)
            done = cli(*name.split(), *arguments.split(), option, link)
            assert (done.code, done.err.splitlines()[-1]) == (
                2,
                f"musfeat: {link} is also an input; write to another file",
            ), (option, path)
            assert link.read_bytes() == path.read_bytes() == before
            link.unlink()


@pytest.mark.parametrize(
    ("arguments", "strangers"),
    [
        ("run tunes -o .", "features.tab train.tab test.tab models/training.json"),
        ("train t.tab -o . --learner majority", "manifest.json training.json majority.pkcls"),
        ("clean sound/a.flac -o sound", "sound/a.wav"),
        ("extract tunes -o f.tab --checkpoint .", "f.tab.json f.tab.stamp"),
    ],
)
def test_a_strangers_file_is_never_replaced(cli, inputs, arguments, strangers):
    shutil.rmtree("models")
    for name in strangers.split():
        write_files(".", {name: "my\tnotes\n1\t2\n"})
        done = cli(*arguments.split())
        assert done.code == 2 and f"{Path(name)} was not written by musfeat" in done.err
        assert Path(name).read_text() == "my\tnotes\n1\t2\n"
        Path(name).unlink()


@pytest.mark.parametrize(
    "arguments",
    [
        "run tunes -o tunes --features starter --learner majority --predictions tunes/p.csv",
        "clean sound/a.flac -o sound",
        "extract tunes -o tunes/f.csv --features starter --checkpoint .",
    ],
)
def test_its_own_files_are_replaced(cli, inputs, arguments):
    assert cli(*arguments.split()).code == 0
    write_files("tunes", {"reel/new.abc": tune(77)})
    assert cli(*arguments.split()).code == 0


def test_a_sheet_of_song_texts_in_the_source_folder_is_an_input(cli):
    write_files("songs", {"a.csv": "text\nla la la\n", "b.csv": "text\nsing me a song\n"})
    assert "also an input" in cli("extract", "songs", "-o", "songs/a.csv").err


def test_the_sheet_that_labelled_a_table_is_an_input_of_later_steps(cli, inputs):
    cli("extract", *LABELLED[0].split(), "-o", "new.tab", "--features", "starter", "--jobs", "1")
    assert "also an input" in cli("evaluate", "new.tab", "--predictions", "l.csv").err


def test_other_options_are_named_before_the_columns_that_a_table_lacks(cli, inputs):
    cli("extract", "tunes", "-o", "b.tab", "--label", "folder", "--features", "sharps", "-j", "1")
    command = "run: musfeat extract tunes --label folder -o b.tab --like models/columns.tab"
    assert command in cli("evaluate", "b.tab", "--models", "models").err
    assert cli("extract", "tunes", "-o", "b.tab", "--like", "models", "-j", "1").code == 0
