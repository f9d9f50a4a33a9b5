# SPDX-License-Identifier: GPL-2.0-or-later
"""savail why and savail fit give one diagnosis, with figures and an end."""

from collections import Counter
from random import Random

import pytest

from harness import Refused
from support import NO_BACKFILL, X, nodes, preemption, tiers
from support.why import refused, why
from tools.fits import ask

TWO_SOCKETS = ["NodeName=n1 Sockets=2 CoresPerSocket=6 RealMemory=16000 "
               "Gres=gpu:4"]
BOUND = ["Name=gpu File=gpu[0-1] Cores=0-5",
         "Name=gpu File=gpu[2-3] Cores=6-11"]
ENFORCE = "--gres=gpu:1 --gres-flags=enforce-binding"
IGNORES_TERM = "trap '' TERM; sleep 3600 & wait; sleep 3600"


def figures(answer):
    """What follows the opening words."""
    return answer["cause"], answer["summary"].partition(": ")[2]


def agreed(cluster, options, user=None):
    """Ask fit, submit the job, and ask why."""
    foretold = ask(cluster, f"fit {options}", user)
    assert foretold["starts"] != "now", foretold
    report, _ = why(refused(cluster, options, user))
    assert figures(report) == figures(foretold), options
    return report


def draw_request(dice):
    return " ".join(dice.choice(menu) for menu in (
        ["-n1", "-n3", "-c4", "-N2", "-N3 -n5", "-n14", "-N2 --contiguous"],
        ["", "--mem=900", "--mem=2500", "--mem-per-cpu=400", "--mem=0"],
        ["", "", X, "--gres=gpu:1", "--gres=gpu:2", "-L seat:2", "-C fast"],
        ["", "", "", "-p short -t 90", "-p off", "-p narrow", "-q small",
         "-p closed", "-p short,main -t 90"]))


def test_seeded_requests_get_the_same_cause_and_figures(private):
    cluster = private(
        [nodes("a[1-2]", 4000, 8, "Gres=gpu:2"),
         nodes("b[1-2]", 2000, 4, "Features=fast")],
        ["PartitionName=main Nodes=ALL Default=YES",
         "PartitionName=short Nodes=ALL MaxTime=60",
         "PartitionName=off Nodes=ALL State=DOWN",
         "PartitionName=narrow Nodes=a[1-2] MaxCPUsPerNode=6",
         "PartitionName=closed Nodes=ALL DenyQos=normal"],
        {"DefMemPerCPU": 100, "Licenses": "seat:2", **NO_BACKFILL,
         "AccountingStorageEnforce": "limits"},
        gres=["NodeName=a[1-2] Name=gpu File=gpu[0-1]"], accounting=True,
        accounts=["add qos small MaxTRESPerUser=cpu=4",
                  "modify user root set qos+=small"])
    for options in ("-w a1 -n5 --mem=3000 --gres=gpu:2 -L seat",
                    "-w a2 -n2 --mem=2000 --gres=gpu:1 -q small",
                    "-w b1 -n3 --mem=1500", f"-w b2 {X}"):
        cluster.start(f"-t 600 {options}")
    dice, causes = Random(1), Counter()
    for _ in range(80):
        options = draw_request(dice)
        foretold = ask(cluster, f"fit {options}")
        # Of a limit that depends on the nodes, only Slurm's reason can tell.
        if foretold["starts"] != "now" and foretold["accepted"] and \
                all(limit["certain"] for limit in foretold["limits"]):
            report = agreed(cluster, options)
            causes[report["cause"]] += 1
            cluster.job(report["id"]).cancel()
    assert causes.total() >= 40 and len(causes) >= 6, causes


