# SPDX-License-Identifier: GPL-2.0-or-later
"""savail why names what a job really waits for."""

import shlex

import pytest

from support import ONE, TWO, X, components, nodes, table, tiers
from support.why import SETTINGS, causes, refused, run, why

NODES = [nodes("big", 4000, 8, "MemSpecLimit=200 Features=a,x"),
         nodes("gpu", 1000, 4, "Gres=gpu:t4:2 Features=b,x"),
         nodes("small", 1000, 4, "Features=b")]
PARTITIONS = ["PartitionName=main Nodes=ALL Default=YES",
              "PartitionName=little Nodes=small MaxTime=30"]
GRES = ["NodeName=gpu Name=gpu Type=t4 File=gpu[0-1]"]
HOSTILE = 'a\x1b[2J"\\\n\u009b%s'


@pytest.fixture
def cluster(shared):
    return shared(NODES, PARTITIONS, SETTINGS, gres=GRES)


@pytest.mark.quick
def test_memory_with_its_figures_and_holders(cluster):
    holder = cluster.allocate("-w big --mem=3000")
    job = refused(cluster, "--mem=2000")
    report, text = why(job)
    assert report["cause"] == "memory-allocated"
    assert causes(report) == ("memory-allocated memory-too-small "
                              "memory-too-small")
    big = report["nodes"]["big"]
    assert (big["needed_mb"], big["usable_mb"], big["allocated_mb"]) == (
        2000, 3800, 3000)
    assert big["jobs"] == [{"id": holder.id, "mb": 3000, "cpus": 1}]
    assert "2000 MB on big, which has 800 MB" in text
    assert f"allocated 3000 by job {holder.id}\n" in text
    assert "  gpu,small: MB needed 2000, usable 1000" in text

    holder.cancel()
    assert why(job.wait("RUNNING"), 0)[0]["held_mb"] == 2000


@pytest.mark.quick
@table("holder, options, cause, by_node", [
    ("-w big -n6", "-c5", "cpus-allocated",
     "cpus-allocated cpus-too-few cpus-too-few"),
    ("-w big -n6", "-n12", "cpus-allocated", "available available available"),
    ("-w big --mem=3500", "-n9 --mem-per-cpu=300", "memory-allocated",
     "available available available"),
    ("--gres=gpu:1", "--gres=gpu:t4:2", "gpus-allocated",
     "gpus-too-few gpus-allocated gpus-too-few"),
    ("--gres=gpu:2", "--gpus=1 --mem-per-gpu=50", "gpus-allocated",
     "gpus-too-few gpus-allocated gpus-too-few"),
    ("-w big", f"-w big {X}", "exclusive", "exclusive excluded excluded"),
    (f"-w big {X}", "-x gpu,small", "exclusive",
     "exclusive excluded excluded"),
    ("-w big --mem=1", "-C a --mem=0", "memory-allocated",
     "memory-allocated features features"),
    ("-w gpu -n4", "-C 'a|b&x' -N2", "cpus-allocated",
     "available cpus-allocated features"),
    ("-w gpu -n4", "-C '(a|b)&x' -N2", "cpus-allocated",
     "available cpus-allocated features"),
    ("-w gpu -n4", "-C '[a|b]' -N2", "cpus-allocated",
     "available cpus-allocated available"),
    ("-w big -n8", "-C '[a*1&b*1]' -N2", "cpus-allocated",
     "cpus-allocated available available"),
    ("-N3 --mem=900", "-p little,main -N1 -c2 --mem=3000", "memory-allocated",
     "memory-allocated memory-too-small memory-too-small"),
])
def test_causes_are_told_apart(cluster, holder, options, cause, by_node):
    cluster.allocate(holder)
    job = refused(cluster, options)
    report, _ = why(job)
    assert (report["cause"], causes(report)) == (cause, by_node)


