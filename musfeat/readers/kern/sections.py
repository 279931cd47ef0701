"""Kern's section labels and expansion lists, and the jumps that are only printed as words."""

from itertools import pairwise

from musfeat.readers.jumps import acts_at_end_of_bar, jump_or_marker
from musfeat.repeat_signs import Ending, Jump, Marker, Repeats, Section


class Sections:
    def __init__(self, repeats: Repeats) -> None:
        self._repeats = repeats
        self._list_onset: float | None = None
        self._prefix = ""
        """Keeps apart the labels of movements that each have an expansion list."""
        self._waiting: list[Jump | Marker] = []

    def read(self, name: str, onset: float) -> None:
        """What follows "*>": a label or the default list. Named lists are other versions."""
        sections = self._repeats.sections
        if name.startswith("["):
            self._read_list([each.strip() for each in name.strip("[]").split(",")], onset)
        elif "[" not in name and sections[-1:] != [(onset, self._prefix + name)]:
            sections.append(Section(onset, self._prefix + name))

    def _read_list(self, names: list[str], onset: float) -> None:
        if onset == self._list_onset:
            return
        repeats, old_prefix = self._repeats, self._prefix
        if self._list_onset is not None:
            self._prefix = f"{onset}:"
            if repeats.sections and repeats.sections[-1].onset == onset:
                label = repeats.sections.pop().name.removeprefix(old_prefix)
                repeats.sections.append(Section(onset, self._prefix + label))
        self._list_onset = onset
        repeats.order += [self._prefix + name for name in names]
        repeats.order_includes_repeats = True

    def read_words(self, words: str, onset: float) -> None:
        if sign := jump_or_marker(words):
            if acts_at_end_of_bar(sign):
                self._waiting.append(sign)
            else:
                self._repeats.add(sign, onset)

    def end_bar(self, onset: float) -> None:
        while self._waiting:
            self._repeats.add(self._waiting.pop(), onset)

    def finish(self, length: float) -> None:
        """Kern has no sign for endings. By custom, those of section A are labelled A1 and A2."""
        self.end_bar(length)
        sections = self._repeats.sections
        names = {section.name for section in sections}
        self._repeats.endings = [
            Ending(onset, end, (int(name[-1]),))
            for (onset, name), (end, _) in pairwise([*sections, Section(length, "")])
            if name[-1] in "123456789" and name[:-1] in names
        ]
