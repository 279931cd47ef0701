"""Kern's section labels and expansion lists."""

from itertools import pairwise

from musfeat.repeat_signs import Ending, Repeats, Section


def read_section(name: str, onset: float, repeats: Repeats) -> None:
    """What follows "*>": a label, or the default expansion list. Named lists are other versions."""
    if name.startswith("["):
        repeats.order = repeats.order or [each.strip() for each in name.strip("[]").split(",")]
        repeats.order_includes_repeats = True
    elif "[" not in name and repeats.sections[-1:] != [(onset, name)]:
        repeats.sections.append(Section(onset, name))


def endings_of(sections: list[Section], length: float) -> list[Ending]:
    """Kern has no sign for endings. By custom, those of section A are labelled A1 and A2."""
    names = {section.name for section in sections}
    return [
        Ending(onset, end, (int(name[-1]),))
        for (onset, name), (end, _) in pairwise([*sections, Section(length, "")])
        if name[-1] in "123456789" and name[:-1] in names
    ]
