# SPDX-License-Identifier: GPL-2.0-or-later
"""Floor 2: any other job holds no less than under cons_tres."""

import json

import pytest

from harness import Cluster, Site, config, versions
from support import ONE, REFUSED, X, holds, nodes, table

THIN_AND_FAT = dict(
    nodes=[nodes("fat", 1600, 4, "Weight=2 Gres=gpu:2"),
           nodes("thin", 400, 4, "Weight=1 Gres=gpu:2")],
    gres=["NodeName=fat,thin Name=gpu File=gpu[0-1]"],
    partitions=[f"PartitionName={line}" for line in [
        "main Nodes=ALL Default=YES",
        "by_cpu Nodes=ALL DefMemPerCPU=300",
        "by_gpu Nodes=ALL DefMemPerGPU=300",
        "thin Nodes=thin PriorityTier=2 DefMemPerCPU=300",
        "fat Nodes=fat DefMemPerCPU=300",
        "rich Nodes=fat DefMemPerCPU=1000",
        "by_cpus Nodes=thin DefCpuPerGPU=4"]])
JOBS = [
    (f"-N1 {X} --mem-per-cpu=300", 1200),
    (f"-N1 --threads-per-core=1 {X} --mem-per-cpu=300", 1200),
    (f"-N1 --cores-per-socket=1 {X} --mem-per-cpu=300", 1200),
    (f"-N1 --gpus-per-task=1 {X} --mem-per-cpu=300", 1200),
    (f"-p by_cpu -n1 {X}", 1200),
    (f"-p by_gpu -G1 {X}", 600),
    (f"-p by_gpu -G1 {X} --mem=0", 1600),
    ("-p by_gpu --gres=gpu:2 --mem=0", 1600),
    (f"-p thin,fat -n1 {X}", 1200)]
ORIGIN_PORT = 6820
EIGHT_GPUS = dict(
    nodes=[nodes("n1", 32000, extra="Gres=gpu:8")],
    gres=["NodeName=n1 Name=gpu File=gpu[0-7]"],
    settings={"DefMemPerGPU": 10000, "DefMemPerCPU": 100})


def savail(cluster, command, words):
    return json.loads(
        cluster.run(f"savail {command} --json {words}", check=False).stdout)


@pytest.mark.quick
@table("options, mb", JOBS)
def test_a_job_has_the_node_that_cons_tres_gives_it(shared, select, options,
                                                    mb):
    cluster = shared(select=select, **THIN_AND_FAT)
    foretold = savail(cluster, "fit", options)["nodes"]
    assert cluster.start(options).held() == {"fat": mb}
    assert [(node["name"], node["mb"]) for node in foretold] == [("fat", mb)]


@table("options, mb", JOBS)
def test_it_waits_for_that_node(shared, options, mb):
    cluster = shared(**THIN_AND_FAT)
    blocker = cluster.start(f"-w fat {X} --mem=100 -t 10")
    job = cluster.submit(options)
    assert job.left_waiting()
    assert savail(cluster, "why", job.id)["cause"] == "exclusive"
    blocker.cancel()
    assert job.wait("RUNNING").held() == {"fat": mb}


def test_a_job_that_uses_what_cons_tres_gave_lives(shared, select):
    job = shared(select=select, cgroups=True, **THIN_AND_FAT).submit(
        f"-N1 {X} --mem-per-cpu=300",
        "dd if=/dev/zero of=/dev/null bs=600M count=1 status=none; echo $?")
    assert job.wait("COMPLETED", "OUT_OF_MEMORY").output() == "0\n"


@table("options, held", [
    (f"-N1 {X} --mem-per-cpu=1000", [1600]),
    (f"-N1 -w thin {X} --mem-per-cpu=300", [400]),
    # With the default of rich, cons_tres would not start it there either.
    (f"-p thin,rich -n1 {X}", [400]),
])
def test_only_a_job_that_cons_tres_never_starts_is_capped(shared, options,
                                                          held):
    assert holds(shared(**THIN_AND_FAT).start, options) == held


def test_no_job_waits_for_a_partition_that_bars_it(private):
    cluster = private(
        THIN_AND_FAT["nodes"], gres=THIN_AND_FAT["gres"],
        partitions=["PartitionName=thin Nodes=thin",
                    "PartitionName=by_qos Nodes=fat AllowQos=vip",
                    "PartitionName=by_account Nodes=fat DenyAccounts=staff"],
        settings={"AccountingStorageEnforce": "qos"}, accounting=True,
        accounts=["add qos vip", "add account staff",
                  "add user root Account=staff"])
    for barred in "by_qos", "by_account":
        job = cluster.start(
            f"-A staff -p thin,{barred} -N1 {X} --mem-per-cpu=300")
        assert job.held() == {"thin": 400}
        job.cancel()


def test_a_typed_task_count_is_the_users(shared):
    cluster = shared(ONE)
    options = f"-n1 --threads-per-core=1 {X} --mem-per-cpu=100"
    assert savail(cluster, "fit", options)["nodes"][0]["mb"] == 100
    job = cluster.start(options)
    assert job.memory() == [100]
    assert savail(cluster, "why", job.id)["sized_under"] == "requested"


def test_a_probe_leaves_no_default_of_another_partition(shared):
    cluster = shared(
        [nodes("n1", 2800, extra="Gres=gpu:4")],
        ["PartitionName=a Nodes=ALL PriorityTier=2",
         "PartitionName=b Nodes=ALL DefCpuPerGPU=8"],
        {"SchedulerParameters": "cons_avail_memory=capped"},
        gres=["NodeName=n1 Name=gpu File=gpu[0-3]"])
    job = cluster.start(f"-p a,b -n4 {X} --gpus-per-task=1 --mem-per-cpu=300")
    assert (job["Partition"], job["CPUs/Task"]) == ("a", "1")


