# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs savail nodes and savail probe for the tests. Memory is in MB."""

import json
import re
from pathlib import Path

# More CPUs than a test node has, whatever machine runs the tests.
HARDWARE = {"HWLOC_SYNTHETIC":
            "package:2 [numa(memory=32GiB)] l3:2 core:4 pu:2"}


def kernel_mb(key, path=Path("/proc/meminfo")):
    text = path.read_text()
    return int(re.search(rf"^{key}: *(\d+)", text, re.M)[1]) // 1024


def findings(report):
    return [finding["id"] for finding in report["findings"]]


def node_line(cluster, key):
    """A field of n1 that has a line to itself, or None."""
    text = cluster.run("scontrol show node n1").stdout
    return next(iter(re.findall(rf"^ *{key}=(.*)", text, re.M)), None)


def extra(cluster):
    return json.loads(node_line(cluster, "Extra") or "{}")


def drained(cluster):
    return "DRAIN" in cluster.node("n1")["State"]


def actions(cluster, *readings, options=""):
    return [probe(cluster, f"--drain {options}", available=mb)["drain"]
            ["action"] for mb in readings]


def meminfo(cluster, **mb):
    """The option that makes a probe see these lines of /proc/meminfo."""
    text = "".join(f"{key}: {value * 1024} kB\n" for key, value in mb.items())
    return f"--meminfo={cluster.write('meminfo', text)}"


def probe(cluster, options="", *, available=None, node="n1", env=None):
    """The report of a probe; `available` is out of 64000."""
    if available is not None:
        options += " " + meminfo(cluster, MemTotal=64000, MemFree=500,
                                 MemAvailable=available)
    process = cluster.run(f"savail probe --json --node={node} {options}",
                          env=HARDWARE | (env or {}), check=False)
    assert process.stderr == ""
    report = json.loads(process.stdout)
    assert process.returncode == (1 if report["findings"] else 0)
    return report


def listed(cluster, options=""):
    """What savail nodes tells an ordinary user, by node."""
    process = cluster.run(f"savail nodes --json {options}", user="nobody",
                          check=False)
    assert process.stderr == ""
    nodes = json.loads(process.stdout)["nodes"]
    assert process.returncode == any(node["finding"] for node in nodes)
    return {node["name"]: node for node in nodes}


def update(cluster, *changes, node="n1"):
    cluster.run(["scontrol", "update", f"NodeName={node}", *changes])


def refusal(cluster, command, **how):
    """The message of a command that could not run."""
    process = cluster.run(command, check=False, **how)
    assert (process.returncode, process.stdout) == (2, "")
    return process.stderr
