# SPDX-License-Identifier: GPL-2.0-or-later
"""Asks savail why, as an ordinary user."""

import json

SETTINGS = {"DefMemPerCPU": 100}


def run(cluster, words, status, user="nobody"):
    process = cluster.run(["savail", "why", *words], user=user, check=False)
    assert process.returncode == status, process.stderr
    return process


def why(job, status=1, user="nobody"):
    """The JSON and the text, as an ordinary user gets them."""
    report = json.loads(
        run(job.cluster, ["--json", job.id], status, user).stdout)
    text = run(job.cluster, [job.id], status, user).stdout
    assert text.splitlines()[0] == report["summary"]
    assert len(report["summary"].split(". ")[0]) <= 2 * 80  # two lines
    report["nodes"] = {node["name"]: node for node in report["nodes"]}
    return report, text


def causes(report):
    return " ".join(node["cause"] for node in report["nodes"].values())


def refused(cluster, options, user=None):
    """Submit a job, and wait until Slurm has given it a reason."""
    job = cluster.submit(options, user=user)
    cluster.wait_for(lambda: job["Reason"] != "None")
    assert job.state() == "PENDING"
    return job
