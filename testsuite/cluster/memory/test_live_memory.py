# SPDX-License-Identifier: GPL-2.0-or-later
"""Jobs keep off the memory that a node has lost."""

import json
import re
from datetime import datetime

import pytest

from support import (REFUSED, X, assert_alloc_agrees, assert_planned_after,
                     assert_untouched, components, holds, preemption, table,
                     tiers)
from support.readings import (LIVE, MAX_AGE, USABLE, lossy_cluster, publish,
                              reading, released_reading)


@pytest.fixture
def cluster(shared):
    """a1, which jobs prefer, has 20000 MB left."""
    return lossy_cluster(shared)


def held(cluster, options):
    job = cluster.allocate(options)
    assert_alloc_agrees(job)
    memory = job.held()
    job.cancel()
    return memory


@pytest.mark.quick
@pytest.mark.parametrize("option", ["bf_continue", LIVE, f"{LIVE}=on",
                                    f"{LIVE}=off"])
def test_a_large_job_goes_elsewhere(shared, select, option):
    cluster = lossy_cluster(shared, option, select=select)
    node = "a1" if select == "cons_tres" or option.endswith("off") else "a2"
    assert cluster.forecast("--mem=60000") == [node]
    assert held(cluster, "--mem=60000") == {node: 60000}


@table("options, expected", [
    ("--mem=10000", {"a1": 10000}),
    ("--mem=20000", {"a1": 20000}),
    ("--mem=20001", {"a2": 20001}),
    ("-N1 -n4 --mem-per-cpu=5000", {"a1": 20000}),
    ("-N1 -n5 --mem-per-cpu=5000", {"a2": 25000}),
    ("-N2 -n14 --mem-per-cpu=5000", {"a1": 20000, "a2": 50000}),
    ("-G1 --mem-per-gpu=15000", {"a1": 15000}),
    ("-N1 -G2 --mem-per-gpu=15000", {"a2": 30000}),
    (f"{X} -n2 --mem-per-cpu=10000", {"a1": 20000}),
    (f"{X} -N1 -n3 --mem-per-cpu=10000", {"a2": 30000}),
    (f"{X} --mem=30000", {"a2": 30000}),
    (f"{X} -N1 --mem-per-cpu=1000", {"a1": 16000}),
    (f"{X} -N1 --mem-per-cpu=2000", {"a2": 32000}),
    (f"{X} -N1 --mem-per-cpu=5000", {"a2": USABLE}),
    (f"{X} -N1 -O -n16 --mem-per-cpu=4000", {"a2": 64000}),
    ("--mem=0", {"a2": USABLE}),
    (f"{X} -N1", {"a2": USABLE}),
    ("-w a1 --mem=0", {"a1": 20000}),
    (f"{X} -N2 --mem=0", {"a1": 20000, "a2": USABLE}),
])
def test_every_kind_of_job_finds_the_node_smaller(cluster, options, expected):
    assert held(cluster, options) == expected
    node = cluster.node("a1")
    assert node["RealMemory"] == str(USABLE) and "MemSpecLimit" not in node


@pytest.mark.parametrize("extra, node", [
    pytest.param(extra, node, id=name) for name, extra, node in [
        ("not-measured", released_reading, "a1"),
        ("other-keys", lambda: reading(rack=7), "a2"),
        ("no-loss", lambda: reading(0), "a1"),
        ("missing", lambda: "", "a1"),
        ("old", lambda: reading(age=MAX_AGE), "a1"),
        ("clock-ahead", lambda: reading(age=-3600), "a1"),
        ("malformed", lambda: reading()[:-1], "a1"),
        ("huge", lambda: reading(notes="x" * 100000), "a1"),
        ("foreign", lambda: "rack 7", "a1"),
        ("impossible", lambda: reading(USABLE + 1), "a1")]])
def test_only_a_good_reading_counts(cluster, extra, node):
    assert cluster.forecast("--mem=60000") == ["a2"]
    publish(cluster, extra())
    assert held(cluster, "--mem=60000") == {node: 60000}


def test_a_node_with_nothing_left_gets_no_job(cluster):
    publish(cluster, reading(USABLE))
    assert held(cluster, "--mem=0") == {"a2": USABLE}


def test_a_loss_beside_running_jobs(cluster):
    publish(cluster, "")
    running = cluster.allocate("--mem=30000")
    publish(cluster, reading(30000))
    assert cluster.forecast("--mem=4337") == ["a1"]
    assert cluster.forecast("--mem=4338") == ["a2"]
    publish(cluster, reading(60000))
    assert cluster.allocate("--mem=1").held() == {"a2": 1}
    assert_untouched(running)


def test_a_job_waits_until_the_memory_is_back(cluster):
    job = cluster.submit("-w a1 --mem=60000")
    assert job.left_waiting()
    assert int(job["Priority"]) > 0
    small = cluster.start("-w a1 --mem=1000 -t 600")
    assert holds(cluster.submit, f"--mem={USABLE + 1}") == REFUSED

    publish(cluster, reading(0))
    assert job.wait("RUNNING").held() == {"a1": 60000}
    assert_untouched(small)


def test_no_job_is_held_on_nodes_with_nothing_left(cluster):
    for node in "a1", "a2":
        publish(cluster, reading(USABLE), node)
    jobs = [cluster.submit(options) for options in (
        "--mem=0", X, f"{X} -n2 --mem-per-cpu=10", "-G1 --mem-per-gpu=10")]
    jobs += components(cluster, "--mem=10", "--mem=10")
    assert jobs[-1].left_waiting()
    for job in jobs:
        assert job.state() == "PENDING" and int(job["Priority"]) > 0


