# SPDX-License-Identifier: GPL-2.0-or-later
"""Memory limits judge a job by what it will hold."""

import pytest

from support import (PREEMPTS, WAITS, X, assert_meeting, assert_planned_after,
                     assert_untouched, holds, nodes,
                     one_worker_for_each_plugin, table)

# Slurm sorts nodes by name, and judges --mem=0 by the first.
NODES = [nodes("lean", 1000, 4, "Weight=2"),
         nodes("rich", 2000, 8, "Weight=1")]
MAIN = "PartitionName=main Nodes=ALL Default=YES"
ACCOUNTS = [
    "add qos lo", "add qos hi",
    "add qos per_job MaxTRESPerJob=mem=1500",
    "add qos per_node MaxTRESPerNode=mem=1500",
    "add qos per_user MaxTRESPerUser=mem=1500",
    "modify qos hi,per_job set Preempt=lo",
    "add account per_job,group",
    "add user root Account=per_job MaxTRESPerJob=mem=1500",
    "add user root Account=group GrpTRES=mem=1500"]
PER_JOB = ["-q per_job", "-A per_job -q hi"]  # both may preempt "lo"
LIMITS = [*PER_JOB, "-q per_node", "-q per_user", "-A group", "-p limited"]
ONE_TASK = f"-w rich -n1 {X} --mem-per-cpu=240"  # 1920 for all its CPUs
accounted = one_worker_for_each_plugin("limits")


@pytest.fixture
def cluster(shared, select):
    return shared(
        NODES, [MAIN, "PartitionName=limited Nodes=ALL QOS=per_job"],
        {"AccountingStorageEnforce": "limits", "PreemptType": "preempt/qos",
         "PreemptMode": "CANCEL"}, select, accounting=True, accounts=ACCOUNTS)


@pytest.fixture(params=["cluster", "partition"])
def capped(request, shared, select):
    """A cluster with a MaxMemPer* setting in either place."""
    def build(key, value):
        if request.param == "cluster":
            return shared(NODES, [MAIN], {key: value}, select)
        return shared(NODES, [f"{MAIN} {key}={value}"], {}, select)
    return build


def outcome(job):
    """What the job holds, or nothing if a memory limit holds it back."""
    if not job.left_waiting():
        return job.held()
    assert "mem" in job["Reason"].lower()
    return {}


@pytest.mark.quick
@table("options, cons_tres, cons_avail", [
    ("-w rich", [2000], [1500]),
    (f"-w rich {X}", [2000], [1500]),
    ("-N2", [1000, 2000], [1000, 1500]),
])
def test_max_mem_per_node(capped, expect, options, cons_tres, cons_avail):
    cluster = capped("MaxMemPerNode", 1500)
    held = holds(cluster.allocate, f"--mem=0 {options}")
    assert sorted(held) == expect(cons_tres, cons_avail)


def test_max_mem_per_cpu(capped, select):
    job = capped("MaxMemPerCPU", 250).allocate("--mem=0 -w rich")
    cpus = int(job["NumCPUs"])
    if select == "cons_tres":
        assert (cpus, job.memory()) == (4, [2000])
    else:
        assert job.memory() == [250 * cpus]


@accounted
@pytest.mark.parametrize("limit", LIMITS)
@table("options, held", [("--mem=0", {"lean": 1000}),
                         (ONE_TASK, {"rich": 240})])
def test_on_idle_nodes(cluster, expect, limit, options, held):
    assert outcome(cluster.submit(f"{limit} {options}")) == expect({}, held)


@accounted
@table("limit, options", [
    ("-q per_job", f"-w rich -n8 {X} --mem-per-cpu=240"),
    ("-A per_job", f"-w rich -N1 {X} --mem-per-cpu=240"),
    ("-q per_job", "-w rich --mem=0"),
])
def test_a_job_over_the_limit_still_waits(cluster, limit, options):
    assert outcome(cluster.submit(f"{limit} {options}")) == {}


@accounted
@pytest.mark.parametrize("limit", PER_JOB)
def test_preempting(cluster, select, expect, limit):
    _, job = assert_meeting(cluster, "-q lo -w rich --mem=100",
                            f"{limit} {ONE_TASK}",
                            expect(WAITS, PREEMPTS["CANCEL"]))
    assert outcome(job) == expect({}, {"rich": 240})


@accounted
def test_nobody_is_preempted_for_a_job_over_the_limit(cluster):
    resident, _ = assert_meeting(
        cluster, "-q lo -w rich --mem=100",
        f"-q per_job -w rich -n8 {X} --mem-per-cpu=240", WAITS)
    assert_untouched(resident)


@accounted
@pytest.mark.parametrize("limit", PER_JOB)
def test_backfilled(cluster, expect, limit):
    cluster.allocate(f"-w lean {X} --mem=100 -t60")
    head_of_queue = cluster.submit(f"-q hi -N2 {X} --mem=100 -t60")
    job = cluster.submit(f"{limit} {ONE_TASK} -t5")
    assert outcome(job) == expect({}, {"rich": 240})
    assert head_of_queue.state() == "PENDING"


@accounted
@table("limit, options, held", [
    ("-q per_job", ONE_TASK, {"rich": 240}),
    ("-A per_job", ONE_TASK, {"rich": 240}),
    ("-q per_job", "--mem=0", {"lean": 1000}),
])
def test_planned_while_the_nodes_are_busy(cluster, select, expect, limit,
                                          options, held):
    blocker = cluster.allocate(f"-N2 {X} --mem=100 -t60")
    job = cluster.submit(f"{limit} {options} -t60")
    if select == "cons_avail":
        assert_planned_after(job, blocker)
    blocker.cancel()
    assert outcome(job) == expect({}, held)


def test_a_limit_for_each_node_is_not_averaged(private, select, expect):
    cluster = private(
        [nodes("lean[1-2]", 1000, 4, "Weight=2"), NODES[1]], [MAIN],
        {"AccountingStorageEnforce": "limits"}, select, accounting=True,
        accounts=["add qos per_node MaxTRESPerNode=mem=1500"])
    job = cluster.start("-q per_node -N2 --mem=0")
    assert job.memory() == expect([1000, 2000], [1000, 1000])
