# SPDX-License-Identifier: GPL-2.0-or-later
"""What cons_avail_live_memory costs, where every node has a reading."""

import json
import math
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from . import meters, rig
from .layouts import CORES, MB_PER_CORE
from .workloads import WORKLOADS

OFF = "cons_avail_live_memory=off"
ONE_LOSS_IN = 100
LOST_MB = 2000  # so little that each job goes where it would without it
ROW = "{:<17}{:>6}{:>12}{:>12}{:>9}"
HEADING = ROW.format("workload", "nodes", "off", "on", "change")


@dataclass(frozen=True)
class Result:
    workload: str
    nodes: int
    off: list[float]
    on: list[float]

    def row(self) -> str:
        off, on = median(self.off), median(self.on)
        return ROW.format(self.workload, self.nodes, f"{off:.3f}", f"{on:.3f}",
                          f"{on / off - 1:+.2%}")


def _publish(up: rig.Rig, names: str, lost_mb: int) -> None:
    extra = json.dumps({"savail": {
        "version": 1, "time": int(time.time()),
        "mem_available_mb": CORES * MB_PER_CORE - lost_mb,
        "short": bool(lost_mb), "lost_mb": lost_mb}})
    up.cluster.run(
        ["scontrol", "update", f"NodeName={names}", f"Extra={extra}"])


def _prepare(up: rig.Rig) -> None:
    """As on a controller that has run for a while: each reading is known."""
    _publish(up, f"n[1-{up.nodes}]", 0)
    _publish(up, ",".join(f"n{number}" for number in
                          range(1, up.nodes + 1, ONE_LOSS_IN)), LOST_MB)
    up.cluster.forecast("-w n1")


def compare(name: str, nodes: int, jobs: int, repeats: int, program: Path,
            meter: meters.Meter) -> Result:
    workload = WORKLOADS[name]
    result = Result(name, nodes, [], [])
    turns: list[tuple[list[str], list[float]]] = [
        ([OFF], result.off), ([], result.on)]
    for repeat in range(repeats):
        for parameters, costs in turns[::-1] if repeat % 2 else turns:
            with rig.bring_up("cons_avail", nodes, program, meter,
                              backfill=workload.backfill, qos=workload.qos,
                              layout=workload.layout,
                              parameters=parameters) as up:
                _prepare(up)
                costs.append(
                    workload.run(up, math.ceil(jobs * workload.share)).cost)
    return result
