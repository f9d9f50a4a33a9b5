# SPDX-License-Identifier: GPL-2.0-or-later
"""Exclusive jobs whose layout is hard to foresee still run, with their memory.

test_launches.py looks for more of their kind.
"""

from collections import Counter

import pytest

from harness import Site, versions
from support import REFUSED, X, holds, nodes, table, unless_refused

WHERE = "printenv SLURMD_NODENAME"
PACKING = {"SelectTypeParameters": "CR_Core_Memory,CR_Pack_Nodes"}
EIGHTS = [nodes("n[1-2]", 8000, 8)]
THREADED = [nodes("n1", 8000, 6), nodes("n2", 8000, 2, "ThreadsPerCore=2")]


def gpus(names, count):
    return [f"NodeName={name} Name=gpu File=gpu[0-{count - 1}]"
            for name in names]


def placed(job):
    return Counter(job.finish().split())


def test_salloc_with_a_maximum_for_each_node(shared, select):
    salloc = shared(EIGHTS, select=select).run(
        f"salloc -n3 --ntasks-per-node=2 {X} --mem-per-cpu=100 srun {WHERE}")
    assert set(salloc.stdout.split()) == {"n1", "n2"}


def test_a_node_with_none_of_the_gpus_holds_memory(shared, select, expect):
    cluster = shared([nodes("n[1-3]", 8000, 4, "Gres=gpu:2")], select=select,
                     gres=gpus(["n1", "n2", "n3"], 2))
    job = cluster.submit(f"-n8 -G1 --mem-per-gpu=500 {X}",
                         f"srun --gres=none {WHERE}")
    assert placed(job) == {"n1": 4, "n2": 4}
    assert job.memory() == expect([1000, 1000], [500, 500])


@table("parameters, limit, node_lines, options, mb", [
    ("CR_Pack_Nodes", 400, EIGHTS, "-N2 -n3", 900),
    ("CR_ONE_TASK_PER_CORE", None, THREADED, "-N2 -n6", 100),
    ("CR_LLN", None, THREADED, "-N2 -n6 --ntasks-per-core=1", 100),
])
def test_each_node_holds_its_tasks_memory(shared, parameters, limit,
                                          node_lines, options, mb):
    settings = {"SelectTypeParameters": f"CR_Core_Memory,{parameters}"}
    cluster = shared(node_lines, settings=settings | (
        {"MaxMemPerCPU": limit} if limit else {}))
    if "--ntasks-per-core" in options and \
            versions.one_task_per_core_needs_threads(cluster.site.version):
        assert unless_refused(cluster.submit, f"{options} --mem=1") == REFUSED
        return
    job = cluster.submit(f"{options} {X} --mem-per-cpu={mb} -e %j.err",
                         f"srun {WHERE}")
    tasks, held = placed(job), job.held()
    assert tasks.total() == int(options.split()[1][2:])
    assert all(held[node] >= mb * count for node, count in tasks.items())


def test_segments_of_a_block_stay_whole(shared, select, expect):
    segment, topology = "", {}
    if versions.has_block_topology(Site.load().version):
        segment = "--segment=2"
        topology = {
            "settings": {"TopologyPlugin": "topology/block"},
            "files": {"topology.conf": "BlockName=k0 Nodes=n[1-4]\n"
                      "BlockName=k1 Nodes=n[5-8]\nBlockSizes=4,8\n"}}
    cluster = shared([nodes("n[1-8]")], select=select, **topology)
    assert holds(cluster.allocate, f"-N2-4 -n6 {segment} {X} "
                 "--mem-per-cpu=1000") == expect(
        REFUSED, [2000, 2000, 1000, 1000])


def test_named_nodes_that_suffice_are_all_that_is_taken(shared, select,
                                                        expect):
    cluster = shared([nodes("a[1-4]", 2000, 8), nodes("b1", 8000, 8)],
                     select=select)
    job = unless_refused(cluster.allocate,
                         f"-w a1,b1 -n9 {X} --mem-per-cpu=900")
    assert (job if job == REFUSED else job.held()) == expect(
        REFUSED, {"a1": 1800, "b1": 6300})


