# SPDX-License-Identifier: GPL-2.0-or-later
"""An exclusive job runs alone under preempt/qos."""

import pytest

from harness import versions
from support import (PREEMPTS, SUSPEND, TOGETHER, WAITS, X, assert_meeting,
                     assert_settle, assert_untouched, nodes,
                     one_worker_for_each_plugin, peers, preemption, quad,
                     table, tiers)

QOS = ["add qos lo", "add qos requeued PreemptMode=requeue",
       "add qos graced GraceTime=600", "add qos hi",
       "modify qos hi set Preempt=lo,requeued,graced"]
CANCELS, REQUEUES, SUSPENDS = PREEMPTS.values()
cancelling = one_worker_for_each_plugin("qos-cancel")
suspending = one_worker_for_each_plugin("qos-suspend")


@pytest.fixture
def cluster_with(shared, select):
    """Every partition has one node: n1, or the 20-core one."""
    partitions = [line.replace("ALL", "n1") for line in [
        *peers(), *peers("OverSubscribe=FORCE:1", ["a_force", "b_force"]),
        *peers("OverSubscribe=EXCLUSIVE", ["whole"]), *tiers()]]
    partitions += [f"PartitionName={name}20 Nodes=wide" for name in "ab"]
    return lambda mode: shared(
        [quad("n1"), nodes("wide", cores=20)], partitions,
        preemption("qos", mode), select, accounting=True, accounts=QOS)


@cancelling
@table("jobs, cons_tres, cons_avail", [
    (f"-p a_force; -p b_force {X}", TOGETHER, WAITS),
    (f"-p a_force {X}; -p b_force", WAITS, WAITS),
    (f"-p a_force -q hi; -p a_force -q lo {X}", WAITS, WAITS),
    (f"-p a_force -q lo; -p b_force -q hi {X}", TOGETHER, CANCELS),
    (f"-p a_force -q lo {X}; -p b_force -q hi", TOGETHER, CANCELS),
    (f"-p a_force -q requeued; -p b_force -q hi {X}", TOGETHER, REQUEUES),
    (f"-p a -q lo; -p a -q hi {X}", CANCELS, CANCELS),
    (f"-p a -q requeued {X}; -p a -q hi", REQUEUES, REQUEUES),
    ("-p whole -q lo; -p whole -q hi", CANCELS, CANCELS),
])
def test_cancel_and_requeue(cluster_with, expect, jobs, cons_tres, cons_avail):
    assert_meeting(cluster_with("CANCEL"), *jobs.split(";"),
                   expect(cons_tres, cons_avail))


@cancelling
def test_grace_time(cluster_with, expect):
    victim, job = assert_meeting(
        cluster_with("CANCEL"), "-p a_force -q graced",
        f"-p b_force -q hi {X}", expect(TOGETHER, WAITS))
    warned = victim.fields().get("PreemptTime", "None") != "None"
    assert warned == expect(False, True)
    victim.cancel()
    job.wait("RUNNING")


@suspending
@table("jobs, cons_tres, cons_avail", [
    (f"-p a; -p b {X}", TOGETHER, WAITS),
    (f"-p a {X}; -p b", WAITS, WAITS),
    # Gang suspends for a higher tier only, whatever the QOS allows.
    (f"-p a -q lo; -p b -q hi {X}", TOGETHER, WAITS),
    (f"-p a -q lo {X}; -p b -q hi", TOGETHER, WAITS),
    (f"-p lo -q lo; -p hi -q hi {X}", SUSPENDS, SUSPENDS),
    (f"-p lo -q lo {X}; -p hi -q hi", SUSPENDS, SUSPENDS),
])
def test_suspend(cluster_with, expect, jobs, cons_tres, cons_avail):
    first, second = assert_meeting(cluster_with(SUSPEND), *jobs.split(";"),
                                   expect(cons_tres, cons_avail))
    first.cancel()
    second.wait("RUNNING")


@suspending
@table("partition, cons_tres", [("b20", "RUNNING"), ("a20", "PENDING")])
def test_twenty_tasks_do_not_join_eighteen_jobs(cluster_with, expect,
                                                partition, cons_tres):
    cluster = cluster_with(SUSPEND)
    crowd = [cluster.allocate("-p a20 -n1") for _ in range(18)]
    job = cluster.submit(f"-p {partition} {X} -n20")
    assert_settle([job], (expect(cons_tres, "PENDING"),))
    assert_untouched(*crowd)


@suspending
@pytest.mark.parametrize("partition", ["a", "a_force"])
def test_nobody_takes_turns_with_an_exclusive_job(cluster_with, select,
                                                  partition):
    cluster = cluster_with(SUSPEND)
    resident = cluster.start(f"-p {partition} -q lo {X}")
    hi = cluster.submit(f"-p {partition} -q hi")
    third = cluster.submit(f"-p {partition}")
    waiting = hi.left_waiting(), third.left_waiting()
    if select == "cons_tres":
        suspends = (
            partition == "a_force" or
            versions.qos_suspends_an_exclusive_job(cluster.site.version))
        assert waiting == (not suspends, True)
    else:
        assert waiting == (True, True)
        assert_untouched(resident)
        resident.cancel()
        assert_settle([hi, third], TOGETHER)
