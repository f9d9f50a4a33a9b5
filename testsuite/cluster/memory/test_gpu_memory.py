# SPDX-License-Identifier: GPL-2.0-or-later
"""Memory that is asked for by the GPU. Nodes have 900 MB to give."""

import pytest

from harness import versions
from harness.cgroups import PRINT_LIMIT
from support import REFUSED, X, assert_alloc_agrees, holds, nodes, table

PER_GPU = "--mem-per-gpu=400"


def gpu_nodes(names, gres="gpu:4", memory=1000):
    return nodes(names, memory, extra=f"MemSpecLimit=100 Gres={gres}")


CLUSTER = dict(
    nodes=[gpu_nodes("g[1-3]"), gpu_nodes("typed", "gpu:a:2,gpu:b:2"),
           gpu_nodes("roomy", memory=1700),
           gpu_nodes("single", "gpu:1", 4000),
           gpu_nodes("tight", memory=500), gpu_nodes("twin", "gpu:2", 4000)],
    gres=["NodeName=g[1-3],roomy,tight Name=gpu File=gpu[0-3]",
          "NodeName=typed Name=gpu Type=a File=gpu[0-1]",
          "NodeName=typed Name=gpu Type=b File=gpu[2-3]",
          "NodeName=single Name=gpu File=gpu0",
          "NodeName=twin Name=gpu File=gpu[0-1]"],
    partitions=[f"PartitionName={line}" for line in [
        "one Nodes=g1", "two Nodes=g[1-2]", "three Nodes=g[1-3]",
        "typed Nodes=typed", "roomy Nodes=roomy", "mixed Nodes=g1,roomy",
        "uneven Nodes=g1,single", "whole Nodes=g1 OverSubscribe=EXCLUSIVE",
        "crossed Nodes=tight,twin", "default200 Nodes=g1 DefMemPerGPU=200",
        "default400 Nodes=g[1-2] DefMemPerGPU=400"]])


@pytest.fixture
def cluster(shared, select):
    return shared(select=select, **CLUSTER)


def amounts(cluster, options):
    """Which of two equal nodes holds more is Slurm's choice."""
    held = holds(cluster.allocate, options)
    return held if held == REFUSED else sorted(held, reverse=True)


@table("partition, options, cons_tres, cons_avail", [
    ("typed", f"{X} --gres=gpu:a:1", [1600], [400]),
    ("typed", "--gres=gpu:a:2,gpu:b:2", [1600], REFUSED),
    ("typed", "--gres=gpu:a:1,gpu:b:1", [800], [800]),
    ("one", f"{X} --gres=gpu:1", REFUSED, [400]),
    ("one", f"{X} --gpus=2", REFUSED, [800]),
    ("one", f"{X} -n2 --gpus-per-task=1", REFUSED, [800]),
    ("one", f"{X} --gres=gpu:3", REFUSED, REFUSED),
    ("one", "--gres=gpu:2", [800], [800]),
    ("whole", "--gres=gpu:1", REFUSED, [400]),
    ("roomy", f"{X} --gres=gpu:1", [1600], [400]),
    ("two", f"{X} -N2 --gpus-per-node=2", REFUSED, [800, 800]),
    ("two", "--gpus=4", [1200, 400], [800, 800]),
    ("two", f"{X} --gpus=4", REFUSED, [800, 800]),
    ("two", "--gpus=3", [800, 400], [800, 400]),
    ("two", f"{X} --gpus=3", REFUSED, [800, 400]),
    ("two", "--gpus=5", REFUSED, REFUSED),
    ("three", "--gpus=5", [1200, 400, 400], [800, 800, 400]),
    ("mixed", "--gpus=6", [1600, 800], [1600, 800]),
    ("mixed", f"{X} --gpus=6", REFUSED, [1600, 800]),
    ("mixed", "--gpus=7", REFUSED, REFUSED),
    ("uneven", "--gpus=3", [800, 400], [800, 400]),
    ("uneven", f"{X} --gpus=3", REFUSED, [800, 400]),
    ("crossed", f"{X} --gpus=3", REFUSED, [800, 400]),
    ("crossed", f"{X} -n3 --gpus-per-task=1", REFUSED, [800, 400]),
    ("crossed", f"{X} --gpus=4", REFUSED, REFUSED),
])
def test_own_request(cluster, expect, partition, options, cons_tres,
                     cons_avail):
    held = amounts(cluster, f"-p {partition} {options} {PER_GPU}")
    assert held == expect(cons_tres, cons_avail)
    assert cluster.select == "cons_tres" or all(
        memory <= int(cluster.node(name)["RealMemory"]) - 100
        for name, memory in cluster.alloc_mem().items())


@pytest.mark.quick
def test_a_gpu_for_each_task(cluster, select):
    held = amounts(cluster, f"-p two -n4 --gpus-per-task=1 {PER_GPU}")
    overfills = select == "cons_tres" and (
        versions.overfills_a_node_with_gpus_per_task(cluster.site.version))
    assert held == ([1200, 400] if overfills else [800, 800])


