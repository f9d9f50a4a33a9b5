# SPDX-License-Identifier: GPL-2.0-or-later
"""savail why under topology, QOS preemption and the job's own reservation."""

import pytest

from harness import Site, versions
from support import NO_BACKFILL, X, nodes, preemption, quad, table
from support.why import SETTINGS, causes, refused, why

LEAVES = "SwitchName=s1 Nodes=n[1-2]\nSwitchName=s2 Nodes=n[3-4]\n"
QOS = ["add qos graced GraceTime=600",
       "add qos exempt PreemptExemptTime=1:00:00",
       "add qos frozen PreemptMode=suspend", "add qos safe", "add qos hi",
       "modify qos hi set Preempt=graced,exempt,frozen"]


def tree(shared, topology):
    """Each switch has one full node and one idle one."""
    # Backfill would change a job's Reason back and forth.
    settings = {**SETTINGS, **NO_BACKFILL, "TopologyPlugin": "topology/tree"}
    cluster = shared([quad("n[1-4]")], settings=settings,
                     files={"topology.conf": topology})
    return cluster, [cluster.allocate(f"-w {name} -n4 -t 10")
                     for name in ("n1", "n3")]


@table("options, words, top", [
    ("-N2", "no switch has more than 1 with room", ""),
    ("-N2 --switches=1@60", "on 1 leaf switch, where at most 1 has room",
     "SwitchName=top Switches=s[1-2]\n"),
])
def test_topology_is_named(shared, options, words, top):
    cluster, holders = tree(shared, LEAVES + top)
    first, second = refused(cluster, options), cluster.submit(options)
    cluster.wait_for(lambda: second["Reason"] == "Priority")
    for job in first, second:
        report, _ = why(job)
        assert report["cause"] == "topology"
        assert words in report["summary"]
    holders[0].cancel()
    first.wait("RUNNING")


def waits_only_for_priority(shared, options):
    """The job at the head of the queue, the one behind it, and its report."""
    cluster, _ = tree(shared, LEAVES)
    head = refused(cluster, "-N2 -n8 -w n[1-2]")
    job = cluster.submit(f"{options} -t 60")
    cluster.wait_for(lambda: job["Reason"] != "None")
    report, _ = why(job)
    assert (report["cause"], report["ahead"]["id"]) == ("priority", head.id)
    return head, job, report


def test_the_switches_do_not_stop_a_spread_job(shared):
    head, job, _ = waits_only_for_priority(shared, "-N2 --spread-job")
    head.cancel()
    job.wait("RUNNING")


def test_topology_is_no_doubt_for_one_node(shared):
    _, _, report = waits_only_for_priority(shared, "-w n2 -n2")
    assert "Without backfill" in report["summary"]


if versions.has_exclusive_topo(Site.load().version):
    def test_a_block_that_one_job_has_alone(private):
        cluster = private(
            [quad("n[1-2]")],
            settings=SETTINGS | {"TopologyPlugin": "topology/block"},
            files={"topology.conf": "BlockName=b Nodes=n[1-2]\n"
                                    "BlockSizes=2\n"})
        holder = cluster.start("-w n1 --exclusive=topo")
        job = refused(cluster, "-w n2")
        assert why(job)[0]["cause"] == "exclusive"
        holder.cancel()
        job.wait("RUNNING")
        report, _ = why(refused(cluster, "--exclusive=topo"))
        assert "cannot tell whether they suit its claim" in report["summary"]


if versions.has_topology_yaml(Site.load().version):
    def test_a_tree_that_only_topology_yaml_sets(private):
        cluster = private([quad("n[1-4]")], settings=SETTINGS, files={
            "topology.yaml": "- topology: fabric\n"
                             "  cluster_default: true\n"
                             "  tree:\n"
                             "    switches:\n"
                             "    - {switch: s1, nodes: 'n[1-2]'}\n"
                             "    - {switch: s2, nodes: 'n[3-4]'}\n"})
        holder, _ = (cluster.start(f"-w {name} -n4") for name in ("n1", "n3"))
        job = refused(cluster, "-N2")
        assert "no switch has more than 1 with room" in why(job)[0]["summary"]
        holder.cancel()
        job.wait("RUNNING")


