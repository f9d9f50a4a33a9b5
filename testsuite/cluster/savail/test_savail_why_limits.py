# SPDX-License-Identifier: GPL-2.0-or-later
"""savail why gives a limit's figures, and advice that starts the job."""

import json
import re

import pytest

from harness import Site, versions
from support import X, nodes, table

NODES = [nodes("n[1-2]", 32000, 8), nodes("ht", 16000, 4, "ThreadsPerCore=2"),
         nodes("wide", 32000, 16)]
PARTITIONS = [
    "PartitionName=DEFAULT Nodes=n[1-2]",
    "PartitionName=main Default=YES",
    "PartitionName=pernode MaxMemPerNode=16000",
    "PartitionName=percpu MaxMemPerCPU=2000",
    "PartitionName=short MaxTime=30 MaxNodes=1",
    "PartitionName=withqos QOS=job",
    "PartitionName=billed TRESBillingWeights=CPU=2,Mem=1G",
    "PartitionName=mixed Nodes=n1,wide",
    "PartitionName=threads Nodes=ht"]
ACCOUNTS = [
    "add qos user MaxTRESPerUser=mem=6000",
    "add qos job MaxTRESPerJob=cpu=4",
    "add qos twelve MaxTRESPerJob=cpu=12",
    "add qos over MaxTRESPerJob=cpu=6 Flags=OverPartQOS,PartitionTimeLimit",
    "add qos node MaxTRESPerNode=mem=3000",
    "add qos least MinTRESPerJob=cpu=2",
    "add qos bill MaxTRESPerJob=billing=10",
    "add qos wall MaxWall=60",
    "add qos minutes MaxTRESMinsPerJob=cpu=100",
    "add qos running GrpTRESRunMins=cpu=1000",
    "add qos budget GrpTRESMins=cpu=100",
    "add qos one MaxJobsPerUser=1",
    "add qos account MaxTRESPerAccount=cpu=4",
    "add qos roomy GrpTRES=cpu=100",
    "add qos double LimitFactor=2",
    "add account dept GrpTRES=cpu=6",
    "add account lab,other Parent=dept",
    "add account single MaxJobs=1",
    "add user daemon Account=root,lab,single DefaultAccount=root",
    "add user root Account=other"]
SETTINGS = {"AccountingStorageEnforce": "limits,safe", "DefMemPerCPU": 100,
            "PrivateData": "usage"}
FIGURES = ("name", "owner", "owner_name", "limit", "needed", "used", "never")


@pytest.fixture
def cluster(shared):
    return shared(NODES, PARTITIONS, SETTINGS, accounting=True,
                  accounts=ACCOUNTS)


def why(job, user=None):
    """The JSON, with the text under "text"."""
    def run(*options):
        process = job.cluster.run(["savail", "why", *options, job.id],
                                  user=user, check=False)
        assert process.returncode < 2, process.stderr
        return process.stdout

    return {**json.loads(run("--json")), "text": run()}


def waiting(cluster, options):
    job = cluster.submit(options, user="daemon")
    cluster.wait_for(
        lambda: job["Reason"] != "None" or job.state() != "PENDING")
    assert job.state() == "PENDING"
    return job


def figures(report):
    return [tuple(limit[key] for key in FIGURES) for limit in report["limits"]]


def advised(report):
    return re.search(r"(--\S+) or less", report["summary"])[1]


@table("options, words, limit", [
    ("-q user --mem=7000",
     'it asks for 7000 MB, and QOS "user" allows each user 6000 MB',
     ("MaxTRESPerUser", "qos", "user", 6000, 7000)),
    (f"-q user {X} --mem-per-cpu=1000",
     "it would hold 8000 MB (1000 MB x 8 CPUs, as it is exclusive)",
     ("MaxTRESPerUser", "qos", "user", 6000, 8000)),
    ("-q user -p threads -c1 --mem-per-cpu=4000",
     "(4000 MB x 2 CPUs, as it gets whole cores)",
     ("MaxTRESPerUser", "qos", "user", 6000, 8000)),
    ("-q node -N2 --mem=4000", "4000 MB on a node",
     ("MaxTRESPerNode", "qos", "node", 3000, 4000)),
    ("-p pernode --mem=24000", 'partition "pernode" allows 16000 MB',
     ("MaxMemPerNode", "partition", "pernode", 16000, 24000)),
    ("-p pernode -c4 --mem-per-cpu=5000", "(5000 MB x 4 CPUs)",
     ("MaxMemPerNode", "partition", "pernode", 16000, 20000)),
    ("-p pernode --mem=0", "all of its nodes' memory",
     ("MaxMemPerNode", "partition", "pernode", 16000, 32000)),
    ("-p short -t 45", "00:45:00",
     ("MaxTime", "partition", "short", 30, 45)),
    ("-q wall -t 90", "allows each job 01:00:00",
     ("MaxWall", "qos", "wall", 60, 90)),
    ("-q minutes -n4 -t 30", "120 CPU-minutes",
     ("MaxTRESMinsPerJob", "qos", "minutes", 100, 120)),
    ("-q budget -n4 -t 30", "100 CPU-minutes in all",
     ("GrpTRESMins", "qos", "budget", 100, 120)),
])
def test_never_and_the_request_that_starts(cluster, options, words, limit):
    job = waiting(cluster, options)
    report = why(job)
    assert report["cause"] == "limit"
    assert "can never start" in report["summary"]
    assert words in report["summary"]
    assert figures(report) == [(*limit, 0, True)]
    job.cancel()

    option = advised(report)
    if option.startswith("--mem"):
        options = re.sub(r"--mem\S+", "", options)
    cluster.start(f"{options} {option}", user="daemon")


