# SPDX-License-Identifier: GPL-2.0-or-later
"""savail nodes: the figures, the folded table and the filters."""

import json
import re
import time

import pytest

from support import ONE, X, nodes, table
from support.probing import listed, probe, refusal, update

NODES = [nodes("n[1-3]", 60000),
         nodes("spec", 8000, extra="MemSpecLimit=2000")]
PARTITIONS = ["PartitionName=main Nodes=n[1-3] Default=YES",
              "PartitionName=quiet Nodes=n3,spec Hidden=YES",
              "PartitionName=empty"]


def lines(cluster, options=""):
    """The words of each line of the table, by its first."""
    text = cluster.run(f"savail nodes {options}", check=False).stdout
    rows = map(str.split, text.partition("\n\n")[0].splitlines()[1:])
    return {row[0]: row[1:] for row in rows}


def test_figures_agree_with_slurm(shared, select):
    cluster = shared(NODES, PARTITIONS, select=select)
    job = cluster.allocate("-p quiet -w spec -n1 --mem=4000")
    node = listed(cluster)["spec"]
    assert node.pop("free_mem_mb") == pytest.approx(
        int(cluster.node("spec")["FreeMem"]), rel=0.2)
    assert node == {
        "name": "spec", "state": "MIXED", "reason": None, "finding": None,
        "real_memory_mb": 8000, "usable_mb": 6000, "allocated_mb": 4000,
        "schedulable_mb": 2000, "lost_mb": 0, "mem_available_mb": None,
        "mem_available_age_seconds": None,
        "extra_obstacle": None,
        "cpus": 16, "idle_cpus": 15, "gpus": 0, "idle_gpus": 0,
        "jobs": [int(job.id)], "has_hidden_jobs": False, "exclusive": False,
        "reserved": False, "reservation": None, "stranded": False}
    assert lines(cluster)["spec"][:7] == [
        "MIXED", "[########....xxxx]", "8000", "6000", "4000", "2000", "|"]
    assert "The scheduler uses SCHED" in cluster.run("savail nodes").stdout


def test_like_nodes_fold(shared):
    cluster = shared(NODES, PARTITIONS)
    assert list(lines(cluster)) == ["n[1-3]", "spec"]
    cluster.allocate("-w n2 -n1 --mem=1")
    shown = lines(cluster)
    assert list(shown) == ["n[1,3]", "n2", "spec"]
    assert shown["n2"][1] == "[#...............]"


def test_columns_decide_what_folds(shared):
    cluster = shared(NODES, PARTITIONS)
    cluster.allocate("-w n1 -n2 --mem=10")
    jobs = [cluster.allocate("-w n2 -n1 --mem=5").id for _ in range(2)]
    assert lines(cluster, "-p main -o nodes,Alloc,IDLECPUS") == {
        "n[1-2]": ["10", "14"], "n3": ["0", "16"]}
    assert lines(cluster, "-o +cpus,jobs,jobids")["n2"][5:10] == [
        "59990", "16", "2", ",".join(jobs), "|"]
    assert lines(cluster, "n3 -o memory") == {"[................]": []}


def test_an_exclusive_job_leaves_nothing_to_schedule(shared, select):
    cluster = shared(NODES, PARTITIONS, select=select)
    cluster.allocate(f"-w n1 -n1 {X} --mem=100")
    cluster.allocate("-w n2 -n16 --mem=100")
    assert [(node["schedulable_mb"], node["exclusive"], node["stranded"])
            for node in listed(cluster, "n[1-2]").values()] == [
        (0, True, False), (59900, False, False)]


def test_stranded_cpus_and_gpus(shared):
    def last_line(options=""):
        return cluster.run(f"savail nodes {options}").stdout.splitlines()[-1]

    cluster = shared([nodes("g[1-3]", extra="Gres=gpu:4")],
                     settings={"DefMemPerCPU": 100},
                     gres=["Name=gpu File=gpu[0-3]"])
    assert last_line().startswith("Stranded: no idle CPU or GPU is")
    cluster.allocate("-w g1 -n1 --gres=gpu:1 --mem=2800")
    cluster.allocate("-w g2 -n2 --mem=2701")
    cluster.allocate("-w g3 -n1 --mem=2700")  # room for one default
    assert last_line() == ("Stranded: 29 idle CPUs and 7 idle GPUs, on 2 "
                           "nodes with no memory left.")
    assert last_line("g1").startswith("Stranded: 15 idle CPUs and 3 idle")
    assert json.loads(cluster.run("savail nodes --json").stdout)[
        "stranded"] == {"nodes": 2, "cpus": 29, "gpus": 7}
    assert lines(cluster, "-o nodes,gpus,idlegpus") == {
        "g1": ["4", "3"], "g[2-3]": ["4", "4"]}


