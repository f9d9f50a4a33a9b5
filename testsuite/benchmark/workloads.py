# SPDX-License-Identifier: GPL-2.0-or-later
"""The work that is measured. Each checks that all of it was done."""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace

from harness import ClusterError

from . import meters
from .client import Request
from .rig import MB_PER_CORE, Rig, Sample

OCCUPANTS = 100  # the jobs on a cluster that is full from the outset
PREEMPTORS = 5


@dataclass(frozen=True)
class Workload:
    run: Callable[[Rig, int], Sample]
    share: float = 1  # of --jobs
    backfill: bool = False
    qos: bool = False


def _measure(rig: Rig, jobs: int, work: Callable[[], None]) -> Sample:
    meter = rig.meter(rig.cluster)
    work()
    return Sample(jobs, meter.stop(), meters.rss_mb(rig.cluster))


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


def backfill(rig: Rig, jobs: int) -> Sample:
    """Backfill sees the queue only while the partition is up."""
    def one_cycle() -> None:
        rig.set_partition("UP")
        rig.wait_for("backfill cycles", 1)
        rig.set_partition("DOWN")

    _occupy(rig)
    rig.set_partition("DOWN")
    rig.send("submit", _queue(jobs))
    rig.cluster.run("sdiag --reset")
    sample = _measure(rig, jobs, one_cycle)
    rig.verify("backfill cycles", 1)
    rig.verify("backfill depth", jobs)
    rig.verify("started", 0)
    return sample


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


WORKLOADS = {
    "fill": Workload(fill),
    "fill-sized": Workload(fill_sized),
    "shared": Workload(shared, 0.2),
    "submit": Workload(submit, 0.2),
    "backfill": Workload(backfill, 0.2, backfill=True),
    "preempt": Workload(preempt, qos=True),
}
