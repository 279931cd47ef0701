"""Why a piece got its answer: as text, and as a page with the passages along the piano roll."""

from dataclasses import replace
from typing import Any

from musfeat.learning.explain.results import Neighbour, Passage, PieceExplanation, Reason
from musfeat.piece import Piece
from musfeat.report.glossary import Glossary
from musfeat.report.html import colour, render
from musfeat.report.small_plots import Plot, by_class, by_number
from musfeat.report.timeline import NO_LEAN, lines_of_text, timeline

_MOST_CLASSES_NAMED = 4
_MOSTLY = 0.75
_LEANINGS = ("lower", "higher")


def with_words(found: PieceExplanation, glossary: Glossary) -> PieceExplanation:
    reasons = [replace(each, words=_words(each, found, glossary)) for each in found.reasons]
    return replace(found, reasons=reasons)


def _words(reason: Reason, found: PieceExplanation, glossary: Glossary) -> str:
    column, value = reason.column, reason.value
    usual = {name: own for name, own in reason.usual.items() if own is not None}
    if found.runner_up is not None:
        first = [str(found.answer), found.runner_up]
        names = dict.fromkeys(first + [*usual] * (len(usual) <= _MOST_CLASSES_NAMED))
        usual = {name: usual[name] for name in names if name in usual}

    def listed(text: Any) -> str:
        return ", ".join(f"{text(own)} for {name}" for name, own in usual.items())

    if isinstance(value, str):
        shares = [f"{reason.frequency[name]:.0%} for {name}" for name in usual if reason.frequency]
        others = f"how often: {', '.join(shares)}" if shares else f"usually {listed(str)}"
        return f"{glossary.subject(column)} is {value} ({others})"
    if glossary.fact(column):
        answers = listed(lambda own: "yes" if own > 0.5 else "no")
        return f"{glossary.fact(column, value > 0.5)} (usually {answers})"
    if glossary.is_count(column):
        times = glossary.threshold(column, max(round(value), 1)) if value else "never"
        expected = listed(lambda own: f"{own:.1f}")
        return f"{glossary.subject(column)} occurs {times} (usual at this length: {expected})"
    amounts = listed(lambda own: glossary.amount(column, own))
    return f"{glossary.subject(column)} is {glossary.amount(column, value)} (usually {amounts})"


def verdict(found: PieceExplanation) -> str:
    if found.answer is None:
        return f"no answer: {found.status}"
    if found.runner_up is None:
        answer = f"{found.answer:.5g}"
        if found.interval:
            answer += " (90% prediction interval: {:.5g} to {:.5g})".format(*found.interval)
    else:
        first, second = (found.probabilities[str(name)] for name in (found.answer, found.runner_up))
        answer = f"{found.answer} ({_share(first)}), ahead of {found.runner_up} ({_share(second)})"
    if found.predicted is None:
        return f"no answer: {found.status}. If pressed, the model says {answer}"
    return answer


def notes(found: PieceExplanation) -> list[str]:
    """What `predict` notes, and whether the answer may be about the editor."""
    pro = [reason for reason in found.reasons if reason.weight > 0]
    of_edition = sum(reason.weight for reason in pro if reason.edition)
    advice = (
        "the main reasons depend on the edition or the recording; to see whether the answer "
        "holds without them, train on a table extracted with --features notation-free"
    )
    mostly = of_edition > _MOSTLY * sum(reason.weight for reason in pro)
    return [found.note] * bool(found.note) + [advice] * mostly


def sections(found: PieceExplanation) -> dict[str, list[Reason]]:
    headings = ("What raises the estimate", "What lowers it")
    if found.runner_up is not None:
        headings = (f"For {found.answer}", f"Against, and for {found.runner_up}")
    pro = [reason for reason in found.reasons if reason.weight > 0]
    contra = [reason for reason in found.reasons if reason.weight < 0]
    return {heading: own for heading, own in zip(headings, (pro, contra), strict=True) if own}