@table("options, cause, words", [
    ("--hold", "held", "scontrol release"),
    ("--begin=2037-01-02", "begin-time", "2037-01-02T00:00:00"),
    ("-d afterok:{}", "dependency", "afterok:"),
    ("-p little -t 60", "limit", "MaxTime"),
])
def test_reasons_beyond_the_nodes(cluster, options, cause, words):
    first = cluster.submit("--hold")
    report, _ = why(refused(cluster, options.format(first.id)))
    assert report["cause"] == cause
    assert words in report["summary"]


@pytest.fixture
def limited(shared):
    return shared(
        [nodes("a", 4000, 8, "Gres=bandwidth:4"), nodes("b", 2000, 4)],
        ["PartitionName=main Nodes=ALL Default=YES",
         "PartitionName=four Nodes=a MaxCPUsPerNode=4",
         "PartitionName=down Nodes=a State=DOWN",
         "PartitionName=short Nodes=a MaxTime=5",
         "PartitionName=wide Nodes=a,b MinNodes=2",
         "PartitionName=onlyb Nodes=b"],
        {**SETTINGS, "Licenses": "matlab:2", "GresTypes": "bandwidth"})


@table("holder, options, cause, words", [
    ("-L matlab:2", "-L matlab:1", "licenses", "1 of license matlab"),
    ("--gres=bandwidth:3", "--gres=bandwidth:2", "gres-allocated",
     "it needs 2 bandwidth on a, which has 1 "),
    ("-p four -n4", "-p four", "cpus-allocated",
     "has 0 unallocated under its partition's MaxCPUsPerNode"),
    ("-w b", "-w b --exclusive=user", "exclusive",
     "it shares with no other user"),
])
def test_the_sentence_names_what_lacks(limited, holder, options, cause, words):
    limited.allocate(holder)
    report, _ = why(refused(limited, options, user="nobody"))
    assert report["cause"] == cause
    assert words in report["summary"]


@table("options, change, words", [
    ("-N2", "Nodes=n1", "node count"),
    ("-c6", "MaxCPUsPerNode=4", "MaxCPUsPerNode"),
])
def test_a_job_beyond_its_partition(private, options, change, words):
    """The partition shrinks later, as 24.11 refuses to queue such a job."""
    cluster = private(TWO, settings=SETTINGS)
    job = cluster.submit(f"--hold {options}")
    cluster.run(f"scontrol update PartitionName=main {change}")
    job.control("release")
    cluster.wait_for(lambda: job["Reason"] != "None")
    report, _ = why(job)
    assert report["cause"] == "limit", report["summary"]
    assert words in report["summary"]


def test_max_cpus_per_node_counts_only_its_partition(limited):
    # 24.11 counts every job until the partition has had one of its own.
    limited.allocate("-p four -n1")
    limited.allocate("-w a -n4")
    job = limited.submit("--hold -p four -n3")
    assert causes(why(job)[0]) == "available"
    job.control("release")
    job.wait("RUNNING")


@table("options", ["-p down,onlyb", "-p onlyb,down", "-p short,onlyb -t 60",
                   "-p onlyb,short -t 60", "-p wide,onlyb -N1"])
def test_a_partition_that_bars_the_job_is_left_out(limited, options):
    limited.allocate("-w b -n4")
    job = limited.submit(options)
    assert job.left_waiting()
    report, _ = why(job)
    assert (report["cause"], list(report["nodes"])) == (
        "cpus-allocated", ["b"])


def test_an_account_that_the_partition_bars(private):
    cluster = private(
        ONE, ["PartitionName=main Nodes=ALL Default=YES DenyAccounts=root"],
        {"AccountingStorageEnforce": "associations"}, accounting=True)
    job = cluster.submit("")
    assert job.left_waiting()
    assert "has DenyAccounts=root" in why(job)[0]["summary"]


@pytest.mark.parametrize("partitions", ["short,down", "down,short"])
def test_a_job_that_every_partition_bars(limited, partitions):
    """It is nearer to starting in the partition that is only down."""
    job = refused(limited, f"-p {partitions} -t 60")
    assert why(job)[0]["cause"] == "partition"


