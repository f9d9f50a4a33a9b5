# SPDX-License-Identifier: GPL-2.0-or-later
"""savail probe: what it measures, publishes and drains. Memory is in MB."""

import json
import re
import tempfile
from pathlib import Path

import pytest

from harness import Cluster, config, versions
from support import nodes, table
from support.probing import (HARDWARE, actions, drained, findings, kernel_mb,
                             listed, meminfo, node_line, probe, refusal,
                             update)

NODE = [nodes("n1", 60000)]
SHORT, BACK = 40000, 59000
REASON = "savail: MemAvailable 40000 MB is short of 60000 MB usable"


# Measuring

def test_an_ordinary_user_measures_this_machine(shared):
    cluster = shared([nodes("n1", 100, cores=1)], select="cons_tres")

    def measure():  # other tests may take memory between the two readings
        report = json.loads(cluster.run("savail probe --json",
                                        user="nobody").stdout)
        gap = report["mem_available_mb"] - kernel_mb("MemAvailable")
        return abs(gap) < 100 and report

    report = cluster.wait_for(measure, "savail to agree with the kernel")
    assert report["node"] == "n1"
    assert report["mem_total_mb"] == kernel_mb("MemTotal")
    slurmd = cluster.run("slurmd -C").stdout
    assert f"CPUs={report['cpus']} " in slurmd
    assert f"ThreadsPerCore={report['threads_per_core']} " in slurmd
    assert f"RealMemory={report['mem_total_mb']}" in slurmd


@table("parameters, layout", [
    ("", "Sockets=2 CoresPerSocket=8"),
    ("l3cache_as_socket", "Sockets=4 CoresPerSocket=4"),
])
def test_the_node_line_follows_the_hardware(shared, parameters, layout):
    cluster = shared(NODE, settings={"SlurmdParameters": parameters})
    report = probe(cluster, available=BACK)
    assert report["node_line"] == (
        f"NodeName=n1 CPUs=32 {layout} ThreadsPerCore=2 RealMemory=60000")
    assert report["numa_nodes"] == [{"id": 0, "memory_mb": 32768},
                                    {"id": 1, "memory_mb": 32768}]
    assert report["configured"]["cpus"] == 16


def test_too_many_cpus_and_no_real_memory(shared):
    report = probe(shared(["NodeName=n1 CPUs=33"]), available=BACK)
    assert findings(report) == ["real-memory-unset", "low-cpus"]
    assert report["node_line"].endswith("RealMemory=60800")
    assert "leaves the system 3200 MB" in report["findings"][0]["remedy"]


@pytest.mark.parametrize("total, spec, advised", [
    (64000, 1000, 61800), (64000, 4000, 64000), (1000000, 0, 991808)])
def test_the_advice_leaves_the_system_room(shared, total, spec, advised):
    cluster = shared([nodes("n1", 2000000,
                            extra=f"MemSpecLimit={spec}" if spec else "")])
    report = probe(cluster, meminfo(cluster, MemTotal=total, MemFree=1,
                                    MemAvailable=total))
    assert report["node_line"].endswith(f"RealMemory={advised}")


@pytest.mark.parametrize("parameters", ["", "allow_ecores"])
def test_efficiency_cores_count_as_for_slurmd(shared, parameters):
    def part(kind, index, cpus, inside=""):
        return (f'<object type="{kind}" os_index="{index}" cpuset="{cpus:#x}" '
                f'complete_cpuset="{cpus:#x}" nodeset="0x1" '
                f'complete_nodeset="0x1">{inside}</object>')

    cluster = shared(NODE, settings={"SlurmdParameters": parameters})
    cores = "".join(part("Core", i, 1 << i, part("PU", i, 1 << i))
                    for i in range(6))
    machine = part("Machine", 0, 0x3f, part("NUMANode", 0, 0x3f) +
                   part("Package", 0, 0x3f, cores))
    kinds = "".join(
        f'<cpukind cpuset="{cpus}"><info name="CoreType" value="{name}"/>'
        "</cpukind>" for cpus, name in [("0x3", "IntelCore"),
                                        ("0x3c", "IntelAtom")])
    path = cluster.write("hybrid.xml", '<?xml version="1.0"?>\n<topology '
                         f'version="2.0">{machine}{kinds}</topology>')
    env = {"HWLOC_XMLFILE": str(path)}
    report = json.loads(cluster.run("savail probe --json", env=env,
                                    check=False).stdout)
    dropped = versions.drops_efficiency_cores(cluster.site.version)
    assert report["cpus"] == (2 if dropped and not parameters else 6)
    if not parameters:  # which slurmd -C does not read
        assert f"CPUs={report['cpus']} " in cluster.run("slurmd -C",
                                                        env=env).stdout


