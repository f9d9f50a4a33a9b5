# SPDX-License-Identifier: GPL-2.0-or-later
"""Jobs are sized however they come to start."""

import pytest

from support import (EXCLUSIVE, FOUR, ONE, REFUSED, TWO, X,
                     assert_alloc_agrees, nodes, table, unless_refused)

LARGE_TASK = f"-n1 {X} --mem-per-cpu=2500"
CAPPED = f"-N1 {X} --mem-per-cpu=1000"
SPREAD = f"-n4 {X} --mem-per-cpu=1200"


@table("options, cons_tres, cons_avail", [
    ("-n1 --mem-per-cpu=100", [1600], [100]),
    ("-n1 --mem-per-cpu=2500", REFUSED, [2500]),
    ("-N1 --mem-per-cpu=1000", REFUSED, [2800]),
    ("-n3 --mem-per-cpu=1200", REFUSED, [2400, 1200]),
])
@pytest.mark.parametrize("where, flag", [({}, X),
                                         ({"partitions": EXCLUSIVE}, "")],
                         ids=["option", "partition"])
def test_backfill(shared, select, expect, where, flag, options, cons_tres,
                  cons_avail):
    cluster = shared(FOUR, select=select, **where)
    cluster.allocate(f"-N1 {X} --mem=100 -t60")
    head_of_queue = cluster.submit(f"-N4 {X} --mem=100 -t60")
    job = unless_refused(cluster.start, f"{options} {flag} -t5")
    held = job if job == REFUSED else job.memory()
    assert held == expect(cons_tres, cons_avail)
    assert job == REFUSED or job["Scheduler"] == "Backfill"
    assert head_of_queue.state() == "PENDING"


@table("options, held", [
    (LARGE_TASK, [2500]), (CAPPED, [2800]), (SPREAD, [2400, 2400])])
def test_a_waiting_job_is_planned_and_then_starts(shared, options, held):
    cluster = shared(TWO)
    occupant = cluster.allocate("-N2 --mem=100 -t60")
    assert len(cluster.forecast(options)) == len(held)
    job = cluster.submit(f"{options} -t60")
    assert job.left_waiting()
    assert job["StartTime"] >= occupant["EndTime"]
    assert job["StartTime"] != "Unknown"
    assert job["MinMemoryCPU"] == options.rpartition("=")[2] + "M"
    occupant.cancel()
    assert job.wait("RUNNING").memory() == held


@table("options, held", [(LARGE_TASK, [2500]), (CAPPED, [2800])])
def test_every_task_of_an_array(shared, options, held):
    cluster = shared(TWO)
    array = cluster.submit(f"--array=0-2 {options}")
    first, second, last = (cluster.job(f"{array.id}_{n}") for n in range(3))
    cluster.wait_for(lambda: len(cluster.alloc_mem()) == 2, "two tasks")
    assert first.memory() == second.memory() == held
    first.cancel()
    assert last.wait("RUNNING").memory() == held
    assert_alloc_agrees(second, last)


@table("options, busy, held", [
    ("-p whole,shared -n1 --mem-per-cpu=2500", "s", {"w": 2500}),
    ("-p shared,whole -n1 --mem-per-cpu=2500", "s", {"w": 2500}),
    ("-p shared,whole -N1 --mem-per-cpu=1000", "s", {"w": 2800}),
    ("-p shared,whole -n2 --mem-per-cpu=1000", "w", {"s": 2000}),
    (f"-p whole,shared -N1 {X} --mem-per-cpu=400", "w", {"s": 6400}),
    (f"-p shared,whole -N1 {X} --mem-per-cpu=600", "s", {"w": 2800}),
])
def test_several_partitions(shared, options, busy, held):
    cluster = shared([nodes("w"), nodes("s", 8000)],
                     ["PartitionName=whole Nodes=w OverSubscribe=EXCLUSIVE",
                      "PartitionName=shared Nodes=s"])
    partition = {"w": "whole", "s": "shared"}[busy]
    cluster.allocate(f"-p {partition} {X} --mem=100")
    assert cluster.start(options).held() == held


@pytest.mark.quick
@table("options, cons_tres, cons_avail", [
    (f"-n1 {X} --mem-per-cpu=100 : -n2 --mem-per-cpu=100",
     [[1600], [200]], [[100], [200]]),
    (f"{LARGE_TASK} : {SPREAD} : {CAPPED}",
     REFUSED, [[2500], [2400, 2400], [2800]]),
])
def test_heterogeneous_job(shared, select, expect, options, cons_tres,
                           cons_avail):
    cluster = shared(FOUR, select=select)

    def start(options):
        leader = cluster.submit(options)
        parts = [cluster.job(f"{leader.id}+{offset}").wait("RUNNING")
                 for offset in range(options.count(":") + 1)]
        assert_alloc_agrees(*parts)
        return [part.memory() for part in parts]

    assert unless_refused(start, options) == expect(cons_tres, cons_avail)


def test_a_sized_job_still_has_its_node_alone(shared):
    cluster = shared(ONE)
    job = cluster.allocate(f"-n1 {X} --mem-per-cpu=100")
    assert job.shares()[0].cpu_ids == "0-15"
    assert cluster.submit("-n1 --mem=100").left_waiting()


def test_backfill_plans_each_sized_job_behind_another(private):
    """From 24.11, cons_tres answers "now" when asked about a later time."""
    cluster = private([nodes("n1")])
    cluster.start("--mem=2000 -t 30")
    jobs = [cluster.submit(f"-n1 {X} --mem-per-cpu=2500 -t 30")
            for _ in range(3)]

    def planned():
        starts = [job["StartTime"] for job in jobs]
        return "Unknown" not in starts and starts == sorted(set(starts))

    cluster.wait_for(planned, "a plan for each job, in turn")
