# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs savail nodes and savail probe for the tests. Memory is in MB."""

import json

# More CPUs than a test node has, whatever machine runs the tests.
HARDWARE = {"HWLOC_SYNTHETIC":
            "package:2 [numa(memory=32GiB)] l3:2 core:4 pu:2"}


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