@table("options, advice, limit", [
    ("-p withqos -n5", "4 CPUs or fewer",
     ("MaxTRESPerJob", "partition-qos", "job", 4, 5)),
    ("-p withqos -q twelve -n5", "4 CPUs or fewer",
     ("MaxTRESPerJob", "partition-qos", "job", 4, 5)),
    ("-p withqos -q over -n7", "6 CPUs or fewer",
     ("MaxTRESPerJob", "qos", "over", 6, 7)),
    (f"-q job -n1 {X}", "on nodes that it shares",
     ("MaxTRESPerJob", "qos", "job", 4, 8)),
    ("-q least -n1", "2 CPUs or more",
     ("MinTRESPerJob", "qos", "least", 2, 1)),
    (f"-p billed -q bill -n1 {X} --mem=2048", "10 billing units or fewer",
     ("MaxTRESPerJob", "qos", "bill", 10, 18)),
    ("-p short -N2", "a node count of 1",
     ("MaxNodes", "partition", "short", 1, 2)),
    ("-A lab -n7", "6 CPUs or fewer",
     ("GrpTRES", "association", "dept", 6, 7)),
    ("-A lab -q double -n13", "12 CPUs or fewer",
     ("GrpTRES", "association", "dept", 12, 13)),
])
def test_whose_limit_it_is(cluster, options, advice, limit):
    report = why(waiting(cluster, options))
    assert figures(report) == [(*limit, 0, True)]
    assert advice in report["summary"]


BILLS = [("CALCULATE_RUNNING", 25), ("MAX_TRES", 13)]
if versions.has_max_tres_gres(Site.load().version):
    BILLS.append(("MAX_TRES_GRES", 21))


@table("flag, bill", BILLS)
def test_a_bill_follows_the_priority_flags(private, flag, bill):
    cluster = private(
        [nodes("n1", 32000, 8, "Gres=gpu:A100:1")],
        ["PartitionName=p Nodes=n1 Default=YES "
         "TRESBillingWeights=CPU=9,Mem=1G,GRES/GPU=5,GRES/gpu:a100=3,"
         "License/Ansys=7,cpu=2"],
        SETTINGS | {"PriorityFlags": flag, "Licenses": "Ansys:1",
                    "AccountingStorageTRES":
                    "gres/gpu,gres/gpu:A100,license/Ansys"},
        gres=["Name=gpu Type=A100 File=gpu0"], accounting=True,
        accounts=["add user daemon Account=root",
                  f"modify qos normal set MaxTRESPerJob=billing={bill - 1}"])
    job = waiting(cluster, "-n2 --mem=6G --gres=gpu:A100:1 -L Ansys")
    assert figures(why(job)) == [
        ("MaxTRESPerJob", "qos", "normal", bill - 1, bill, 0, True)]
    cluster.run("sacctmgr -i modify qos normal set "
                f"MaxTRESPerJob=billing={bill}")
    job.wait("RUNNING")


@table("options", ["-A lab -q roomy -n7", "-A lab -q double -n8",
                   "-p withqos -q over -n6", "-p short -q over -t 45"])
def test_a_limit_that_a_qos_overrides_is_not_named(cluster, options):
    job = cluster.submit(f"--hold {options}", user="daemon")
    assert why(job)["limits"] == []
    job.control("release")
    job.wait("RUNNING")


