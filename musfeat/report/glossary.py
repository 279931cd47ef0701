"""Columns and their values in a musician's words."""

import re
from collections.abc import Collection, Iterable, Mapping

from musfeat.learning.corpus_map.results import Mark
from musfeat.learning.explain.explanation import Branch
from musfeat.learning.explain.weights import Weight
from musfeat.report.column_phrases import FACTS, PHRASES, worded
from musfeat.report.ngram_words import PLACES, ngram_words

_SHARE = re.compile(r"(^|the )(fraction|share|proportion) of\b", re.IGNORECASE)
_REFERENCE = re.compile(r"`(\w+)`")
_LONGEST_PHRASE = 90
"""A longer definition would bury the rest of the sentence, so the feature's name stands for it."""

_UNITS = "semitones|steps|seconds|quarter notes|notes|bars|onsets|words|lines|changes|sharps"
_QUANTITIES = (
    "mean|number|standard|median|strength|sum|range|difference|entropy|skewness|kurtosis"
    "|correlation|duration|loudness"
)
_OPENINGS = {
    "(fraction|share) ": "the share ",
    f"mean ({_UNITS}) ": r"the mean number of \1 ",
    f"({_UNITS}) ": r"the number of \1 ",
    f"({_QUANTITIES}) ": r"the \1 ",
    "the ": "the ",
}
"""How the usual first words of a definition become the start of a phrase."""


