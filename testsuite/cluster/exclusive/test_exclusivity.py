# SPDX-License-Identifier: GPL-2.0-or-later
"""An exclusive job runs alone under preempt/partition_prio."""

import pytest

from harness import versions
from support import (PREEMPTS, SUSPEND, TOGETHER, WAITS, X, assert_meeting,
                     assert_planned_after, assert_settle, assert_untouched,
                     components, nodes, peers, preemption, quad, states, table,
                     tiers)

FORCE = "OverSubscribe=FORCE:1"
WHOLE = "OverSubscribe=EXCLUSIVE"
PARTITIONS = [
    *peers(), *peers(FORCE, ["a_force", "b_force"]), *peers(WHOLE, ["whole"]),
    *peers(f"{FORCE} PreemptMode=OFF", ["safe"]),
    *tiers(), *tiers(FORCE, "lo_force", "hi_force"),
    *tiers(WHOLE, "lo_whole", "hi_whole")]
CANCELS, REQUEUES, SUSPENDS = PREEMPTS.values()


@pytest.fixture
def cluster_with(shared, select):
    return lambda mode, node=quad("n1"): shared(
        [node], PARTITIONS, preemption("partition_prio", mode), select)


@table("mode, jobs, cons_tres", [
    (SUSPEND, f"-p a; -p b {X}", TOGETHER),
    (SUSPEND, f"-p a {X}; -p b", WAITS),
    (SUSPEND, f"-p a {X}; -p b {X}", WAITS),
    (SUSPEND, "-p a; -p whole", WAITS),
    (SUSPEND, "-p whole; -p a", WAITS),
    (SUSPEND, f"-p hi {X}; -p lo", WAITS),
    ("CANCEL", f"-p a_force; -p b_force {X}", TOGETHER),
    ("CANCEL", f"-p a_force {X}; -p b_force", WAITS),
    ("CANCEL", f"-p safe; -p hi_force {X}", WAITS),
    ("CANCEL", f"-p hi_force; -p lo_force {X}", WAITS),
])
def test_a_job_that_may_not_preempt_waits_its_turn(cluster_with, expect, mode,
                                                   jobs, cons_tres):
    first, second = assert_meeting(cluster_with(mode), *jobs.split(";"),
                                   expect(cons_tres, WAITS))
    assert_untouched(first)
    first.cancel()
    second.wait("RUNNING")


@table("mode, jobs, cons_tres", [
    ("CANCEL", f"-p lo_force; -p hi_force {X}", TOGETHER),
    ("CANCEL", f"-p lo_force {X}; -p hi_force", TOGETHER),
    ("CANCEL", f"-p lo; -p hi {X}", CANCELS),
    ("CANCEL", f"-p lo {X}; -p hi", CANCELS),
    ("CANCEL", "-p lo_force; -p hi_whole", CANCELS),
    ("CANCEL", "-p lo_whole; -p hi_force", CANCELS),
    ("CANCEL", "-p lo_whole; -p hi_whole", CANCELS),
    ("REQUEUE", f"-p lo_force; -p hi_force {X}", TOGETHER),
    ("REQUEUE", f"-p lo_force {X}; -p hi_force", TOGETHER),
    ("REQUEUE", f"-p lo {X}; -p hi {X}", REQUEUES),
    (SUSPEND, f"-p lo; -p hi {X}", SUSPENDS),
    (SUSPEND, f"-p lo {X}; -p hi", SUSPENDS),
    (SUSPEND, f"-p lo_force {X}; -p hi_force {X}", SUSPENDS),
])
def test_a_job_that_may_preempt_does(cluster_with, expect, mode, jobs,
                                     cons_tres):
    first, second = assert_meeting(cluster_with(mode), *jobs.split(";"),
                                   expect(cons_tres, PREEMPTS[mode]))
    if mode == SUSPEND:
        second.cancel()
        first.wait("RUNNING")


@table("mode, jobs", [
    ("CANCEL", "-p lo_force; -p hi_force"),
    (SUSPEND, "-p a; -p b"),
    (SUSPEND, "-p a --exclusive=user; -p b --exclusive=user"),
])
def test_jobs_that_may_share_still_do(cluster_with, mode, jobs):
    assert_meeting(cluster_with(mode), *jobs.split(";"), TOGETHER)


