"""The options that say how a table is split, for `split` and `run`."""

import click

from musfeat.cli.options import together

split_options = together(
    click.option(
        "--method",
        type=click.Choice(["grouped", "random", "alternate"], case_sensitive=False),
        default="grouped",
        show_default=True,
        help="grouped: by class, with each group on one side. random: any rows. "
        "alternate: counting from 0, odd rows train and even rows test.",
    ),
    click.option(
        "--test-size",
        type=click.FloatRange(0, 1, min_open=True, max_open=True),
        default=0.2,
        show_default=True,
        help="The share of the rows that is for testing, except with alternate.",
    ),
    click.option(
        "--ignore-groups",
        is_flag=True,
        help="Deal single rows, regardless of twins and groups. Scores can then be too high.",
    ),
)