def test_page_cache_is_healthy(shared):
    cluster = shared([nodes("n1", 515466)])
    option = meminfo(cluster, MemTotal=515466, MemFree=22191,
                     MemAvailable=497180)
    text = cluster.run(f"savail probe {option}", env=HARDWARE).stdout
    assert "healthy. Jobs get the 474989 MB of page cache" in text
    assert cluster.allocate("--mem=400000").memory() == [400000]


@pytest.mark.parametrize("option, least", [
    ("", 54000), ("--tolerance=1%", 59400), ("--tolerance=2g", 57952),
    ("--tolerance=100", 59900), ("--tolerance=0", 60000)])
def test_tolerance(shared, option, least):
    cluster = shared([nodes("n1", 62000, extra="MemSpecLimit=2000")])
    assert findings(probe(cluster, option, available=least)) == []
    [finding] = probe(cluster, option, available=least - 1)["findings"]
    assert re.search(f"{least - 1} MB .* 60000 MB", finding["message"])


@pytest.mark.parametrize("text, message", [
    ("", "has no MemTotal"),
    ("MemTotal: 5 kB\n", "has no MemFree"),
    ("MemTotal: 5 kB\nMemFree: 5 kB\n", "has no MemAvailable"),
    ("MemTotal: -5 kB\n", "MemTotal is not a size in kB"),
    ("MemTotal: 5 MB\n", "MemTotal is not a size in kB")])
def test_a_bad_meminfo_is_named(shared, text, message):
    cluster = shared(NODE)
    path = cluster.write("meminfo", text)
    error = refusal(cluster, f"savail probe --meminfo={path}")
    assert str(path) in error and message in error


@table("options, message", [
    ("--node=gone", 'no node "gone"'),
    ("--meminfo=/missing", "cannot read /missing"),
    ("--if-changed", "--if-changed needs --publish"),
    ("--publish", "no permission to publish"),
    ("--drain", "/run/savail/n1.json: Permission denied"),
])
def test_refusals(shared, options, message):
    assert message in refusal(shared(NODE), f"savail probe {options}",
                              user="nobody")


# Low RealMemory

def test_config_overrides_does_not_hide_missing_memory(shared):
    total = kernel_mb("MemTotal")
    cluster = shared([nodes("n1", total + 1, cores=1)])
    assert cluster.node("n1")["State"] == "IDLE"
    [finding] = probe(cluster, "--tolerance=100%")["findings"]
    assert finding["id"] == "low-real-memory"
    assert re.search(f"RealMemory={total + 1} .* {total} MB .* not drained .* "
                     "only because of SlurmdParameters=config_overrides",
                     finding["message"])
    assert f"RealMemory={total - min(total // 20, 8192)} " in finding["remedy"]


def test_low_real_memory_has_both_figures(shared):
    cluster = shared([nodes("n1", 64000)])
    text = (cluster.folder / "slurm.conf").read_text()
    plain = cluster.write("plain.conf", text.replace(
        "SlurmdParameters=config_overrides", ""))
    report = probe(cluster, meminfo(cluster, MemTotal=63622, MemFree=63000,
                                    MemAvailable=63000),
                   env={"SLURM_CONF": str(plain)})
    [finding] = report["findings"]
    assert re.search("RealMemory=64000 .* 63622 MB", finding["message"])
    assert re.search("RealMemory=60441 .*node_reg_mem_percent=99\\. .*every "
                     "node", finding["remedy"])

    report = probe(cluster, meminfo(cluster, MemTotal=15000, MemFree=14000,
                                    MemAvailable=14000),
                   env={"SLURM_CONF": str(plain)})
    [finding] = report["findings"]
    assert "failed memory: the node has only 23%" in finding["remedy"]
    assert "node_reg_mem_percent" not in finding["remedy"]


