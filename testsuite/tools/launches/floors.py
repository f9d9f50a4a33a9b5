# SPDX-License-Identifier: GPL-2.0-or-later
"""The two floors and lost memory, checked node by node."""

from dataclasses import dataclass

from . import kinds
from .case import Case
from .jobs import DrawnJob
from .verdict import PASSED, Verdict

# What a job's own srun and shells take of its memory.
OVERHEAD_MB = 20
# slurmd sets no limit below this, so a smaller one cannot be felt.
MIN_RAM_SPACE_MB = 30


@dataclass(frozen=True)
class Reference:
    """A run that the job is compared with, and what that owes it here."""
    where: str
    job: DrawnJob
    owed: dict[str, int]  # MB, by node


def _without_exclusive(case: Case) -> Reference | None:
    """The shared job, on the nodes where it has no more tasks than here."""
    here, job = case.here, case.job.sharing()
    if not here.works:
        return None
    if case.sharing.held.keys() != here.held.keys():
        job = case.kept_to(job, here.held)
    shared = case.launch("here", job)
    if not shared.works:
        return None
    options = case.job.final_options()
    if "gpus" in options and len(here.held) > 1:
        return None  # each run deals the GPUs in its own way
    if sum(shared.tasks.values()) != sum(here.tasks.values()):
        return None  # one of them ignored an update
    limit = case.cluster.setting("MaxMemPerNode")
    owed = {node: min(mb, limit or mb) for node, mb in shared.held.items()
            if 0 < shared.tasks.get(node, 0) <= here.tasks.get(node, 0)}
    for node, mb in owed.items():
        if here.held[node] < mb and len(here.held) > 1:
            owed[node] = min(mb, _alone(case, node) or mb)
    return Reference("here", job, owed)


def _alone(case: Case, node: str) -> int | None:
    """What the tasks that the job has on one node hold there by themselves.

    In a shared job, cons_tres can give a node the CPUs of tasks that srun then
    starts elsewhere. That surplus is luck, and is not owed.
    """
    part = case.job.sharing().on_one_node(case.here.tasks[node])
    return case.launch("here", case.kept_to(part, [node])).held.get(node)


def _limit_on_all(case: Case, cpus: int) -> int | None:
    """What the site lets a job that takes all of a node hold there."""
    if case.cluster.capped or not kinds.takes_all(case):
        return None
    per_cpu = case.cluster.setting("MaxMemPerCPU")
    return per_cpu * cpus if per_cpu else case.cluster.setting("MaxMemPerNode")


def _under_cons_tres(case: Case) -> Reference | None:
    """Beside losses, cons_tres is kept to the nodes that the job has here."""
    job = case.kept_to(case.job, case.here.held) if case.cluster.lost \
        else case.job
    stock = case.launch("cons_tres", job)
    if not stock.started or not case.within_usable(stock):
        return None
    owed = {}
    for share in stock.shares:
        # At least one CPU on each core that it has.
        limit = _limit_on_all(case, max(stock.tasks.get(share.node, 0), 1))
        lost = case.cluster.lost.get(share.node, 0) \
            if kinds.takes_all(case) else 0
        owed[share.node] = min(share.memory - lost, limit or share.memory)
    return Reference("cons_tres", job, owed)


def _holds_what_is_owed(case: Case, reference: Reference | None
                        ) -> Verdict | None:
    held = case.here.held
    if not reference or not reference.owed.keys() & held.keys():
        return None
    less = any(held.get(node, mb) < mb for node, mb in reference.owed.items())
    return Verdict("holds less") if less else PASSED


def floor_1(case: Case) -> Verdict | None:
    """With --exclusive a job holds no less on a node than it does without."""
    if not kinds.is_under_floor_1(case):
        return None
    return _holds_what_is_owed(case, _without_exclusive(case))


def floor_2(case: Case) -> Verdict | None:
    """Any other job has the nodes that cons_tres gives it, and no less."""
    if kinds.is_under_floor_1(case) or not case.cluster.counts_memory:
        return None
    stock = case.stock_on_healthy
    if stock.started and case.within_usable(stock):
        if not case.here.started:
            return Verdict("does not start")
        if not case.cluster.lost and \
                case.here.held.keys() != stock.held.keys():
            return Verdict("has other nodes")
    if not case.here.started:
        return None
    return _holds_what_is_owed(case, _under_cons_tres(case))


def losses_count(case: Case) -> Verdict | None:
    """No job is given lost memory, and one that takes all a node has gets the
    nodes that have lost the least."""
    cluster, held = case.cluster, case.here.held
    if not cluster.lost or not held:
        return None
    if any(held.get(node.name, 0) > cluster.left(node)
           for node in cluster.nodes):
        return Verdict("holds lost memory")
    worst = max(cluster.lost.get(node, 0) for node in held)
    if worst and kinds.takes_all(case) and case.launch(
            "cons_tres", case.job.excluding(
                [node for node, mb in cluster.lost.items() if mb >= worst])
            ).started:
        return Verdict("passes over healthier nodes")
    return PASSED


def survives_its_memory(case: Case) -> Verdict | None:
    """Under cgroups, the job lives through using what the reference held."""
    if not case.cluster.enforced or not case.here.works:
        return None
    reference = _without_exclusive(case) if kinds.is_under_floor_1(case) \
        else _under_cons_tres(case)
    if not reference:
        return None
    # A shared socket includes its specialized cores, and a whole node's step
    # has no memory for those, under cons_tres either.
    by_socket = "CR_Socket" in str(case.cluster.settings)
    plain = {node.name for node in case.cluster.nodes
             if node.cpus == node.all_cpus or not by_socket}
    use = {node: mb - OVERHEAD_MB for node, mb in reference.owed.items()
           if node in plain & case.here.tasks.keys() and
           mb - OVERHEAD_MB > MIN_RAM_SPACE_MB}
    if not use:
        return None
    if case.launch("here", case.job, use).works:
        return PASSED
    # A step's own limit can be below its job's, in the reference too.
    if case.launch(reference.where, reference.job, use).works:
        return Verdict("is killed")
    return None
