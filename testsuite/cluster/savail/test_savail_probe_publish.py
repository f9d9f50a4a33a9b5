# SPDX-License-Identifier: GPL-2.0-or-later
"""What savail probe publishes of a loss, and when. Memory is in MB."""

import json
import time

import pytest

from harness import Site, cloud, versions
from support import nodes
from support.probing import extra, findings, listed, node_line, probe, update

NODE = [nodes("n1", 60000)]
# As release b20b3a5 wrote it, on an idle node.
EARLIER = ('{"savail":{"version":1,"time":1798351223,"mem_available_mb":20000,'
           '"estimated":false,"short":true}}')


def writes(cluster, available):
    """Whether a health check's probe does, by the controller's own count."""
    def updates():
        return [line.split()[:5] for line in cluster.run("sdiag").stdout
                .splitlines() if "REQUEST_UPDATE_NODE" in line]

    before = updates()
    report = probe(cluster, "--publish --if-changed", available=available)
    assert report["published"] == (updates() != before)
    return report["published"]


def set_age(cluster, seconds):
    whole = extra(cluster)
    whole["savail"]["time"] = int(time.time()) - seconds
    update(cluster, f"Extra={json.dumps(whole)}")


@pytest.mark.quick
def test_only_a_change_or_an_old_loss_is_written(private):
    cluster = private(NODE)
    assert [writes(cluster, mb) for mb in (59000, 59000, 55000)] == [
        True, False, False]
    set_age(cluster, 86400)
    assert writes(cluster, 59000)
    assert probe(cluster, "--publish", available=59000)["published"]

    assert [writes(cluster, mb) for mb in (40000, 40600, 39400, 39399)] == [
        True, False, False, True]
    assert extra(cluster)["savail"]["lost_mb"] == 20601
    for age, renewed in (240, False), (360, True), (-3600, True):
        set_age(cluster, age)
        assert writes(cluster, 39399) == renewed
    assert writes(cluster, 59000)
    assert extra(cluster)["savail"]["lost_mb"] == 0

    cluster.nodes = [nodes("n1", 58000)]
    cluster.restart(everything=True)
    assert writes(cluster, 59000)
    assert extra(cluster)["savail_usable_mb"] == 58000


def test_a_loss_stands_for_its_time_when_it_cannot_be_measured(private):
    cluster = private(NODE)
    assert writes(cluster, 40000)
    cluster.start("-n1 --mem=100")  # without a cgroup
    set_age(cluster, 600)
    assert not writes(cluster, 40000)
    set_age(cluster, 900)
    assert [writes(cluster, 40000) for _ in range(2)] == [True, False]
    whole = extra(cluster)
    assert "lost_mb" not in whole["savail"] and not whole["savail"]["short"]
    assert whole["savail_lost_mb"] == 0


def test_the_reading_of_an_earlier_release_opens_and_is_replaced(private):
    cluster = private(NODE)
    update(cluster, f"Extra={EARLIER}")
    assert listed(cluster)["n1"]["mem_available_mb"] == 20000
    set_age(cluster, 0)
    assert writes(cluster, 20000)
    reading = extra(cluster)["savail"]
    assert reading | {"estimated": False} == json.loads(EARLIER)["savail"] | {
        "time": reading["time"], "lost_mb": 40000}


def test_an_extra_too_long_to_be_read_is_named(private):
    cluster = private(NODE)
    update(cluster, "Extra=" + json.dumps({"note": "x" * 16384}))
    report = probe(cluster, "--publish", available=59000)
    assert findings(report) == ["extra-too-long"]
    assert '"savail"' in node_line(cluster, "Extra")

    assert [writes(cluster, mb) for mb in (59000, 40000, 40000, 59000)] == [
        False, True, False, True]
    report = probe(cluster, "--publish --if-changed", available=59000)
    assert findings(report) == ["extra-too-long"]


def test_a_job_can_ask_for_the_figures(private):
    cluster = private([nodes("n1", 62000, extra="Weight=1"),
                       nodes("n2", 60000, extra="Weight=2")],
                      settings={"SchedulerParameters": "extra_constraints"})
    probe(cluster, "--publish", available=40000)
    probe(cluster, "--publish", available=59000, node="n2")
    assert extra(cluster)["savail_usable_mb"] == 40000
    if not versions.has_extra_constraints(cluster.site.version):
        return
    for constraint, node in [("savail_lost_mb=0", "n2"),
                             ("savail_usable_mb>=40001", "n2"),
                             ("savail_usable_mb>=40000", "n1")]:
        job = cluster.start(f"-n1 --mem=100 --extra={constraint}")
        assert job.nodes() == [node]
    cluster.cancel_all()  # or, without cgroups, no loss could be measured

    # Slurm holds a job that none of the remaining nodes could ever take.
    held = [cluster.submit(f"{options} --extra=savail_lost_mb=0")
            for options in ("-w n1 --mem=100", "--mem=60001")]
    for job in held:
        cluster.wait_for(lambda: (job["Priority"], job["Reason"]) ==
                         ("0", "BadConstraints"), "Slurm to hold the job")

    cluster.wait_for(lambda: probe(cluster, "--publish", available=40000,
                                   node="n2")["lost_mb"])
    waiting = cluster.submit("--mem=100 --extra=savail_lost_mb=0")
    cluster.wait_for(lambda: waiting["Reason"] == "Constraints")
    probe(cluster, "--publish", available=61000)
    waiting.wait("RUNNING")
    for job in held:
        job.control("release")
        job.wait("RUNNING")


def test_healthy_nodes_renew_their_readings_in_turn(private):
    """Each does within six hours, so about half do within three."""
    names = [f"c{number}" for number in range(1, 41)]
    cluster = private([nodes("c[1-40]", 60000, extra=cloud.NODE)],
                      settings=cloud.SETTINGS)
    cluster.run(["mkdir", *(f"/run/slurmd-{name}" for name in names)])

    def renewed(hours):
        update(cluster, "Extra=" + json.dumps({
            "savail": {"version": 1, "mem_available_mb": 62000, "lost_mb": 0,
                       "time": int(time.time()) - hours * 3600},
            "savail_lost_mb": 0, "savail_usable_mb": 60000}), node="c[1-40]")
        return sum(probe(cluster, "--publish --if-changed", available=62000,
                         node=name)["published"] for name in names)

    assert 10 <= renewed(3) <= 30
    assert renewed(6) == 40


if versions.has_node_parameters(Site.load().version):
    def test_a_nodes_own_parameters(private):
        cluster = private([nodes("n1", extra="Parameters=l3cache_as_socket"),
                           nodes("n2")])
        assert [probe(cluster, node=name)["sockets"]
                for name in ("n1", "n2")] == [4, 2]