@pytest.mark.parametrize("cure", ["line", "percent"])
def test_each_cure_for_low_real_memory_works(private, monkeypatch, cure):
    monkeypatch.delitem(config.APPENDED, "SlurmdParameters")  # no overrides
    with monkeypatch.context() as patch:  # slurmctld will reject the node
        patch.setattr(Cluster, "wait_for_nodes", lambda _: None)
        cluster = private([nodes("n1", kernel_mb("MemTotal") + 378, cores=1)])
    assert "Low RealMemory" in cluster.wait_for(
        lambda: node_line(cluster, "Reason"))
    assert listed(cluster)["n1"]["finding"] == "low-real-memory"
    report = json.loads(cluster.run("savail probe --json", check=False).stdout)
    assert findings(report) == ["low-real-memory"]
    assert "config_overrides" not in report["findings"][0]["message"]

    settings = {}
    if cure == "line":
        cluster.nodes = [report["node_line"]]
    else:
        settings["SlurmctldParameters"] = re.search(
            r"node_reg_mem_percent=\d+", report["findings"][0]["remedy"])[0]
    cluster.restart(settings, everything=True)
    assert findings(probe(cluster, "--tolerance=100%")) == [
        "stale-low-real-memory"]
    cluster.wait_for(lambda: "INVALID" not in cluster.node("n1")["State"])
    update(cluster, "State=RESUME")
    cluster.start("--mem=100")
    assert findings(probe(cluster)) == []


# --publish

def test_publishing_keeps_other_json(private):
    cluster = private(NODE)
    theirs = {"rack": "é/7", "load": 0.1, "more": [None, {"a": -2**62}],
              "note": "19\" NaN, it's"}
    for available, escaped in (SHORT, True), (BACK, False):
        update(cluster, "Extra=" + json.dumps(theirs, ensure_ascii=escaped))
        assert probe(cluster, "--publish", available=1)["published"]
        assert probe(cluster, "--publish", available=available)["published"]
        extra = json.loads(node_line(cluster, "Extra"))
        assert extra.pop("savail")["mem_available_mb"] == available
        lost = 20000 if available == SHORT else 0
        assert extra == theirs | {"savail_lost_mb": lost,
                                  "savail_usable_mb": 60000 - lost}


def test_an_estimate_that_was_published_still_opens(private):
    cluster = private(NODE)
    update(cluster, "Extra=" + json.dumps({"savail": {
        "version": 1, "time": 1, "mem_available_mb": SHORT,
        "estimated": True, "short": False}}))
    assert listed(cluster)["n1"]["mem_available_mb"] == SHORT
    probe(cluster, "--publish", available=BACK)
    reading = json.loads(node_line(cluster, "Extra"))["savail"]
    assert reading["mem_available_mb"] == BACK


def test_publishing_leaves_what_it_cannot_keep(private):
    cluster = private(NODE)
    for extra, obstacle in [("rack 7", "not a JSON object"),
                            ("{'rack': 7}", "not a JSON object"),
                            ('{"load": NaN}', "not a JSON object"),
                            ("[1]", "not a JSON object"),
                            ('{"a":1} b', "not a JSON object"),
                            ('{"a":1,}', "not a JSON object"),
                            ('{"savail":{"version":2}}', "another format"),
                            ('{"a":1 /* b */}', "not a JSON object"),
                            ('{"a":1}{"b":2}', "not a JSON object"),
                            ('{"a":1,"a":2}', "kept as it is"),
                            (r'{"a\u0000b":1}', "kept as it is"),
                            (f'{{"id":[{10**30}]}}', "kept as it is")]:
        update(cluster, f"Extra={extra}")
        report = probe(cluster, "--publish", available=BACK)
        assert not report["published"]
        assert obstacle in report["findings"][0]["message"]
        assert node_line(cluster, "Extra") == extra