def test_srun_puts_the_tasks_where_their_memory_is(private):
    cluster = private(select="cons_avail", **CLUSTER)
    job = cluster.start(f"-p crossed -N2 -n3 --gpus-per-task=1 {X} {PER_GPU}")
    for _ in "before", "after":
        assert job.held() == {"tight": 400, "twin": 800}
        assert job["NumCPUs"] == "32"
        step = cluster.run(f"srun --jobid={job.id} -n3 --gpus-per-task=1 "
                           "printenv SLURMD_NODENAME")
        assert sorted(step.stdout.split()) == ["tight", "twin", "twin"]
        cluster.restart()
    assert cluster.submit("-p crossed -w tight --mem=1").left_waiting()


@pytest.mark.parametrize("node_range", ["", "-N1-2"])
def test_a_task_for_each_node_is_placed_alike_when_exclusive(shared,
                                                             node_range):
    """Releases differ in whether such a job may take a second node."""
    cluster = shared(select="cons_avail", **CLUSTER)
    outcomes = []
    for sharing in "", X:
        outcomes.append(holds(
            cluster.start, f"-p two {node_range} --ntasks-per-node=1 "
                           f"--gpus=4 {PER_GPU} {sharing}"))
        cluster.cancel_all()
    version = cluster.site.version
    one_task = versions.ntasks_per_node_fixes_task_count(version) or (
        not node_range and versions.task_count_limits_nodes(version))
    assert outcomes == [REFUSED if one_task else [800, 800]] * 2


def test_more_tasks_than_ntasks_per_gpu_gives(cluster, expect):
    job = cluster.submit(
        f"-p two -n8 --gpus=2 --ntasks-per-gpu=2 {X} --mem-per-cpu=50",
        "srun true")
    assert job.wait("COMPLETED").memory() == expect([800, 800], [200, 200])


@table("partition, options, cons_tres, cons_avail", [
    ("default200", f"{X} --gres=gpu:1", [800], [800]),
    ("default200", f"{X} --gres=gpu:1 --mem-per-gpu=100", [400], [100]),
    ("default400", f"{X} --gres=gpu:1", REFUSED, [900]),
    ("default400", f"{X} --gres=gpu:1 --mem=500", REFUSED, [500]),
    ("default400", "--gres=gpu:1", [400], [400]),
    ("default400", "--gres=gpu:3", REFUSED, REFUSED),
    ("default400", "--gpus=4", [1200, 400], [800, 800]),
])
def test_site_default(cluster, expect, partition, options, cons_tres,
                      cons_avail):
    held = amounts(cluster, f"-p {partition} {options}")
    assert held == expect(cons_tres, cons_avail)


def test_an_exclusive_job_still_gets_every_gpu(cluster):
    job = cluster.allocate(f"-p roomy {X} --gres=gpu:1 {PER_GPU}")
    assert "IDX:0-3" in job.shares()[0].gres


@pytest.mark.quick
def test_memory_in_use_counts(cluster, expect):
    resident = cluster.allocate("-p typed --mem=300")
    job = cluster.submit(f"-p typed --gres=gpu:a:1,gpu:b:1 {PER_GPU}")
    assert job.left_waiting() == expect(False, True)
    resident.cancel()
    assert job.wait("RUNNING").memory() == [800]


@table("partition, options, held", [("one", PER_GPU, [400]),
                                    ("default400", "", [900])])
def test_requeue(shared, partition, options, held):
    cluster = shared(select="cons_avail", **CLUSTER)
    job = cluster.start(f"-p {partition} {X} --gres=gpu:1 {options}")
    request = job.fields().get("MemPerTres")
    job.control("requeue")
    job.make_eligible()
    assert job.wait("RUNNING").memory() == held
    assert job.fields().get("MemPerTres") == request
    assert_alloc_agrees(job)


@pytest.mark.quick
def test_steps(private, select, expect):
    cluster = private([nodes("n1", 2000, extra="Gres=gpu:4")], select=select,
                      gres=["Name=gpu File=gpu[0-3]"], cgroups=True,
                      files={"limit": f"#!/bin/sh\n{PRINT_LIMIT}\n"})
    limit = cluster.folder / "limit"
    options = f"-n1 {X} --gres=gpu:2 {PER_GPU}"
    whole = expect("1600", "800")
    job = cluster.submit(options, f"set -e; {limit}; srun -I10 {limit}; "
                         f"srun -I10 --exact --gres=gpu:1 {limit}")
    assert job.finish().split() == [whole, "800", "400"]
    direct = cluster.run(f"srun -Q {options} {limit}", timeout=20)
    assert direct.stdout.split() == ["800"]


def test_a_default_per_gpu_is_not_forecast_as_all_memory(private, select):
    cluster = private(
        [gpu_nodes("g[1-2]")], ["PartitionName=p Nodes=ALL DefMemPerGPU=400"],
        {"DefMemPerCPU": 10}, select, gres=["Name=gpu File=gpu[0-3]"])
    cluster.start("-p p -w g1 --mem=100 -t60")
    assert cluster.forecast("-p p --gres=gpu:1 -t5") == ["g1"]
