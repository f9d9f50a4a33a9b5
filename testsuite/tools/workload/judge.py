# SPDX-License-Identifier: GPL-2.0-or-later
"""Finds broken promises in what Slurm's commands and log have shown."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from harness import parse
from harness.daemons import MISCOUNT_ERROR

from .snapshot import Record

Jobs = Sequence[Record]
Nodes = Mapping[str, Mapping[str, str]]


@dataclass(frozen=True)
class Violation:
    kind: str  # overlap, memory, alloc-mem, starved or log
    text: str

    def __str__(self) -> str:
        return f"{self.kind}: {self.text}"


def _listed(jobs: Jobs) -> str:
    return ", ".join(map(str, jobs))


def _by_node(jobs: Jobs) -> defaultdict[str, list[Record]]:
    holders = defaultdict(list)
    for job in jobs:
        for node in job.memory:
            holders[node].append(job)
    return holders


def without_leaderless(jobs: Jobs) -> list[Record]:
    """Leave out the components that Slurm can neither start nor cancel.

    If a killed controller recalls a heterogeneous job whose script is gone,
    it fails the leader alone, and the rest stay pending for ever.
    """
    leaders = {job.id for job in jobs if job.reason != "SystemFailure"}
    return [job for job in jobs if job.state != "PENDING" or
            job.leader is None or job.leader in leaders]


def overlaps(jobs: Jobs) -> Iterator[Violation]:
    for node, there in _by_node([job for job in jobs if job.running]).items():
        if len(there) > 1 and any(job.exclusive for job in there):
            yield Violation("overlap", f"{node} runs {_listed(there)}")


def excess_memory(jobs: Jobs, nodes: Nodes) -> Iterator[Violation]:
    holders = _by_node(jobs)
    for name, node in nodes.items():
        usable = int(node["RealMemory"]) - int(node.get("MemSpecLimit", 0))
        held = max(sum(job.memory[name] for job in holders[name]),
                   int(node["AllocMem"]))
        if held > usable:
            yield Violation("memory", f"{name} has {usable} MB and gave out "
                            f"{held}: {_listed(holders[name])}")


def dropped(jobs: Jobs,
            can_fit: Callable[[Record], bool]) -> Iterator[Violation]:
    """Slurm may accept a job that can never fit, and fail it later."""
    for job in jobs:
        started = job.node_list or job.restarts
        # A killed controller recalls jobs whose scripts it has since removed.
        excused = job.state == "CANCELLED" or job.reason == "SystemFailure"
        if job.ended and not started and not excused and can_fit(job):
            yield Violation("starved", f"{job} ended without starting")


def starved(jobs: Jobs) -> Iterator[Violation]:
    """For a queue that has had its time to empty."""
    if left := [job for job in jobs if not job.ended]:
        yield Violation("starved", f"no progress for {_listed(left)}")


def leftovers(nodes: Nodes) -> Iterator[Violation]:
    """For a cluster with no job."""
    for name, node in nodes.items():
        if int(node["AllocMem"]) or int(node["CPUAlloc"]):
            yield Violation("alloc-mem", f"idle {name} has AllocMem="
                            f"{node['AllocMem']} CPUAlloc={node['CPUAlloc']}")


def complaints(log: str) -> Iterator[Violation]:
    for line in re.findall(r"error: .*", log):
        if MISCOUNT_ERROR.match(line) or "report this" in line.lower():
            yield Violation("log", line)


class AllocMemCheck:
    """Compares AllocMem with the jobs' sum, though they take two RPCs.

    A node counts only if its jobs are the same before and after. A job may
    still have come and gone between, so it has to be wrong twice in a row.
    """

    def __init__(self) -> None:
        self.comparisons = 0  # of nodes that had jobs
        self._suspects: set[str] = set()

    def errors(self, before: Jobs, nodes: Nodes,
               after: Jobs) -> Iterator[Violation]:
        earlier, later = _by_node(before), _by_node(after)
        visited = {job.id for job in after if job.state != "PENDING"} - \
            {job.id for job in before if job.state != "PENDING"}
        passing = ",".join(job.node_list for job in after if job.id in visited)
        busy = set(parse.hostlist(passing))
        for name, node in nodes.items():
            first, last = ({(job.id, job.restarts): job.memory[name]
                            for job in holders[name]}
                           for holders in (earlier, later))
            if first != last or name in busy:
                continue
            self.comparisons += bool(last)
            if int(node["AllocMem"]) == sum(last.values()):
                self._suspects.discard(name)
            elif name in self._suspects:
                yield Violation("alloc-mem", f"{name} has AllocMem="
                                f"{node['AllocMem']} for "
                                f"{_listed(later[name]) or 'no job'}")
            else:
                self._suspects.add(name)
