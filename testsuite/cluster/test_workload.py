# SPDX-License-Identifier: GPL-2.0-or-later
"""The short mode of the random workload; scripts/soak is the long one."""

import shutil
from itertools import islice

import pytest

from tools.workload import generator, judge, layout, snapshot
from tools.workload.runner import Runner

SEED = 1
RACKS = 2


@pytest.mark.long
@pytest.mark.parametrize("setting", layout.SETTINGS)
def test_no_promise_is_broken(private, setting):
    runner = Runner(private(**layout.describe(setting, RACKS)), SEED)
    violation = next(runner.violations(jobs=60), None)
    assert not violation, f"{violation}\n{runner.cluster.report()}"
    assert runner.tally["started"] >= 60
    assert runner.alloc_mem_check.comparisons


def test_cons_tres_is_caught(private):
    description = layout.describe("qos-cancel", RACKS)
    # cons_tres can read the record of a purged job, and crash.
    description["settings"]["MinJobAge"] = 3600
    cluster = private(**description, select="cons_tres")
    # It stops at the first, long before so many jobs have started. A snapshot
    # may miss a short over-allocation; the log does not.
    assert any(violation.kind in ("overlap", "memory") or
               "overallocated" in violation.text
               for violation in Runner(cluster, SEED).violations(jobs=3000))


def test_an_overlap_is_found(private):
    cluster = private(**layout.describe("partition-cancel", 1),
                      select="cons_tres")
    cluster.start("-p lowforce_0 -w large0 --mem=100")
    assert not list(judge.overlaps(snapshot.take(cluster)))
    cluster.start("-p peerforce_0 -w large0 --mem=100 --exclusive "
                  "--job-name=--exclusive")
    [violation] = judge.overlaps(snapshot.take(cluster))
    assert violation.text.startswith("large0 runs ")


def test_a_node_over_its_memory_is_found(private):
    cluster = private(**layout.describe("none", 1))
    cluster.start("-p low_0 -w small0 --mem=600")
    jobs, nodes = snapshot.take(cluster), cluster.node_table()
    assert not list(judge.excess_memory(jobs, nodes))
    nodes["small0"]["RealMemory"] = "599"
    [violation] = judge.excess_memory(jobs, nodes)
    assert violation.text.startswith("small0 has 599 MB and gave out 600")


def test_a_component_that_slurm_leaves_leaderless_is_excused(private):
    def starved():
        jobs = judge.without_leaderless(snapshot.take(cluster))
        return list(judge.starved(jobs))

    cluster = private(**layout.describe("none", 1), select="cons_tres")
    leader = cluster.submit("--begin=now+600 -p low_0 : -p low_0")
    assert starved()
    cluster.restart({})
    [script] = cluster.folder.glob(f"**/job.{leader.id}")
    shutil.rmtree(script)
    cluster.controller_options = ["-i"]
    cluster.restart({}, kill=True)
    assert "PENDING" in [job.state for job in snapshot.take(cluster)]
    assert not starved()


def test_a_job_that_cannot_start_is_found_starved(private):
    cluster = private(**layout.describe("none", 1))
    job = cluster.submit("-p low_0 --hold")
    [violation] = judge.starved(snapshot.take(cluster))
    assert f"job {job.id} " in violation.text


def test_memory_that_no_job_explains_is_found(private):
    cluster = private(**layout.describe("none", 1))
    for memory in (100, 200):
        cluster.start(f"-p low_0 -w small0 --mem={memory}")
    jobs, nodes = snapshot.take(cluster), cluster.node_table()

    def errors(jobs):
        check = judge.AllocMemCheck()
        return [violation.kind for _ in range(2)
                for violation in check.errors(jobs, nodes, jobs)]

    assert errors(jobs) == []
    assert errors(jobs[:1]) == ["alloc-mem"]
    assert [violation.kind for violation in judge.leftovers(nodes)] == [
        "alloc-mem"]


def test_the_seed_fixes_the_actions():
    def actions(seed):
        return (list(islice(generator.submissions(seed, 0, True), 50)),
                list(islice(generator.disturbances(seed, RACKS), 50)))

    assert actions(1) == actions(1)
    assert all(one != other for one, other in zip(actions(1), actions(2)))
