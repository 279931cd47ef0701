"""`patterns`: the figures that recur in a piece, in each piece, or in each class of a corpus."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, NamedTuple, cast

from musfeat.batch.limits import DEFAULT_TIMEOUT
from musfeat.errors import MusfeatError, Undefined, UsageError, suggestion
from musfeat.extraction.pieces import NamedPiece
from musfeat.extraction.training_pieces import training_pieces
from musfeat.features.identity import fingerprint
from musfeat.files import StrPath
from musfeat.melody.patterns.findings import Findings, PatternSet
from musfeat.melody.patterns.mining import mine
from musfeat.melody.patterns.repertoire import Voices, voices_of
from musfeat.melody.patterns.search import MOST_NOTES, Search, check_number
from musfeat.outputs import writes
from musfeat.pipeline.pieces import read_pieces
from musfeat.progress import Progress, counted, examples, log, silent
from musfeat.report.pictures import picture_format, save_figure
from musfeat.score import Score


class _Member(NamedTuple):
    id: str
    label: str
    score: Score
    voices: Voices


@writes("dictionary", "picture", "coverage")
def patterns(
    sources: StrPath | Sequence[StrPath],
    *,
    top: int | None = None,
    exhaustive: bool = False,
    each: bool = False,
    piece: str | None = None,
    single: bool = False,
    label: str | None = None,
    only: StrPath | None = None,
    dictionary: StrPath | None = None,
    picture: StrPath | None = None,
    coverage: StrPath | None = None,
    corpora: StrPath | None = None,
    jobs: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    progress: Progress = silent,
    **limits: Any,
) -> Findings:
    """Find what recurs in a piece, or what the pieces of each class share.

    Args:
        top: How many patterns to give at most; by default, the few that stand out.
        exhaustive: Give every pattern within the limits, and not only the best.
        each: Search each piece by itself.
        piece: Search only the piece with this id, or at this place from 1.
        single: Refuse several pieces, which the MIREX format cannot tell apart.
        only: A table, such as `train.tab`: search only its pieces.
        dictionary: Where to save the patterns for `--features patterns:FILE`.
        picture: Where to draw the occurrences on a piano roll.
        coverage: Where to plot, by class, how much of the pieces the patterns cover.
        jobs: The worker processes that read the files.
        timeout: The seconds that reading one piece may take.
        limits: The fields of `Search`: `viewpoint`, `line`, `min_support`, `min_pieces`,
            `min_length`, `max_length` and `max_distance`.
    """
    for name in limits.keys() - (known := Search.__dataclass_fields__.keys()):
        raise UsageError(f"patterns has no option {name}; {suggestion(name, known)}")
    search = Search(**limits)
    check_number("--top", top, 1)
    if each and (dictionary or (search.min_pieces or 1) > 1):
        option = "--dictionary" if dictionary else "--min-pieces"
        raise UsageError(f"{option} is for patterns that pieces share; leave out --each")
    for path in filter(None, (picture, coverage)):
        picture_format(path)
    pieces: Iterable[NamedPiece] = read_pieces(
        sources,
        corpora=corpora,
        label=label,
        piece=piece or None,
        jobs=jobs,
        timeout=timeout,
        progress=progress,
    )
    pieces = training_pieces(pieces, only)
    if single and len(pieces := list(islice(pieces, 2))) > 1:
        raise UsageError(
            "--format mirex cannot tell several pieces apart; choose one with --piece, or use "
            "--format tsv"
        )
    members = _members(pieces, search, limited=not each)
    if (search.min_pieces or 1) > len(members):
        raise MusfeatError(
            f"--min-pieces {search.min_pieces} is more than the {counted(len(members), 'piece')} "
            "read; lower it"
        )
    searches = [[member] for member in members] if each else _by_class(members)
    sets = []
    for done, own in enumerate(searches, 1):
        ids, voices = [member.id for member in own], [member.voices for member in own]
        found = mine(ids, voices, search, top, exhaustive)
        sets.append(PatternSet(own[0].label, ids, voices, found))
        progress("searches", done, len(searches))
    findings = Findings(search, sets)
    if not any(each_set.patterns for each_set in sets):
        advice = "lower --min-length or --min-support, or try another --viewpoint"
        if dictionary or picture or coverage:
            raise MusfeatError(f"no pattern found, so no file was written; {advice}")
        log.info("no pattern found; %s", advice)
    if dictionary:
        mined = {fingerprint(member.score) for own in searches for member in own}
        findings.dictionary(sorted(mined - {""})).save(dictionary)
    if picture:
        from musfeat.report.pattern_plots import occurrence_figure

        save_figure(occurrence_figure(findings), picture)
    if coverage:
        from musfeat.report.pattern_plots import coverage_figure

        save_figure(coverage_figure(findings), coverage)
    return findings


def _members(pieces: Iterable[NamedPiece], search: Search, limited: bool) -> list[_Member]:
    members, unfit, reason, notes = [], [], "", 0
    for id, label, piece in pieces:
        score = cast(Score, piece)
        try:
            voices = voices_of(score, search.view, search.line)
            if not voices:
                raise Undefined("no melody")
        except Undefined as error:
            unfit.append(id)
            reason = reason or str(error)
            continue
        members.append(_Member(id, label, score, voices))
        notes = notes * limited + sum(len(line) for line, _ in voices)
        if notes > MOST_NOTES:
            raise MusfeatError(
                f"more than {MOST_NOTES:,} notes are too many for one search; give fewer "
                "pieces, or use --line top or --each"
            )
    if not members:
        raise MusfeatError(f"{examples(unfit)}: {reason}; try another piece or --viewpoint")
    if unfit:
        log.warning("left out %s: %s", examples(unfit), reason)
    return members


def _by_class(members: list[_Member]) -> list[list[_Member]]:
    classes: dict[str, list[_Member]] = {}
    for member in members:
        classes.setdefault(member.label, []).append(member)
    if len(classes) > 1 and (unlabelled := classes.pop("", None)):
        log.warning("left out %s: no class", examples([member.id for member in unlabelled]))
    return [classes[label] for label in sorted(classes)]
