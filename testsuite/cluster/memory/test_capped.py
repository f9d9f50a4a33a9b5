# SPDX-License-Identifier: GPL-2.0-or-later
"""Under cons_avail_memory=capped no job holds less than under cons_tres."""

import pytest

from support import REFUSED, X, holds, nodes, table

CAPPED = {"SchedulerParameters": "cons_avail_memory=capped"}
PER_GPU = "--mem-per-gpu=400"
CLUSTER = dict(
    nodes=[nodes("gpu", 1600, extra="Gres=gpu:4"),
           nodes("lean", 1000, 4, "Weight=2 Features=near"),
           nodes("rich", 2000, 4, "Weight=1"),
           nodes("tight", 900, extra="Gres=gpu:a:2,gpu:b:2"),
           nodes("typed", 4000, extra="Gres=gpu:a:2,gpu:b:2")],
    gres=["NodeName=gpu Name=gpu File=gpu[0-3]",
          "NodeName=tight,typed Name=gpu Type=a File=gpu[0-1]",
          "NodeName=tight,typed Name=gpu Type=b File=gpu[2-3]"],
    partitions=[f"PartitionName={line}" for line in [
        "gpu Nodes=gpu", "typed Nodes=typed", "tight Nodes=tight",
        "lean Nodes=lean PriorityTier=2", "rich Nodes=rich",
        "brief Nodes=rich MaxTime=1", "both Nodes=lean,rich",
        "by_gpu Nodes=gpu,tight,typed DefMemPerGPU=300",
        "per_node Nodes=lean,rich MaxMemPerNode=1500",
        "per_cpu Nodes=lean,rich MaxMemPerCPU=250"]])
pytestmark = pytest.mark.xdist_group("capped")


@pytest.fixture
def cluster(shared):
    return shared(settings=CAPPED, **CLUSTER)


@table("options, held", [
    (f"-p gpu {X} --gres=gpu:1 {PER_GPU}", [1600]),
    (f"-p gpu {X} --gpus=1 {PER_GPU}", [1600]),
    (f"-p gpu {X} -n1 --gpus-per-task=1 {PER_GPU}", [1600]),
    (f"-p typed {X} --gres=gpu:a:1 {PER_GPU}", [1600]),
    (f"-p typed {X} --gres=gpu:a:1,gpu:b:1 {PER_GPU}", [3200]),
    (f"-p typed --gres=gpu:a:2,gpu:b:1 {PER_GPU}", [1200]),
    ("-p per_node -w rich --mem=0", [2000]),
    ("-p per_cpu -w rich --mem=0", [2000]),
    (f"-p lean,rich -n1 {X} --mem-per-cpu=500", [2000]),
])
def test_what_cons_tres_starts_holds_the_same(shared, cluster, options, held):
    for each in shared(select="cons_tres", **CLUSTER), cluster:
        assert each.start(options).memory() == held


@table("options, held", [
    (f"-p gpu {X} --gres=gpu:1 --mem-per-gpu=500", [1600]),
    (f"-p tight {X} --gres=gpu:a:1 {PER_GPU}", [900]),
    (f"-p tight {X} --gres=gpu:a:2 --mem-per-gpu=500", REFUSED),
    (f"-p by_gpu -w tight {X} -G1 --mem=0", [900]),
    (f"-p tight --gres=gpu:a:2,gpu:b:2 {PER_GPU}", REFUSED),
    (f"-p both --prefer=near -n1 {X} --mem-per-cpu=500", [2000]),
    (f"-p lean,brief -t5 -n1 {X} --mem-per-cpu=500", [1000]),
])
def test_any_other_job_stays_within_its_node(cluster, options, held):
    assert holds(cluster.start, options) == held


def test_mem_zero_avoids_the_nodes_that_cons_tres_does(shared, cluster):
    options = f"-p by_gpu {X} -N2 -n5 -G5 --mem=0"
    stock = shared(select="cons_tres", **CLUSTER)
    assert cluster.allocate(options).held() == stock.allocate(options).held()


@table("options, held", [
    ("-n1 -c3 -w a1 --mem-per-cpu=900", {"a1": 2800}),
    ("-N2 -n2 -C a*1 --mem-per-cpu=900", {"a1": 2800, "a2": 2800}),
])
def test_no_job_is_left_to_cons_tres_if_that_never_starts_it(shared, options,
                                                             held):
    cluster = shared([nodes("a[1-2]", 2800, 4, "Features=a"),
                      nodes("b[1-2]", 8000, 4, "Weight=2")], settings=CAPPED)
    assert cluster.allocate(f"{options} {X}").held() == held


def test_srun_keeps_tasks_off_a_small_node(shared):
    cluster = shared([nodes("a1", 1500, 8), nodes("b1", 8000, 8)],
                     settings=CAPPED)
    job = cluster.submit(f"-N2 -n7 {X} --mem-per-cpu=1300",
                         "srun printenv SLURMD_NODENAME")
    assert sorted(job.finish().split()) == ["a1"] + ["b1"] * 6
    assert job.memory() == [1500, 8000]


def test_a_step_can_use_every_gpu(cluster):
    job = cluster.submit(f"-p gpu {X} --gres=gpu:1 {PER_GPU}",
                         "srun --gres=gpu:4 echo ran")
    assert job.finish() == "ran\n"


def test_a_job_waits_for_the_partition_where_it_is_not_capped(cluster):
    blocker = cluster.start("-p rich --mem=0")
    job = cluster.submit(f"-p lean,rich -n1 {X} --mem-per-cpu=500")
    assert job.left_waiting()
    blocker.cancel()
    assert job.wait("RUNNING").held() == {"rich": 2000}


def test_mem_zero_under_a_qos(private):
    cluster = private(
        [nodes("lean[1-2]", 1000, 4, "Weight=2"),
         nodes("rich", 2000, 8, "Weight=1")],
        settings={**CAPPED, "AccountingStorageEnforce": "limits"},
        accounting=True,
        accounts=["add qos per_node MaxTRESPerNode=mem=1500"])
    # Slurm judges the average, so cons_tres starts this one.
    job = cluster.start("-q per_node -N2 --mem=0")
    assert job.memory() == [1000, 2000]
    job.cancel()
    assert cluster.start("-q per_node --mem=0").memory() == [1000]
