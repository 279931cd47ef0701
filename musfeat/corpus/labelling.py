"""Labels, groups and membership of pieces, by the user's rules or by those of their corpus."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from musfeat.corpus.digests import Digests
from musfeat.corpus.items import Item, Shard, list_items
from musfeat.corpus.rules import Fields, Rule, one_spelling
from musfeat.corpus.sources import Source
from musfeat.errors import MusfeatError, suggestion
from musfeat.progress import Progress, log

if TYPE_CHECKING:
    from musfeat.corpus.named import Corpus


class Labelling:
    """Gives each piece its label, target, group or other `role`, by the rule `given` if any."""

    def __init__(
        self, role: str, given: str | Mapping[str, str] | None, sources: Sequence[Source]
    ) -> None:
        self.role = role
        self._given = Rule.of(given) if given else None
        self._rules = {source: self._given or _own_rule(source, role) for source in sources}

    def __str__(self) -> str:
        return ", ".join(map(str, self.rules))

    @property
    def rules(self) -> list[Rule]:
        return [rule for rule in dict.fromkeys(self._rules.values()) if rule]

    @property
    def needs_reading(self) -> bool:
        return any(rule.needs_reading for rule in self.rules)

    def values(
        self,
        items: Sequence[Item],
        fields: Sequence[Fields] = (),
        preferred: Sequence[str] = (),
        quiet: bool = False,
    ) -> list[str]:
        """Each item's value, or "". `fields` are needed only if `needs_reading`."""
        values = [""] * len(items)
        for rule in self.rules:
            ruled = {source for source, own in self._rules.items() if own == rule}
            at = [n for n, item in enumerate(items) if item.source in ruled]
            their_fields = [fields[n] for n in at] if rule.needs_reading else []
            found = rule.values(
                [items[n] for n in at], their_fields, self.role in ("label", "target") and not quiet
            )
            for n, value in zip(at, found, strict=True):
                corpus = items[n].source.corpus
                respell = corpus and self.role == "label" and not self._given
                values[n] = _respelt(value, corpus) if corpus and respell else value
            if at and not any(values[n] for n in at):
                raise MusfeatError(f"{rule} gives no piece a {self.role}; {_remedy(rule, fields)}")
        if self.role == "label" and not self._given and not quiet:
            for source in self._rules:
                _report_absent_classes(source, values)
        return one_spelling(values, preferred)


def members_of(
    sources: list[Source],
    progress: Progress,
    shard: Shard | None = None,
    digests: Digests | None = None,
) -> list[Item]:
    """The pieces that belong to the sources, as far as that is known without reading them."""
    # Which pieces `at_most` lets in depends on those of other shards.
    limited = any(source.corpus and source.corpus.at_most for source in sources)
    items = list_items(sources, None if limited else shard, progress, digests)
    return [items[n] for n in members(items) if not (limited and shard) or shard.holds(items[n].id)]


def members(items: Sequence[Item], fields: Sequence[Fields | None] | None = None) -> list[int]:
    """The positions of the items that pass their corpus's `classes` and `at_most`.

    If the rule needs header fields and `fields` is not given, all items pass for now. An
    unreadable piece, whose fields are None, always passes, since its class is unknown.
    """
    left_out = set()
    for source in dict.fromkeys(item.source for item in items):
        corpus, rule = source.corpus, _own_rule(source, "label")
        if not (corpus and rule and (corpus.classes or corpus.at_most)):
            continue
        if rule.needs_reading != (fields is not None):
            continue
        at = [
            n
            for n, item in enumerate(items)
            if item.source is source and (fields is None or fields[n] is not None)
        ]
        their_fields = [fields[n] or {} for n in at] if fields else []
        allowed = {name.casefold() for name in corpus.classes}
        most = {name.casefold(): count for name, count in corpus.at_most.items()}
        seen: Counter[str] = Counter()
        for n, value in zip(
            at, rule.values([items[n] for n in at], their_fields, False), strict=True
        ):
            label = _respelt(value, corpus).casefold()
            seen[label] += 1
            if (allowed and label not in allowed) or seen[label] > most.get(label, len(items)):
                left_out.add(n)
    return [n for n in range(len(items)) if n not in left_out]


def _report_absent_classes(source: Source, labels: Sequence[str]) -> None:
    """A misspelt class would otherwise drop its pieces without a word."""
    if source.corpus:
        found = set(map(str.casefold, labels))
        named = dict.fromkeys([*source.corpus.classes, *source.corpus.at_most])
        for name in (name for name in named if name.casefold() not in found):
            log.warning(
                "corpus %s has no piece of the class %s; check its spelling", source.name, name
            )


def _own_rule(source: Source, role: str) -> Rule | None:
    text = getattr(source.corpus, role, "")
    return Rule.parse(text, source.corpus.folder) if source.corpus and text else None


def _respelt(value: str, corpus: "Corpus") -> str:
    for label, spellings in corpus.labels.items():
        others = [spellings] if isinstance(spellings, str) else spellings
        if value.casefold() in (spelling.casefold() for spelling in (label, *others)):
            return label
    return value or corpus.unlabelled


def _remedy(rule: Rule, fields: Sequence[Fields]) -> str:
    if rule.kind == "field":
        known = Counter(name for each in fields for name in each)
        names = [name for name, _ in known.most_common()]
        return suggestion(rule.argument, names) if names else "these files have no header fields"
    return {
        "folder": "put each class in a folder of its own, or use field:, name: or csv:",
        "name": "check it against the file names",
        "csv": "its column is empty",
        "mapping": "all its values are missing",
    }[rule.kind]