def test_no_time_limit_bars_no_partition(limited):
    job = limited.submit("--hold -p onlyb,short")
    assert sorted(why(job)[0]["nodes"]) == ["a", "b"]


def test_room_behind_a_job_of_higher_priority(limited):
    limited.allocate("-w b -t 10")
    refused(limited, "-p onlyb -n4")
    job = limited.submit("-p onlyb -t 60")
    limited.wait_for(lambda: job["Reason"] == "Priority")
    report, _ = why(job)
    assert (report["cause"], causes(report)) == ("priority", "available")


def test_a_suspended_job_keeps_its_memory(limited):
    holder = limited.start("-w b -n4 --mem=1500")
    holder.control("suspend")
    report, _ = why(holder)
    assert (report["cause"], report["held_mb"]) == ("suspended", 1500)
    node = why(refused(limited, "-p onlyb --mem=1000"))[0]["nodes"]["b"]
    assert (node["cause"], node["also"]) == ("memory-allocated", [])


def test_node_state_and_reservations(private):
    cluster = private(TWO, settings=SETTINGS)
    cluster.run(["scontrol", "update", "NodeName=n1", "State=DRAIN",
                 "Reason=fan\x1b[31m"])
    cluster.run("scontrol create reservation ReservationName=later Nodes=n2 "
                "StartTime=now+1hour Duration=60 Users=daemon")
    job = cluster.submit("-t 120")
    report, text = why(job)
    assert (report["cause"], causes(report)) == (
        "reservation", "node-state reservation")
    assert report["nodes"]["n2"]["reservation"] == "later"
    assert "DRAIN (fan\\x1b[31m)" in text
    assert why(cluster.submit("-N2 -t 5"))[0]["cause"] == "node-state"

    job.update("TimeLimit=5")
    assert job.wait("RUNNING").nodes() == ["n2"]


def test_a_reservation_of_cores(private):
    # Some releases' scontrol reserves cores only under this name.
    cluster = private([nodes("a", 4000, 8), nodes("b", 2000, 4)],
                      settings=SETTINGS, select="cons_tres")
    cluster.run("scontrol create reservation ReservationName=cores Nodes=a "
                "CoreCnt=6 StartTime=now Duration=60 Users=daemon")
    job = refused(cluster, "-N2 -n8")
    assert why(job)[0]["cause"] == "reservation"
    job.cancel()

    cluster.allocate("-n4 --reservation=cores", user="daemon")
    job = cluster.submit("--hold -w a -N1 -n2")
    assert causes(why(job)[0]) == "available excluded"
    job.control("release")
    job.wait("RUNNING")


def test_a_limit_does_not_hide_the_request(private):
    cluster = private(
        [nodes("lean", 1000), nodes("rich", 2000)],
        settings={"AccountingStorageEnforce": "limits"}, accounting=True,
        accounts=["add qos tight MaxTRESPerJob=mem=1500"])
    report, text = why(refused(cluster, "-q tight -w rich --mem=0"))
    assert report["cause"] == "limit"
    assert 'QOS "tight" allows each job 1500 MB' in report["summary"]
    assert "(--mem=0)" in text


def test_preemption_in_its_grace_time(private):
    cluster = private(ONE, tiers("GraceTime=600"), {
        "PreemptType": "preempt/partition_prio", "PreemptMode": "CANCEL"})
    cluster.allocate(f"-p lo {X}")
    assert why(cluster.submit("-p hi"))[0]["cause"] == "preemption"
    assert why(cluster.submit("-p lo"))[0]["cause"] == "exclusive"


