"""The rules of a request, which give pieces their target, group, fold and meta columns."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from musfeat.corpus.items import Item
from musfeat.corpus.labelling import Labelling
from musfeat.corpus.rules import Fields
from musfeat.corpus.sources import Source
from musfeat.errors import MusfeatError, UsageError
from musfeat.extraction import targets
from musfeat.extraction.metas import Meta
from musfeat.extraction.recipe import Like
from musfeat.extraction.request import Request
from musfeat.extraction.targets import Target
from musfeat.tables.table import RESERVED_NAMES


class Naming:
    def __init__(self, request: Request, sources: Sequence[Source], like: Like | None) -> None:
        if request.label and request.target:
            raise UsageError(
                "a table predicts either a class or a number; give --label or --target"
            )
        self._earlier_classes = like.classes if like else ()
        labels = Labelling("label", request.label, sources)
        numbers = Labelling("target", request.target, sources)
        by_default = like.numeric if like else bool(numbers.rules and not labels.rules)
        self.numeric = bool(request.target) or (by_default and not request.label)
        self.targets = numbers if self.numeric else labels
        self.groups = Labelling("group", request.group, sources)
        self.folds = Labelling("fold", request.fold, sources)
        self._metas = {
            name: Labelling(f"value for {name}", rule, sources)
            for name, rule in request.meta.items()
        }
        for name in (name for name in self._metas if name.casefold() in RESERVED_NAMES):
            raise UsageError(f"--meta {name}: musfeat has a column of that name; choose another")
        earlier = like.meta_rules if like else {}
        self._inherited = {n: rule for n, rule in earlier.items() if n not in self._metas}
        self._sources = sources

    def check(self, items: Sequence[Item]) -> None:
        """Find a mistake in a rule or a sheet now, rather than after a night's work."""
        for each in (self.targets, self.groups, self.folds, *self._metas.values()):
            if not each.needs_reading:
                each.values(items, quiet=True)
        if self.numeric and not self.targets.needs_reading:
            self.target(items, quiet=True)

    def target(
        self, items: Sequence[Item], fields: Sequence[Fields] = (), quiet: bool = False
    ) -> Target:
        texts = self.targets.values(items, fields, self._earlier_classes, quiet)
        if not self.numeric:
            return targets.classes(texts, self._earlier_classes)
        target = targets.numbers(texts, items, str(self.targets))
        if self.targets.rules and np.isnan(target.values).all():
            raise MusfeatError(
                f"{self.targets} gives no piece a number; all its values are unknown"
            )
        return target

    def metas(self, items: Sequence[Item], fields: Sequence[Fields]) -> list[Meta]:
        """The columns of `--meta`, after those of the earlier table under `--like`."""
        metas = []
        for name, rule in self._inherited.items():
            cells = [""] * len(items)
            # New pieces need not be in the earlier table's sheet, or have its header fields.
            with suppress(MusfeatError):
                cells = Labelling(name, rule, self._sources).values(items, fields, quiet=True)
            metas.append(Meta.of(name, cells, rule=rule))
        for name, each in self._metas.items():
            metas.append(Meta.of(name, each.values(items, fields), rule=str(each)))
        return metas