@pytest.mark.quick
@table("memory, mb", [("--mem=1000", 1000), ("--mem-per-cpu=500", 500),
                      ("--mem=0", 32000)])
def test_a_jobs_own_figure_replaces_the_default_for_gpus(shared, select,
                                                         expect, memory, mb):
    cluster = shared(select=select, **EIGHT_GPUS)
    options = f"--gres=gpu:6 {memory}"
    foretold = savail(cluster, "fit", options)
    assert holds(cluster.start, options) == expect(REFUSED, [mb])
    assert foretold["starts"] == expect("never", "now")


def test_it_does_not_wait_for_the_default_to_be_free(shared, select, expect):
    cluster = shared(select=select, **EIGHT_GPUS)
    cluster.start("--mem=25000")
    job = cluster.submit("--gres=gpu:1 --mem=1000")
    assert job.left_waiting() == expect(True, False)
    assert savail(cluster, "why", job.id)["cause"] == expect(
        "memory-allocated", "running")


def test_observe_tells_of_a_figure_that_replaces_the_default(shared):
    cluster = shared(**{**EIGHT_GPUS, "settings": {
        "DefMemPerGPU": 10000, "SchedulerParameters": "cons_avail_observe"}})
    assert holds(cluster.submit, "--gres=gpu:6 --mem=1000") == REFUSED
    assert "admission: would be accepted" in cluster.log()


def test_a_default_for_gpus_outlasts_an_update(shared):
    job = shared(**THIN_AND_FAT).submit(
        f"-p by_gpu --gres=gpu:1 {X} --begin=now+600")
    job.update("NumTasks=2 Gres=gpu:1")
    job.update("StartTime=now")
    assert job.wait("RUNNING").held() == {"fat": 600}


def test_a_default_outlasts_a_resize_and_a_requeue(private):
    cluster = private(ONE, cgroups=True, settings={
        "DefMemPerCPU": 100, "PrologFlags": "Contain"})
    job = cluster.start(f"-n1 {X} --requeue")
    if versions.resizes_memory(cluster.site.version):
        cluster.wait_for(lambda: not cluster.run(
            f"scontrol update JobId={job.id} MinMemoryNode=500",
            check=False).returncode, "the extern step")
        cluster.wait_for(lambda: job.memory() == [500], "the resize")
        cluster.restart()
    job.control("requeue")
    job.make_eligible()
    assert job.wait("RUNNING").memory() == [1600]


@pytest.fixture(scope="module")
def federation():
    """A cluster, and the environment of a sibling that starts nothing."""
    with Cluster(ONE, accounting=True, settings={"DefMemPerCPU": 100},
                 accounts=["add cluster origin"]) as cluster:
        conf = cluster.write("origin.conf", config.slurm_conf({
            **config.BASE, **config.ACCOUNTING, **config.CLOUD,
            **config.paths(cluster.folder / "origin"),
            "ClusterName": "origin", "SlurmctldPort": ORIGIN_PORT,
            "SlurmctldPidFile": "/run/origin.pid", "DefMemPerCPU": 150,
            "SelectType": "select/cons_tres",
            "PluginDir": f"{cluster.folder}/plugins:"
                         f"{Site.load().slurm_plugin_dir}"},
            [nodes("far", extra="State=CLOUD")],
            ["PartitionName=main Nodes=ALL Default=YES State=DOWN"]))
        (cluster.folder / "origin").mkdir()
        origin = {"SLURM_CONF": str(conf)}
        cluster.start_daemon("slurmctld origin", "slurmctld -D", origin)
        cluster.wait_for_port(ORIGIN_PORT)
        cluster.wait_for(lambda: str(ORIGIN_PORT) in cluster.sacctmgr(
            "show cluster origin format=ControlPort"), "its registration")
        cluster.sacctmgr("add federation both Clusters=test,origin")
        cluster.wait_for(lambda: all("Sibling" in cluster.run(
            "scontrol show federation", env=env).stdout
            for env in (origin, None)), "the federation")
        yield cluster, origin


@pytest.mark.xdist_group("federation")
@table("options, mb", [
    (f"-n1 {X}", 16 * 150),  # the origin's default, as under cons_tres
    (f"-N1 {X} --mem-per-cpu=100", 1600),
    (f"-n1 {X} --mem-per-cpu=100", 100),
])
def test_a_sibling_takes_no_default_for_the_users(federation, options, mb):
    cluster, origin = federation
    job_id = cluster.run(
        f"sbatch --parsable --hold {options} --wrap='sleep 3600'",
        env=origin).stdout.strip()
    cluster.run(f"scontrol release {job_id}", env=origin)
    cluster.wait_for(cluster.alloc_mem, "the sibling to start it")
    held = cluster.alloc_mem()
    cluster.run(f"scancel {job_id}")
    cluster.wait_for(lambda: not cluster.alloc_mem(), "it to end")
    assert held == {"n1": mb}


def test_only_the_nodes_of_a_choice_of_features_count(shared):
    """cons_tres could start the job on the fat node, but may not use it."""
    cluster = shared([nodes("fat", 1600, 4), nodes("a", 400, 4, "Features=a"),
                      nodes("b", 400, 4, "Features=b")])
    assert cluster.start(
        f"-N1 {X} --mem-per-cpu=300 -C [a|b]").memory() == [400]
