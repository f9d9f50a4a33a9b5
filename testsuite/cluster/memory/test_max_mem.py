# SPDX-License-Identifier: GPL-2.0-or-later
"""MaxMemPerNode judges a whole-node job by what it will hold."""

import json

import pytest

from harness import Refused, versions
from support import NO_BACKFILL, REFUSED, X, components, nodes

NODES = [nodes("n[1-2]")]
MAIN = "PartitionName=main Nodes=ALL Default=YES"
OTHERS = ["PartitionName=tight Nodes=ALL MaxMemPerNode=500",
          "PartitionName=whole Nodes=ALL OverSubscribe=EXCLUSIVE "
          "DefMemPerCPU=150"]
SETTINGS = {"MaxMemPerNode": 2000, "DefMemPerCPU": 100}
TOKEN = "max-mem-blocks-exclusive"
ONE_TASK = f"-n1 {X} --mem-per-cpu=1500"
# What these hold where the plugin has the check. Slurm's own stops them all.
WHOLE_NODE_JOBS = {
    ONE_TASK: [1500],
    f"-n1 {X} --mem-per-cpu=2000": [2000],
    f"-n1 {X} --mem-per-cpu=2001": REFUSED,
    f"-N1 -n3 {X} --mem-per-cpu=700": REFUSED,
    f"-n3 {X} --mem-per-cpu=700": [1400, 700],
    f"-N1 {X} --mem-per-cpu=150": [2000],
    f"-N1 -n16 -O {X} --mem-per-cpu=150": [2000],
    f"-p tight -n1 {X} --mem-per-cpu=400": [400],
    f"-p tight {ONE_TASK}": REFUSED,
    "-p whole": [2000],
    "-p whole --gres=gpu:1 --mem-per-gpu=1100": [1100],
    "-p whole --gres=gpu:2 --mem-per-gpu=1100": REFUSED,
}
OTHER_JOBS = {
    "-n1 --mem-per-cpu=2000": [2000],
    "-n1 --mem-per-cpu=2001": REFUSED,
    "-N1 -n3 --mem-per-cpu=700": REFUSED,
    f"{X} --mem=2000": [2000],
    f"{X} --mem=2001": REFUSED,
    f"{X} --mem=0": REFUSED,
    f"-N1 {X} --mem-per-cpu=125": [2000],
    f"{X} --gres=gpu:2 --mem-per-gpu=1100": [2200],
    "-p main,tight -n1 --mem-per-cpu=600": REFUSED,
}


def lifted(cluster):
    return cluster.select == "cons_avail" and \
        versions.plugin_checks_max_mem_per_node(cluster.site.version)


def outcome(cluster, options):
    try:
        job = cluster.allocate(options)
    except Refused:
        return REFUSED
    held = job.memory()
    job.cancel()
    return held


def why(job):
    return json.loads(job.cluster.run(f"savail why {job.id} --json",
                                      check=False).stdout)


@pytest.fixture
def cluster(shared, select):
    return shared([nodes("n[1-2]", extra="Gres=gpu:2")], [MAIN, *OTHERS],
                  {**SETTINGS, "EnforcePartLimits": "ALL"}, select,
                  gres=["NodeName=n[1-2] Name=gpu File=gpu[0-1]"])


@pytest.mark.quick
def test_whole_node_jobs(cluster):
    assert {job: outcome(cluster, job) for job in WHOLE_NODE_JOBS} == {
        job: held if lifted(cluster) else REFUSED
        for job, held in WHOLE_NODE_JOBS.items()}


def test_other_jobs_are_bound_as_ever(cluster):
    assert {job: outcome(cluster, job) for job in OTHER_JOBS} == OTHER_JOBS


def test_a_plain_srun_runs_in_a_job_capped_by_the_limit(cluster):
    for options in (f"-N1 {X}", f"-N1 -n16 -O {X}"):
        srun = cluster.run(f"salloc {options} --mem-per-cpu=150 srun true",
                           check=False)
        assert (srun.returncode == 0) == lifted(cluster)


