# SPDX-License-Identifier: GPL-2.0-or-later
"""Each node holds memory for the tasks that really land on it."""

from support import X, nodes, table

from harness import parse

NODES = [nodes("n[1-3]"), nodes("narrow", cores=4, extra="Weight=9")]
CORES = {"n1": 16, "n2": 16, "n3": 16, "narrow": 4}
REPORT = "echo ${SLURM_TASKS_PER_NODE-none}; srun printenv SLURMD_NODENAME"


@table("options, cpus_per_task, pack_by_default", [
    ("-N3 -n7", 1, False),
    ("-N3 -n7 -m block", 1, False),
    ("-N3 -n7 -m cyclic", 1, False),
    ("-N3 -n7 -m block:cyclic", 2, False),
    ("-N3 -n7 -m block,pack", 1, False),
    ("-N3 -n7 -m block,pack", 4, False),
    ("-N3 -n7 -m plane=2", 1, False),
    ("-N3 -n10 -m plane=4", 2, False),
    ("-N2 -n5 --ntasks-per-node=4", 1, False),
    ("-n4 -m arbitrary -w ./hosts --export=ALL,SLURM_HOSTFILE=hosts",
     1, False),
    ("-N2 -n7 -w n1,narrow -m cyclic", 2, False),
    ("-N2 -n11 -w n1,narrow -m plane=3", 1, False),
    ("-N3 -n8", 1, True),
    ("-N3 -n8 -m block,nopack", 1, True),
])
def test_memory_follows_the_tasks(shared, select, expect, options,
                                  cpus_per_task, pack_by_default):
    parameters = "CR_Core_Memory" + ",CR_Pack_Nodes" * pack_by_default
    cluster = shared(NODES, select=select,
                     files={"work/hosts": "n1\nn2\nn2\nn2\n"},
                     settings={"SelectTypeParameters": parameters})
    job = cluster.submit(
        f"{options} -c{cpus_per_task} {X} --mem-per-cpu=100 -e %j.err", REPORT)
    announced, *placed = job.finish().split()
    names = job.nodes()
    # An arbitrary distribution may announce nothing.
    counts = parse.counts(announced) or [0] * len(names)
    tasks = [max(count, placed.count(name))
             for name, count in zip(names, counts, strict=True)]
    assert set(placed) <= set(names)
    assert job.memory() == expect(
        [100 * CORES[name] for name in names],
        [100 * cpus_per_task * count for count in tasks])