def test_a_qos_lifts_the_time_limit_for_both(private):
    cluster = private(
        [nodes("n1", cores=4)],
        ["PartitionName=p Nodes=ALL MaxTime=10 Default=YES",
         "PartitionName=q Nodes=ALL MaxTime=20"],
        {"DefMemPerCPU": 100, "AccountingStorageEnforce": "limits",
         **NO_BACKFILL}, accounting=True,
        accounts=["add qos long Flags=PartitionTimeLimit MaxWall=600",
                  "modify user root set qos+=long"])
    cluster.start("-n3 -t 5")
    ahead = refused(cluster, "-n4 -t 5")
    options = "-p p,q -t100 -q long"
    assert ask(cluster, f"fit {options}")["cause"] == "priority"
    report, _ = why(refused(cluster, options))
    assert (report["cause"], report["ahead"]["id"]) == ("priority", ahead.id)


def test_cores_that_no_gpu_has_enough_of(shared):
    cluster = shared(TWO_SOCKETS, gres=BOUND, settings={"DefMemPerCPU": 100})
    answer = ask(cluster, f"fit -N1 -c8 {ENFORCE}")
    assert "needs 8 CPUs on n1, which has 6 at most on the sockets of its " \
        "GPUs" in answer["summary"]
    with pytest.raises(Refused):
        cluster.submit(f"-N1 -c8 {ENFORCE}")


@pytest.mark.parametrize("options, words", [
    (f"-n1 -c3 {ENFORCE}",
     "3 CPUs on n1, which has 2 unallocated on the sockets of its GPUs"),
    ("-n1 --cores-per-socket=4", "1 socket with 4 free cores on n1, which "
     "has 0 now")])
def test_a_wait_for_sockets(shared, options, words):
    cluster = shared(TWO_SOCKETS, gres=BOUND, settings={"DefMemPerCPU": 100})
    first, second = (cluster.start(f"-n1 -c4 -t {minutes} {ENFORCE}")
                     for minutes in (10, 20))
    report = agreed(cluster, options)
    assert words in report["summary"]
    assert f"jobs {first.id}, {second.id}, until {first['EndTime']}" in \
        report["summary"]
    first.cancel()
    cluster.job(report["id"]).wait("RUNNING")


def test_a_wait_for_grace_time(private):
    cluster = private([nodes("n1", cores=4)], tiers("GraceTime=300"),
                      preemption("partition_prio", "REQUEUE"))
    victim = cluster.start("-p lo -n4", f"echo up; {IGNORES_TERM}")
    cluster.wait_for(victim.output, "the victim to ignore TERM")
    foretold = ask(cluster, "fit -p hi -n4")
    assert (foretold["starts"], foretold["cause"]) == ("later", "preemption")
    assert f"job {victim.id} has to be preempted first, and has a GraceTime " \
        "of 300 seconds" in foretold["summary"]

    job = cluster.submit("-p hi -n4")
    cluster.wait_for(lambda: victim["PreemptTime"] != "None")
    report, _ = why(job)
    assert report["cause"] == "preemption"
    assert f"job {victim.id} is being preempted" in report["summary"]
    assert f"by {victim['EndTime']} at the latest" in report["summary"]
    assert f"is being preempted, and has until {victim['EndTime']}" in \
        why(victim, 0)[0]["summary"]


def test_a_wait_for_preempt_exempt_time(private):
    cluster = private([nodes("n1", cores=4)], tiers(), {
        **preemption("partition_prio", "CANCEL"), "PreemptExemptTime": "30"})
    victim = cluster.start("-p lo -n4")
    report = agreed(cluster, "-p hi -n4")
    assert f"exempt from that until {victim['PreemptEligibleTime']} " \
        "(PreemptExemptTime)" in report["summary"]


def test_no_job_is_blamed_when_none_waits(private):
    cluster = private([nodes("n1", cores=4)], settings={
        "DefMemPerCPU": 100, "SchedulerParameters":
        "bf_interval=-1,sched_interval=600,sched_min_interval=2000000"})
    cluster.start("-n3")
    ahead, job = refused(cluster, "-n4"), refused(cluster, "-n1")
    assert why(job)[0]["cause"] == "priority"
    cluster.restart(
        {"SchedulerParameters": "bf_interval=-1,sched_interval=-1"})
    ahead.cancel()
    report, _ = why(job)
    assert report["cause"] == "unknown"
    assert "priority go first" not in report["summary"]
