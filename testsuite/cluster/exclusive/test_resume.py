# SPDX-License-Identifier: GPL-2.0-or-later
"""`scontrol resume` never puts a job beside an exclusive one."""

import re

import pytest

from support import (SUSPEND, TOGETHER, X, assert_settle, components, peers,
                     preemption, quad, states, table)

PARTITIONS = [*peers(), *peers("OverSubscribe=EXCLUSIVE", ["whole"]),
              *peers("OverSubscribe=FORCE:2", ["force2"])]


@pytest.fixture
def cluster_with(private, select):
    return lambda node="n1", settings={"DefMemPerNode": 100}: private(
        [quad(node)], PARTITIONS, settings, select)


def displace(cluster, first, second):
    """Suspend one job by hand, and start another."""
    job = cluster.start(first)
    job.control("suspend")
    return job, cluster.start(second)


def assert_resume_waits_for(blocker, job, parts):
    cluster = job.cluster
    assert cluster.run(["scontrol", "resume", job.id], check=False).returncode
    assert set(states(parts)) == {"SUSPENDED"}
    assert blocker.state() == "RUNNING"
    assert any("resume" in line and re.search(rf"JobId={blocker.id}\b", line)
               for line in cluster.log().splitlines())
    blocker.cancel()
    job.control("resume")
    assert set(states(parts)) == {"RUNNING"}


@table("first, second", [
    (f"-p a {X}", "-p a"),
    ("-p whole", "-p whole"),
    ("-p a", f"-p a {X}"),
    ("-p a", "-p whole"),
])
def test_refused_until_the_node_is_clear(cluster_with, select, first, second):
    cluster = cluster_with()
    job, blocker = displace(cluster, first, second)
    if select == "cons_avail":
        assert_resume_waits_for(blocker, job, [job])
        return
    job.control("resume")
    assert states([job, blocker]) == TOGETHER
    assert ("job overflow" in cluster.log()) == (first != "-p a" or
                                                 second != "-p whole")


@pytest.mark.parametrize("restart", [False, True])
def test_refused_under_gang(cluster_with, select, restart):
    cluster = cluster_with(settings=preemption("partition_prio", SUSPEND))
    job, blocker = displace(cluster, f"-p a {X}", "-p b")
    if restart:
        cluster.restart()
    if select == "cons_avail":
        assert_resume_waits_for(blocker, job, [job])
        return
    job.control("resume")
    assert states([job, blocker]) == TOGETHER


@pytest.mark.parametrize("node", ["n1", "n2"])
def test_a_heterogeneous_job_resumes_whole_or_not_at_all(cluster_with, select,
                                                         node):
    cluster = cluster_with("n[1-2]")
    parts = components(cluster, f"-p a {X} -w n1", f"-p a {X} -w n2")
    assert_settle(parts, TOGETHER)
    job = cluster.job(parts[0]["JobId"])
    job.control("suspend")
    blocker = cluster.start(f"-p a -w {node}")
    if select == "cons_avail":
        assert_resume_waits_for(blocker, job, parts)
        return
    job.control("resume")
    assert set(states([*parts, blocker])) == {"RUNNING"}


@table("first, second", [
    (f"-p a {X} -w n1", f"-p a {X} -w n2"),
    ("-p a -w n1", "-p b -w n1"),
    (f"-p force2 {X} -w n1", f"-p force2 {X} -w n1"),
])
def test_a_harmless_resume_works(cluster_with, first, second):
    job, other = displace(cluster_with("n[1-2]"), first, second)
    job.control("resume")
    assert states([job, other]) == TOGETHER


@pytest.mark.quick
def test_the_first_of_two_suspended_jobs_may_resume(cluster_with):
    job, other = displace(cluster_with(), f"-p a {X}", f"-p a {X}")
    other.control("suspend")
    job.control("resume")
    assert states([job, other]) == ("RUNNING", "SUSPENDED")
