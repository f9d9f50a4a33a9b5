# SPDX-License-Identifier: GPL-2.0-or-later
"""An exclusive job stays alone while jobs and the cluster change."""

import pytest

from harness import versions
from support import (PREEMPTS, SUSPEND, TOGETHER, WAITS, X, assert_meeting,
                     assert_settle, peers, preemption, quad, table, tiers)

FORCE = "OverSubscribe=FORCE:1"
UPSETS = {"restart": lambda cluster: cluster.restart(),
          "reconfigure": lambda cluster: cluster.reconfigure()}


@pytest.fixture
def cluster_with(private, select):
    def build(mode, partitions, node="n1", settings=(), **more):
        return private([quad(node)], partitions,
                       {**preemption("partition_prio", mode),
                        **dict(settings)}, select, **more)
    return build


@pytest.mark.parametrize("upset", UPSETS)
@table("first, second, cons_tres", [("-p a", f"-p b {X}", TOGETHER),
                                    (f"-p a {X}", "-p b", WAITS)])
def test_a_resident_is_remembered(cluster_with, expect, upset, first, second,
                                  cons_tres):
    cluster = cluster_with(SUSPEND, peers())
    resident = cluster.start(first)
    UPSETS[upset](cluster)
    if versions.cons_tres_forgets_exclusive(cluster.site.version, upset):
        cons_tres = TOGETHER
    job = cluster.submit(second)
    assert_settle([resident, job], expect(cons_tres, WAITS))
    resident.cancel()
    job.wait("RUNNING")


@pytest.mark.parametrize("upset", UPSETS)
def test_a_victim_stays_suspended(cluster_with, upset):
    cluster = cluster_with(SUSPEND, tiers())
    victim, job = assert_meeting(cluster, "-p lo", f"-p hi {X}",
                                 PREEMPTS[SUSPEND])
    UPSETS[upset](cluster)
    assert_settle([victim, job, cluster.submit("-p hi")],
                  ("SUSPENDED", "RUNNING", "PENDING"))


def test_a_resumed_job_is_remembered(cluster_with, select):
    cluster = cluster_with("CANCEL", [*peers("OverSubscribe=FORCE:2", "a"),
                                      *peers("OverSubscribe=EXCLUSIVE", "x")])
    resident = cluster.start("-p a")
    resident.control("suspend")
    cluster.reconfigure()
    resident.control("resume")
    overlaps = select == "cons_tres" and (
        versions.forgets_a_job_resumed_after_reconfigure(cluster.site.version))
    assert_settle([resident, cluster.submit("-p x")],
                  TOGETHER if overlaps else WAITS)


@table("first, change, second, cons_tres, cons_avail", [
    ("-p lo", "lo PriorityTier=2", f"-p hi {X}", TOGETHER, WAITS),
    (f"-p lo {X}", "lo PreemptMode=OFF", "-p hi", WAITS, WAITS),
    (f"-p hi {X}", "lo PriorityTier=3", "-p lo", TOGETHER, PREEMPTS["CANCEL"]),
    ("-p whole", f"whole {FORCE}", "-p lo", WAITS, WAITS),
    ("-p lo", "lo OverSubscribe=EXCLUSIVE", "-p lo", WAITS, WAITS),
])
def test_a_partition_changes(cluster_with, expect, first, change, second,
                             cons_tres, cons_avail):
    cluster = cluster_with("CANCEL", [
        *tiers(FORCE), *peers("OverSubscribe=EXCLUSIVE", ["whole"])])
    resident = cluster.start(first)
    cluster.run(f"scontrol update PartitionName={change}")
    assert_settle([resident, cluster.submit(second)],
                  expect(cons_tres, cons_avail))


@table("first, second, cons_tres", [(X, "", WAITS), ("", X, TOGETHER)])
def test_a_node_leaves_its_residents_partition(cluster_with, expect, first,
                                               second, cons_tres):
    """The job on n2 is a candidate, so cons_tres tries other states."""
    cluster = cluster_with(
        "CANCEL", [f"PartitionName=old Nodes=n[1-3] PriorityTier=2 {FORCE}",
                   f"PartitionName=lo Nodes=n[1-2] PriorityTier=1 {FORCE}",
                   f"PartitionName=hi Nodes=n[1-2] PriorityTier=2 {FORCE}"],
        "n[1-3]")
    resident = cluster.start(f"-p old -w n1 {first}")
    cluster.start("-p lo -w n2 -n4")
    cluster.run("scontrol update PartitionName=old Nodes=n3")
    assert_settle([resident, cluster.submit(f"-p hi -w n1 -N2 {second}")],
                  expect(cons_tres, WAITS))


@table("first, second, cons_tres", [
    (f"-p a {X}", "-p a", WAITS),
    (f"-p a {X}", "-p b", WAITS),
    ("-p a", f"-p b {X}", TOGETHER),
])
def test_a_reservation_over_a_running_job(cluster_with, expect, first, second,
                                          cons_tres):
    cluster = cluster_with(SUSPEND, peers())
    resident = cluster.start(first)
    cluster.run("scontrol create reservation ReservationName=r Nodes=n1 "
                "Users=root StartTime=now Duration=60 Flags=IGNORE_JOBS")
    job = cluster.submit(f"{second} --reservation=r -t5")
    assert_settle([resident, job], expect(cons_tres, WAITS))
    resident.cancel()
    job.wait("RUNNING")


