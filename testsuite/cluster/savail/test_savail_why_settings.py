# SPDX-License-Identifier: GPL-2.0-or-later
"""savail reads special values and changed settings as the plugin does."""

import json

from support import ONE, SUSPEND, X, preemption, quad, table, tiers


def savail(cluster, words):
    return json.loads(
        cluster.run(f"savail {words} --json", check=False).stdout)


def why(job):
    return savail(job.cluster, f"why {job.id}")


def test_a_default_of_zero_per_cpu_is_not_all_memory(shared):
    cluster = shared(ONE, settings={"DefMemPerCPU": 0})
    running, held = cluster.start("-n1"), cluster.submit("--hold -n1")
    node, = why(running)["nodes"]
    assert (node["held_mb"], node["derivation"]) == (
        0, "0 MB x 1 CPU allocated")
    assert why(held)["nodes"][0]["cause"] == "available"
    assert [set(job["mb"].values())
            for job in savail(cluster, "preview --all")["jobs"]] == [{0}, {0}]

    cluster.start("-n1 --mem=10")
    waiting = cluster.submit("-n1")
    assert waiting.left_waiting()
    assert why(waiting)["cause"] == "memory-allocated"
    assert "sooner with --mem" in why(waiting)["summary"]


@table("memory, derivation", [
    ("--mem-per-cpu=2800",
     "2800 MB x 16 CPUs allocated, limited to the usable memory"),
    ("--mem=0", "RealMemory 2800 - MemSpecLimit 0"),
])
def test_a_capped_job_is_told_from_one_that_wants_all(private, memory,
                                                      derivation):
    cluster = private(ONE)
    job = cluster.start(f"-N1 {X} {memory}")
    assert why(job)["nodes"][0]["derivation"] == derivation
    cluster.restart()
    assert why(job)["nodes"][0]["derivation"] == derivation


def test_an_exclusive_job_stays_so_in_a_partition_made_shared(private):
    cluster = private(ONE, settings={"DefMemPerCPU": 10})
    cluster.start(f"-n1 {X}")
    cluster.run("scontrol update PartitionName=main OverSubscribe=FORCE:2")
    job = cluster.submit("-n1")
    assert job.left_waiting()
    assert why(job)["cause"] == "exclusive"


def test_a_suspended_job_is_not_in_the_way_once_gang_is_off(private):
    cluster = private([quad("n1")], tiers(),
                      preemption("partition_prio", SUSPEND))
    low = cluster.start(f"-p lo -n1 {X}")
    cluster.start("-p hi -n1")
    low.wait("SUSPENDED")
    cluster.settings = {"DefMemPerNode": 100}
    cluster.restart()
    job = cluster.submit("-p hi -n1")
    assert job.left_waiting() and low.state() == "SUSPENDED"
    assert "scontrol resume" in why(low)["summary"]
    # cons_tres still counts its cores, which is all that holds the job up.
    assert why(job)["cause"] == "cpus-allocated"
    low.cancel()
    job.wait("RUNNING")
