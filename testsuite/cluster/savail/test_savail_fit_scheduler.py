# SPDX-License-Identifier: GPL-2.0-or-later
"""savail fit goes by the scheduler where sbatch --test-only differs."""

import re

import pytest

from harness import Site, versions
from support import X, components, nodes, preemption, table, tiers
from support.readings import publish, reading
from tools import fits

VERSION = Site.load().version
MIXED = [nodes("a[1-3]", 8000, 4, "Features=a"),
         nodes("b[1-3]", 4000, 8, "Features=b")]
PARTITIONS = ["PartitionName=main Nodes=ALL Default=YES",
              "PartitionName=lean Nodes=ALL MaxMemPerCPU=1000",
              "PartitionName=wide Nodes=ALL MinNodes=2",
              "PartitionName=only_a Nodes=a[1-3] PriorityTier=2",
              "PartitionName=whole Nodes=ALL OverSubscribe=EXCLUSIVE "
              "MaxCPUsPerNode=6"]
SOCKETS = {"SelectTypeParameters": "CR_Socket_Memory", "DefMemPerCPU": 100}


@pytest.fixture
def cluster(shared):
    return shared(MIXED, PARTITIONS, {"DefMemPerCPU": 100})


def agreed(cluster, options):
    """fit's answer, once a real submission has fared as it says."""
    answer = fits.ask(cluster, f"fit {options}")
    job = fits.submit(cluster, options)
    assert fits.foretold(answer) == fits.fate(job), answer["summary"]
    if fits.fate(job) == "runs":
        assert job.held() == fits.held(answer)
    cluster.cancel_all()
    return answer


@pytest.mark.parametrize("options", [
    "-N2 -C b*2", "-N2 -C [a*1&b*1]", "-N1-4 -C b*2",
    "-N3 -C [b|a] --mem=5000", "-N2 -w b2",
    "-N2-4 -w a3,b1", "-N2-6 -n21 -w a1,b2,b3 --mem=100",
    "-N3 --contiguous -w a2,b1", "-p wide", "-p wide -w b2", "-p wide -N1",
    "-p whole -w b1", "-p lean -N2 -C a*2 --mem-per-cpu=2000",
    "-n37", f"{X} -n2 --ntasks-per-node=8 --mem-per-cpu=1500"])
def test_a_submission_fares_as_foretold(cluster, options):
    agreed(cluster, options)


@pytest.mark.parametrize("options", [
    "-n1 --ntasks-per-node=3 --mem=100",
    "-p lean -w b1 -n2 --ntasks-per-node=3 --mem-per-cpu=1100"])
def test_fewer_tasks_than_a_node_is_to_have(cluster, options):
    answer = fits.ask(cluster, f"fit {options}")
    job = fits.submit(cluster, options)
    assert fits.foretold(answer) == fits.fate(job)
    if answer["exact"]:
        assert job.held() == fits.held(answer)


def test_a_count_that_only_one_of_its_partitions_meets(cluster):
    options = "-p only_a,main -N2 -C b*2"
    answer = fits.ask(cluster, f"fit {options}")
    assert (answer["starts"], answer["partition"]) == ("now", "main")
    assert cluster.start(options).held() == fits.held(answer)


def test_a_busy_neighbour_of_a_named_node_is_passed_over(cluster):
    cluster.start(f"{X} -w b3")
    answer = fits.ask(cluster, "fit -N2 -w b2")
    assert answer["starts"] == "now"
    assert cluster.start("-N2 -w b2").held() == fits.held(answer)


def test_the_nodes_are_those_of_its_reservation(private):
    cluster = private([nodes("n[1-4]")], settings={"DefMemPerCPU": 100})
    cluster.run("scontrol create reservation=r Nodes=n2,n4 Users=root "
                "StartTime=now Duration=60")
    agreed(cluster, "-N2 -w n4 --reservation=r")
    agreed(cluster, "-N2 -w n3")


@table("stuck, words, cured", [
    ("-N2 -n4 -C a*2", "all 4 tasks", "-N2 --ntasks-per-node=2 -C a*2"),
    ("-N1 -n2 -C b*1", "all 2 tasks", "-N1 -n2 -C b"),
    (f"{X} -N1 -n12 -c2 --overcommit", "--overcommit", f"{X} -N1"),
    ("-p lean -N1-3 --ntasks-per-node=2 --mem-per-cpu=2000", "one number",
     "-p lean -N3 --ntasks-per-node=2 --mem-per-cpu=2000"),
])
def test_a_job_whose_tasks_cannot_be_dealt(cluster, stuck, words, cured):
    answer = fits.ask(cluster, f"fit {stuck}")
    job = fits.submit(cluster, stuck)
    if not versions.dealing_tasks_can_fail(VERSION):
        assert fits.foretold(answer) == fits.fate(job) == "runs"
        return
    assert (answer["starts"], answer["accepted"]) == ("never", True)
    assert job.left_waiting()
    assert words in answer["summary"]
    assert words in fits.ask(cluster, f"why {job.id}")["summary"]
    cluster.cancel_all()
    assert fits.ask(cluster, f"fit {cured}")["starts"] == "now"
    cluster.start(cured)


