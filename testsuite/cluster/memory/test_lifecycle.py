# SPDX-License-Identifier: GPL-2.0-or-later
"""Sizes stay right through everything that can befall a job."""

import pytest

from harness import versions
from support import (FOUR, ONE, TOGETHER, TWO, WAITS, X, assert_alloc_agrees,
                     assert_settle, nodes, peers, table)

UNEVEN = f"-N2 -n3 {X} --mem-per-cpu=1000"
CAPPED = f"-N1 {X} --mem-per-cpu=400"


@table("options, on_small, on_large", [
    (f"-n4 {X} --mem-per-cpu=1200", [2400, 2400], [4800]),
    (CAPPED, [2800], [6400]),
    ("--mem=0", [2800], [8000]),
])
def test_requeue_onto_another_node(shared, options, on_small, on_large):
    cluster = shared([*TWO, nodes("large", 8000)])
    job = cluster.start(f"{options} -x large")
    assert job.memory() == on_small
    job.control("requeuehold")
    job.wait("PENDING").update("ExcNodeList=n[1-2]")
    assert cluster.alloc_mem() == {}
    job.control("release")
    job.make_eligible()
    assert job.wait("RUNNING").memory() == on_large
    assert_alloc_agrees(job)


@table("options, change, held", [
    (f"-n1 {X} --mem-per-cpu=100", "MinMemoryCPU=2500", [2500]),
    (f"-n1 {X} --mem-per-cpu=1200", "NumTasks=2", [2400]),
    (f"-n1 {X} --mem-per-cpu=2500", "MinMemoryNode=700", [700]),
    (f"-n2 {X} --mem=700", "MinMemoryCPU=1200", [2400]),
    (CAPPED, "MinMemoryCPU=100", [1600]),
])
def test_update_of_a_pending_job(shared, options, change, held):
    job = shared(TWO).submit(f"--hold {options}")
    job.update(change)
    job.control("release")
    assert job.wait("RUNNING").memory() == held


@table("options, change, held", [
    (UNEVEN, "TimeLimit=30", [2000, 1000]),
    (UNEVEN, "NodeList=n1", [2000]),
    (CAPPED, "TimeLimit=30", [2800]),
])
def test_update_of_a_running_job(shared, options, change, held):
    job = shared(TWO).start(options)
    job.update(change)
    assert job.memory() == held
    assert_alloc_agrees(job)


def suspend_and_resume(cluster, jobs):
    for job in jobs:
        job.control("suspend")
    assert_alloc_agrees(*jobs)
    for job in jobs:
        job.control("resume")


def kill_and_restart(cluster, jobs):
    # Slurm saves its state a little later; this job marks the moment.
    cluster.submit("--hold --job-name=saved-by-now")
    state = cluster.folder / "state" / "job_state"
    cluster.wait_for(
        lambda: state.exists() and b"saved-by-now" in state.read_bytes(),
        "the state to be saved")
    cluster.restart(kill=True)


EVENTS = {
    "suspend": suspend_and_resume,
    "reconfigure": lambda cluster, jobs: cluster.reconfigure(),
    "restart": lambda cluster, jobs: cluster.restart(),
    "restart-all": lambda cluster, jobs: cluster.restart(everything=True),
    "kill": kill_and_restart,
}


@pytest.mark.parametrize("event", EVENTS)
def test_jobs_keep_their_size(private, event):
    cluster = private(FOUR)
    running = [cluster.submit(UNEVEN), cluster.submit(CAPPED)]
    for job in running:
        job.wait("RUNNING")
    waiting = cluster.submit(f"--hold -n8 {X} --mem-per-cpu=1200")

    EVENTS[event](cluster, running)

    assert [job.memory() for job in running] == [[2000, 1000], [2800]]
    assert_alloc_agrees(*running)
    for job in running:
        job.cancel()
    assert cluster.alloc_mem() == {}
    waiting.control("release")
    assert waiting.wait("RUNNING").memory() == [2400] * 4


@pytest.mark.quick
def test_jobs_survive_a_switch_in_both_directions(private):
    options = f"-n1 {X} --mem-per-cpu=100"
    cluster = private(FOUR, select="cons_tres")
    jobs = [cluster.start(options)]
    for select in ("cons_avail", "cons_tres"):
        cluster.restart(select=select, everything=True)
        jobs.append(cluster.start(options))
        assert_alloc_agrees(*jobs)
    assert [job.memory() for job in jobs] == [[1600], [100], [1600]]
    cluster.cancel_all()
    assert cluster.alloc_mem() == {}


def test_a_job_requeued_while_suspended_leaves_its_node(private, select):
    cluster = private(
        ONE, [*peers("OverSubscribe=YES:2", "a"), *peers(names="b")],
        {"DefMemPerNode": 100}, select)
    gone = cluster.start("-p a --oversubscribe")
    gone.control("suspend")
    gone.control("requeuehold")
    gone.wait("PENDING")

    # A job of b may join only jobs that do not share their cores.
    version = cluster.site.version
    forgotten = versions.lists_each_nodes_jobs(version) and not (
        select == "cons_tres" and versions.lists_a_requeued_job(version))
    assert_settle([cluster.start("-p a"), cluster.submit("-p b")],
                  TOGETHER if forgotten else WAITS)
