# SPDX-License-Identifier: GPL-2.0-or-later
"""Floor 1: with --exclusive a job holds what it holds without."""

import json

import pytest

from harness import Site, parse, versions
from support import X, assert_untouched, components, nodes, table

THREADS = [nodes("n1", 2800, 8, "ThreadsPerCore=2")]
SOCKETS = ["NodeName=n1 Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 "
           "RealMemory=2800"]
THIN_AND_FAT = [nodes("fat", 2800, 2, "ThreadsPerCore=2 Weight=2"),
                nodes("thin", 400, 2, "ThreadsPerCore=2 Weight=1")]


def held(cluster, options):
    job = cluster.allocate(options)
    memory = job.held()
    job.cancel()
    return memory


def savail(cluster, command, words):
    return json.loads(
        cluster.run(f"savail {command} --json {words}", check=False).stdout)


def foretold(cluster, options):
    return {node["name"]: node["mb"]
            for node in savail(cluster, "fit", options)["nodes"]}


@pytest.mark.quick
@table("parameters, options, mb", [
    ("CR_Core_Memory", "-n1 --mem-per-cpu=100", 200),
    ("CR_Core_Memory", "-n3 --mem-per-cpu=100", 400),
    ("CR_Core_Memory", "-n4 --ntasks-per-core=1 --mem-per-cpu=50", 400),
    ("CR_Core_Memory", "-n1 -c3 --mem-per-cpu=90", 360),
    ("CR_Core_Memory", "-n2 --threads-per-core=1 --mem-per-cpu=100", 200),
    ("CR_Core_Memory,CR_ONE_TASK_PER_CORE", "-n3 --mem-per-cpu=100", 600),
    ("CR_CPU_Memory", "-n3 --mem-per-cpu=100", 300),
    ("CR_Socket_Memory", "-n1 --mem-per-cpu=100", 800),
    ("CR_Socket_Memory", "-n3 --mem-per-cpu=100", 1600),
    ("CR_Socket_Memory", "-n2 -c2 --mem-per-cpu=100", 800),
    ("CR_Socket_Memory", "-n3 -m block:block --mem-per-cpu=100", 800),
    ("CR_Socket_Memory,CR_CORE_DEFAULT_DIST_BLOCK", "-n3 --mem-per-cpu=100",
     800),
])
def test_whole_cores_and_sockets(shared, parameters, options, mb):
    cluster = shared(SOCKETS, settings={"SelectTypeParameters": parameters})
    assert held(cluster, options) == {"n1": mb}
    assert held(cluster, f"{options} {X}") == {"n1": mb}
    assert foretold(cluster, f"{options} {X}") == {"n1": mb}


def test_the_cpus_of_more_tasks_per_node_than_there_are_tasks(shared):
    """Some releases give a shared job all six."""
    cluster = shared(SOCKETS,
                     settings={"SelectTypeParameters": "CR_CPU_Memory"})
    options = "-n2 --ntasks-per-node=6 --mem-per-cpu=100"
    assert 200 <= held(cluster, options)["n1"] <= \
        held(cluster, f"{options} {X}")["n1"] <= 600


def test_a_socket_with_a_specialized_core(shared):
    cluster = shared([f"{SOCKETS[0]} CoreSpecCount=1"], settings={
        "SelectTypeParameters": "CR_Socket_Memory"})
    options = "-n7 --mem-per-cpu=100"
    assert held(cluster, f"{options} {X}") == {"n1": 1600}
    assert held(cluster, options)["n1"] <= 1600


def test_a_partitions_own_unit(shared):
    cluster = shared(SOCKETS, ["PartitionName=main Nodes=ALL Default=YES "
                               "SelectTypeParameters=CR_Socket_Memory"])
    assert held(cluster, f"-n1 {X} --mem-per-cpu=100") == {"n1": 800}


def test_strict_is_the_formula_alone(shared):
    cluster = shared(THREADS, settings={
        "SchedulerParameters": "cons_avail_memory=strict"})
    assert held(cluster, f"-n1 {X} --mem-per-cpu=100") == {"n1": 100}


@pytest.mark.parametrize("exclusive", ["", X])
def test_a_job_that_uses_its_whole_core_lives(shared, exclusive):
    job = shared(THREADS, cgroups=True).submit(
        f"-n1 -c3 {exclusive} --mem-per-cpu=90",
        "dd if=/dev/zero of=/dev/null bs=320M count=1 status=none; echo $?")
    assert job.wait("COMPLETED", "OUT_OF_MEMORY").output() == "0\n"


@table("options, expected", [
    ("-n1 --mem-per-cpu=2500", {"n1": 2800}),
    ("-n3 --mem-per-cpu=900", {"n1": 2800}),
    ("-N2 -n4 --ntasks-per-core=1 --mem-per-cpu=1000",
     {"n1": 2800, "n2": 2800}),
])
def test_the_rounding_refuses_and_spreads_no_job(shared, options, expected):
    cluster = shared([nodes("n[1-3]", 2800, 8, "ThreadsPerCore=2")])
    assert held(cluster, f"{options} {X}") == expected


