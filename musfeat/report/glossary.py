"""Columns and their values in a musician's words."""

import re
from collections.abc import Mapping

from musfeat.learning.explain.explanation import Branch
from musfeat.learning.explain.weights import Weight
from musfeat.report.column_phrases import FACTS, PHRASES, worded
from musfeat.report.ngram_words import ngram_words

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
    def __init__(self, definitions: Mapping[str, str]) -> None:
        """`definitions` has the docstring of each feature, by name."""
        self.definitions = definitions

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
        column, subject = weight.column, self.subject(weight.column)
        shares = f"in {weight.inside:.0%} of its pieces, {weight.outside:.0%} of the others"
        if weight.value is not None or self.is_count(column):
            verb = "occurs" if weight.value is None else f"is {weight.value}"
            return f"{subject} {verb} {'more' if weight.weight > 0 else 'less'} often: {shares}"
        if fact := self.fact(column):
            return f"{fact}: {shares}"
        inside, outside = (self.amount(column, x) for x in (weight.inside, weight.outside))
        direction = "higher" if weight.weight > 0 else "lower"
        return f"{subject} is {direction}: {inside}, against {outside}"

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

    def amount(self, column: str, value: float, digits: int = 3) -> str:
        """A value of a column; a share is given in per cent."""
        if _SHARE.match(self._phrase(column) or self.meaning(column)):
            return f"{100 * value:.{digits}g}%"
        return f"{value:,.{digits}g}" if abs(value) < 10**digits else f"{value:,.0f}"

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
        if label:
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
