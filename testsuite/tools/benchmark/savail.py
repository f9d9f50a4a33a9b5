# SPDX-License-Identifier: GPL-2.0-or-later
"""What each savail subcommand costs on a full cluster with a long queue."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from harness import ClusterError

from . import client
from .client import Request
from .layouts import CORES, MB_PER_CORE
from .rig import Rig

# Or each submission would cost the controller a walk through the whole queue.
SCHEDULER = ("defer", "sched_interval=10", "sched_min_interval=2000000",
             "batch_sched_delay=10")
# Each leaves nothing of its two nodes to another job.
OCCUPANTS = [Request(2), Request(2, tasks=16, mem_per_cpu=MB_PER_CORE // 2),
             Request(2, tasks=CORES, exclusive=False,
                     mem_per_cpu=2 * MB_PER_CORE)]
# These have tiny replies, so the client that only loads replies skips them.
NOT_REPEATED = ("REQUEST_FED_INFO", "REQUEST_JOB_STEP_INFO",
                "REQUEST_JOB_WILL_RUN", "REQUEST_TOPO_INFO")
FOUND_SOMETHING = 1  # savail's exit status
ROW = "{:<22}{:>7}{:>7}{:>9}{:>11}{:>11}{:>10}"
HEADING = ROW.format("savail", "wall s", "CPU s", "peak MB", "replies s",
                     "beyond MB", "requests")


@dataclass(frozen=True)
class Usage:
    wall_s: float
    cpu_s: float
    peak_mb: float


@dataclass(frozen=True)
class Result:
    command: str
    requests: dict[str, int]
    savail: Usage
    replies: Usage  # of a client that only makes the same requests

    def row(self) -> str:
        ours, floor = self.savail, self.replies
        return ROW.format(
            self.command, f"{ours.wall_s:.2f}", f"{ours.cpu_s:.2f}",
            f"{ours.peak_mb:.1f}", f"{floor.wall_s:.2f}",
            f"{ours.peak_mb - floor.peak_mb:.1f}", sum(self.requests.values()))


def _queue(jobs: int, widest: int) -> Iterator[Request]:
    dice = random.Random(3)
    for _ in range(jobs):
        nodes = dice.choice([1, 1, 2, 4, 8])
        if widest and nodes == 1:
            nodes = dice.randint(widest // 5, widest)
        yield Request(nodes, tasks=nodes * dice.randint(1, 16),
                      exclusive=dice.random() < 0.5,
                      mem_per_cpu=dice.randint(100, MB_PER_CORE))


def populate(rig: Rig, jobs: int, wide: bool) -> dict[str, list[str]]:
    """Fill every node and queue the rest; return the ids by state.

    If wide, two in five of the rest want a tenth to a half of the nodes.
    """
    occupants = [OCCUPANTS[index % len(OCCUPANTS)]
                 for index in range(rig.nodes // 2)]
    occupants += [Request(1)] * (rig.nodes % 2)
    # Slurm looks for no nodes for a job above MaxTime, so it queues quickly.
    rig.cluster.run("scontrol update PartitionName=main MaxTime=1")
    queue = _queue(jobs - len(occupants), rig.nodes // 2 if wide else 0)
    rig.send("submit", [*occupants, *queue])
    rig.cluster.run("scontrol update PartitionName=main MaxTime=UNLIMITED")
    rig.wait_for("started", len(occupants))
    ids = {state: rig.cluster.run(f"squeue -h -t {codes} -o %A").stdout.split()
           for state, codes in (("running", "R,CF"), ("pending", "PD"))}
    rig.verify("submitted", jobs)
    rig.verify("started", len(occupants))
    return ids


def _requests_served(rig: Rig) -> Counter[str]:
    counts = re.findall(r"^\s*(REQUEST_\w+)\s*\(\s*\d+\) count:(\d+)",
                        rig.cluster.run("sdiag").stdout, re.MULTILINE)
    return Counter({name: int(count) for name, count in counts
                    if name != "REQUEST_STATS_INFO"})


def _time(rig: Rig, stopwatch: Path, argv: list[str], worst: int) -> Usage:
    process = rig.cluster.run([str(stopwatch), *argv])
    status, wall, cpu, peak_kb = map(float, process.stdout.split())
    if status > worst:
        raise ClusterError(f"{' '.join(argv)} failed:\n{process.stderr}")
    return Usage(wall, cpu, peak_kb / 1024)


def _median(samples: list[Usage]) -> Usage:
    return Usage(median(sample.wall_s for sample in samples),
                 median(sample.cpu_s for sample in samples),
                 median(sample.peak_mb for sample in samples))


def measure(rig: Rig, ids: dict[str, list[str]],
            repeats: int) -> Iterator[Result]:
    stopwatch, replies = (
        client.build(rig.cluster.site, rig.program.parent, name)
        for name in ("stopwatch", "replies"))

    def result(label: str, words: str) -> Result:
        ours, floor = [], []
        for _ in range(repeats):
            before = _requests_served(rig)
            ours.append(_time(rig, stopwatch, ["savail", *words.split()],
                              FOUND_SOMETHING))
            made = _requests_served(rig) - before
            # Jobs before nodes, as in savail: the order moves the peak.
            names = sorted(name for name in made.elements()
                           if name not in NOT_REPEATED)
            floor.append(_time(rig, stopwatch, [str(replies), *names], 0))
        return Result(label, dict(made), _median(ours), _median(floor))

    for label, words in {"why PENDING": f"why {ids['pending'][0]}",
                         "why RUNNING": f"why {ids['running'][0]}",
                         "fit": "fit -n64 --exclusive",
                         "fit --nodelist": "fit -N8-16 -w n1",
                         "nodes": "nodes", "probe": "probe --node=n1",
                         "check": "check", "preview": "preview",
                         "status": "status"}.items():
        yield result(label, words)
        yield result(f"{label} --json", f"{words} --json")