def test_mem_per_gpu_is_checked_as_the_default(shared):
    cluster = shared([nodes("g1", 4000, 8, "Gres=gpu:2")],
                     gres=["NodeName=g1 Name=gpu File=gpu[0-1]"],
                     settings={"MaxMemPerNode": 3000})
    options = "--gres=gpu:1 --mem-per-gpu=500"
    answer, job = fits.ask(cluster, f"fit {options}"), cluster.submit(options)
    cluster.wait_for(lambda: job["Reason"] == "MaxMemPerLimit", "its reason")
    assert (answer["starts"], answer["accepted"]) == ("never", True)
    for each in answer, fits.ask(cluster, f"why {job.id}"):
        assert "in place of --mem-per-gpu" in each["summary"]
    cluster.start("--gres=gpu:1 --mem=3000")


def test_the_cores_that_binding_to_a_gpu_takes(shared):
    cluster = shared(
        ["NodeName=g1 Sockets=1 CoresPerSocket=6 ThreadsPerCore=1 "
         "RealMemory=4000 Gres=gpu:2"],
        gres=["NodeName=g1 Name=gpu File=gpu[0-1] Cores=0-5"])
    assert agreed(cluster, "-N1 -c3 --gpus-per-node=1 --mem-per-cpu=600 "
                  "--gres-flags=enforce-binding")["exact"]


def test_whole_sockets_beside_a_specialized_core(shared):
    cluster = shared(["NodeName=n1 Sockets=4 CoresPerSocket=2 "
                      "ThreadsPerCore=2 RealMemory=2800 CoreSpecCount=1"],
                     settings=SOCKETS)
    assert agreed(cluster, "-c2 --mem-per-cpu=500")["starts"] == "now"


def test_the_most_tasks_that_slurm_finds_nodes_for(shared):
    cluster = shared(
        ["NodeName=n[1-4] Sockets=1 CoresPerSocket=4 ThreadsPerCore=2 "
         "RealMemory=2800"],
        ["PartitionName=main Nodes=ALL Default=YES MaxCPUsPerNode=7"], SOCKETS)
    answer = agreed(cluster, "-N4 -n15")
    tasks = int(re.search(r"--ntasks=(\d+) or fewer", answer["summary"])[1])
    assert fits.submit(cluster, f"-N4 -n{tasks}")
    assert not fits.submit(cluster, f"-N4 -n{tasks + 1}")


def test_specialized_cores_and_max_cpus_per_node(private):
    cluster = private(
        [nodes("n1", cores=4, extra="CoreSpecCount=1")],
        ["PartitionName=main Nodes=ALL Default=YES MaxCPUsPerNode=3"],
        {"DefMemPerCPU": 100})
    agreed(cluster, "-n1")
    agreed(cluster, "-c3")


def test_slurm_tries_no_other_nodes_for_the_memory_of_sockets(private):
    cluster = private(
        ["NodeName=n[1-3] Sockets=1 CoresPerSocket=4 ThreadsPerCore=4 "
         "RealMemory=2800"],
        settings=SOCKETS | {
            "SelectTypeParameters": "CR_Socket_Memory,CR_ONE_TASK_PER_CORE"})
    publish(cluster, reading(lost=1400), "n2")
    answer = agreed(cluster, "-N2 -c3")
    assert answer["cause"] == "memory-lost"
    assert "16 CPUs on n2, which come to 1600 MB" in answer["summary"]
    assert agreed(cluster, "-N2 -c3 --mem=300")["starts"] == "now"


def test_a_full_partition_does_not_hide_an_idle_one(cluster):
    cluster.start(f"-N3 -p only_a {X}")
    answer = fits.ask(cluster, "fit -p only_a,main")
    assert (answer["starts"], answer["partition"]) == ("now", "main")
    assert cluster.start("-p only_a,main")["Partition"] == "main"


@pytest.mark.parametrize("options", [
    "--prefer=b --mem=0", "--prefer=a -N4", "--prefer=b --mem=5000"])
def test_preferred_features(cluster, options):
    assert "--prefer" not in agreed(cluster, options)["not_weighed"]


def test_the_memory_of_a_later_component_reaches_the_first(cluster):
    answer = fits.ask(cluster, "fit -n1 : -n2 --mem=2000")
    jobs = components(cluster, "-n1", "-n2 --mem=2000")
    assert [node["mb"] for node in answer["nodes"]] == [
        mb for job in jobs for mb in job.wait("RUNNING").memory()]