@table("jobs, outcome", [
    (f"-p force2 {X}; -p force2 {X}", TOGETHER),
    (f"-p a {X}; -p force2", WAITS),
])
def test_the_exception_ends_with_its_partition(private, select, jobs, outcome):
    cluster = private([quad("n1")],
                      [*peers(), *peers("OverSubscribe=FORCE:2", ["force2"])],
                      preemption("partition_prio", "CANCEL"), select)
    first, second = assert_meeting(cluster, *jobs.split(";"), outcome)
    assert_untouched(first)
    first.cancel()
    second.wait("RUNNING")


@table("resident, newcomer", [("-p lo", f"-p hi {X}"),
                              ("-p force2", f"-p lo {X}"),
                              ("-p yes -s", f"-p lo {X}")])
def test_a_named_node_is_waited_for_with_no_preemption(
        private, select, expect, resident, newcomer):
    cluster = private(
        [quad("n1")], [*tiers(FORCE), *peers("OverSubscribe=YES:4", ["yes"]),
                       *peers("OverSubscribe=FORCE:2", ["force2"])],
        {"DefMemPerNode": 100}, select)
    first, second = assert_meeting(cluster, f"{resident} -t60",
                                   f"{newcomer} -t60 -w n1",
                                   expect(TOGETHER, WAITS))
    if select == "cons_avail":
        assert_planned_after(second, first)
    first.cancel()
    second.wait("RUNNING")


@pytest.mark.quick
def test_twenty_tasks_do_not_join_eighteen_jobs(cluster_with, expect):
    cluster = cluster_with(SUSPEND, nodes("n1", cores=20))
    crowd = [cluster.allocate("-p a -n1") for _ in range(18)]
    job = cluster.submit(f"-p b {X} -n20")
    assert_settle([job], (expect("RUNNING", "PENDING"),))
    assert_untouched(*crowd)


@pytest.mark.quick
def test_one_thread_a_core(private, select, expect):
    cluster = private(
        [nodes("n1", cores=4, extra="ThreadsPerCore=2")], tiers(),
        {**preemption("partition_prio", SUSPEND),
         "SelectTypeParameters": "CR_CPU_Memory"}, select)
    jobs = (cluster.start("-p lo"),
            cluster.submit(f"-p hi {X} --threads-per-core=1"))
    overlaps = versions.whole_node_counts_one_thread(cluster.site.version)
    assert_settle(jobs, expect(TOGETHER if overlaps else SUSPENDS, SUSPENDS))


@table("mode, jobs", [
    (SUSPEND, f"-p a; -p b {X}"),
    (SUSPEND, f"-p a {X}; -p b"),
    ("CANCEL", f"-p a_force; -p b_force {X}"),
])
def test_backfill_plans_for_the_waiting_job(shared, mode, jobs):
    cluster = shared([quad("n1")], PARTITIONS,
                     preemption("partition_prio", mode), "cons_avail")
    first, second = jobs.split(";")
    blocker = cluster.start(f"{first} -t60")
    assert_planned_after(cluster.submit(f"{second} -t60"), blocker)


def test_small_jobs_do_not_starve_an_exclusive_one(shared):
    cluster = shared([quad("n1")], PARTITIONS,
                     preemption("partition_prio", "CANCEL"), "cons_avail")
    blocker, job = assert_meeting(cluster, "-p a_force -t60",
                                  f"-p b_force {X} -t60", WAITS)
    latecomer = cluster.submit("-p a_force -t600")
    assert latecomer.left_waiting()
    blocker.cancel()
    assert_settle([job.wait("RUNNING"), latecomer], WAITS)


@table("mode, jobs", [
    ("CANCEL", f"-p lo_force; -p hi_force {X}"),
    ("CANCEL", f"-p lo_force {X}; -p hi_force"),
    (SUSPEND, f"-p lo; -p hi {X}"),
    (SUSPEND, f"-p a; -p b {X}"),
])
def test_an_idle_node_is_used_first(cluster_with, mode, jobs):
    first, second = assert_meeting(cluster_with(mode, quad("n[1-2]")),
                                   *jobs.split(";"), TOGETHER)
    assert first.nodes() != second.nodes()
    assert_untouched(first)