def test_the_log_tells_of_it_once(cluster):
    cluster.run("scontrol setdebugflags -Steps")  # Slurm then reconfigures
    assert cluster.log().count(TOKEN) == (
        cluster.select == "cons_avail" and not lifted(cluster))


def test_under_observe_slurm_keeps_its_check(private):
    cluster = private(NODES, [MAIN], {
        **SETTINGS, "SchedulerParameters": "cons_avail_observe"})
    job = cluster.submit(f"-n1 {X} --mem-per-cpu=150")
    cluster.wait_for(lambda: job["Reason"] == "MaxMemPerLimit", "the reason")
    assert cluster.log().count(TOKEN) == 1


def test_capped_does_not_defer_beyond_the_limit(private):
    cluster = private(NODES, [MAIN], {
        **SETTINGS, "SchedulerParameters": "cons_avail_memory=capped"})
    assert outcome(cluster, f"-n1 {X} --mem-per-cpu=150") == (
        [2000] if lifted(cluster) else REFUSED)


def test_several_partitions_and_components(private):
    cluster = private(NODES, [MAIN, *OTHERS],
                      {**SETTINGS, "EnforcePartLimits": "ANY"})
    ran = lifted(cluster)
    assert outcome(cluster, f"-p tight,main {ONE_TASK}") == (
        [1500] if ran else REFUSED)
    with pytest.raises(Refused):
        components(cluster, ONE_TASK, f"-p tight {ONE_TASK}")
    if ran:
        parts = components(cluster, ONE_TASK, f"-N1 {X} --mem-per-cpu=150")
        assert [job.wait("RUNNING").memory() for job in parts] == [
            [1500], [2000]]
        assert why(parts[1])["nodes"][0]["derivation"].endswith(
            "limited by MaxMemPerNode")


def test_a_queued_job_outlasts_a_lower_limit(private, select):
    def limit(setting):
        cluster.run(f"scontrol update PartitionName=main {setting}")

    cluster = private([nodes("n1")], [MAIN], {
        "DefMemPerCPU": 100, "PriorityType": "priority/multifactor",
        **NO_BACKFILL}, select)
    blocker = cluster.start(X)
    job = cluster.submit(f"-n10 {X} --mem-per-cpu=150")
    array = cluster.submit(f"-a 1-2 -n10 {X} --mem-per-cpu=150", "true")
    limit("MaxMemPerNode=1000")
    blocker.cancel()
    cluster.wait_for(lambda: job["Reason"] == "MaxMemPerLimit", "the reason")
    assert job["Priority"] != "0"
    assert "MaxMemPerNode" in why(job)["summary"]
    # They do not stop the jobs behind them.
    cluster.start("-n1").cancel()

    limit("MaxMemPerNode=2400")
    assert job.wait("RUNNING")["Partition"] == "main"
    job.cancel()
    for task in (1, 2):
        cluster.job(f"{array.id}_{task}").finish()

    # This check needs the partition's CPU count back.
    limit("MaxMemPerCPU=100")
    job = cluster.allocate(f"{X} --mincpus=15 --mem=1500")
    assert job.memory() == [1500]


def test_an_update_to_oversubscribe_no_escapes_nothing(shared, select):
    job = shared(NODES, [MAIN], SETTINGS, select).submit(
        "-H -N1 -n3 --mem-per-cpu=900")
    # Slurm may warn of the limit, and make the change all the same.
    for change in (f"update JobId={job.id} OverSubscribe=NO",
                   f"release {job.id}"):
        job.cluster.run(f"scontrol {change}", check=False)
    job.cluster.wait_for(
        lambda: job["Reason"] in ("MaxMemPerLimit", "Resources"), "the reason")
    assert job.state() == "PENDING"


def test_memory_by_the_gpu_is_bounded_on_a_narrow_node(shared):
    cluster = shared(
        [nodes("n1", extra="Gres=gpu:2"), nodes("s1", 2800, 4, "Gres=gpu:2")],
        settings={"MaxMemPerNode": 2000, "DefMemPerCPU": 150},
        gres=["NodeName=n1,s1 Name=gpu File=gpu[0-1]"])
    with pytest.raises(Refused):
        cluster.allocate(f"{X} --gres=gpu:1 --mem-per-gpu=2500")


