"""Options that `similar` and `patterns` share."""

import click

from musfeat.cli.options import Decorator


def viewpoint(default: str | None, shown: str | None = None) -> Decorator:
    """`shown` words the default where it depends on other options."""
    return click.option(
        "--viewpoint",
        metavar="NAME[+NAME...]",
        default=default,
        help="What is compared: pitch, pitch-class, interval, steps, degree, contour, duration, "
        "inter-onset, duration-ratio, onset, position or articulation, of all notes or of beats "
        f"or turning-points. Link several with +.  [default: {shown or default}]",
    )


def line(default: str) -> Decorator:
    return click.option(
        "--line",
        type=click.Choice(["top", "parts"]),
        default=default,
        show_default=True,
        help="Take the highest sounding line, or each voice of each part.",
    )
