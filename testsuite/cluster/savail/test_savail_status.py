# SPDX-License-Identifier: GPL-2.0-or-later
"""savail status says whether the plugin is working, to people and to
Prometheus."""

import json
import re
import subprocess

import pytest

from harness import Site, versions
from support import ONE, TWO, X, nodes, table
from support.probing import listed
from support.readings import publish, reading
from support.upgrading import ONLY_OURS, check
from tools.fits import ask

DAY = 86400


def status(cluster, attention=False, user="nobody"):
    process = cluster.run("savail status --json", user=user, check=False)
    assert (process.returncode, process.stderr) == (attention, "")
    report = json.loads(process.stdout)
    assert report["needs_attention"] == attention
    return report


def text(cluster, options=""):
    return cluster.run(f"savail status {options}", check=False).stdout


def promtool(*words, text=None):
    process = subprocess.run(["promtool", *words], input=text, text=True,
                             capture_output=True)
    assert process.returncode == 0, process.stdout + process.stderr


def metrics(cluster):
    output = text(cluster, "--prometheus")
    promtool("check", "metrics", text=output)
    return dict(line.rsplit(" ", 1) for line in output.splitlines()
                if not line.startswith("#"))


@pytest.mark.quick
def test_a_cluster_that_works(private):
    cluster = private(TWO, ["PartitionName=main Nodes=ALL Default=YES",
                            "PartitionName=old Nodes=ALL"],
                      {"SchedulerParameters": "cons_avail_memory=capped@old"})
    cluster.start(f"-n1 {X} --mem-per-cpu=100")
    cluster.start(f"-p old -n1 {X} --mem-per-cpu=100")
    report = status(cluster)
    assert (report["mode"], report["mode_proved"]) == ("enforcing", True)
    assert report["running_jobs"] == {"all": 2, "hold_less": 1, "hold_more": 0}
    assert "requested in main; capped in old" in text(cluster)
    found = metrics(cluster)
    assert found['savail_mode{mode="enforcing"}'] == "1"
    assert found['savail_running_jobs{holds="less"}'] == "1"
    assert found['savail_partition_policy{partition="old",policy="capped"}']
    assert not cluster.run("squeue -h -t PD").stdout


@table("select, parameters, mode", [
    ("cons_tres", None, "off"),
    ("cons_avail", "cons_avail_observe", "observing")])
def test_other_modes(shared, select, parameters, mode):
    report = status(shared(ONE, select=select,
                           settings={"SchedulerParameters": parameters}))
    assert report["mode"] == mode
    assert report["partitions"] == [{"partition": "main",
                                     "policy": "cons_tres"}]


def test_it_says_when_it_has_no_proof(shared):
    """Under this limit both plugins place every job that can be tested."""
    cluster = shared(ONE, settings={"MaxMemPerCPU": 175})
    told = versions.plugin_adds_to_config(cluster.site.version)
    report = status(cluster)
    assert (report["mode"], report["mode_proved"]) == ("enforcing", told)
    assert ("not proved" in text(cluster)) != told


def test_broken_promises_are_named(private):
    cluster = private(TWO, ["PartitionName=a Nodes=ALL Default=YES "
                            "OverSubscribe=FORCE:1",
                            "PartitionName=b Nodes=ALL OverSubscribe=FORCE:1"],
                      {"DefMemPerNode": 100}, "cons_tres")
    alone = cluster.start(f"-w n1 {X}")
    alone.control("suspend")
    cluster.start("-p b -w n1")
    status(cluster)
    alone.control("resume")
    cluster.start("-w n2 --mem=2000")
    cluster.nodes = [nodes("n1"), nodes("n2", 1500)]
    cluster.restart(everything=True)
    report = status(cluster, attention=True)
    assert report["exclusive_jobs_sharing"] == [alone.id]
    assert report["nodes_over_memory"] == ["n2"]
    assert f"1 (job {alone.id})" in text(cluster)
    assert metrics(cluster)['savail_node_over_memory_bytes{node="n2"}'] == \
        str(500 << 20)


def test_lost_memory_and_a_dead_probe(private):
    cluster = private([nodes("a[1-3]", 60000)])
    publish(cluster, reading(5000), "a1")
    publish(cluster, reading(0, age=DAY + 60), "a2")
    publish(cluster, reading(0, age=DAY - 600), "a3")
    report = status(cluster, attention=True)
    assert (report["lost_mb"], report["nodes_with_lost_memory"],
            report["nodes_with_old_reading"]) == (5000, ["a1"], ["a2"])
    assert "5000 MB (a1)" in text(cluster)
    assert metrics(cluster)['savail_node_lost_bytes{node="a1"}'] == \
        str(5000 << 20)
    assert listed(cluster)["a2"]["finding"] == "reading-old"
    assert check(cluster)["reading-old"]["nodes"] == "a2"

    cluster.run("savail probe --publish --node=a2 --tolerance=100%",
                check=False)
    assert "reading-old" not in check(cluster)


def test_held_jobs_that_would_fit(private):
    cluster = private(ONE)
    blocker = cluster.start(f"{X} --mem=100")
    job = cluster.submit(ONLY_OURS)
    cluster.reconfigure({"SchedulerParameters": "cons_avail_observe"})
    blocker.cancel()
    cluster.wait_for(lambda: job["Reason"] == "BadConstraints")
    status(cluster)
    cluster.reconfigure({"SchedulerParameters": None})
    assert "scontrol release" in ask(cluster, f"why {job.id}")["summary"]
    cluster.run(status(cluster, attention=True)["release_command"])
    job.wait("RUNNING")
    status(cluster)


def test_a_label_stays_text(private):
    cluster = private(ONE)
    cluster.run(["scontrol", "create", 'PartitionName=a"b\\c\x1b', "Nodes=n1"])
    assert any('partition="a\\"b\\\\c\\\\x1b"' in name
               for name in metrics(cluster))


def test_the_manuals_alert_rules_and_cron_line(shared, tmp_path):
    page = (Site.load().top_srcdir / "doc/monitoring.md").read_text()
    [rules] = re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)
    (tmp_path / "rules.yml").write_text(rules)
    promtool("check", "rules", tmp_path / "rules.yml")
    assert rules.count("- alert:") == 3

    cluster = shared(ONE)
    [command] = re.findall(r"^\S+ \* \* \* \* root (.*)", page, re.MULTILINE)
    cluster.run(["sh", "-c", command.replace(
        "/var/lib/prometheus/node-exporter", str(cluster.work))])
    written = (cluster.work / "savail.prom").read_text()
    for name in re.findall(r"\bsavail_\w+", rules):
        assert f"# TYPE {name} gauge" in written
