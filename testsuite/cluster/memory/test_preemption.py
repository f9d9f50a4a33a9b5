# SPDX-License-Identifier: GPL-2.0-or-later
"""Sizing when a job may push others aside."""

import pytest

from support import REFUSED, TWO, X, nodes, table, unless_refused

PARTITIONS = ["PartitionName=lo Nodes=ALL PriorityTier=1",
              "PartitionName=hi Nodes=ALL PriorityTier=2 PreemptMode=OFF"]
SUSPEND = "SUSPEND,GANG"
VICTIM_STATE = {"CANCEL": "PREEMPTED", "REQUEUE": "PENDING",
                SUSPEND: "SUSPENDED"}


@pytest.fixture
def preempting(shared):
    return lambda mode, nodes=TWO, select="cons_avail": shared(
        nodes, PARTITIONS, select=select, settings={
            "PreemptType": "preempt/partition_prio", "PreemptMode": mode})


@table("mode, options, cons_tres, cons_avail", [
    ("CANCEL", "-n1 --mem-per-cpu=100", [1600], [100]),
    ("CANCEL", "-n1 --mem-per-cpu=2500", REFUSED, [2500]),
    ("CANCEL", "-N1 --mem-per-cpu=1000", REFUSED, [2800]),
    ("CANCEL", "-n3 --mem-per-cpu=1200", REFUSED, [2400, 1200]),
    ("REQUEUE", "-n4 --mem-per-cpu=1200", REFUSED, [2400, 2400]),
    (SUSPEND, "-n1 --mem-per-cpu=1800", REFUSED, [1800]),
])
def test_start_after_preemption(preempting, select, expect, mode, options,
                                cons_tres, cons_avail):
    cluster = preempting(mode, select=select)
    victim = cluster.start(f"-p lo -N2 {X} --mem=1000")
    job = unless_refused(cluster.start, f"-p hi {X} {options}")
    held = job if job == REFUSED else job.memory()
    assert held == expect(cons_tres, cons_avail)
    victim.wait("RUNNING" if job == REFUSED else VICTIM_STATE[mode])


@pytest.mark.parametrize("options", ["-n1 --mem-per-cpu=1801",
                                     "-N2 -n3 --mem-per-cpu=1000"])
def test_a_suspended_job_would_keep_its_memory(preempting, options):
    cluster = preempting(SUSPEND)
    victim = cluster.allocate(f"-p lo -N2 {X} --mem=1000")
    assert cluster.submit(f"-p hi {X} {options}").left_waiting()
    assert victim.state() == "RUNNING"


@pytest.mark.parametrize("mode", ["CANCEL", SUSPEND])
@table("options, held", [
    ("-n1 --mem-per-cpu=2500", [2500]),
    ("-N1 --mem-per-cpu=2000", [2800]),  # cons_tres would never start it
    ("-n4 --mem-per-cpu=1200", [2400, 2400]),  # the busy node could take all
])
def test_idle_nodes_are_preferred_to_preemption(preempting, mode, options,
                                                held):
    cluster = preempting(mode, [nodes("busy", 20000), *TWO])
    bystander = cluster.allocate(f"-p lo -w busy {X} --mem=1000")
    job = cluster.start(f"-p hi {X} {options}")
    assert "busy" not in job.nodes()
    assert job.memory() == held
    assert bystander.state() == "RUNNING"
    assert bystander.fields().get("PreemptTime", "None") == "None"


@pytest.mark.quick
def test_only_the_jobs_in_the_way_are_preempted(preempting):
    cluster = preempting("CANCEL", [nodes("tiny", 1000), nodes("n1")])
    bystander = cluster.start(f"-p lo -w tiny {X} --mem=500")
    victim = cluster.start(f"-p lo -w n1 {X} --mem=500")
    job = cluster.start(f"-p hi -n1 {X} --mem-per-cpu=2500")
    assert job.held() == {"n1": 2500}
    assert (bystander.state(), victim.state()) == ("RUNNING", "PREEMPTED")
