"""Carrying out a plan: its table in memory, its table in a file, or one shard of the work."""

from dataclasses import replace

from musfeat.extraction.computing import Computation
from musfeat.extraction.plan import Plan
from musfeat.extraction.summary import SEE_STATUS, Summary, summarise
from musfeat.extraction.table_file import TableFile
from musfeat.extraction.tabulate import Tabulation
from musfeat.progress import counted, log
from musfeat.tables.table import Table

_LINES_SHOWN = 5


def table_of(plan: Plan, *, quiet: bool = False) -> Table:
    """The table in memory. Nothing is written, unless the request names a checkpoint.

    What failed or was skipped is logged, unless `quiet`.
    """
    plan.check_rules()
    computation = Computation.of(plan)

    def tabulate() -> tuple[Table, Summary]:
        tabulation = Tabulation(plan, computation.checkpointed)
        return tabulation.table(), tabulation.summary

    table, summary = computation.complete_and(tabulate)
    if not quiet:
        for line in summary.faults(_LINES_SHOWN):
            log.warning("%s", line)
        # What is merely undefined shows in the table itself.
        for line in replace(summary, failures={}, missing={}).details(_LINES_SHOWN):
            log.info("%s", line.removesuffix(SEE_STATUS))
    return table


def write_table_of(plan: Plan) -> Summary:
    """Write the table to the request's output, a block of rows at a time."""
    plan.check_rules()
    plan.request.save()
    plan.digests.save()
    computation = Computation.of(plan)

    def write() -> Summary:
        tabulation = Tabulation(plan, computation.checkpointed)
        TableFile(tabulation).write()
        return tabulation.summary

    return _reported(computation.complete_and(write), computation, str(plan.request.output))


def compute_shard(plan: Plan) -> Summary:
    """Put the pieces of the plan's shard into the checkpoint."""
    plan.request.save()
    computation = Computation.of(plan)
    pieces = computation.checkpointed

    def summary() -> Summary:
        return summarise(plan, pieces, pieces.about(), pieces.failures(), range(len(plan.items)))

    done = computation.complete_and(summary, tidy=False)
    return _reported(done, computation, f"shard {plan.shard}")


def _reported(summary: Summary, computation: Computation, name: str) -> Summary:
    pieces = summary.done + summary.failed
    summary.computed = len(computation.computed.intersection(summary.positions))
    for line in summary.details(_LINES_SHOWN):
        log.info("%s", line)
    log.info(
        "%s: %s (%s computed, %s from the checkpoint, %s failed)",
        name,
        counted(pieces, "piece"),
        *(f"{count:,}" for count in (summary.computed, pieces - summary.computed, summary.failed)),
    )
    return summary