# --drain

def test_drains_after_several_probes_and_resumes(private, select):
    cluster = private(NODE, select=select)
    update(cluster, "Extra=not needed for counting")
    assert actions(cluster, SHORT, SHORT, BACK, SHORT, SHORT) == [
        "counting", "counting", "none", "counting", "counting"]
    assert not drained(cluster)
    assert actions(cluster, SHORT, SHORT + 1) == ["drained", "kept"]
    assert drained(cluster)
    assert node_line(cluster, "Reason").startswith(REASON + " [root")
    assert listed(cluster)["n1"]["finding"] == "memory-short"

    cluster.restart()
    assert actions(cluster, BACK) == ["resumed"]
    assert listed(cluster)["n1"]["finding"] is None
    cluster.start("--mem=100")
    cluster.wait_for(lambda: node_line(cluster, "Reason") is None)


def test_this_kernels_page_cache_never_counts(private, tmp_path):
    snapshot = tmp_path / "meminfo"
    # A fresh machine has less page cache than the kernel keeps in reserve.
    # Reading a hole makes more, unless the file is in tmpfs, as /tmp may be.
    with tempfile.TemporaryFile(dir="/var/tmp") as hole:
        hole.truncate(4 << 30)
        while True:
            snapshot.write_text(Path("/proc/meminfo").read_text())
            available = kernel_mb("MemAvailable", snapshot)
            if kernel_mb("MemFree", snapshot) < available:
                break
            assert hole.read(64 << 20), "reading made no page cache"
    report = probe(private([nodes("n1", available)]),
                   f"--meminfo={snapshot} --drain --probes=1 --tolerance=0")
    assert report["mem_free_mb"] < report["configured"]["usable_mb"]
    assert (findings(report), report["drain"]["action"]) == ([], "none")


def test_drains_only_if_asked(private):
    cluster = private(NODE)
    report = probe(cluster, "--publish --probes=1", available=SHORT)
    assert findings(report) == ["memory-short"]
    assert not drained(cluster)


def test_the_count_starts_again(private):
    cluster = private(NODE)
    assert actions(cluster, SHORT, SHORT, SHORT)[-1] == "drained"
    update(cluster, "State=RESUME")
    assert actions(cluster, SHORT, SHORT) == ["counting"] * 2
    cluster.run(["sh", "-c", "echo { >/run/savail/n1.json"])
    assert actions(cluster, SHORT, SHORT) == ["counting"] * 2


def test_a_job_without_a_cgroup_may_use_the_memory(private):
    cluster = private(NODE)
    assert actions(cluster, SHORT, options="--probes=2") == ["counting"]
    job = cluster.start("-n1 --mem=30000", "echo up; exec sleep 3600")
    cluster.wait_for(job.output)
    assert actions(cluster, SHORT, options="--probes=1") == ["none"]
    job.control("suspend")  # some releases now call the node idle
    assert actions(cluster, SHORT, options="--probes=1") == ["none"]
    assert probe(cluster, available=SHORT)["lost_mb"] is None
    assert probe(cluster, available=BACK)["lost_mb"] == 0

    job.cancel()
    cluster.wait_for(lambda: probe(cluster, available=SHORT)["lost_mb"])
    assert actions(cluster, SHORT, options="--probes=2") == ["drained"]


def test_never_touches_what_someone_else_set(private):
    # Or a late registration would bring the node back from DOWN.
    cluster = private(NODE, settings={"ReturnToService": 0})
    assert actions(cluster, SHORT, options="--probes=1") == ["drained"]
    for state, reason in [("DRAIN", REASON + ", and a bad fan"),
                          ("DRAIN", "new fan"), ("DOWN", REASON)]:
        update(cluster, f"State={state}", f"Reason={reason}")
        assert actions(cluster, SHORT, BACK, options="--probes=1") == [
            "left-alone"] * 2
        assert state in cluster.node("n1")["State"]
        assert node_line(cluster, "Reason").startswith(reason + " [")
