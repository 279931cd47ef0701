"""The result of `map` as text, as a page and as a table of coordinates."""

import numpy as np

from musfeat.learning.corpus_map.results import DOUBTFUL, STABLE, Cluster, CorpusMap, Named
from musfeat.learning.dataset import Dataset, numeric_columns
from musfeat.progress import counted, examples
from musfeat.report import colouring
from musfeat.report.glossary import Glossary
from musfeat.report.html import render
from musfeat.tables.table import Column, Table

_MOST_DOTS = 12_000
_LINES = 5
_WORTH_NAMING = 0.1
_OWN_COLUMNS = ("x", "y", "cluster", "distance")


def headline(found: CorpusMap) -> str:
    pieces = counted(found.pieces, found.unit)
    if found.clusters:
        return f"The {pieces} of {found.table} fall into {len(found.clusters)} clusters."
    return f"The {pieces} of {found.table} form no clusters: no gap divides them."


def cluster_line(cluster: Cluster, unit: str) -> str:
    firmness = "stable" if cluster.stability >= STABLE else "fairly stable"
    firmness = "doubtful" if cluster.stability < DOUBTFUL else firmness
    mostly = ", ".join(f"{name} {value}" for name, value in cluster.mostly.items())
    return (
        f"{cluster.name}: {counted(cluster.pieces, unit)} in {counted(cluster.groups, 'group')}"
        f", {firmness} ({cluster.stability:.2f}){'; mostly ' + mostly if mostly else ''}"
    )


def follows_line(found: CorpusMap) -> str:
    named = [f"{name} {x:.2f}" for name, x in found.follows.items() if x >= _WORTH_NAMING]
    if not named:
        return ""
    return f"How closely the clusters follow each column, from 0 to 1: {', '.join(named)}."


def piece_name(piece: Named) -> str:
    return f"{piece.id} ({piece.title})" if piece.title and piece.title != piece.id else piece.id


def map_text(found: CorpusMap, glossary: Glossary) -> str:
    lines = list(filter(None, [headline(found), follows_line(found)]))
    for cluster in found.clusters:
        lines += [
            "",
            cluster_line(cluster, found.unit),
            *(f"  {glossary.mark(m)}" for m in cluster.marks),
        ]
        lines.append(f"  Most typical: {'; '.join(map(piece_name, cluster.typical[:3]))}")
    if not found.clusters:
        lines += ["", f"Most typical: {'; '.join(map(piece_name, found.typical[:3]))}"]
    lines += ["", "Outliers" if found.outliers else "No piece lies far from all others."]
    for outlier in found.outliers[:_LINES]:
        lines.append(f"  {piece_name(outlier)}, {outlier.distance:.1f} times as far out as usual")
        lines += [f"    {glossary.mark(mark)}" for mark in outlier.marks[:2]]
    lines += ["", f"{counted(len(found.twins), 'set')} of twins" if found.twins else "No twins."]
    lines += [f"  {examples(ids, 4)}" for ids in found.twins[:_LINES]]
    for warning in found.warnings:
        lines += ["", f"Warning ({warning['kind']}): {warning['message']}"]
    return "\n".join(lines) + "\n"


def map_page(found: CorpusMap, data: Dataset, glossary: Glossary) -> str:
    outlying = {outlier.id for outlier in found.outliers}
    ringed = np.array([id in outlying for id in found.ids])
    order = np.random.default_rng(0).permutation(len(data))
    # Outliers are drawn last, so that their rings show.
    rows = order[np.argsort(ringed[order], kind="stable")][-_MOST_DOTS:]
    shown, names = data[rows], found.cluster_names()
    in_clusters = [names[row] for row in rows]
    colourings = []
    if found.clusters:
        clusters = [cluster.name for cluster in found.clusters]
        colourings.append(colouring.by_categories("cluster", in_clusters, clusters))
    if shown.targets is not None and np.isfinite(shown.targets).any():
        colourings.append(colouring.by_numbers(data.target_name, shown.targets))
    elif classes := shown.present_classes():
        cells = shown.meta(data.target_name)
        colourings.append(colouring.by_categories(data.target_name, cells, classes))
    colourings += colouring.by_metas(shown)
    colourings.append(colouring.by_numbers("distance", found.distances[rows].round(2)))
    dots = [
        {"x": x, "y": y, "name": piece_name(Named(id, title)), "ringed": id in outlying}
        for (x, y), id, title in zip(
            found.coordinates[rows].tolist(), shown.ids(), shown.titles(), strict=True
        )
    ]
    return render(
        "map.html",
        found=found,
        headline=headline(found),
        follows=follows_line(found),
        cluster_line=cluster_line,
        piece_name=piece_name,
        glossary=glossary,
        dots=dots,
        colourings=colourings,
    )


def coordinates_table(found: CorpusMap, data: Dataset) -> Table:
    """The coordinates as features, beside the cluster and the table's own metas and target."""
    sources = [c for c in data.table.columns if c.role in ("meta", "class") and c.name != "sketch"]
    kept = [
        Column(f"{c.name} (table)" if c.name in _OWN_COLUMNS else c.name, c.type, c.role, c.values)
        for c in sources
    ]
    places = {column.name: n for n, column in enumerate(numeric_columns(data.table))}
    texts = {
        new.name: data.meta(old.name)
        for new, old in zip(kept, sources, strict=True)
        if old.type == "string"
    }
    carried = [data.table.numbers[data.rows, places[c.name]] for c in sources if c.name in places]
    names = tuple(cluster.name for cluster in found.clusters)
    own = [Column("x"), Column("y"), Column("cluster", "discrete", "meta", names)]
    own.append(Column("distance", role="meta"))
    clusters = found.labels if names else np.full(len(data), np.nan)
    numbers = np.column_stack([*carried, found.coordinates, clusters, found.distances])
    return Table([*kept, *own], numbers.astype(data.table.numbers.dtype), texts)
