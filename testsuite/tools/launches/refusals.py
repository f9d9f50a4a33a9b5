# SPDX-License-Identifier: GPL-2.0-or-later
"""Where Slurm itself treats a job worse for having whole nodes.

Each excuses a job from the first check, and only on evidence from cons_tres.
"""

import re
from collections.abc import Callable

from harness import versions

from . import kinds
from .case import Case
from .launcher import Outcome

NEVER_FITS = re.compile("configuration is not available|BadConstraints")


def whole_nodes_refused(case: Case) -> bool:
    """Slurm does not start the job on whole nodes, whatever its memory."""
    if case.here.started:
        return not case.here.works and not case.stock_tiny.started
    return not (
        case.stock_tiny.started and
        (case.stock_on_healthy.started or case.stock_tiny_on_large.started))


def _step_fails(outcome: Outcome) -> bool:
    return outcome.started and not outcome.works


def whole_nodes_fail_step(case: Case) -> bool:
    """srun cannot lay out its tasks on whole nodes, whatever their memory."""
    return _step_fails(case.here) and (
        _step_fails(case.stock_tiny) or
        (case.here == case.stock and _step_fails(case.stock_tiny_there)))


def whole_nodes_overfilled(case: Case) -> bool:
    """srun gives a whole node more tasks than it has CPUs for, whatever their
    memory, and the job is just as under cons_tres."""
    width = int(case.job.final_options().get("cpus-per-task", 1))
    return (any(case.here.tasks.get(node.name, 0) * width > node.cpus
                for node in case.cluster.nodes) and
            case.here == case.stock and
            case.here.tasks == case.stock_tiny_there.tasks)


def packs_by_gpus(case: Case) -> bool:
    """A packing srun keeps to the first whole nodes that have its --gpus,
    whatever their memory, and those lack what its tasks need."""
    options = case.job.final_options()
    if "gpus" not in options or \
            not versions.narrows_steps_by_gpus(case.cluster.version) or \
            not _step_fails(case.here) or case.stock.started:
        return False
    used = case.stock_tiny_there.tasks
    needed = (int(options.get("mem-per-gpu", 0)) * int(options["gpus"]) or
              int(options.get("mem-per-cpu", 0)) * sum(used.values()) *
              int(options.get("cpus-per-task", 1)))
    return 0 < len(used) < len(case.here.shares) and needed > sum(
        node.usable for node in case.cluster.nodes if node.name in used)


def whole_nodes_are_more(case: Case) -> bool:
    """Slurm picks this many whole nodes, whatever the job's memory."""
    return (case.here.works and len(case.sharing.shares) <
            len(case.here.shares) <= len(case.stock_tiny.shares))


def takes_the_first_choice(case: Case) -> bool:
    """Of a choice of features, Slurm takes the first that will do, on however
    many nodes. Without --exclusive that one does not do at all."""
    return ("|" in str(case.job.options.get("constraint")) and
            case.here.works and case.stock_tiny.started and
            case.stock_tiny.held.keys() <= case.here.held.keys() and
            not case.launch("here", case.kept_to(
                case.job.sharing(), case.here.held)).started)


def max_cpus_per_node(case: Case) -> bool:
    """The job needs a node that has more CPUs than MaxCPUsPerNode."""
    limit = case.cluster.setting("MaxCPUsPerNode")
    return (limit is not None and not case.stock.started and
            any(node.cpus > limit and node.name in case.sharing.held
                for node in case.cluster.nodes))


def max_mem_per_node(case: Case) -> bool:
    """Before 24.11, or where memory is not consumable, Slurm holds per-CPU
    memory times all of a node's CPUs against MaxMemPerNode."""
    cluster = case.cluster
    limit = cluster.setting("MaxMemPerNode")
    per_cpu = max(int(options.get("mem-per-cpu") or
                      cluster.setting("DefMemPerCPU") or 0)
                  for options in (case.job.options, case.job.final_options()))
    taken_over = (cluster.counts_memory and
                  versions.plugin_checks_max_mem_per_node(cluster.version))
    return (not taken_over and limit is not None and
            any(per_cpu * node.all_cpus > limit for node in cluster.nodes) and
            not case.here.started and not case.stock.started)


def limit_by_first_node(case: Case) -> bool:
    """With memory by the GPU and no default, Slurm holds all the memory of
    the partition's first node against MaxMemPerCPU at an update."""
    return (case.cluster.setting("MaxMemPerCPU") is not None and
            "mem-per-gpu" in case.job.options and
            all(each.message.startswith("update: Requested partition")
                for each in (case.here, case.stock)))


def waits_as_under_cons_tres(case: Case) -> bool:
    """By floor 2 the job is left to cons_tres, which keeps it for larger
    nodes that are reserved at present."""
    return (not kinds.is_under_floor_1(case) and
            bool(case.cluster.reserved) and not case.here.started and
            case.here.message == case.stock.message and
            not NEVER_FITS.search(case.here.message))


def placed_as_under_cons_tres(case: Case) -> bool:
    """By floor 2 the job has just what cons_tres gives it, on more nodes."""
    return (not kinds.is_under_floor_1(case) and case.here.works and
            case.here in (case.stock, case.stock_on_healthy))


def waits_for_lost_memory(case: Case) -> bool:
    """With whole nodes the job holds more, and the healthy ones lack that."""
    if not case.cluster.lost or case.here.started or \
            NEVER_FITS.search(case.here.message):
        return False
    if not kinds.is_under_floor_1(case) and case.stock.started:
        return not case.stock_on_healthy.started
    return not kinds.is_under_floor_1(case) and not case.launch(
        "here", case.job.excluding(list(case.cluster.lost))).started


REFUSALS: dict[str, Callable[[Case], bool]] = {
    "max-mem-per-node": max_mem_per_node,
    "max-cpus-per-node": max_cpus_per_node,
    "limit-by-first-node": limit_by_first_node,
    "waits-as-under-cons-tres": waits_as_under_cons_tres,
    "placed-as-under-cons-tres": placed_as_under_cons_tres,
    "waits-for-lost-memory": waits_for_lost_memory,
    "whole-nodes-refused": whole_nodes_refused,
    "whole-nodes-fail-step": whole_nodes_fail_step,
    "packs-by-gpus": packs_by_gpus,
    "whole-nodes-are-more": whole_nodes_are_more,
    "takes-the-first-choice": takes_the_first_choice,
}


def slurms_own(case: Case) -> str | None:
    """The name of the refusal that explains the case, if one does."""
    return next((name for name, explains in REFUSALS.items()
                 if explains(case)), None)
