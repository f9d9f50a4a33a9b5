# SPDX-License-Identifier: GPL-2.0-or-later
"""Seeded mixes of jobs: those that run already, and those that arrive."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from .client import Request
from .layouts import CORES, LEAF, LOW, MAIN, MB_PER_CORE, Layout, every, split

WIDEST = 4  # nodes of a job that has to start at once
# A gap is what an ended job left of a node: its cores, their memory, a GPU.
LEAST_GAP, MOST_GAP = 8, 24


@dataclass(frozen=True)
class Room:
    """The nodes that are not full."""
    idle: frozenset[int] = frozenset()
    gaps: frozenset[int] = frozenset()


def scattered_room(layout: Layout, nodes: int) -> Room:
    """A twentieth of the cores, half of them on idle nodes."""
    # A job has to fit in one block, so there the room comes in runs.
    run = WIDEST if layout.topology == "block" else 1
    runs = split(every(nodes - nodes % run), run)
    random.Random(4).shuffle(runs)
    idle, gaps = (max(WIDEST, nodes // part) // run for part in (40, 10))
    return Room(frozenset().union(*runs[:idle]),
                frozenset().union(*runs[idle:idle + gaps]))


def _shared(dice: random.Random, nodes: int, cores: int, gpus: int) -> Request:
    mb = dice.choice([500, 1000, 2000, MB_PER_CORE])
    per_cpu = dice.random() < 0.6
    return Request(nodes, tasks=nodes * cores, tasks_per_node=cores,
                   exclusive=False, mem_per_cpu=mb if per_cpu else 0,
                   mem_per_node=0 if per_cpu else mb * cores, gpus=gpus)


def _jobs_on(dice: random.Random, layout: Layout, group: Sequence[int],
             room: Room) -> Iterator[Request]:
    """One whole-node job, or up to three that fill the nodes together."""
    gpus = layout.gpus_of(group[0])
    full = [node for node in group if node not in room.gaps]
    if len(full) == len(group) and dice.random() < 0.4:
        yield Request(len(group), gpus=gpus, required=tuple(group))
        return
    gap = dice.randint(LEAST_GAP, MOST_GAP)
    first = dice.choice([CORES - gap, 28, 32])
    for nodes, cores in ((group, first), (group, CORES - gap - first),
                         (full, gap)):
        if nodes and cores:
            yield replace(_shared(dice, len(nodes), cores, gpus // 4),
                          required=tuple(nodes))


def occupants(layout: Layout, nodes: int, room: Room) -> list[Request]:
    """Jobs that take all but the room, each in one leaf, and end over a day.

    With preemption, half of the nodes hold only preemptable jobs. On a cluster
    with no room, only the job in each node's gap is preemptable, so that
    larger jobs have to wait.
    """
    dice = random.Random(5)
    jobs = []
    for leaf in split(every(nodes), LEAF):
        left = [node for node in leaf if node not in room.idle]
        dice.shuffle(left)
        left.sort(key=lambda node: node not in room.gaps)
        low = False
        while left:
            width = dice.choice([1, 2, 4, 8, 8, 16])
            group, left = sorted(left[:width]), left[width:]
            own = [replace(job, minutes=dice.randint(60, 1440))
                   for job in _jobs_on(dice, layout, group, room)]
            if layout.preempt and room.idle and low:
                own = [replace(job, partition=LOW) for job in own]
            elif layout.preempt and len(own) > 1:
                own[-1] = replace(own[-1], partition=LOW)
            jobs += own
            low = not low
    return jobs


def _arrival(dice: random.Random, layout: Layout) -> Request:
    gpus = dice.choice([0, 1, 1, 1, 2, 4]) if layout.gpus else 0
    if dice.random() < 0.15:
        job = Request(dice.choice([1, 1, 2, WIDEST]), gpus=gpus)
    else:
        nodes = dice.choice([1, 1, 1, 1, 2, WIDEST])
        tasks = dice.choice([1, 1, 2, 4, 4, 8, 8, 16, 32, 64])
        job = replace(_shared(dice, nodes, max(1, tasks // nodes), gpus),
                      tasks_per_node=0)
    return replace(job, minutes=dice.randint(30, 480))


def _cores_per_node(job: Request) -> int:
    return CORES if job.exclusive else job.tasks // job.nodes


def _fits_a_gap(job: Request) -> bool:
    return _cores_per_node(job) <= LEAST_GAP and job.gpus <= 1


def starting(layout: Layout, room: Room, jobs: int) -> list[Request]:
    """At most so many jobs, which all start wherever each is placed.

    Those that need idle nodes go first, or smaller ones could spoil them.
    """
    dice = random.Random(6)
    left = {False: len(room.idle), True: len(room.gaps)}
    chosen: list[Request] = []
    jobs = min(jobs, max(8, len(room.gaps) * 2 // 5))
    while len(chosen) < jobs and any(left.values()):
        job = _arrival(dice, layout)
        if job.nodes <= left[_fits_a_gap(job)]:
            left[_fits_a_gap(job)] -= job.nodes
            chosen.append(job)
    if layout.topology == "block":
        chosen.sort(key=lambda job: -job.nodes)
    return sorted(chosen, key=_fits_a_gap)


def preempting(room: Room, jobs: int) -> list[Request]:
    """Whole-node jobs that may not use the nodes that were idle."""
    return [Request((1, 2, WIDEST)[index % 3],
                    excluded=tuple(sorted(room.idle)))
            for index in range(jobs)]


def waiting(layout: Layout, jobs: int) -> list[Request]:
    """None can start on a cluster with no room, even by preempting."""
    dice = random.Random(7)
    queue = [_arrival(dice, layout) for _ in range(jobs)]
    return [replace(job, partition=LOW if layout.preempt and
                    _cores_per_node(job) <= MOST_GAP else MAIN)
            for job in queue]