def test_no_more_nodes_are_taken_than_gpus(shared, select):
    cluster = shared([nodes("a[1-2]", 2000, 8, "Gres=gpu:4"),
                      nodes("b[1-2]", 2800, 8, "Gres=gpu:4")], select=select,
                     gres=gpus(["a1", "a2", "b1", "b2"], 4))
    srun = cluster.run(f"srun -n14 -G2 {X} --mem-per-cpu=350 {WHERE}")
    assert len(set(srun.stdout.split())) == 2


def test_no_more_nodes_are_taken_than_if_shared(shared):
    cluster = shared(
        [nodes("a1", 2800, 8, "Gres=gpu:1"),
         nodes("b1", 8000, 3, "Gres=gpu:4")],
        gres=gpus(["a1"], 1) + gpus(["b1"], 4),
        settings={"SelectTypeParameters": "CR_CPU_Memory"})
    assert cluster.allocate(f"-n2 -c3 --gres=gpu:1 --mem-per-gpu=2625 {X}"
                            ).held() == {"a1": 2625}


def test_a_total_that_cannot_fill_each_node_is_in_doubt(shared):
    job = shared([nodes("n[1-3]")]).allocate(
        f"-N3 -n4 --ntasks-per-node=2 {X} --mem-per-cpu=100")
    assert job.memory() == [200] * 3


def test_a_job_with_gpus_keeps_to_its_tasks_for_each_node(shared):
    cluster = shared([nodes("n[1-3]", 2000, 4, "Gres=gpu:4")],
                     gres=gpus(["n1", "n2", "n3"], 4))
    srun = cluster.run("srun -n3 --ntasks-per-node=1 --gpus-per-task=1 "
                       f"{X} --mem-per-cpu=1900 {WHERE}")
    assert sorted(srun.stdout.split()) == ["n1", "n2", "n3"]


def test_a_feature_count_takes_only_its_part_of_the_gpus(shared, select,
                                                         expect):
    cluster = shared([nodes("n[1-2]", 2800, 4, "Gres=gpu:2 Features=a")],
                     select=select, gres=gpus(["n1", "n2"], 2))
    assert holds(cluster.allocate, f"-N2 -n2 -C a*1 -G2 {X} "
                 "--mem-per-gpu=2500") == expect(REFUSED, [2500, 2500])


@pytest.mark.parametrize("tasks, update, cpus", [(2, "NumCPUs=4", 4),
                                                 (4, "NumTasks=1", 1)])
def test_an_update_leaves_the_memory_that_srun_needs(shared, select, expect,
                                                     tasks, update, cpus):
    job = shared(EIGHTS, select=select).submit(
        f"-H -n{tasks} {X} --mem-per-cpu=500", f"srun {WHERE}")
    job.update(update)
    job.control("release")
    # Some releases still start the tasks that the job was submitted with.
    cpus = max(cpus, placed(job).total())
    assert job.memory() == expect([4000], [500 * cpus])


def test_planes_keep_to_the_tasks_that_a_capped_node_can_hold(shared):
    cluster = shared([nodes("n[1-3]", 3500, 6)], settings={
        "SchedulerParameters": "cons_avail_memory=capped"})
    salloc = cluster.run(f"salloc -N3 -n15 --ntasks-per-node=5 -m plane=3 "
                         f"{X} --mem-per-cpu=700 srun {WHERE}")
    assert Counter(salloc.stdout.split()) == {"n1": 5, "n2": 5, "n3": 5}


@pytest.mark.parametrize("per_cpu", [100, 4000])
def test_a_packing_srun_keeps_to_a_maximum_for_each_node(shared, per_cpu):
    job = shared(EIGHTS, settings=PACKING).submit(
        f"-n3 --ntasks-per-node=2 {X} --mem-per-cpu={per_cpu}",
        f"srun {WHERE} 2>/dev/null")  # it warns of --ntasks-per-node
    assert placed(job) == {"n1": 2, "n2": 1}