@table("first, options, user, limit", [
    ("-q user --mem=4000", "-q user --mem=3000", "daemon",
     ("MaxTRESPerUser", "qos", "user", 6000, 3000, 4000)),
    ("-q one", "-q one", "daemon", ("MaxJobsPerUser", "qos", "one", 1, 1, 1)),
    ("-q account -n3", "-q account -n2", None,
     ("MaxTRESPerAccount", "qos", "account", 4, 2, 3)),
    ("-A single", "-A single", "daemon",
     ("MaxJobs", "association", "single", 1, 1, 1)),
    ("-A other -n4", "-A lab -n3", None,
     ("GrpTRES", "association", "dept", 6, 3, 4)),
    ("-q running -n2 -t 400", "-q running -t 300", None,
     ("GrpTRESRunMins", "qos", "running", 1000, 300, 800)),
])
def test_the_jobs_that_use_a_limit_up(cluster, first, options, user, limit):
    cluster.allocate("-n1", user="daemon")  # under none of the limits
    holder = cluster.allocate(first, user=user)
    job = waiting(cluster, options)
    report = why(job)
    assert "waits under a limit" in report["summary"]
    assert figures(report) == [(*limit, False)]
    assert [job["id"] for job in report["limits"][0]["jobs"]] == [holder.id]
    assert f"In use by job {holder.id}" in report["text"]
    holder.cancel()
    job.wait("RUNNING")


def test_a_held_job_is_told_of_the_limit_ahead(cluster):
    report = why(cluster.submit("--hold -q user --mem=7000", user="daemon"))
    assert report["cause"] == "held"
    assert 'MaxTRESPerUser of QOS "user" is 6000 MB' in report["text"]


def test_never_is_not_said_where_another_node_would_do(cluster):
    cluster.allocate("-w n1 -t 10")
    job = cluster.submit(f"-p mixed -q twelve -n1 {X}", user="daemon")
    assert job.left_waiting()
    assert "never" not in why(job)["summary"]


def test_a_partition_whose_limit_bars_the_job_is_left_out(cluster):
    cluster.allocate("-p threads -n8")
    job = waiting(cluster, "-p withqos,threads -n5")
    assert why(job)["cause"] == "cpus-allocated"


def test_what_private_data_hides_is_named(cluster):
    report = why(waiting(cluster, "-A lab -n7"), "daemon")
    assert (report["cause"], report["limits"]) == ("limit", [])
    assert "hidden from you (AssocGrpCpuLimit)" in report["summary"]
    assert "PrivateData=usage hides" in report["limits_unseen"]
    assert report["limits_unseen"] in report["text"]

    report = why(waiting(cluster, "-q user --mem=7000"), "daemon")
    assert "allows each user 6000 MB" in report["summary"]


@table("options, step", [
    ("-p threads -c1 --mem-per-cpu=3000",
     "A core has 2 threads and is allocated whole, so 1 CPU counts as 2"),
    ("-p percpu --mem-per-cpu=6000",
     "over MaxMemPerCPU=2000, so Slurm made it 3 CPUs of 2000 MB"),
    ("-p percpu -c2 --mem-per-cpu=3000", "It has 4 CPUs of 1500 MB"),
    ("-p percpu --mem=7000", "MaxMemPerCPU=2000, 7000 MB takes 4 CPUs"),
    ("-n1", "DefMemPerCPU gives it 100 MB per CPU"),
    ("-p threads -c2 --mem=10", None),
    ("-p percpu -c3 --mem-per-cpu=900", None),
])
def test_the_step_from_what_was_typed(cluster, options, step):
    job = cluster.submit(f"--hold {options}")
    reports = [why(job)]
    job.control("release")
    reports.append(why(job.wait("RUNNING")))
    for report in reports:
        assert [step in line and line in report["text"]
                for line in report["request_steps"]] == [True] * bool(step)


def test_without_accounting_and_after_a_change_of_default(private):
    cluster = private([nodes("n[1-2]", 32000, 8)],
                      settings={"DefMemPerNode": 0})
    job = cluster.start("-n1")
    for default in (0, 100):
        cluster.settings = {"DefMemPerCPU": default, "MaxMemPerNode": 16000}
        cluster.restart()
        report = why(job)
        assert report["nodes"][0]["derivation"] == (
            "RealMemory 32000 - MemSpecLimit 0")
        assert "has changed since it started" in report["text"]

    report = why(waiting(cluster, "--mem=24000"))
    assert figures(report) == [
        ("MaxMemPerNode", "cluster", None, 16000, 24000, 0, True)]