@pytest.mark.quick
def test_only_one_node_is_cleared(cluster_with, expect):
    cluster = cluster_with("CANCEL", quad("n[1-2]"))
    residents = {node: [cluster.start(f"-p lo_force -w {node}")
                        for _ in range(2)] for node in ("n1", "n2")}
    [node] = cluster.start(f"-p hi_force {X}").nodes()
    assert states(residents.pop(node)) == (expect("RUNNING", "PREEMPTED"),) * 2
    assert_untouched(*residents.popitem()[1])


@pytest.mark.parametrize("mode", ["CANCEL", SUSPEND])
def test_nobody_is_preempted_in_vain(cluster_with, mode):
    cluster = cluster_with(mode)
    residents = [cluster.start("-p lo_force"), cluster.start("-p hi")]
    assert cluster.submit(f"-p hi_force {X}").left_waiting()
    assert_untouched(*residents)


@table("sharing, jobs, cons_tres", [
    (WHOLE, "-p lo; -p hi", WAITS),
    (FORCE, f"-p lo; -p hi {X}", TOGETHER),
    (FORCE, f"-p lo {X}; -p hi", TOGETHER),
])
def test_grace_time(shared, select, expect, sharing, jobs, cons_tres):
    cluster = shared([quad("n1")], tiers(f"{sharing} GraceTime=600"),
                     preemption("partition_prio", "CANCEL"), select)
    outcome = expect(cons_tres, WAITS)
    victim, job = assert_meeting(cluster, *jobs.split(";"), outcome)
    warned = victim.fields().get("PreemptTime", "None") != "None"
    assert warned == (outcome == WAITS)
    victim.cancel()
    job.wait("RUNNING")


@table("mode, resident, newcomer, cons_tres, cons_avail", [
    # Gang never suspends a heterogeneous job.
    (SUSPEND, "-p lo", f"-p hi {X}", TOGETHER, WAITS),
    (SUSPEND, f"-p lo {X}", "-p hi", TOGETHER, WAITS),
    ("CANCEL", "-p lo_force", f"-p hi_force {X}", TOGETHER, CANCELS),
    ("CANCEL", f"-p lo {X}", "-p hi", CANCELS, CANCELS),
])
def test_heterogeneous_resident(cluster_with, expect, mode, resident, newcomer,
                                cons_tres, cons_avail):
    cluster = cluster_with(mode, quad("n[1-2]"))
    parts = components(cluster, f"{resident} -w n1", f"{resident} -w n2")
    assert_settle(parts, TOGETHER)
    job = cluster.submit(f"{newcomer} -w n2")
    theirs, its = expect(cons_tres, cons_avail)
    assert_settle([*parts, job], (theirs, theirs, its))


@table("mode, resident, newcomer, cons_tres, cons_avail", [
    (SUSPEND, "-p a", f"-p b {X}", TOGETHER, WAITS),
    # Nor does it suspend anyone for a heterogeneous job.
    (SUSPEND, f"-p lo {X}", "-p hi", TOGETHER, WAITS),
    ("CANCEL", "-p lo_force", f"-p hi_force {X}", TOGETHER, CANCELS),
    ("CANCEL", f"-p lo {X}", "-p hi", CANCELS, CANCELS),
])
def test_heterogeneous_newcomer(cluster_with, expect, mode, resident, newcomer,
                                cons_tres, cons_avail):
    cluster = cluster_with(mode, quad("n[1-2]"))
    # If a later component preempts, Slurm requeues the first for minutes.
    job = cluster.start(f"{resident} -w n1")
    parts = components(cluster, f"{newcomer} -w n1", f"{newcomer} -w n2")
    its, theirs = expect(cons_tres, cons_avail)
    assert_settle([job, *parts], (its, theirs, theirs))
    cluster.run(["scancel", job.id])
    assert_settle(parts, TOGETHER)