def test_the_cpus_of_other_jobs_are_not_dealt(cluster):
    cluster.start("-w b1 -n6")
    agreed(cluster, "-N2 -n10 -w b1,b2")


def test_backfills_plan_in_another_partition(cluster):
    cluster.start("-p only_a -w a1 -n4 -t 60")
    ahead = cluster.submit(f"-p only_a -N3 {X} -t 60")
    cluster.wait_for(lambda: ahead.fields().get("SchedNodeList") == "a[1-3]",
                     "backfill's plan")
    answer = fits.ask(cluster, "fit -w a2 -t 120")
    assert (answer["starts"], answer["cause"]) == ("later", "priority")
    assert f"job {ahead.id}" in answer["summary"]
    assert cluster.submit("-w a2 -t 120").left_waiting()


@table("topology, options", [
    ("", "-N3 --contiguous"),
    ("SwitchName=a Nodes=n[1-3]\nSwitchName=b Nodes=n[4-5]\n", "-N3")])
def test_a_drained_node_parts_the_others(private, topology, options):
    cluster = private(
        [nodes("n[1-5]")], files={"topology.conf": topology},
        settings={"TopologyPlugin": "topology/tree"} if topology else {})
    cluster.run("scontrol update NodeName=n3 State=DRAIN Reason=test")
    answer, job = fits.ask(cluster, f"fit {options}"), cluster.submit(options)
    assert (answer["starts"], answer["accepted"]) == ("later", True)
    assert "in service" in answer["summary"] and job.left_waiting()
    cluster.run("scontrol update NodeName=n3 State=RESUME")
    job.wait("RUNNING")


def test_memory_that_a_suspended_job_would_keep(private):
    cluster = private([nodes("n1", 1000)], tiers("OverSubscribe=FORCE:1"),
                      preemption("partition_prio", "SUSPEND,GANG"))
    cluster.start("-p lo -c16 --mem=600")
    assert agreed(cluster, "-p hi --mem=600")["cause"] == "memory-allocated"


def test_one_partitions_limit_can_refuse_for_all(private):
    cluster = private(
        [nodes("n[1-2]")], [PARTITIONS[0], "PartitionName=short Nodes=ALL "
                            "MaxTime=10"], {"EnforcePartLimits": "ALL"})
    answer = agreed(cluster, "-p main,short -t 20")
    assert not answer["accepted"] and "MaxTime" in answer["summary"]


def test_limits_count_the_nodes_that_slurm_chooses(private):
    cluster = private(
        [nodes("n[1-4]", cores=4)], accounting=True,
        settings={"AccountingStorageEnforce": "limits", "DefMemPerCPU": 100},
        accounts=["add qos one MaxTRESPerJob=node=1",
                  "add qos two MaxTRESPerUser=node=2",
                  "add qos six MaxTRESPerUser=cpu=6",
                  "add qos brief MaxWall=30", "add account lab",
                  "add user daemon account=lab qos=normal,one,two,six,brief"])

    def waits(options, reason):
        answer = fits.ask(cluster, f"fit {options}", "daemon")
        assert answer["starts"] != "now" and answer["cause"] == "limit"
        job = cluster.submit(options, user="daemon")
        cluster.wait_for(lambda: job["Reason"] == reason, reason)

    answer = fits.ask(cluster, "fit -q one -N1-4", "daemon")
    assert cluster.start("-q one -N1-4", user="daemon").held() == \
        fits.held(answer)
    cluster.cancel_all()
    waits("-q six -N1-4 -c2", "QOSMaxCpuPerUserLimit")
    waits("-q brief -t 60 --time-min=10", "QOSMaxWallDurationPerJobLimit")
    cluster.cancel_all()
    cluster.start("-q two -N2 -n8", user="daemon")
    cluster.start("-q normal", user="daemon")
    waits("-q two", "QOSMaxNodePerUserLimit")


def test_time_min_fits_before_a_reservation(private):
    cluster = private([nodes("n1")])
    cluster.run("scontrol create reservation=r Nodes=n1 Users=daemon "
                "StartTime=now+2hours Duration=600")
    assert fits.ask(cluster, "fit -t 300")["starts"] == "later"
    assert fits.ask(cluster, "fit -t 300 --time-min=30")["starts"] == "now"
    cluster.start("-t 300 --time-min=30")


if versions.has_block_topology(VERSION):
    @pytest.mark.parametrize("options", [
        "-N2 -w n2", "-N2 -w n1 --segment=1", "-n12 -w n2,n4"])
    def test_nodes_beyond_a_nodelist_among_blocks(shared, options):
        cluster = shared(
            [nodes("n[1-4]", cores=4)],
            settings={"TopologyPlugin": "topology/block", "DefMemPerCPU": 100},
            files={"topology.conf": "BlockName=a Nodes=n[1-2]\n"
                   "BlockName=b Nodes=n[3-4]\nBlockSizes=2,4\n"})
        agreed(cluster, options)
