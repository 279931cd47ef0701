"""Options that several commands share, declared once so that they mean the same in all."""

from collections.abc import Callable
from typing import Any

import click

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def together(*decorators: Decorator) -> Decorator:
    """Several options as one, in the order in which the help shows them."""

    def apply(command: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def output(what: str, **settings: Any) -> Decorator:
    return click.option("-o", "--output", type=click.Path(), help=what, **settings)


sources = click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, type=click.Path())
corpora = click.option(
    "--corpora", type=click.Path(), help="A corpora.yaml to add to the packaged one."
)
label = click.option(
    "--label",
    metavar="RULE",
    help="Where classes come from: folder, field:NAME, name:REGEX or csv:FILE:COLUMN.",
)
jobs = click.option(
    "-j", "--jobs", type=click.IntRange(1), help="Worker processes.  [default: the usable cores]"
)
seed = click.option(
    "--seed",
    type=click.IntRange(0, 2**32 - 1),
    default=0,
    show_default=True,
    help="Seeds every random choice.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")
plugins = click.option(
    "--plugin",
    "plugins",
    multiple=True,
    type=click.Path(),
    help="A Python file with features of your own. May be repeated.",
)


def given(values: dict[str, Any]) -> dict[str, Any]:
    """The options that the user gave, so that defaults stand once, in the Python functions."""
    return {name: value for name, value in values.items() if value is not None}
