# SPDX-License-Identifier: GPL-2.0-or-later
"""Nodes with no slurmd, in a state that does not change by itself."""

from .cluster import Cluster
from .config import Settings

NODE = "State=CLOUD NodeAddr=127.0.0.1"
SETTINGS: Settings = {"ResumeRate": 0, "PrivateData": "cloud"}


def power_up(cluster: Cluster, names: str) -> None:
    """Leave the nodes booting for good.

    Otherwise a node starts to boot some time after it gets its first job, and
    its weight changes then. Jobs stay CONFIGURING, and end at once if told to.
    """
    def booting() -> bool:
        states = cluster.run("sinfo -h -O StateComplete:80").stdout.split()
        return bool(states) and all(
            "powering_up" in state.lower() for state in states)

    cluster.run(f"scontrol update NodeName={names} State=POWER_UP")
    cluster.wait_for(booting, "every node to be powering up")
