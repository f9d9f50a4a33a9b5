# SPDX-License-Identifier: GPL-2.0-or-later
"""Readings of a running controller: CPU time, instructions and memory."""

import ctypes
import os
import re
import time
from pathlib import Path

from harness import Cluster, ClusterError


def _pid(cluster: Cluster) -> int:
    if not (pid := cluster.daemons["slurmctld"].pid):
        raise ClusterError("slurmctld has ended")
    return pid


def rss_mb(cluster: Cluster) -> float:
    status = Path(f"/proc/{_pid(cluster)}/status").read_text()
    return int(re.findall(r"VmRSS:\s*(\d+)", status)[0]) / 1024


class CpuTime:
    """Of all threads, ended ones too: /proc's figure, but not in ticks."""
    unit = "CPU seconds"
    prefix: tuple[str, ...] = ()

    def __init__(self, cluster: Cluster) -> None:
        clock = ctypes.c_int()
        if error := ctypes.CDLL(None).clock_getcpuclockid(
                _pid(cluster), ctypes.byref(clock)):
            raise ClusterError(f"no CPU clock: {os.strerror(error)}")
        self._clock = clock.value
        self._began = time.clock_gettime(self._clock)

    def stop(self) -> float:
        return time.clock_gettime(self._clock) - self._began


class Instructions:
    """Of all threads, in user space."""
    unit = "million instructions"
    prefix = ("valgrind", "--tool=callgrind", "--instr-atstart=no",
              "--callgrind-out-file={folder}/callgrind.%p", "--dump-line=no",
              "--fair-sched=yes", "--max-threads=1000", "--vgdb-poll=500")

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._pid = cluster.run("cat /run/slurmctld.pid").stdout.strip()
        self._tell("instrumentation on")

    def _tell(self, command: str) -> None:
        self._cluster.run(
            f"vgdb --pid={self._pid} --max-invoke-ms=0 {command}")

    def stop(self) -> float:
        self._tell("dump")
        dump = self._cluster.folder / f"callgrind.{self._pid}.1"
        totals = re.findall(r"^totals: (\d+)", dump.read_text(), re.MULTILINE)
        return int(totals[0]) / 1e6


Meter = type[CpuTime] | type[Instructions]
