# SPDX-License-Identifier: GPL-2.0-or-later
"""savail why names the jobs that go first, preempt, or hold a license."""

import re
from datetime import datetime

import pytest

from support import SUSPEND, nodes, preemption, tiers
from support.why import SETTINGS, refused, why

NODES = [nodes("c[1-2]", 16000, 8, "Features=a"),
         nodes("c[3-4]", 16000, 8, "Features=b")]
PARTITIONS = ["PartitionName=main Nodes=ALL Default=YES",
              "PartitionName=lo Nodes=c1",
              "PartitionName=hi Nodes=c1 PriorityTier=2"]
ONE = [nodes("c1", 16000, 8)]


@pytest.fixture
def cluster(shared):
    return shared(NODES, PARTITIONS, {**SETTINGS, "Licenses": "matlab:3,mat"})


def planned(cluster, options):
    job = cluster.submit(options)
    cluster.wait_for(lambda: job.fields().get("SchedNodeList"))
    return job


def behind(job):
    """The report, once it comes from a finished plan of backfill's."""
    assert job.left_waiting()
    return job.cluster.wait_for(
        lambda: (report := why(job)[0])["ahead"] and
        report["ahead"]["planned_nodes"] and report)


def test_the_job_that_is_planned_on_the_idle_nodes(cluster):
    holder = cluster.allocate("-w c[1-2] -N2 -n16 -t 120")
    wide = planned(cluster, "-N4 -t 60")
    report, text = why(wide)
    assert "it needs 4 nodes, and 2 are free" in report["summary"]
    assert "4 of its 4 tasks" not in text

    job = cluster.submit("-n1 -t 600")
    report = behind(job)
    ahead = report["ahead"]
    assert (report["cause"], ahead["id"], ahead["planned_nodes"]) == (
        "priority", wide.id, "c[1-4]")
    end = datetime.fromisoformat(holder["EndTime"]).timestamp()
    assert 0 <= ahead["planned_start"] - end <= 60
    assert (f"waits for job {wide.id}, which has a higher priority and is "
            "planned on c[1-4] at ") in report["summary"]

    assert re.search(r"With --time=1:5\d:00 or less", report["summary"])
    job.update(f"TimeLimit={ahead['backfill_minutes'] + 4}")
    assert job.left_waiting()
    limit, = re.findall(r"--time=(\S+)", behind(job)["summary"])
    job.update(f"TimeLimit={limit}")
    job.wait("RUNNING")


def test_the_job_that_waits_in_a_higher_tier(cluster):
    cluster.allocate("-p lo -n4 -t 60")
    high = planned(cluster, "-p hi -n8")
    job = cluster.submit("-p lo -n2 -t 600")
    assert (f"waits for job {high.id}, which is in a partition of a higher "
            "tier") in behind(job)["summary"]
    high.cancel()
    job.wait("RUNNING")


def test_a_constraint_that_wants_one_type(cluster):
    cluster.allocate("-w c1,c3 -N2 -n16")
    assert "[a|b] wants 2 nodes of one type, and no type has more than 1" in (
        why(refused(cluster, "-N2 -C [a|b]"))[0]["summary"])


def test_the_holders_of_a_license(cluster):
    first, _, second = map(cluster.allocate,
                           ("-L matlab:2", "-L mat", "-L matlab"))
    report, _ = why(refused(cluster, "-L matlab:2"))
    assert report["cause"] == "licenses"
    assert ("it needs 2 of license matlab, and 3 of 3 are held by jobs "
            f"{first.id}, {second.id}.") in report["summary"]


def test_a_running_job_is_loaded_alone(cluster):
    def loads():
        return re.findall(r"REQUEST_JOB_INFO +\( *\d+\) count:(\d+)",
                          cluster.run("sdiag").stdout)

    running, held = cluster.allocate("-n1"), cluster.submit("--hold")
    before = loads()
    why(running, 0)
    assert loads() == before
    why(held)
    assert loads() != before


