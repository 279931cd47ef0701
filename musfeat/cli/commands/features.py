"""`musfeat features`."""

import json

import click

from musfeat.cli import extract_options, options


@click.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@extract_options.features
@options.plugins
@options.as_json
def features(
    names: tuple[str, ...], features: tuple[str, ...], plugins: tuple[str, ...], as_json: bool
) -> None:
    """List features with their definitions: all, or those that the names choose.

    \b
    Example:
      musfeat features starter M-11
    """
    from musfeat.pipeline.listing import list_features

    chosen = list_features(names + features, plugins=plugins)
    if as_json:
        shown = ("name", "columns", "sets", "jsymbolic", "family", "definition", "notation")
        shown += ("counts", "discrete", "version")  # type: ignore[assignment]
        click.echo(json.dumps([{key: getattr(f, key) for key in shown} for f in chosen], indent=2))
        return
    click.echo("name\tset\tfamily\tjsymbolic\tcolumns\tnotation\tdefinition")
    for f in chosen:
        size = "counts" if f.counts else len(f.columns)
        summary = " ".join(f.definition.partition("\n\n")[0].split())
        cells = (f.name, ",".join(f.sets), f.family, f.jsymbolic or "", size, "yes" * f.notation)
        click.echo("\t".join(map(str, (*cells, summary))))