def test_a_completing_job_is_waited_for(cluster_with):
    cluster = cluster_with(
        "CANCEL", peers(), settings={"Epilog": "{folder}/epilog"},
        files={"epilog": "#!/bin/sh\n"
               "until [ -e {folder}/done ]; do /bin/sleep 0.1; done\n"})
    resident = cluster.start("-p a")
    cluster.run(["scancel", resident.id])
    job = cluster.submit(f"-p b {X}")
    assert_settle([resident, job], ("COMPLETING", "PENDING"))
    cluster.write("done", "")
    job.wait("RUNNING")


def test_a_requeued_job_waits_for_its_successor(cluster_with):
    cluster = cluster_with("CANCEL", peers())
    job, successor = assert_meeting(cluster, f"-p a {X}", "-p b", WAITS)
    job.control("requeue")
    successor.wait("RUNNING")
    job.make_eligible()
    cluster.wait_for(lambda: job["Reason"] == "Resources", "a try at the job")
    successor.cancel()
    assert_settle([job.wait("RUNNING"), cluster.submit("-p b")], WAITS)


def test_a_shrunk_job_guards_only_what_it_keeps(cluster_with):
    cluster = cluster_with("CANCEL", peers(), "n[1-2]")
    job = cluster.allocate(f"-p a -N2 {X}")
    job.update("NodeList=n1")
    assert cluster.start("-p b").nodes() == ["n2"]
    assert_settle([job, cluster.submit("-p b -w n1")], WAITS)


def test_levelling_tiers_resumes_nobody_early(cluster_with, select, expect):
    cluster = cluster_with(SUSPEND, tiers())
    victim, job = assert_meeting(cluster, "-p lo", f"-p hi {X}",
                                 PREEMPTS[SUSPEND])
    cluster.run("scontrol update PartitionName=lo PriorityTier=2")
    if select == "cons_avail":
        cluster.wait_for(lambda: "refusing to resume" in cluster.log())
    assert_settle([victim, job], expect(TOGETHER, PREEMPTS[SUSPEND]))
    job.cancel()
    victim.wait("RUNNING")


@table("first, second", [("-p lo", f"-p hi {X}"), (f"-p lo {X}", "-p hi")])
def test_turning_gang_off_resumes_nobody_early(cluster_with, select, first,
                                               second):
    cluster = cluster_with(SUSPEND, tiers())
    victim, job = assert_meeting(cluster, first, second, PREEMPTS[SUSPEND])
    cluster.reconfigure({"PreemptMode": "CANCEL"})
    if (select == "cons_tres" and
            versions.turning_gang_off_resumes_victims(cluster.site.version)):
        assert_settle([victim, job], TOGETHER)
        return
    assert_settle([victim, job], PREEMPTS[SUSPEND])
    job.cancel()
    victim.control("resume")
    assert victim.state() == "RUNNING"
    assert ("job overflow" in cluster.log()) == (select == "cons_tres")


def test_with_gang_off_one_of_two_victims_may_resume(cluster_with):
    cluster = cluster_with(SUSPEND, [*tiers(), "PartitionName=top Nodes=ALL "
                                               "PriorityTier=3"])
    low, middle, top = (cluster.start(f"-p {partition} {X}")
                        for partition in ("lo", "hi", "top"))
    assert_settle([low, middle, top], ("SUSPENDED", "SUSPENDED", "RUNNING"))
    cluster.restart({"PreemptMode": "CANCEL"})
    top.cancel()
    middle.control("resume")
    assert_settle([low, middle], PREEMPTS[SUSPEND])


def test_a_victim_resumed_by_hand_is_counted_once(cluster_with, select):
    cluster = cluster_with(SUSPEND, tiers())
    victim, job = assert_meeting(cluster, f"-p lo {X}", "-p hi",
                                 PREEMPTS[SUSPEND])
    victim.control("suspend")
    job.cancel()
    victim.control("resume")
    for complaint in "job overflow", "sus_job_cnt underflow":
        assert (complaint in cluster.log()) == (select == "cons_tres")
    if select == "cons_avail":
        _, successor = jobs = victim, cluster.submit(f"-p lo {X}")
        assert_settle(jobs, WAITS)
        victim.cancel()
        successor.wait("RUNNING")


def test_hold_and_release_is_no_way_back_in(cluster_with, select, expect):
    cluster = cluster_with(SUSPEND, [*tiers(), *peers(names=["peer"])])
    victim, first = assert_meeting(cluster, "-p lo", f"-p hi {X}",
                                   PREEMPTS[SUSPEND])
    victim.control("hold")
    first.cancel()
    job = cluster.start(f"-p peer {X}")
    victim.control("release")
    cluster.run("scontrol update PartitionName=hi MaxTime=100")
    if select == "cons_avail":
        cluster.wait_for(lambda: "refusing to resume" in cluster.log())
    assert_settle([victim, job], expect(TOGETHER, PREEMPTS[SUSPEND]))
    job.cancel()
    victim.wait("RUNNING")


def test_a_core_spec_suspends_a_job_on_the_spared_core(cluster_with):
    cluster = cluster_with(SUSPEND, tiers(),
                           settings={"AllowSpecResourcesUsage": "YES"})
    filler = cluster.start("-p lo -n3")
    victim = cluster.start("-p lo")
    filler.cancel()
    assert_settle([victim, cluster.submit(f"-p hi {X} -S1")],
                  PREEMPTS[SUSPEND])


def test_a_job_resumed_by_hand_can_be_suspended_at_once(cluster_with, expect):
    cluster = cluster_with(SUSPEND, tiers())
    victim = cluster.start("-p lo")
    victim.control("suspend")
    victim.control("resume")
    assert_settle([victim, cluster.start(f"-p hi {X}")],
                  expect(TOGETHER, PREEMPTS[SUSPEND]))