def reason_note(reason: Reason, glossary: Glossary) -> str:
    alike = [f"{len(reason.alike)} more like it"] * bool(reason.alike)
    return "; ".join([*alike, *[glossary.dependence(reason.column)] * reason.edition])


def neighbour_line(neighbour: Neighbour) -> str:
    label = neighbour.label if isinstance(neighbour.label, str) else f"{neighbour.label:.5g}"
    title = f" ({neighbour.title})" if neighbour.title else ""
    return f"{label}: {neighbour.id}{title}, at {neighbour.distance:.0%} of the usual distance"


def passage_line(passage: Passage) -> str:
    share = passage.shares.get(passage.leans)
    lean = _share(share) if share is not None else f"{passage.shares['estimate']:.5g}"
    return f"{passage.unit} {passage.start:g} to {passage.end:g}: {passage.leans} ({lean})"


def explanations_text(explanations: list[PieceExplanation], glossary: Glossary) -> str:
    lines = []
    for found in explanations:
        lines += ["", f"{found.id}{f' ({found.title})' * bool(found.title)}: {verdict(found)}"]
        lines += [f"  Note: {note}." for note in notes(found)]
        for heading, reasons in sections(found).items():
            lines += ["", f"  {heading}"]
            for reason in reasons:
                note = reason_note(reason, glossary)
                lines.append(f"  {reason.weight:+7.2f}  {reason.words}{f' [{note}]' * bool(note)}")
        for heading, listed in (
            ("Nearest training pieces", list(map(neighbour_line, found.nearest))),
            ("Passages", list(map(passage_line, found.passages))),
        ):
            lines += ["", f"  {heading}", *(f"    {line}" for line in listed)] * bool(listed)
    if meanings := _terms(explanations, glossary):
        lines += ["", "Terms", *(f"  {term}: {meaning}" for term, meaning in meanings.items())]
    return "\n".join(lines[1:]) + "\n"


def page_section(
    found: PieceExplanation, piece: Piece | None, glossary: Glossary
) -> dict[str, Any]:
    """What the page shows of one piece. It keeps nothing of the piece but its picture."""
    classes = list(found.probabilities) or list(_LEANINGS)
    colours = {name: colour(n) for n, name in enumerate(classes)}
    drawn = piece is not None and bool(found.passages)
    return {
        "found": found,
        "verdict": verdict(found),
        "notes": notes(found),
        "colours": colours,
        "timeline": piece and drawn and timeline(piece, found, colours),
        "text": piece and drawn and lines_of_text(piece, found, colours),
        "passages": [
            (passage_line(each), colours.get(each.leans, NO_LEAN)) for each in found.passages
        ],
        "nearest": list(map(neighbour_line, found.nearest)),
        "sections": {
            heading: [
                (each, reason_note(each, glossary), _plot(each, found, glossary))
                for each in reasons
            ]
            for heading, reasons in sections(found).items()
        },
    }


def explanations_page(pieces: list[dict[str, Any]], models: str, glossary: Glossary) -> str:
    terms = _terms([piece["found"] for piece in pieces], glossary)
    return render("explain_pieces.html", pieces=pieces, models=models, terms=terms)


def _share(share: float) -> str:
    return "over 99%" if share > 0.99 else "under 1%" if share < 0.01 else f"{share:.0%}"


def _plot(reason: Reason, found: PieceExplanation, glossary: Glossary) -> Plot:
    def text(amount: float) -> str:
        if isinstance(reason.value, str):
            return reason.value if amount else "other"
        return glossary.amount(reason.column, amount)

    own = 1.0 if isinstance(reason.value, str) else reason.value
    if found.runner_up is None:
        return by_number(reason.training, found.training_targets, text, own)
    classes = list(reason.usual)
    return by_class(reason.training, found.training_targets, classes, str(found.answer), text, own)


def _terms(explanations: list[PieceExplanation], glossary: Glossary) -> dict[str, str]:
    return glossary.terms(reason.column for found in explanations for reason in found.reasons)
