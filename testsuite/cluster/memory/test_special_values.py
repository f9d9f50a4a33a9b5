# SPDX-License-Identifier: GPL-2.0-or-later
"""Zero and UNLIMITED in a memory setting mean what they do under cons_tres."""

import pytest

from support import ONE, X, holds, nodes, table

GPU_NODE = [nodes("n1", extra="Gres=gpu:2")]
GRES = ["Name=gpu File=gpu[0-1]"]
JOBS = ["-n1", f"-n1 {X}", "-n2 --mem-per-cpu=0", "--mem=0", f"--mem=0 {X}",
        "-G1", f"-G1 {X}", f"-G1 --mem-per-gpu=0 {X}", f"-G1 --mem=70 {X}"]


@pytest.mark.quick
def test_a_default_of_zero_per_cpu_takes_no_memory(shared, select):
    cluster = shared(ONE, settings={"DefMemPerCPU": 0}, select=select)
    jobs = [cluster.start("-n1") for _ in range(2)]
    assert [job.memory() for job in jobs] == [[0], [0]]


@table("cluster_keys, partition_keys", [
    ("", ""),
    ("DefMemPerCPU=0", ""),
    ("DefMemPerNode=0", ""),
    ("DefMemPerNode=500", ""),
    ("DefMemPerCPU=UNLIMITED", ""),
    ("DefMemPerCPU=100", "DefMemPerCPU=0"),
    ("DefMemPerCPU=100", "DefMemPerNode=0"),
    ("DefMemPerCPU=100", "DefMemPerNode=UNLIMITED"),
    ("DefMemPerCPU=0", "DefMemPerNode=0"),
    ("DefMemPerCPU=0 DefMemPerGPU=300", ""),
    ("DefMemPerCPU=100 DefMemPerGPU=0", ""),
    ("DefMemPerCPU=100 DefMemPerGPU=300", "DefMemPerGPU=0"),
    ("DefMemPerCPU=0 MaxMemPerCPU=0", ""),
    ("MaxMemPerNode=UNLIMITED", ""),
    ("MaxMemPerNode=1000", "MaxMemPerCPU=0"),
    ("MaxMemPerNode=1000", "MaxMemPerNode=UNLIMITED"),
])
def test_jobs_hold_what_cons_tres_gives(private, cluster_keys, partition_keys):
    def held(select):
        cluster = private(
            GPU_NODE,
            [f"PartitionName=p Nodes=n1 Default=YES {partition_keys}"],
            dict(word.split("=") for word in cluster_keys.split()), select,
            gres=GRES)
        found = {}
        for options in JOBS:
            found[options] = holds(cluster.allocate, options)
            cluster.cancel_all()
        return found

    assert held("cons_avail") == held("cons_tres")