@pytest.mark.parametrize("select, parameters, needed, small", [
    ("cons_avail", None, 400, "available"),
    ("cons_avail", "cons_avail_observe", 1600, "memory-too-small"),
    ("cons_tres", "cons_avail_memory=strict", 1600, "memory-too-small"),
])
def test_the_rules_in_force_decide(private, select, parameters, needed, small):
    cluster = private([nodes("big", 4000, 4), nodes("small", 1000, 4)],
                      settings={"SchedulerParameters": parameters},
                      select=select)
    cluster.allocate("-w big --mem=1")
    job = cluster.submit(f"--hold -n1 {X} --mem-per-cpu=400")
    node = why(job)[0]["nodes"]["small"]
    assert (node["needed_mb"], node["cause"]) == (needed, small)
    job.control("release")
    assert job.left_waiting() == (small != "available")


@pytest.mark.quick
@table("options, lines", [
    (f"-w big -n2 -c3 {X} --mem-per-cpu=400",
     ["big: 2400 MB (400 MB x 6 CPUs for 2 tasks)"]),
    (f"-w big,small -N2 -n3 {X} --mem-per-cpu=500",
     ["big: 1000 MB (500 MB x 2 CPUs for 2 tasks)",
      "small: 500 MB (500 MB x 1 CPU for 1 task)"]),
    (f"-w big {X} --mem-per-cpu=700",
     ["big: 3800 MB (700 MB x 8 CPUs allocated, limited to the usable"]),
    (f"-w small {X}", ["(the default)", "(100 MB x 4 CPUs allocated)"]),
    ("-w big --mem=0", ["big: 3800 MB (RealMemory 4000 - MemSpecLimit 200)"]),
    (f"{X} --gres=gpu:1 --mem-per-gpu=300", ["(300 MB x 1 GPU asked for)"]),
    ("-w gpu,small -N2 --mem=50", ["gpu,small: 50 MB"]),
])
def test_a_running_job_is_accounted_for(cluster, options, lines):
    job = cluster.allocate(options)
    report, text = why(job, 0)
    assert {name: node["held_mb"]
            for name, node in report["nodes"].items()} == job.held()
    assert report["sized_under"] == "requested"
    for line in lines:
        assert line in text


def test_array_ids(cluster):
    array = cluster.submit("-p little --array=0-4 --mem=900").id
    cluster.job(f"{array}_0").wait("RUNNING")
    assert why(cluster.job(f"{array}_0"), 0)[0]["id"] == f"{array}_0"
    for suffix in "", "_3", "_[1-4]", "_[0,2-4:2%1]":
        report, _ = why(cluster.job(array + suffix))
        assert report["id"] == f"{array}_[1-4]"
        assert report["cause"] == "memory-allocated"
    assert "no job" in run(cluster, [f"{array}_5"], 2).stderr


def test_a_heterogeneous_job_is_explained_by_its_stuck_component(cluster):
    cluster.allocate("-w small --mem=900")
    first, second = components(cluster, "-w big", "-w small --mem=500")
    assert why(first)[0]["nodes"]["big"]["cause"] == "available"
    assert why(second)[0]["cause"] == "memory-allocated"
    assert why(cluster.job(first.id[:-2]))[0]["id"] == second.id


def test_hostile_names_stay_text(cluster):
    job = cluster.submit(f"--hold -J {shlex.quote(HOSTILE)}")
    report, text = why(job)
    assert report["name"] == HOSTILE
    assert text.replace("\n", "").isprintable()
    assert "\\x1b[2J" in text
    job.cancel()
    assert why(job, 0)[0]["cause"] == "ended"


def test_bad_ids_are_named(cluster):
    assert "no job 999999" in run(cluster, ["999999"], 2).stderr
    for word in "x", "0", "7_", "7+", "7_[4-1]", "7_[1", "7.x", "9" * 30:
        assert f'"{word}" is not a job id' in run(cluster, [word], 2).stderr


def test_private_jobs_still_count(private):
    cluster = private(ONE, settings={"PrivateData": "jobs"})
    secret = cluster.allocate("--mem=2000")
    report, text = why(cluster.submit("--mem=2000", user="nobody"))
    assert report["cause"] == "memory-allocated"
    assert "allocated 2000 by jobs that you cannot see" in text
    assert "permission" in run(cluster, [secret.id], 2).stderr
