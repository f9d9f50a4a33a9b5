# SPDX-License-Identifier: GPL-2.0-or-later
"""savail counts lost memory as the plugin does."""

import json

import pytest

from support import table
from support.readings import (LIVE, MAX_AGE, USABLE, lossy_cluster, publish,
                              reading)


@pytest.fixture
def cluster(shared):
    return lossy_cluster(shared, LIVE)


def savail(cluster, words):
    return cluster.run(f"savail {words}", check=False).stdout


def answer(cluster, command, words=""):
    return json.loads(savail(cluster, f"{command} --json {words}"))


def figures(cluster):
    [node] = answer(cluster, "nodes", "a1")["nodes"]
    return node["lost_mb"], node["schedulable_mb"]


def test_nodes_takes_the_loss_off_sched(cluster):
    publish(cluster, reading())
    cluster.allocate("--mem=8000")
    assert figures(cluster) == (44337, 12000)
    text = savail(cluster, "nodes")
    assert "[##...!!!!!!!!!!!]" in text
    assert "44337 MB is lost (!), and is taken off SCHED" in text
    assert "SCHED = USABLE - ALLOC - lost memory (!)" in text
    assert cluster.forecast("--mem=12000") == ["a1"]
    assert cluster.forecast("--mem=12001") == ["a2"]

    publish(cluster, reading(age=MAX_AGE))
    assert figures(cluster) == (0, USABLE - 8000)
    assert "!" not in savail(cluster, "nodes")


def test_nodes_names_an_extra_that_can_take_no_reading(cluster):
    for extra, obstacle in [
            ("rack 7", "is not a JSON object that can be kept as it is"),
            ('{"savail":2}', 'has a "savail" member in another format'),
            (reading(notes="x" * 16384), "is too long"),
            ('{"rack":7}', None), (reading(), None), ("", None)]:
        publish(cluster, extra)
        assert [node["extra_obstacle"] for node in
                answer(cluster, "nodes")["nodes"]] == [obstacle, None]
        remarks = [line for line in savail(cluster, "nodes").splitlines()
                   if "Extra" in line or line.startswith("a[1-2]")]
        if obstacle:
            assert remarks == [
                f"  No loss can count here: its Extra {obstacle}."]
        else:
            assert "Extra" not in "".join(remarks)


def test_a_site_that_publishes_nothing_may_keep_its_extra(shared):
    cluster = lossy_cluster(shared)
    assert figures(cluster) == (44337, 20000)
    publish(cluster, "rack 7")
    assert "Extra" not in savail(cluster, "nodes")
    assert notes(cluster) == []


@pytest.mark.parametrize("select, option", [("cons_avail", f"{LIVE}=off"),
                                            ("cons_tres", LIVE)])
def test_a_loss_that_does_not_count_is_only_shown(shared, select, option):
    cluster = lossy_cluster(shared, option, select=select)
    assert figures(cluster) == (44337, USABLE)
    text = savail(cluster, "nodes")
    assert "the scheduler still hands it out" in text
    assert "SCHED = USABLE - ALLOC, and" in text
    assert answer(cluster, "fit", "-w a1 --mem=60000")["starts"] == "now"


@table("options, words", [
    ("-w a1 --mem=60000",
     "it needs 60000 MB on a1, which has lost 44337 MB and has 20000 MB left"),
    ("-w a1 --exclusive --mem-per-cpu=5000", f"it needs {USABLE} MB on a1"),
    ("-N2 -n20 --mem-per-cpu=5000", "lost 44337 MB"),
    ("-N2 -G4 --mem-per-gpu=15000", "lost 44337 MB"),
])
def test_why_and_fit_name_the_loss(cluster, options, words):
    fit = answer(cluster, "fit", options)
    assert (fit["starts"], fit["cause"]) == ("later", "memory-lost")
    job = cluster.submit(options)
    assert job.left_waiting()
    why = answer(cluster, "why", job.id)
    assert why["cause"] == "memory-lost"
    assert words in why["summary"] and words in fit["summary"]
    assert why["nodes"][0]["lost_mb"] == 44337


def test_the_loss_is_not_blamed_for_other_causes(cluster):
    assert answer(cluster, "fit", "--mem=70000")["starts"] == "never"
    cluster.allocate("-w a1 --mem=15000")
    job = cluster.submit("-w a1 --mem=10000")
    assert job.left_waiting()
    for said in (answer(cluster, "why", job.id),
                 answer(cluster, "fit", "-w a1 --mem=10000")):
        assert said["cause"] == "memory-allocated"
        assert "unallocated and has lost 44337 MB" in said["summary"]
    assert "44337 MB lost; MB needed 10000, usable 20000, allocated 15000" \
        in savail(cluster, f"why {job.id}")


def test_a_job_that_takes_what_is_left(cluster):
    [node] = answer(cluster, "fit", "-w a1 --mem=0")["nodes"]
    assert (node["name"], node["mb"]) == ("a1", 20000)
    job = cluster.start("-w a1 --mem=0")
    assert f"20000 MB (the usable {USABLE} MB, less what the node had lost)" \
        in savail(cluster, f"why {job.id}")


def test_a_job_that_waits_for_a_healthy_node(cluster):
    [node] = answer(cluster, "fit", "--mem=0")["nodes"]
    assert (node["name"], node["mb"]) == ("a2", USABLE)
    cluster.start("-w a2 --mem=10 -t 60")
    assert answer(cluster, "fit", "--mem=0")["starts"] == "later"
    job = cluster.submit("--mem=0")
    assert job.left_waiting()
    why = answer(cluster, "why", job.id)
    assert [why["cause"], *(node["cause"] for node in why["nodes"])] == [
        "memory-allocated", "memory-lost", "memory-allocated"]
    assert "waits for a healthy one" in savail(cluster, f"why {job.id}")


PUBLISHES = "HealthCheckProgram=/usr/libexec/cons_avail/savail-healthcheck"


@pytest.mark.parametrize("lines, expected", [
    ([], ["unpublished"]),
    (["SchedulerParameters=defer"], []),
    (["SchedulerParameters=defer", PUBLISHES], ["interval"]),
    ([f"SchedulerParameters={LIVE}=off", PUBLISHES], []),
    (["HealthCheckProgram=/usr/sbin/nhc", "HealthCheckInterval=300"],
     ["unpublished"]),
    ([PUBLISHES, "HealthCheckInterval=300"], []),
    ([PUBLISHES], ["interval"]),
    ([PUBLISHES, "HealthCheckInterval=900"], ["interval"]),
    ([PUBLISHES, "HealthCheckInterval=300", "HealthCheckNodeState=IDLE"],
     ["node-state"]),
])
def test_check_wants_a_health_check(cluster, lines, expected):
    path = cluster.write("other.conf", "\n".join([
        "ClusterName=other", "SlurmctldHost=localhost",
        "SelectType=select/cons_avail", f"SchedulerParameters={LIVE}",
        *lines, "NodeName=n1", "PartitionName=main Nodes=ALL", ""]))
    assert notes(cluster, f"--config {path}") == expected


def notes(cluster, words=""):
    return [finding["id"].removeprefix("live-memory-")
            for finding in answer(cluster, "check", words)["findings"]
            if finding["id"].startswith("live-memory-")]


def test_check_trusts_a_reading_from_any_source(cluster):
    assert notes(cluster) == []
    publish(cluster, "")
    assert notes(cluster) == ["unpublished"]