def test_a_loss_outlasts_a_restart_but_not_a_requeue(private):
    cluster = lossy_cluster(private, LIVE)
    job = cluster.start("--requeue -w a1 --mem=0")
    cluster.restart()
    assert job.held() == cluster.alloc_mem() == {"a1": 20000}
    assert cluster.allocate("--mem=1").held() == {"a2": 1}

    publish(cluster, reading(0))
    job.control("requeue")
    job.wait("PENDING").make_eligible()
    assert job.wait("RUNNING").held() == {"a1": USABLE}


def test_a_job_waits_until_the_reading_expires(cluster):
    extra = reading(age=MAX_AGE - 3)
    publish(cluster, extra)
    job = cluster.start("-w a1 --mem=60000")
    assert datetime.fromisoformat(job["StartTime"]).timestamp() >= \
        json.loads(extra)["savail"]["time"] + MAX_AGE


def test_backfill_plans_for_the_other_node(cluster):
    blocker = cluster.start("-w a2 --mem=60000 -t 60")
    job = cluster.submit("--mem=60000 -t 60")
    assert_planned_after(job, blocker)
    assert job["SchedNodeList"] == "a2"


@pytest.mark.parametrize("scheduler", ["backfill", "builtin"])
def test_test_only_names_the_end_of_the_reading(shared, scheduler):
    cluster = lossy_cluster(shared, LIVE,
                            settings={"SchedulerType": f"sched/{scheduler}"})
    assert cluster.forecast("--mem=10000") == ["a1"]
    assert cluster.forecast("--mem=60000") == ["a2"]
    assert held(cluster, "--mem=0") == {"a2": USABLE}

    publish(cluster, extra := reading())
    sbatch = cluster.request("sbatch --test-only -w a1 --mem=60000 --wrap=:")
    start = re.findall(r"to start at (\S+)", sbatch.stderr)[0]
    assert datetime.fromisoformat(start).timestamp() == \
        json.loads(extra)["savail"]["time"] + MAX_AGE


def test_no_job_is_preempted_for_memory_that_is_gone(private):
    cluster = lossy_cluster(private, LIVE, partitions=tiers(),
                            settings=preemption("partition_prio", "CANCEL"))
    spared = cluster.start(f"-p lo -w a1 {X} --mem=1000")
    victim = cluster.start(f"-p lo -w a2 {X} --mem=1000")
    assert cluster.start("-p hi --mem=60000").held() == {"a2": 60000}
    victim.wait("PREEMPTED")
    assert_untouched(spared)


@pytest.mark.parametrize("options, mb", [
    (f"{X} -N1 --mem-per-cpu=2000", 32000),
    (f"{X} -N1 --mem-per-cpu=5000", USABLE),
    (f"{X} -N1 -O -n16 --mem-per-cpu=4000", 64000)])
def test_a_job_with_a_figure_waits_rather_than_shrink(cluster, options, mb):
    publish(cluster, reading(), "a2")
    job = cluster.submit(options)
    assert job.left_waiting()
    publish(cluster, "")
    assert job.wait("RUNNING").held() == {"a1": mb}


@pytest.mark.quick
def test_mem_zero_waits_for_a_healthy_node(cluster):
    blocker = cluster.start("-w a2 --mem=10 -t 60")
    job = cluster.submit("--mem=0 -t 60")
    assert job.left_waiting()
    blocker.cancel()
    assert job.wait("RUNNING").held() == {"a2": USABLE}


def test_or_for_one_in_another_of_its_partitions(shared):
    cluster = lossy_cluster(shared, partitions=[
        "PartitionName=first Nodes=a1 PriorityTier=2",
        "PartitionName=second Nodes=a2"])
    assert cluster.start("-p first,second --mem=0").held() == {"a2": USABLE}


def test_if_all_have_a_loss_mem_zero_takes_the_least(cluster):
    publish(cluster, reading(10000), "a2")
    assert [cluster.start("--mem=0").held() for _ in range(2)] == [
        {"a2": USABLE - 10000}, {"a1": 20000}]


@pytest.mark.parametrize("change", [
    "update NodeName=a2 State=DRAIN Reason=test",
    "create Reservation=r StartTime=now Duration=60 Nodes=a2 Users=daemon"])
def test_mem_zero_waits_for_no_node_that_it_cannot_have(private, change):
    cluster = lossy_cluster(private)
    cluster.run(f"scontrol {change}")
    assert cluster.start("--mem=0").held() == {"a1": 20000}


def test_a_step_inherits_no_more_than_is_left(cluster):
    job = cluster.start("-w a1 --mem=0", "srun -n1 true && "
                        "echo ran $SLURM_MEM_PER_CPU; exec sleep 3600")
    assert job.held() == {"a1": 20000}
    assert cluster.wait_for(job.output) == "ran\n"


def test_observe_only_logs(private):
    cluster = lossy_cluster(private, LIVE, "cons_avail_observe")
    assert held(cluster, "--mem=10000") == {"a1": 10000}
    assert "cons_avail_observe:" not in cluster.log()
    assert held(cluster, "--mem=60000") == {"a1": 60000}
    assert ("memory: would not be given more than node a1 has, as it has "
            "lost 44337 MB") in cluster.log()
    assert held(cluster, "--mem=0") == {"a1": USABLE}
    assert f"would hold 20000 MB instead of {USABLE} MB" in cluster.log()
    assert "MemSpecLimit" not in cluster.node("a1")
