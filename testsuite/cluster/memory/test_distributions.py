# SPDX-License-Identifier: GPL-2.0-or-later
"""Each node holds memory for the tasks that really land on it."""

import pytest

from harness import parse, versions
from support import REFUSED, X, nodes, table, unless_refused

NODES = [nodes("n[1-3]"), nodes("narrow", cores=4, extra="Weight=9")]
CORES = {"n1": 16, "n2": 16, "n3": 16, "narrow": 4}
WHERE = "printenv SLURMD_NODENAME"
# What is held where srun lays the tasks out differently with and without -c.
IN_DOUBT = {"-N3 -n7 -m block,pack -c4": [2800] * 3,
            "-N3 -n10 -m plane=4 -c2": [1600] * 3,
            "-N2 -n7 -w n1,narrow -m cyclic -c2": [1000, 800]}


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
    ("-N2 -n7 -w n1,narrow -m cyclic", 2, False),
    ("-N2 -n11 -w n1,narrow -m plane=3", 1, False),
    ("-N3 -n8", 1, True),
    ("-N3 -n8 -m block,nopack", 1, True),
])
def test_memory_follows_the_tasks(shared, select, expect, options,
                                  cpus_per_task, pack_by_default):
    parameters = "CR_Core_Memory" + ",CR_Pack_Nodes" * pack_by_default
    cluster = shared(NODES, select=select,
                     settings={"SelectTypeParameters": parameters})
    # srun does not inherit -c from the job in every version.
    width = f"-c{cpus_per_task}" if cpus_per_task > 1 else ""
    job = cluster.submit(f"{options} {width} {X} --mem-per-cpu=100 -e %j.err",
                         f"echo $SLURM_TASKS_PER_NODE; srun {width} {WHERE}")
    announced, *placed = job.finish().split()
    names = job.nodes()
    tasks = [max(count, placed.count(name)) for name, count
             in zip(names, parse.counts(announced), strict=True)]
    assert set(placed) <= set(names)
    held = [100 * cpus_per_task * count for count in tasks]
    if "--ntasks-per-node=4" in options:  # as without --exclusive
        held = [400] * len(names)
    if not versions.srun_inherits_cpus_per_task(cluster.site.version):
        held = IN_DOUBT.get(f"{options} {width}", held)
    assert job.memory() == expect([100 * CORES[name] for name in names], held)


@pytest.mark.quick
def test_an_arbitrary_distribution_has_room_for_its_tasks(shared):
    """The controller may learn only the nodes, not each one's tasks."""
    cluster = shared(NODES, files={"work/hosts": "n1\nn2\nn2\nn2\n"})
    job = cluster.submit(
        f"-n4 -m arbitrary -w ./hosts {X} --mem-per-cpu=100",
        f"SLURM_HOSTFILE=hosts srun {WHERE}")
    assert sorted(job.finish().split()) == ["n1", "n2", "n2", "n2"]
    exact = versions.keeps_arbitrary_node_list(cluster.site.version)
    assert job.held() == {"n1": 100 if exact else 300, "n2": 300}


MIXED_THREADS = [nodes("n1", 8000, 4),
                 nodes("n2", 4000, 4, "ThreadsPerCore=2")]


@pytest.mark.quick
@table("options, step, node_lines, packs, tasks, held", [
    ("-n3 -c10", "-c10", NODES[:1], False, [1, 1, 1], [1000] * 3),
    ("-n11 -c3", "-c3", NODES[:1], False, [4, 4, 3], [1200, 1200, 900]),
    ("-N3 --ntasks-per-node=2", "", NODES[:1], True, [2] * 3, [200] * 3),
    ("-N3 --ntasks-per-node=2 -m block,pack", "", NODES[:1], False,
     [2] * 3, [200] * 3),
    ("-N2 --ntasks-per-node=2 -c2 --threads-per-core=1", "-c2",
     MIXED_THREADS, False, [2, 2], [400, 400]),
    ("-n20 --mem-per-cpu=250", "", [nodes("n1", 1000), nodes("n2", 4000)],
     False, [4, 16], [1000, 4000]),
])
def test_awkward_layouts_run_as_announced(shared, options, step, node_lines,
                                          packs, tasks, held):
    cluster = shared(node_lines, settings={
        "SelectTypeParameters": "CR_Core_Memory" + ",CR_Pack_Nodes" * packs})
    job = cluster.submit(f"{X} --mem-per-cpu=100 {options} -e %j.err",
                         f"echo $SLURM_TASKS_PER_NODE; srun {step} {WHERE}")
    announced, *placed = job.finish().split()
    assert job.memory() == held
    assert parse.counts(announced) == tasks
    assert [placed.count(name) for name in job.nodes()] == tasks


def test_a_task_cannot_span_nodes(shared):
    options = f"-N2 -n3 -c10 {X} --mem-per-cpu=100"
    assert unless_refused(shared(NODES[:1]).submit, options) == REFUSED