class Glossary:
    def __init__(self, definitions: Mapping[str, str], of_sound: Collection[str] = ()) -> None:
        """`definitions` has the docstring of each feature; `of_sound` names those of recordings."""
        self.definitions, self._of_sound = definitions, of_sound

    def dependence(self, column: str) -> str:
        """What it means that a column does not hold across encodings."""
        of_sound = column.partition(".")[0] in self._of_sound
        return f"depends on the {'bandwidth' if of_sound else 'edition'}"

    def condition(self, branch: Branch, holds: bool) -> str:
        """A tree's question as a statement: "the share of notes on F♯3 is more than 14%"."""
        column, subject = branch.column, self.subject(branch.column)
        if branch.value is not None:
            return f"{subject} is {'' if holds else 'not '}{branch.value}"
        if branch.above is None:
            return f"{subject} is {'missing' if holds else 'known'}"
        if self.is_count(column):
            times = self.threshold(column, branch.above)
            statement = f"{subject} occurs {'more than' if holds else 'at most'} {times}"
            if branch.above < 1:
                statement = f"{subject} {'occurs' if holds else 'does not occur'}"
        elif self.fact(column):
            statement = self.fact(column, holds)
        else:
            amount = self.threshold(column, branch.above)
            statement = f"{subject} is {'more than' if holds else 'at most'} {amount}"
        return statement + (" (or missing)" if branch.missing == holds else "")

    def comparison(self, weight: Weight) -> str:
        """How a class differs from the others in a column."""
        column = weight.column
        shares = f"in {weight.inside:.0%} of its pieces, {weight.outside:.0%} of the others"
        change = self.direction(column, weight.value, weight.weight > 0)
        if weight.value is not None or self.is_count(column) or self.fact(column):
            return f"{change}: {shares}"
        inside, outside = (self.amount(column, x) for x in (weight.inside, weight.outside))
        return f"{change}: {inside}, against {outside}"

    def mark(self, mark: Mark) -> str:
        """How some pieces differ from the rest in a column."""
        inside, outside = (
            self.mean(mark.column, mark.value, x) for x in (mark.inside, mark.outside)
        )
        change = self.direction(mark.column, mark.value, mark.inside > mark.outside)
        return f"{change}: {inside}, against {outside}"

    def direction(self, column: str, value: str | None, more: bool) -> str:
        """That there is more or less of a column, or of one value of a discrete column."""
        often = "more often" if more else "less often"
        if value is not None:
            return f"{self.subject(column)} is {often} {value}"
        if self.is_count(column):
            return f"{self.subject(column)} occurs {often}"
        if fact := self.fact(column):
            return fact.replace(" is ", f" is {often} ", 1)
        return f"{self.subject(column)} is {'higher' if more else 'lower'}"

    def mean(self, column: str, value: str | None, mean: float) -> str:
        """A mean over pieces, in which a count is a share of all that its feature counted."""
        return self.amount(column, mean, share=value is not None or self.is_count(column))

    def subject(self, column: str) -> str:
        """What a column measures, as the subject of a sentence."""
        feature, label = self._parts(column)
        if not feature:
            return column
        if self.is_count(column):
            return ngram_words(feature, label)
        if phrase := self._phrase(column):
            # A unit or an aside after a comma is closed before the verb.
            head, comma, aside = phrase.rpartition(", in ")
            return f"{head} (in {aside})" if comma and "," not in aside else phrase
        name = f"“{self.term(column)}”"
        return f"{name} for {label.replace('_', ' ')}" if label else name

    def threshold(self, column: str, value: float) -> str:
        if self.is_count(column):
            return {1: "once", 2: "twice"}.get(int(value), f"{int(value):,} times")
        return self.amount(column, value, 9)

    def amount(self, column: str, value: float, digits: int = 3, share: bool = False) -> str:
        """A value of a column; a share is given in per cent."""
        if share or self.fact(column) or _SHARE.match(self._phrase(column) or self.meaning(column)):
            return f"{100 * value:.{digits}g}%"
        return f"{value:,.{digits}g}" if abs(value) < 10**digits else f"{value:,.0f}"

    def terms(self, columns: Iterable[str]) -> dict[str, str]:
        """The definitions that a reader needs for sentences about these columns."""
        named = {}
        for column in columns:
            if self.term(column).endswith(" position"):
                named["on 1, on 2½"] = PLACES
            elif not self.explained(column) and self.meaning(column):
                named[self.term(column)] = self.meaning(column)
        return dict(sorted(named.items()))

    def term(self, column: str) -> str:
        return self._parts(column)[0].replace("_", " ")

    def explained(self, column: str) -> bool:
        """Whether the sentences about a column leave nothing to look up."""
        return self.is_count(column) or bool(self.fact(column) or self._phrase(column))

    def meaning(self, column: str) -> str:
        """The first sentence of the definition, if the feature is built in."""
        definition = " ".join(self.definitions.get(self._parts(column)[0], "").split())
        first = re.split(r"(?<=\.) (?=[A-Z])", definition)[0]
        return _REFERENCE.sub(lambda name: f"“{name[1].replace('_', ' ')}”", first)

    def fact(self, column: str, holds: bool = True) -> str:
        """What a column of 0 and 1 says of a piece; empty for any other column."""
        fact = worded(FACTS, *self._parts(column))
        return fact if holds else fact.replace(" is ", " is not ", 1)

    def is_count(self, column: str) -> bool:
        feature = self._parts(column)[0]
        return bool(feature) and column.startswith(f"{feature}:")

    def _phrase(self, column: str) -> str:
        """The column's own phrase, or else its feature's definition if that is a short one."""
        feature, label = self._parts(column)
        if label or feature in PHRASES:
            return worded(PHRASES, feature, label)
        meaning = self.meaning(column).rstrip(".")
        aside_free = not re.search(r"[;:“]|, (?!in [\w ]+$)(?!\w+,? or )", meaning)
        if aside_free and len(meaning) <= _LONGEST_PHRASE:
            meaning = meaning[:1].lower() + meaning[1:]
            for opening, replacement in _OPENINGS.items():
                if re.match(opening, meaning):
                    return re.sub(opening, replacement, meaning, count=1)
        return ""

    def _parts(self, column: str) -> tuple[str, str]:
        feature, *label = re.split("[.:]", column, maxsplit=1)
        return (feature, "".join(label)) if feature in self.definitions else ("", "")
