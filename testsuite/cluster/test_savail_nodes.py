# SPDX-License-Identifier: GPL-2.0-or-later
"""savail nodes: the figures, the folded table and the filters."""

import json
import re
import time

import pytest

from savail_probing import listed, probe, refusal, update
from support import ONE, nodes, table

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
    cluster.allocate("-p quiet -w spec -n1 --mem=4000")
    node = listed(cluster)["spec"]
    assert node.pop("free_mem_mb") == pytest.approx(
        int(cluster.node("spec")["FreeMem"]), rel=0.2)
    assert node == {
        "name": "spec", "state": "MIXED", "reason": None, "finding": None,
        "real_memory_mb": 8000, "usable_mb": 6000, "allocated_mb": 4000,
        "schedulable_mb": 2000, "mem_available_mb": None,
        "mem_available_age_seconds": None, "mem_available_estimated": False}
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
    assert found["n3"]["schedulable_mb"] == 60000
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
