# SPDX-License-Identifier: GPL-2.0-or-later
"""The four checks. Each launches no more than it needs for its verdict."""

from collections.abc import Callable
from dataclasses import dataclass

from . import refusals
from .case import Case
from .jobs import GPU_OPTIONS, Options
from .launcher import Outcome


@dataclass(frozen=True)
class Verdict:
    fault: str = ""
    excuse: str = ""  # the name of one of Slurm's own refusals


PASSED = Verdict()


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


def _within_usable(case: Case, outcome: Outcome) -> bool:
    return all(outcome.held.get(node.name, 0) <= node.usable
               for node in case.cluster.nodes)


def _is_concerned(case: Case) -> bool:
    """Whether a rule of doc/memory.md sizes the job."""
    cluster, options = case.cluster, case.job.final_options()
    if not cluster.counts_memory:
        return False
    if "mem-per-gpu" in case.job.options:  # no update takes it away
        return True
    by_gpu = cluster.setting("DefMemPerGPU") and options.keys() & GPU_OPTIONS
    if "mem" in options:
        return not options["mem"] or bool(by_gpu and case.job.whole)
    if "mem-per-cpu" in options:
        return bool(case.job.whole)
    if by_gpu:
        return True
    if cluster.setting("DefMemPerCPU"):
        return bool(case.job.whole)
    return not cluster.setting("DefMemPerNode")  # no default is --mem=0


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
    if not sharing.works or not _within_usable(case, sharing):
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
    if case.stock.works and _within_usable(case, case.stock):
        return Verdict(_fault(case))
    return None


def others_are_untouched(case: Case) -> Verdict | None:
    """A job that no rule concerns gets exactly what cons_tres gives."""
    if _is_concerned(case):
        return None
    if case.cluster.counts_memory and not _within_usable(case, case.stock):
        return None
    return PASSED if case.here == case.stock else Verdict("differs")


def capped_holds_no_less(case: Case) -> Verdict | None:
    """Under capped, no job holds less than under cons_tres."""
    if not (case.cluster.capped and case.stock.started and
            _within_usable(case, case.stock)):
        return None
    if not case.here.started:
        return Verdict("does not start")
    here, stock = case.here.held, case.stock.held
    less = sum(here.values()) < sum(stock.values()) or any(
        here[node] < stock[node] for node in here.keys() & stock.keys())
    return Verdict("holds less") if less else PASSED


# A check returns None for a job of which it has nothing to say.
CHECKS: dict[str, Callable[[Case], Verdict | None]] = {
    "check 1": exclusive_costs_nothing,
    "check 2": nothing_breaks,
    "check 3": others_are_untouched,
    "check 4": capped_holds_no_less,
}