def test_contiguous_is_named(shared):
    cluster = shared([quad("n[1-3]")], settings=SETTINGS)
    cluster.allocate("-w n2 -n4")
    report, _ = why(refused(cluster, "-N2 --contiguous"))
    assert report["cause"] == "topology"
    assert "at most 1 in a row has room" in report["summary"]


@pytest.mark.xdist_group("savail-qos")
@table("holder, options, cause", [
    ("-q graced -n4", "-q hi", "preemption"),
    ("-q graced", f"-q hi {X}", "preemption"),
    ("-q exempt --mem=2800", "-q hi", "preemption"),
    ("-q frozen --mem=2800", "-q hi", "memory-allocated"),
    ("-q safe -n4", "-q hi", "cpus-allocated"),
    ("-q hi -n4", "-q hi", "cpus-allocated"),
    ("-q graced -n4", "-q safe", "cpus-allocated"),
])
def test_whom_a_qos_may_preempt(shared, holder, options, cause):
    cluster = shared([quad("n1")], settings=preemption("qos", "CANCEL"),
                     accounting=True, accounts=QOS)
    victim = cluster.start(holder)
    job = refused(cluster, options)
    report, text = why(job)
    assert (report["cause"], causes(report)) == (cause, cause)
    assert "cannot tell" not in text
    if (cause, victim["QOS"]) == ("preemption", "graced"):
        cluster.wait_for(lambda: victim["PreemptTime"] != "None")


def test_qos_records_that_the_user_may_not_see(private):
    cluster = private([quad("n1")], accounting=True, accounts=QOS, settings={
        **preemption("qos", "CANCEL"), "PrivateData": "usage"})
    cluster.start("-q graced -n4")
    job = refused(cluster, "-q hi")
    assert why(job, user="root")[0]["cause"] == "preemption"
    assert "cannot tell which jobs its QOS may preempt" in (
        why(job)[0]["summary"])


def reserve(cluster, name, what):
    cluster.run(f"scontrol create reservation ReservationName={name} {what} "
                "StartTime=now Duration=60 Users=root")


@pytest.fixture
def two(private):
    # Some releases' scontrol reserves cores only under this name.
    return private([nodes("a", 4000, 8), nodes("b", 4000, 8)],
                   settings=SETTINGS, select="cons_tres")


def test_the_cores_of_its_own_reservation(two):
    reserve(two, "mine", "Nodes=a CoreCnt=4")
    for options, words in [("-n6", "a: for 4 of its 6 tasks"),
                           (X, "a: CPUs needed 8, its reservation has 4")]:
        job = two.submit(f"--reservation=mine -t 5 {options}")
        assert job.left_waiting()
        report, text = why(job)
        assert report["cause"] == "reservation"
        assert "needs more than its reservation has" in report["summary"]
        assert words in text
        job.cancel()

    holder = two.allocate("--reservation=mine -t 5 -n3")
    job = refused(two, "--reservation=mine -t 5 -c2")
    report, _ = why(job)
    assert (report["cause"], causes(report)) == (
        "cpus-allocated", "cpus-allocated reservation")
    assert "2 CPUs on a, which has 1 unallocated in its reservation" in (
        report["summary"])
    holder.cancel()
    job.wait("RUNNING")


def test_a_drained_node_in_its_own_reservation(two):
    reserve(two, "mine", "Nodes=a")
    two.run("scontrol update NodeName=a State=DRAIN Reason=fan")
    job = refused(two, "--reservation=mine -t 5")
    assert why(job)[0]["cause"] == "node-state"
    two.run("scontrol update NodeName=a State=RESUME")
    job.wait("RUNNING")


def test_a_job_with_no_reservation_waits_for_none_to_begin(two):
    reserve(two, "theirs", "Nodes=a")
    report, _ = why(refused(two, "-w a"))
    assert report["cause"] == "reservation"
    assert "a reservation keeps it off" in report["summary"]
