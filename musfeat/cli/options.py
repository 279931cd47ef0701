"""Options that several commands share, declared once so that they mean the same in all."""

from collections.abc import Callable
from typing import Any

import click

from musfeat.extraction.options import OPTIONS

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


def of_extract(name: str) -> Decorator:
    """The command line's form of one of the extraction options."""
    option = OPTIONS[name]
    kind: Any = click.Path() if option.is_path else option.number
    return click.option(
        *option.flags_for(name),
        name,
        type=click.Choice(option.choices, case_sensitive=False) if option.choices else kind,
        metavar=option.metavar,
        is_flag=option.default is False,
        multiple=option.default == (),
        help=option.described,
    )


sources = click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, type=click.Path())
corpora = of_extract("corpora")
label = of_extract("label")
jobs = of_extract("jobs")
timeout = of_extract("timeout")
plugins = of_extract("plugins")
seed = click.option(
    "--seed",
    type=click.IntRange(0, 2**32 - 1),
    default=0,
    show_default=True,
    help="Seeds every random choice.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")


def given(values: dict[str, Any]) -> dict[str, Any]:
    """The options that the user gave, so that defaults stand once, in the Python functions."""
    return {name: value for name, value in values.items() if value is not None}