def test_suspension_frees_no_memory(private):
    cluster = private(ONE, tiers(), preemption("partition_prio", SUSPEND))
    low = cluster.start("-p lo -n8 --mem=10000")
    job = refused(cluster, "-p hi -n8 --mem=10000")
    report, _ = why(job)
    assert report["cause"] == "memory-allocated"
    assert "10000 MB on c1, which has 6000 MB" in report["summary"]
    assert "A suspended job keeps its memory" in report["summary"]

    job.update("MinMemoryNode=6000")
    low.wait("SUSPENDED")
    assert f"is suspended, preempted by job {job.id}," in (
        why(low)[0]["summary"])


def test_a_requeued_job_names_its_preemptor(private):
    cluster = private(ONE, tiers(), preemption("partition_prio", "REQUEUE"))
    low = cluster.start("-p lo -n8")
    high = cluster.start("-p hi -n8")
    cluster.wait_for(lambda: low["Reason"] == "BeginTime")
    report, _ = why(low)
    assert report["cause"] == "begin-time"
    assert f"preempted by job {high.id}." in report["summary"]

    high.control("requeue")
    cluster.wait_for(lambda: high["Reason"] == "BeginTime")
    summary = why(high)[0]["summary"]
    assert "was requeued at" in summary and "preempted" not in summary


def test_suspend_without_gang(private):
    cluster = private(ONE, tiers("PreemptMode=ON"),
                      preemption("partition_prio", "CANCEL"))
    cluster.start("-p lo -n8")
    high, low = refused(cluster, "-p hi -n8"), refused(cluster, "-p lo -n8")
    assert high.left_waiting()
    assert "suspend-without-gang" in why(high)[0]["summary"]
    assert "suspend-without-gang" not in why(low)[0]["summary"]


def test_an_exclusive_partition_rules_out_suspension(private):
    cluster = private(ONE, [
        "PartitionName=lo Nodes=ALL",
        "PartitionName=whole Nodes=ALL PriorityTier=2 OverSubscribe=EXCLUSIVE",
        "PartitionName=hi Nodes=ALL PriorityTier=3"],
        preemption("partition_prio", SUSPEND))
    holder = cluster.start("-p lo --mem=10")
    for partition in "whole", "hi":
        job = refused(cluster, f"-p {partition} --mem=10")
        assert job.left_waiting()
        report, text = why(job)
        assert report["cause"] == "exclusive"
        assert "OverSubscribe=EXCLUSIVE rules out suspension" in text
        holder.cancel()
        holder = job.wait("RUNNING")


def test_a_heterogeneous_job_is_preempted_whole_or_not_at_all(private):
    cluster = private([nodes("c[1-2]", 16000, 8)], tiers(),
                      preemption("partition_prio", "CANCEL"))
    holder = cluster.submit("-p hi -w c1 -n8 : -p lo -w c2 -n8")
    cluster.wait_for(
        lambda: cluster.run("squeue -h -o %t").stdout.split() == ["R", "R"])
    job = refused(cluster, "-p hi -n8")
    assert job.left_waiting()
    assert why(job)[0]["cause"] == "cpus-allocated"
    holder.cancel()
    job.wait("RUNNING")


def test_a_hidden_reservation(private):
    cluster = private(ONE,
                      settings={**SETTINGS, "PrivateData": "reservations"})
    cluster.run("scontrol create reservation ReservationName=window Nodes=ALL "
                "StartTime=now+1hour Duration=60 Flags=MAINT Users=root")
    job = refused(cluster, "-t 600", user="nobody")
    report, text = why(job)
    assert report["cause"] == "reservation"
    assert "a reservation that PrivateData hides" in report["summary"]
    assert "window" not in text
    assert "window" in why(job, user="root")[1]


def test_a_job_that_started_before_oversubscription(private):
    cluster = private(ONE, settings=SETTINGS)
    holder = cluster.start("-n1")
    cluster.run("scontrol update PartitionName=main OverSubscribe=FORCE:2")
    job = cluster.submit("-n1 -s")
    assert job.left_waiting()
    report, _ = why(job)
    assert report["cause"] == "exclusive"
    assert f"only one of it and job {holder.id} may" in report["summary"]
    holder.cancel()
    job.wait("RUNNING")
