# SPDX-License-Identifier: GPL-2.0-or-later
"""The checks. Each launches no more than it needs for its verdict."""

from collections.abc import Callable

from . import floors, kinds, refusals
from .case import Case
from .jobs import Options
from .launcher import Outcome
from .verdict import PASSED, Verdict


def _needed_on_node(options: Options, tasks: int) -> int:
    def number(name: str, default: int = 0) -> int:
        return int(str(options.get(name, default)).removeprefix("gpu:"))

    if "mem-per-gpu" in options:
        # Of --gpus, a node's part is not known, but it is at least one.
        gpus = (number("gres") or number("gpus-per-node") or
                number("gpus-per-task") * tasks or 1)
        return number("mem-per-gpu") * gpus
    counted = "ntasks" in options or "ntasks-per-node" in options
    if not counted or "overcommit" in options:
        return number("mem-per-cpu") or number("mem")  # capped by design
    return (number("mem-per-cpu") * number("cpus-per-task", 1) * tasks or
            number("mem"))


def _is_short(options: Options, outcome: Outcome) -> bool:
    """Whether some task has less memory than the user asked for."""
    held = outcome.held
    for_gpus = int(options.get("mem-per-gpu", 0)) * int(options.get("gpus", 0))
    return sum(held.values()) < for_gpus or any(
        held[node] < _needed_on_node(options, tasks)
        for node, tasks in outcome.tasks.items())


def _fault(case: Case) -> str:
    return "srun fails" if case.here.started else "does not start"


def exclusive_costs_nothing(case: Case) -> Verdict | None:
    """A job that runs without --exclusive runs with it, on no more nodes,
    and every task has its memory."""
    if not case.job.whole:
        return None
    here, options = case.here, case.job.final_options()
    short = case.cluster.counts_memory and _is_short(options, here)
    least_nodes = 1 if case.job.update else \
        int(str(options.get("nodes", 1)).partition("-")[0])
    if here.works and not short and len(here.shares) <= least_nodes:
        return PASSED
    sharing = case.sharing
    if not sharing.works or not case.within_usable(sharing):
        return None
    limit = case.cluster.setting("MaxMemPerNode")
    if limit and max(sharing.held.values()) > limit:
        return None  # Slurm only estimates what a shared job will hold
    if case.job.update and \
            sum(sharing.tasks.values()) < int(options.get("ntasks", 0)):
        return None  # it ran only as Slurm ignored the update
    if len(sharing.shares) % int(options.get("segment", 1)):
        return None  # it ran only as Slurm broke up a segment
    if here.works and short and not _is_short(options, sharing):
        if refusals.whole_nodes_overfilled(case):
            return Verdict(excuse="whole-nodes-fail-step")
        return Verdict("a task is short of memory")
    if here.works and (len(here.shares) <= len(sharing.shares) or
                       _is_short(options, sharing)):
        return PASSED
    if excuse := refusals.slurms_own(case):
        return Verdict(excuse=excuse)
    return Verdict("takes more nodes" if here.works else _fault(case))


def nothing_breaks(case: Case) -> Verdict | None:
    """A job whose srun works under cons_tres works here."""
    if case.here.works:
        return PASSED
    stock = case.stock_on_healthy
    if stock.works and case.within_usable(stock):
        return Verdict(_fault(case))
    return None


def others_are_untouched(case: Case) -> Verdict | None:
    """A job that no rule concerns gets exactly what cons_tres gives."""
    if kinds.is_concerned(case) or case.cluster.lost:
        return None
    if case.cluster.counts_memory and not case.within_usable(case.stock):
        return None
    return PASSED if case.here == case.stock else Verdict("differs")


CHECKS: dict[str, Callable[[Case], Verdict | None]] = {
    "exclusive fits": exclusive_costs_nothing,
    "srun works": nothing_breaks,
    "untouched": others_are_untouched,
    "floor 1": floors.floor_1,
    "floor 2": floors.floor_2,
    "losses": floors.losses_count,
    "survives": floors.survives_its_memory,
}