def test_an_array_with_several_qos_outlasts_a_lower_limit(private):
    cluster = private(
        [nodes("n1")], [MAIN],
        {"DefMemPerCPU": 100, "PriorityType": "priority/multifactor"},
        accounting=True, accounts=["add qos one", "add qos two"])
    qos = "one,two" if lifted(cluster) else "one"
    blocker = cluster.start(X)
    array = cluster.submit(
        f"-q {qos} -a 1-6 -n10 {X} --mem-per-cpu=150", "true")
    assert array.left_waiting()
    cluster.run("scontrol update PartitionName=main MaxMemPerNode=1000")
    blocker.cancel()
    cluster.start("-n1 -t1").cancel()
    assert array.state() == "PENDING" and array["Priority"] != "0"
    cluster.run("scontrol update PartitionName=main MaxMemPerNode=2800")
    for task in range(1, 7):
        cluster.job(f"{array.id}_{task}").finish()


@pytest.mark.parametrize("partition", ["main", "whole"])
def test_a_job_over_the_limit_has_slurms_own_reason(private, partition):
    cluster = private(NODES, [MAIN, *OTHERS], {"DefMemPerCPU": 100})
    blocker = cluster.start(f"-N2 {X}")
    job = cluster.submit(f"-p {partition} -N1 -n2 {X} --mem-per-cpu=150")
    update = f"scontrol update PartitionName={partition} MaxMemPerNode="
    cluster.run(f"{update}200")
    blocker.cancel()
    cluster.wait_for(lambda: job["Reason"] == "MaxMemPerLimit", "the reason")
    assert job["Priority"] != "0"
    cluster.run(f"{update}{300 if lifted(cluster) else 2400}")
    assert job.wait("RUNNING").memory() == [300]


@pytest.mark.parametrize("update", [
    "PartitionName=main Nodes=n1,typo", "PartitionName=main Nodes=typo",
    "NodeName=n1 AvailableFeatures=new"])
def test_no_update_leaves_a_job_beside_an_idle_node(private, update):
    cluster = private(NODES, [MAIN], SETTINGS)
    if not lifted(cluster):  # Slurm 22.05 would be left with no nodes
        update = update.replace("=typo", "=n1,typo")
    options = ONE_TASK if lifted(cluster) else f"{X} --mem=1500"
    blocker = cluster.start(f"-N2 {X}")
    job = cluster.submit(options)
    cluster.run(f"scontrol update {update}", check=False)
    blocker.cancel()
    assert job.wait("RUNNING").memory() == [1500]


@pytest.mark.parametrize("mb", [700, 900])
def test_top_and_a_change_of_qos_work_as_ever(private, mb):
    """With 900 the jobs are over the limit for a while."""
    cluster = private(
        [nodes("n1", extra="Weight=2"), nodes("s1", 1000, extra="Weight=1")],
        [MAIN], {**SETTINGS, "PriorityType": "priority/multifactor",
                 "PriorityWeightQOS": 10},
        accounting=True, accounts=["add qos a", "add qos b"])
    options = f"-N1 -n2 {X} " + (f"--mem-per-cpu={mb}" if lifted(cluster)
                                 else f"--mem={2 * mb}")
    blocker = cluster.start(f"-w n1 {X}")
    array = cluster.submit(f"--array=1-6 {options}", "true")
    single = cluster.submit(options, "true")
    cluster.run("scontrol update PartitionName=main MaxMemPerNode=1500")
    reasons = ("MaxMemPerLimit",) if mb == 900 else ("Resources", "Priority")
    cluster.wait_for(lambda: single["Reason"] in reasons, "the reason")
    cluster.wait_for(lambda: not cluster.run(f"scontrol top {single.id}",
                                             check=False).returncode, "top")
    cluster.run(f"scontrol update JobId={array.id} QOS=" +
                ("a,b,normal" if lifted(cluster) else "a"), check=False)
    cluster.run("scontrol update PartitionName=main MaxMemPerNode=2000")
    blocker.cancel()
    for task in range(1, 7):
        cluster.job(f"{array.id}_{task}").finish()
    single.finish()
