"""`musfeat corpora`."""

import json

import click

from musfeat.cli import options


@click.command()
@options.corpora
@options.as_json
def corpora(corpora: str | None, as_json: bool) -> None:
    """List the corpora that a SOURCE can name.

    \b
    Example:
      musfeat corpora --corpora mine.yaml
    """
    from musfeat.corpus.named import named_corpora

    shown = ("description", "source", "label", "group", "citation", "licence")
    entries = [
        {"name": name} | {key: getattr(corpus, key) for key in shown}
        for name, corpus in named_corpora(corpora).items()
    ]
    if as_json:
        click.echo(json.dumps(entries, indent=2))
        return
    for entry in entries:
        click.echo(f"{entry['name']}  {entry['description']}".strip())
        for key in filter(entry.get, shown[1:]):
            click.echo(f"    {key}: {entry[key]}")
