# SPDX-License-Identifier: GPL-2.0-or-later
"""cons_avail_observe leaves decisions to cons_tres, and logs the odd ones."""

import re

import pytest

from support import (ONE, REFUSED, SUSPEND, TOGETHER, X, assert_meeting, holds,
                     nodes, peers, preemption, quad, states, table)

OBSERVE = {"SchedulerParameters": "cons_avail_observe"}


def lines(cluster):
    return re.findall(r"cons_avail_observe: (.*) UserId=\d+ Account=\S+ "
                      r"Partition=\S+$", cluster.log(), re.MULTILINE)


def about(job):
    return [line.split(maxsplit=1)[1] for line in lines(job.cluster)
            if line.startswith(f"JobId={job.id} ")]


@pytest.fixture
def cluster(shared):
    return shared(ONE, settings=OBSERVE)


@pytest.mark.quick
def test_memory(cluster):
    job = cluster.start(f"-n1 {X} --mem-per-cpu=100")
    assert job.memory() == [1600]
    assert about(job) == ["memory: would hold 100 MB instead of 1600 MB"]


@pytest.mark.quick
def test_admission(cluster):
    seen = len(lines(cluster))
    assert holds(cluster.submit, f"-n1 {X} --mem-per-cpu=2500") == REFUSED
    [line] = lines(cluster)[seen:]
    assert re.match(r"JobId=\d+ admission: would be accepted", line)


@table("what, options, user, ending", [
    ("an account", "-A physics", "nobody", "UserId=65534 Account=physics"),
    ("no account", "", None, "UserId=0 Account=(null)"),
    ("two lines", "-A 'a b\nc'", None, "UserId=0 Account=a?b?c"),
])
def test_a_line_ends_with_the_owner(cluster, what, options, user, ending):
    if cluster.accounting and not user:  # root then has a default account
        ending = "UserId=0 Account=root"
    job = cluster.allocate(f"{options} -n1 {X} --mem-per-cpu=100", user=user)
    assert (f"JobId={job.id} memory: would hold 100 MB instead of 1600 MB "
            f"{ending} Partition=main\n") in cluster.log()


def test_an_unconcerned_job_is_not_logged(cluster):
    seen = lines(cluster)
    for options in ("-n2 --mem-per-cpu=500", f"-n1 {X} --mem=500", "--mem=0",
                    f"-N1 {X} --mem-per-cpu=100"):
        cluster.allocate(options).cancel()
    assert holds(cluster.submit, f"-N1 -n3 {X} --mem-per-cpu=1000") == REFUSED
    assert lines(cluster) == seen


def test_a_waiting_job_is_logged_once(private):
    cluster = private([*ONE, nodes("large", 48000)], settings=OBSERVE)
    blocker = cluster.start("-w large --mem=0")
    job = cluster.submit(f"-n1 {X} --mem-per-cpu=2500")
    for _ in range(2):
        assert job.left_waiting()
    [line] = about(job)
    assert line.startswith("admission: would ")

    blocker.cancel()
    assert job.wait("RUNNING").held() == {"large": 40000}
    assert about(job)[1:] == ["memory: would hold 2500 MB instead of 40000 MB"]


def test_exclusivity(private):
    cluster = private([quad("n1")], peers(),
                      {**OBSERVE, **preemption("partition_prio", SUSPEND)})
    first, second = assert_meeting(cluster, "-p a", f"-p b {X}", TOGETHER)
    assert about(second) == [
        f"exclusivity: would not start beside JobId={first.id}"]


def test_a_manual_resume_is_logged_and_not_refused(private):
    cluster = private(ONE, settings=OBSERVE)
    job = cluster.start("--mem=100")
    job.control("suspend")
    other = cluster.start(f"{X} --mem=100")
    job.control("resume")
    assert states([job, other]) == TOGETHER
    assert about(job) == [
        f"exclusivity: would not resume beside JobId={other.id}"]
    cluster.select = "cons_tres"  # whose "job overflow" is expected here


def test_each_task_of_an_array_is_logged(private):
    cluster = private(ONE, settings=OBSERVE)
    cluster.submit(f"-a 1-3 -n1 {X} --mem-per-cpu=100", "true")
    cluster.wait_for(lambda: not cluster.run("squeue -h").stdout)
    assert [line.split(maxsplit=1)[1] for line in lines(cluster)] == [
        "memory: would hold 100 MB instead of 1600 MB"] * 3


def test_a_job_held_back_by_a_limit_is_no_start(private):
    cluster = private(
        ONE, settings={**OBSERVE, "AccountingStorageEnforce": "limits"},
        accounting=True, accounts=["add qos low MaxTRESPerJob=mem=1500"])
    job = cluster.submit(f"-q low -n1 {X} --mem-per-cpu=100")
    assert job.left_waiting() and job.left_waiting()
    assert about(job) == [
        "admission: would be within the limit that holds it back"]
