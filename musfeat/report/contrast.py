"""The result of `contrast` as text, and as a page with a plot for each finding."""

from musfeat.learning.contrast.results import FALSE_DISCOVERY_RATE, Contrast, Difference, Finding
from musfeat.progress import counted, examples
from musfeat.report.glossary import Glossary
from musfeat.report.html import render
from musfeat.report.small_plots import by_class, by_number

_NO_SPREAD = 25
"""An effect this large only says that the values hardly vary within the classes."""


def headline(found: Contrast) -> str:
    tested = counted(len(found.columns), "column")
    differ = f"differ by {found.by}" if found.classes else f"change with {found.by}"
    if not found.findings:
        return f"None of {tested} is shown to {differ}."
    count = sum(1 + len(finding.alike) for finding in found.findings)
    return f"{count:,} of {tested} {differ}, in {counted(len(found.findings), 'finding')}."


def scope(found: Contrast) -> str:
    groups = f"{counted(found.groups, 'group')}" + f" by {found.grouped_by}" * bool(
        found.grouped_by
    )
    how = "compared within" if found.within_groups else "counted as"
    effect = (
        "g is the difference between a class and the rest, in standard deviations"
        if found.classes
        else "r is the correlation"
    )
    pieces = counted(found.pieces, "piece") + f" ({found.rows:,} rows)" * (
        found.rows > found.pieces
    )
    units = f"The {pieces} are {how} {groups}."
    if found.groups == found.rows:
        units = f"Each of the {pieces} counts by itself."
    return (
        f"{units} At most "
        f"{FALSE_DISCOVERY_RATE:.0%} of the columns listed are expected to be chance; {effect}, "
        "with its 95% interval."
    )


def sentence(difference: Difference, found: Contrast, glossary: Glossary) -> str:
    column, value = difference.name, difference.value
    inside, outside = (
        glossary.mean(column, value, mean) for mean in (difference.inside, difference.outside)
    )
    change = glossary.direction(column, value, difference.effect > 0)
    if not found.classes:
        number = "the target" if found.by == "target" else found.by
        return (
            f"As {number} rises, {change}: {outside} in the lowest third, {inside} in the highest"
        )
    rest = [name for name in found.classes if name != difference.label]
    if found.by == "class":
        where, others = f"In {difference.label}", f"in {rest[0] if len(rest) == 1 else 'the rest'}"
    else:
        where = f"Where {found.by} is {difference.label}"
        others = f"where it is {rest[0]}" if len(rest) == 1 else "elsewhere"
    return f"{where}, {change}: {inside}, against {outside} {others}"


def evidence(finding: Finding, found: Contrast, glossary: Glossary) -> str:
    lead = finding.lead
    q = "q < 0.001" if lead.q < 0.001 else f"q = {lead.q:.2g}"
    low, high = lead.interval
    parts = [f"{'g' if found.classes else 'r'} = {lead.effect:.2f} ({low:.2f} to {high:.2f})", q]
    if abs(lead.effect) > _NO_SPREAD:
        parts[0] = "a complete separation"
    parts += [glossary.dependence(lead.name)] * lead.edition
    alike = f" and {len(finding.alike):,} more like it" * bool(finding.alike)
    return f"{', '.join(parts)}; {lead.name}{alike}"


def listed(found: Contrast, count: int) -> list[Finding]:
    """The strongest findings. Classes take turns, or the oddest class would fill the list."""
    turns: dict[str | None, int] = {}
    ranked = []
    for place, finding in enumerate(found.findings):
        turns[finding.lead.label] = turns.get(finding.lead.label, 0) + 1
        ranked.append((turns[finding.lead.label], place))
    return [found.findings[place] for place in sorted(p for _, p in sorted(ranked)[:count])]


def contrast_text(found: Contrast, glossary: Glossary, top: int) -> str:
    lines = [headline(found), scope(found)]
    shown = listed(found, top)
    for number, finding in enumerate(shown, 1):
        lines += ["", f"{number:3}. {sentence(finding.lead, found, glossary)}"]
        lines.append(f"     {evidence(finding, found, glossary)}")
    if meanings := glossary.terms(finding.lead.name for finding in shown):
        lines += ["", "Terms", *(f"  {term}: {meaning}" for term, meaning in meanings.items())]
    for warning in found.warnings:
        lines += ["", f"Warning ({warning['kind']}): {warning['message']}"]
    return "\n".join(lines) + "\n"


def contrast_page(found: Contrast, glossary: Glossary) -> str:
    def plot(finding: Finding) -> object:
        def label(amount: float) -> str:
            return glossary.mean(finding.lead.name, finding.lead.value, amount)

        if found.classes:
            return by_class(finding.values, found.points, found.classes, finding.lead.label, label)
        return by_number(finding.values, found.points, label)

    plotted = [finding for finding in found.findings if finding.values]
    return render(
        "contrast.html",
        found=found,
        headline=headline(found),
        scope=scope(found),
        findings=[
            {
                "sentence": sentence(finding.lead, found, glossary),
                "evidence": evidence(finding, found, glossary),
                "alike": examples(finding.alike, 12) if finding.alike else "",
                "plot": plot(finding),
            }
            for finding in plotted
        ],
        terms=glossary.terms(finding.lead.name for finding in plotted),
    )