def test_an_idle_node_with_room_is_preferred_but_not_waited_for(shared):
    cluster, options = shared(THIN_AND_FAT), f"-n1 {X} --mem-per-cpu=300"
    assert foretold(cluster, options) == {"fat": 600}
    waiting = cluster.submit(f"{options} --hold")
    [previewed] = savail(cluster, "preview", "")["jobs"]
    assert previewed["mb"]["requested"] == 600
    waiting.cancel()

    first = cluster.start(options)
    assert foretold(cluster, options) == {"thin": 400}
    second = cluster.start(options)
    assert (first.held(), second.held()) == ({"fat": 600}, {"thin": 400})
    assert [savail(cluster, "why", job.id)["nodes"][0]["derivation"]
            for job in (first, second)] == [
        "300 MB x 2 CPUs for 1 task, in whole cores",
        "300 MB x 2 CPUs for 1 task, in whole cores, as far as the node and "
        "the limits had room"]


@pytest.fixture
def limited(shared):
    return shared(
        [nodes("n[1-2]", 2800, 8, "ThreadsPerCore=2")],
        settings={"AccountingStorageEnforce": "limits"}, accounting=True,
        accounts=["add qos per_job MaxTRESPerJob=mem=150",
                  "add qos per_node MaxTRESPerNode=mem=150",
                  "add qos per_user MaxTRESPerUser=mem=300"])


@table("options, expected", [
    ("-q per_job -n1", [150]),
    ("-q per_node -N2 -n2", [150, 150]),
    ("-q per_user -n1", [200]),
    ("-q per_user -N2 -n2", [150, 150]),
])
def test_the_rounding_gives_way_to_a_limit(limited, options, expected):
    options += f" {X} --mem-per-cpu=100"
    assert list(foretold(limited, options).values()) == expected
    job = limited.start(options)
    assert job.memory() == expected
    assert savail(limited, "why", job.id)["sized_under"] == "requested"


def test_the_rounding_takes_what_other_jobs_leave_of_a_limit(limited):
    first, second = (limited.start(f"-q per_user -n1 {X} --mem-per-cpu={mb}")
                     for mb in (90, 100))
    assert (first.memory(), second.memory()) == ([180], [120])


def test_the_rounding_leaves_a_later_component_its_part(limited):
    parts = components(
        limited, *[f"-q per_user -n1 {X} --mem-per-cpu=140"] * 2)
    memory = [part.wait("RUNNING").memory() for part in parts]
    assert memory == [[160], [140]]
    assert_untouched(*parts)


def test_the_cpus_of_a_default_for_gpus_by_the_socket_refuse_no_job(shared):
    cluster = shared(
        ["NodeName=n1 Sockets=2 CoresPerSocket=4 RealMemory=2000 Gres=gpu:4"],
        gres=["NodeName=n1 Name=gpu File=gpu[0-1] Cores=0-3",
              "NodeName=n1 Name=gpu File=gpu[2-3] Cores=4-7"],
        settings={"DefCpuPerGPU": 2})
    options = "-N1 -n2 --sockets-per-node=1 --gpus-per-socket=2 --mem-per-cpu"
    assert held(cluster, f"{options}=600 {X}") == {"n1": 2000}
    assert held(cluster, f"{options}=100 {X}") == {"n1": 400}


def test_a_search_for_room_that_fails_loses_no_start(shared):
    segment, topology = "", {}
    if versions.has_block_topology(Site.load().version):
        segment = "--segment=1"
        topology = {"settings": {"TopologyPlugin": "topology/block"},
                    "files": {"topology.conf": "BlockName=a Nodes=a[1-4]\n"
                              "BlockName=b Nodes=b[1-4]\nBlockSizes=4,8\n"}}
    cluster = shared([nodes("a[1-4]", 16000, 2, "ThreadsPerCore=2"),
                      nodes("b[1-4]", 2800, 2, "ThreadsPerCore=2")],
                     **topology)
    assert held(cluster, f"-n4 --ntasks-per-core=1 -w b2 {segment} {X} "
                "--mem-per-cpu=900")["b2"] == 2800


def test_observe_counts_the_rounding(shared):
    cluster = shared(THREADS,
                     settings={"SchedulerParameters": "cons_avail_observe"})
    job = cluster.start(f"-n1 {X} --mem-per-cpu=100")
    assert parse.tres_memory(job.allocated_tres()) == 1600
    assert f"JobId={job.id} memory: would hold 200 MB instead of 1600 MB" \
        in cluster.log()


def test_tasks_land_where_their_memory_is_with_one_thread_a_core(shared):
    cluster = shared([nodes("a", 2700, 4, "ThreadsPerCore=2"),
                      nodes("b", 3900, 4)])
    job = cluster.submit(f"-n5 {X} --threads-per-core=1 --mem-per-cpu=910 "
                         "-e %j.err", "srun printenv SLURMD_NODENAME")
    placed = job.finish().split()
    assert len(placed) == 5
    assert all(mb >= 910 * placed.count(node)
               for node, mb in job.held().items())
