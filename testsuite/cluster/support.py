# SPDX-License-Identifier: GPL-2.0-or-later
"""Clusters and checks that several test files use. Memory is in MB."""

import re

import pytest

from harness import Refused, parse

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
    assert_books_agree(job)
    return job.memory()


def assert_books_agree(*jobs):
    """AllocTRES and AllocMem show what these jobs hold, and no more."""
    total = {}
    for job in jobs:
        held = job.held()
        assert parse.tres_memory(job.allocated_tres()) == sum(held.values())
        for node, memory in held.items():
            total[node] = total.get(node, 0) + memory
    assert jobs[0].cluster.alloc_mem() == total


def numbers(text):
    return [int(word) for word in text.split()]
