"""Control characters in users' text never reach the terminal."""

from musfeat.cli.terminal import harmless
from tests.learning.samples import blobs, saved

ESCAPES = "\x1b]0;title\x07\x9b2J"


def test_tabs_and_line_ends_stay():
    assert harmless("a\tb\r\nc\n\x1b[2J\rd") == "a\tb\r\nc\n\ufffd[2J\ufffdd"


def test_labels_cannot_steer_the_terminal(cli):
    saved("t.tab", *blobs(20, (f"jig{ESCAPES}", "reel")))
    cli("train", "t.tab", "-o", "m", "--learner", "tree")
    for command in (["evaluate", "t.tab", "--learner", "knn"], ["explain", "m"], [f"jig{ESCAPES}"]):
        outcome = cli(*command)
        assert "jig\ufffd]0;title" in outcome.out + outcome.err
        assert not {*"\x1b\x07\x9b"} & {*outcome.out, *outcome.err}