def test_a_packing_srun_with_a_total_of_gpus_runs(shared, select):
    cluster = shared([nodes("n[1-2]", 8000, 8, "Gres=gpu:4")], select=select,
                     settings=PACKING, gres=gpus(["n1", "n2"], 4))
    job = cluster.submit(
        f"-N2 --ntasks-per-node=1 --gpus=2 {X} --mem-per-cpu=100",
        f"srun --immediate {WHERE} 2>/dev/null")
    tasks, held = placed(job), job.held()
    assert tasks.total() == 2
    assert all(held[node] >= 100 * count for node, count in tasks.items())


def test_a_packing_srun_without_the_jobs_c_keeps_to_the_memory(shared):
    cluster = shared(EIGHTS, settings=PACKING)
    salloc = cluster.run(f"salloc -N2 -n3 -c2 {X} --mem-per-cpu=2000 "
                         f"srun {WHERE}")
    assert Counter(salloc.stdout.split()) == {"n1": 2, "n2": 1}


def test_a_small_node_leaves_srun_the_cores_for_its_tasks(shared, select,
                                                          expect):
    cluster = shared([nodes("n1", 4000, 5),
                      nodes("n2", 16000, 6, "ThreadsPerCore=2")],
                     select=select)

    def tasks(node_count):
        return Counter(cluster.run(
            f"salloc --immediate -N{node_count} -c3 {X} --mem-per-cpu=900 "
            f"srun --immediate -c3 {WHERE}", check=False).stdout.split())

    version = cluster.site.version
    on_n2 = 4 if versions.step_counts_tasks_by_threads(version) else 3
    assert tasks("2") == expect({}, {"n1": 1, "n2": on_n2})
    cluster.cancel_all()
    starts = versions.node_range_passes_over_a_small_node(version)
    assert tasks("1-2") == expect({"n2": 4} if starts else {}, {"n2": 4})


def test_tasks_that_an_update_leaves_to_srun_have_their_memory(shared):
    job = shared([nodes("n[1-3]", 3000, 5)]).submit(
        f"-H -n9 --ntasks-per-node=3 {X} --mem-per-cpu=1000", f"srun {WHERE}")
    job.update("NumTasks=5")
    job.control("release")
    tasks, held = placed(job), job.held()
    lowered = versions.update_of_n_leaves_one_nodes_tasks(
        job.cluster.site.version)
    assert tasks.total() >= (3 if lowered else 5)
    assert all(held[node] >= 1000 * count for node, count in tasks.items())


def test_a_job_that_sizing_cannot_place_runs_as_under_cons_tres(shared):
    def run(select):
        job = shared([nodes("n[1-2]", 8000, 4)], select=select).submit(
            f"-H -N2 -n5 {X} --mem-per-cpu=100", f"srun -c1 {WHERE}")
        job.update("CPUsPerTask=2")
        job.control("release")
        return job.left_waiting() or (placed(job).total(), job.memory())

    waits = versions.update_of_c_raises_cpus(Site.load().version)
    assert run("cons_avail") == run("cons_tres") == (waits or (5, [400, 400]))


def test_a_default_is_not_charged_for_miscounted_threads(shared, select,
                                                         expect):
    cluster = shared([nodes("n1", 4000, 4),
                      nodes("n2", 8000, 4, "ThreadsPerCore=2")],
                     select=select, settings={"DefMemPerCPU": 1000})
    salloc = cluster.run("salloc --immediate -N2 -n2 -c2 --threads-per-core=1 "
                         f"{X} srun {WHERE}", check=False)
    assert sorted(salloc.stdout.split()) == expect([], ["n1", "n2"])


def test_tasks_that_srun_has_left_over_find_a_cpu(shared):
    cluster = shared(
        [nodes("a[1-2]", 3900, 8, "ThreadsPerCore=2 Weight=4"),
         nodes("b1", 4000, 6)],
        settings={
            "SelectTypeParameters": "CR_Core_Memory,CR_ONE_TASK_PER_CORE"})
    srun = cluster.run(f"srun -n13 -m block,pack {X} --mem-per-cpu=390 "
                       f"{WHERE}")
    assert len(srun.stdout.split()) == 13