def test_reservations_and_private_data(private):
    cluster = private(NODES, PARTITIONS, {"PrivateData": "jobs,reservations"})
    cluster.allocate("-w n1 -n1 --mem=100")
    for name, start, hosts in ("held", "now", "n[1-2]"), (
            "later", "now+1days", "n3"):
        cluster.run(f"scontrol create reservation ReservationName={name} "
                    f"StartTime={start} Duration=60 Nodes={hosts} Users=root "
                    "Flags=IGNORE_JOBS")
    shown = lines(cluster, "-p main -o nodes,state,jobs")
    assert shown == {"n1": ["MIXED+RESERVED", "1"], "n2": ["RESERVED", "0"],
                     "Reservation:": ["held"], "n3": ["IDLE", "0"]}
    assert "PrivateData" not in cluster.run("savail nodes").stdout

    cluster.wait_for(lambda: listed(cluster)["n1"]["reserved"])
    node = listed(cluster)["n1"]
    assert (node["reservation"], node["jobs"], node["has_hidden_jobs"],
            node["schedulable_mb"]) == (None, [], True, 59900)
    text = cluster.run("savail nodes -o nodes,jobs", user="nobody").stdout
    assert re.search(r"^n1 +0\+$", text, re.MULTILINE)
    assert "PrivateData hides jobs on 1 node." in text


@table("options, names", [
    ("-p quiet", "n3 spec"),
    ("--partition=main,quiet", "n1 n2 n3 spec"),
    ("-p empty", ""),
    ("n[1,3],spec", "n1 n3 spec"),
    ("--nodes=n2", "n2"),
    ("-p quiet -n n[2-3]", "n3"),
])
def test_filters(shared, options, names):
    assert list(listed(shared(NODES, PARTITIONS), options)) == names.split()


@table("options, message", [
    ("-p main,gone", 'no partition "gone"'),
    ("n[2-5]", 'no node "n[4-5]"'),
    ("n[3-1]", '"n[3-1]" is not a host list'),
    ("-o nodes,colour", 'no column "colour"; choose from NODES STATE'),
    ("-o +", 'no column ""'),
    ("-o " + "age," * 40, "at most 32 columns"),
    ("-n n1 n2", "either with --nodes or as an argument"),
])
def test_bad_filters(shared, options, message):
    cluster = shared(NODES, PARTITIONS)
    assert message in refusal(cluster, f"savail nodes {options}")


def test_published_readings_show_with_their_age(private):
    cluster = private(NODES, PARTITIONS)
    probe(cluster, "--publish", available=59000)
    probe(cluster, "--publish", available=40000, node="n3")
    old = {"version": 1, "time": int(time.time()) - 3 * 3600,
           "mem_available_mb": 58000}
    update(cluster, "Extra=" + json.dumps({"savail": old}), node="n2")
    update(cluster, 'Extra={"savail":{"version":1,"time":"x"}}', node="spec")

    found = listed(cluster)
    assert [(node["mem_available_mb"], node["finding"])
            for node in found.values()] == [
        (59000, None), (58000, None), (40000, "memory-short"), (None, None)]
    assert found["n1"]["mem_available_age_seconds"] < 600
    assert found["n3"]["schedulable_mb"] == 40000
    shown = lines(cluster)
    assert shown["n[1-2]"][-2:] == ["58000-59000", "3h"]
    assert list(shown) == ["n[1-2]", "n3", "Short", "spec"]


def test_a_drained_node_has_nothing_schedulable(private):
    cluster = private(ONE)
    update(cluster, "State=DRAIN", "Reason=new fan")
    shown = lines(cluster)
    assert shown["n1"][:6] == [
        "DRAINED", "[xxxxxxxxxxxxxxxx]", "2800", "2800", "0", "0"]
    assert shown["Reason:"] == ["new", "fan"]


def test_says_when_memory_is_not_counted(shared):
    def says(cluster):
        return "lacks _Memory" in cluster.run("savail nodes").stdout

    assert says(shared(ONE, settings={"SelectTypeParameters": "CR_Core"}))
    assert not says(shared(ONE))


def test_ten_thousand_nodes_take_one_request(private):
    cluster = private([nodes("c[1-10000]", extra="State=CLOUD")],
                      settings={"PrivateData": "cloud", "MessageTimeout": 60})
    cluster.run("sdiag --reset")
    shown = lines(cluster, "-p main c[2-10000]")
    assert re.search(r"REQUEST_NODE_INFO .* count:1 ",
                     cluster.run("sdiag").stdout)
    assert list(shown) == ["c[2-10000]"]
    assert shown["c[2-10000]"][-3:] == ["-", "-", "-"]
    assert len(listed(cluster)) == 10000


def test_a_hidden_node_is_not_said_to_be_missing(shared):
    cluster = shared([nodes("n1"), nodes("n2", extra="State=CLOUD")])
    process = cluster.run("savail nodes n2", check=False)
    if "NodeName=n2" in cluster.run("scontrol show nodes").stdout:
        assert "\nn2 " in process.stdout  # later releases show it
    else:
        assert "or hides it as CLOUD or FUTURE" in process.stderr


def test_a_node_that_is_not_responding_has_nothing_to_schedule(private):
    cluster = private(ONE)
    assert listed(cluster)["n1"]["schedulable_mb"] == 2800
    cluster.stop_all("slurmd")  # or it would answer the next ping
    update(cluster, "State=NoResp")
    node = listed(cluster)["n1"]
    assert (node["state"], node["schedulable_mb"]) == ("IDLE*", 0)
