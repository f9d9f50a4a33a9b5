# SPDX-License-Identifier: GPL-2.0-or-later
"""Clusters and checks that several test files use. Memory is in MB."""

import re
from contextlib import suppress
from datetime import datetime

import pytest

from harness import Cluster, ClusterError, Refused, Unavailable, parse

X = "--exclusive"
REFUSED = "refused"
NEVER_FITS = ("Requested node configuration is not available"
              "|Memory specification can not be satisfied")


def nodes(names, memory=2800, cores=16, extra=""):
    return (f"NodeName={names} Sockets=1 CoresPerSocket={cores} "
            f"RealMemory={memory} {extra}")


ONE = [nodes("n1")]
TWO = [nodes("n[1-2]")]
FOUR = [nodes("n[1-4]")]
EXCLUSIVE = [
    "PartitionName=main Nodes=ALL Default=YES OverSubscribe=EXCLUSIVE"]
# Otherwise whichever scheduler wakes first starts a batch job.
NO_BACKFILL = {"SchedulerParameters": "bf_interval=-1"}
SUSPEND = "SUSPEND,GANG"
# The states of a first job and of a second that wants the same node.
TOGETHER = ("RUNNING", "RUNNING")
WAITS = ("RUNNING", "PENDING")
PREEMPTS = {"CANCEL": ("PREEMPTED", "RUNNING"),
            "REQUEUE": ("PENDING", "RUNNING"),
            SUSPEND: ("SUSPENDED", "RUNNING")}


def bring_up(stack, *args, **kwargs):
    try:
        return stack.enter_context(Cluster(*args, **kwargs))
    except Unavailable as reason:
        pytest.skip(str(reason))


def table(columns, rows):
    """Parametrize a test, naming each row after its words."""
    def name(row):
        words = [cell for cell in row
                 if isinstance(cell, str) and cell != REFUSED]
        return re.sub(r"\s+", "_", " ".join(words[:2]))[:80]

    return pytest.mark.parametrize(columns, rows, ids=map(name, rows))


def unless_refused(request, options):
    """The result of the request, or REFUSED if the job can never fit."""
    try:
        return request(options)
    except Refused as message:
        assert re.search(NEVER_FITS, str(message))
        return REFUSED


def holds(request, options):
    """What a cluster's only job holds on each node, or REFUSED."""
    job = unless_refused(request, options)
    if job == REFUSED:
        return REFUSED
    assert_alloc_agrees(job)
    return job.memory()


def assert_alloc_agrees(*jobs):
    """AllocTRES and AllocMem show what these jobs hold, and no more."""
    total = {}
    for job in jobs:
        held = job.held()
        assert parse.tres_memory(job.allocated_tres()) == sum(held.values())
        for node, memory in held.items():
            if memory:
                total[node] = total.get(node, 0) + memory
    assert jobs[0].cluster.alloc_mem() == total


def numbers(text):
    return [int(word) for word in text.split()]


def one_worker_for_each_plugin(name):
    """Parametrize `select` so that a slow cluster is started only once."""
    return pytest.mark.parametrize("select", [
        pytest.param(select, marks=pytest.mark.xdist_group(f"{name}-{select}"))
        for select in ("cons_tres", "cons_avail")])


def quad(names):
    return nodes(names, cores=4)


def preemption(kind, mode):
    """Settings under which memory never keeps two jobs apart."""
    return {"PreemptType": f"preempt/{kind}", "PreemptMode": mode,
            "DefMemPerNode": 100}


def tiers(extra="", lo="lo", hi="hi"):
    """Two partitions over every node."""
    return [f"PartitionName={lo} Nodes=ALL PriorityTier=1 {extra}",
            f"PartitionName={hi} Nodes=ALL PriorityTier=2 {extra}"]


def peers(extra="", names=("a", "b")):
    """Partitions of one tier over every node."""
    return [f"PartitionName={name} Nodes=ALL {extra}" for name in names]


def components(cluster, *options):
    """Submit a heterogeneous job."""
    leader = cluster.submit(" : ".join(options))
    return [cluster.job(f"{leader.id}+{offset}")
            for offset in range(len(options))]


def states(jobs):
    return tuple(job.state() for job in jobs)


def assert_settle(jobs, expected):
    """The jobs reach these states; the last waits only if Slurm tried it."""
    if expected[-1] == "PENDING":
        jobs[-1].left_waiting()
    else:
        with suppress(ClusterError):  # the assertion says more
            jobs[0].cluster.wait_for(lambda: states(jobs) == expected,
                                     timeout=20)
    assert states(jobs) == expected


def assert_meeting(cluster, first, second, expected):
    """Start a job, submit another, and check and return both."""
    jobs = cluster.start(first), cluster.submit(second)
    assert_settle(jobs, expected)
    return jobs


def assert_untouched(*jobs):
    for job in jobs:
        fields = job.fields()
        assert fields["JobState"] == "RUNNING"
        assert fields.get("PreemptTime", "None") == "None"
        assert (fields["SuspendTime"], fields["Restarts"]) == ("None", "0")


def assert_planned_after(job, blocker):
    """Backfill expects the job to start as the blocker ends."""
    assert job.left_waiting()
    assert job["StartTime"] != "Unknown"
    start, end = map(datetime.fromisoformat,
                     (job["StartTime"], blocker["EndTime"]))
    assert 0 <= (start - end).total_seconds() <= 60  # bf_resolution
