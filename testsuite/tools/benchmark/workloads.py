# SPDX-License-Identifier: GPL-2.0-or-later
"""The work that is measured. Each checks that all of it was done."""

import random
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from harness import ClusterError, versions

from . import meters, mix
from .client import Request
from .layouts import CORES, LEAF, LOW, MB_PER_CORE, Layout, every
from .rig import Rig, Sample

OCCUPANTS = 100  # the jobs on a cluster that is full from the outset
PREEMPTORS = 5


@dataclass(frozen=True)
class Workload:
    run: Callable[[Rig, int], Sample]
    share: float = 1  # of --jobs
    backfill: bool = False
    qos: bool = False
    layout: Layout = Layout()
    most_nodes: int | None = None

    def runs_on(self, version: versions.Version) -> bool:
        return (self.layout.topology != "block" or
                versions.has_block_topology(version))

    def sizes(self, wanted: list[int]) -> list[int]:
        if self.layout.topology == "block":  # Slurm wants every block whole
            wanted = [nodes // LEAF * LEAF or nodes for nodes in wanted]
        return sorted({min(nodes, self.most_nodes or nodes)
                       for nodes in wanted})


def _measure(rig: Rig, jobs: int, work: Callable[[], None]) -> Sample:
    before = rig.allocations()
    setup = time.monotonic() - rig.began
    meter = rig.meter(rig.cluster)
    work()
    return Sample(jobs, meter.stop(), meters.rss_mb(rig.cluster), setup,
                  before, rig.allocations())


def _measure_start(rig: Rig, requests: list[Request]) -> Sample:
    return _measure(rig, len(requests), lambda: rig.start(requests))


def _covering(rig: Rig, jobs: int) -> list[Request]:
    """At most so many jobs, of two nodes or more, that take every node."""
    jobs = min(jobs, rig.nodes // 2)
    return [Request((rig.nodes + index) // jobs) for index in range(jobs)]


def _sized(request: Request) -> Request:
    """With so little memory that cons_tres accepts it too."""
    return replace(request, tasks=8 * request.nodes,
                   mem_per_cpu=MB_PER_CORE // 2)


def _occupy(rig: Rig, qos: str = "-") -> int:
    """Fill the cluster with jobs that end over a day; return their number."""
    dice = random.Random(1)
    requests = [replace(request, minutes=dice.randint(120, 1440), qos=qos)
                for request in _covering(rig, OCCUPANTS)]
    rig.start(requests)
    return len(requests)


def _queue(jobs: int) -> list[Request]:
    dice = random.Random(2)
    return [Request(dice.choice([1, 2, 2, 4, 8]),
                    minutes=dice.randint(30, 480)) for _ in range(jobs)]


def fill(rig: Rig, jobs: int) -> Sample:
    return _measure_start(rig, _covering(rig, jobs))


def fill_sized(rig: Rig, jobs: int) -> Sample:
    return _measure_start(rig, list(map(_sized, _covering(rig, jobs))))


def shared(rig: Rig, jobs: int) -> Sample:
    request = Request(1, tasks=4, exclusive=False, mem_per_cpu=1000)
    return _measure_start(rig, [request] * min(jobs, 8 * rig.nodes))


def submit(rig: Rig, jobs: int) -> Sample:
    running = _occupy(rig)
    sample = _measure(rig, jobs, lambda: rig.send("submit", _queue(jobs)))
    rig.verify("submitted", running + jobs)
    rig.verify("started", running)
    return sample


def _measure_backfill(rig: Rig, queue: list[Request]) -> Sample:
    """Backfill sees the queue only while the partitions are up."""
    def one_cycle() -> None:
        rig.update_partitions("State=UP")
        rig.wait_for("backfill cycles", 1)
        rig.update_partitions("State=DOWN")

    rig.update_partitions("State=DOWN")
    rig.send("submit", queue)
    rig.cluster.run("sdiag --reset")
    sample = _measure(rig, len(queue), one_cycle)
    rig.verify("backfill cycles", 1)
    rig.verify("backfill depth", len(queue))
    rig.verify("started", 0)
    return sample


def backfill(rig: Rig, jobs: int) -> Sample:
    _occupy(rig)
    return _measure_backfill(rig, _queue(jobs))


def backfill_mixed(rig: Rig, jobs: int) -> Sample:
    rig.occupy(mix.occupants(rig.layout, rig.nodes, mix.Room()))
    return _measure_backfill(rig, mix.waiting(rig.layout, jobs))


def small_nodes(rig: Rig, jobs: int) -> Sample:
    """The idle nodes have the CPUs for each job, but not the memory."""
    dice = random.Random(8)
    rig.occupy([Request(1, minutes=dice.randint(120, 1440), required=(node,))
                for node in rig.layout.full_size(rig.nodes)])
    return _measure_backfill(
        rig, [Request(4, tasks=4 * CORES, mem_per_cpu=MB_PER_CORE,
                      minutes=60)] * jobs)


def _measure_preemption(rig: Rig, requests: list[Request],
                        least_victims: int) -> Sample:
    preemptable = rig.running(LOW)
    sample = _measure_start(rig, requests)
    if (victims := preemptable - rig.running(LOW)) < least_victims:
        raise ClusterError(f"{victims} jobs were preempted, not at least "
                           f"{least_victims}")
    return sample


def mixed(rig: Rig, jobs: int) -> Sample:
    room = mix.scattered_room(rig.layout, rig.nodes)
    rig.occupy(mix.occupants(rig.layout, rig.nodes, room))
    requests = mix.starting(rig.layout, room, jobs)
    if not rig.layout.preempt:
        return _measure_start(rig, requests)
    # Few, because each needs a pass of its own, a second after the last.
    preemptors = mix.preempting(room, -(-len(requests) // 15))
    return _measure_preemption(rig, requests + preemptors, 1)


def preempt_wide(rig: Rig, _: int) -> Sample:
    """One job takes a quarter of the nodes, each from a job of its own.

    Unless memory forbids it, cons_tres runs it beside them and preempts none.
    """
    job = Request(1, mem_per_node=CORES * MB_PER_CORE * 3 // 4)
    rig.occupy([replace(job, partition=LOW, required=(node,))
                for node in every(rig.nodes)])
    wide = replace(job, nodes=rig.nodes // 4)
    return _measure_preemption(rig, [wide], wide.nodes)


def preempt(rig: Rig, _: int) -> Sample:
    """Each takes a tenth of the cluster, and needs a pass of its own."""
    _occupy(rig, qos="low")
    sample = _measure_start(
        rig, [Request(rig.nodes // 10, qos="high")] * PREEMPTORS)
    running = rig.cluster.run("squeue -h -q high -t R,CF -o %A").stdout.split()
    if len(running) != PREEMPTORS:
        raise ClusterError(f"{len(running)} preemptors run, not {PREEMPTORS}")
    return sample


def churn(rig: Rig, jobs: int, samples: int = 10) -> list[tuple[int, float]]:
    """The controller's RSS in MB, by the number of jobs that have ended."""
    kinds = [Request(2), _sized(Request(2)),
             Request(1, tasks=4, exclusive=False, mem_per_cpu=1000)]
    readings = [(0, meters.rss_mb(rig.cluster))]
    step = -(-jobs // samples)
    for first in range(0, jobs, step):
        last = min(first + step, jobs)
        rig.send("churn", [kinds[index % len(kinds)]
                           for index in range(first, last)])
        rig.verify("started", last)
        # Or the figure would tell how many records await the next purge.
        rig.cluster.wait_for(
            lambda: not rig.cluster.run("squeue -h -t all -o %A").stdout,
            "ended jobs to be purged")
        readings.append((last, meters.rss_mb(rig.cluster)))
    return readings


TREE = Layout("tree")
GPU_TREE = Layout("tree", gpus=True)
PREEMPTING_TREE = Layout("tree", preempt=True)
WORKLOADS = {
    "fill": Workload(fill),
    "fill-sized": Workload(fill_sized),
    "shared": Workload(shared, 0.2),
    "submit": Workload(submit, 0.2),
    "backfill": Workload(backfill, 0.2, backfill=True),
    "preempt": Workload(preempt, qos=True),
    "fill-tree": Workload(fill, layout=TREE),
    "mixed": Workload(mixed, 0.15, layout=TREE),
    "mixed-gpu": Workload(mixed, 0.15, layout=GPU_TREE),
    "mixed-preempt": Workload(mixed, 0.15, layout=PREEMPTING_TREE),
    "mixed-block": Workload(mixed, 0.15, layout=Layout("block")),
    "backfill-mixed": Workload(backfill_mixed, 0.15, backfill=True,
                               layout=TREE),
    "backfill-gpu": Workload(backfill_mixed, 0.15, backfill=True,
                             layout=GPU_TREE),
    "backfill-preempt": Workload(backfill_mixed, 0.15, backfill=True,
                                 layout=PREEMPTING_TREE),
    "small-nodes": Workload(small_nodes, 0.06, backfill=True, most_nodes=1000,
                            layout=Layout(small_nodes=True)),
    "preempt-wide": Workload(
        preempt_wide, most_nodes=1000,
        layout=Layout(preempt=True, oversubscribe="FORCE:1")),
}
QUICK = ["mixed", "mixed-gpu", "mixed-preempt", "backfill-mixed",
         "backfill-gpu", "backfill-preempt", "fill"]
