# SPDX-License-Identifier: GPL-2.0-or-later
"""One controller of many nodes, and the means to load and measure it."""

import hashlib
import re
import shlex
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from harness import Cluster, ClusterError, Site, cloud

from . import client, meters
from .client import Request
from .layouts import LEAF, Layout, every, span, split

PLUGINS = ("cons_tres", "cons_avail")
NODES_AT_A_TIME = 4 * LEAF  # see Rig.occupy

# No pass is cut short by a clock or a count, so both plugins do equal work.
SCHEDULER = "default_queue_depth=1000000,max_sched_time=50"
BACKFILL = ("bf_interval=3,bf_max_time=3600,bf_continue,bf_yield_sleep=1,"
            "bf_max_job_test=100000,bf_window=10080")
QOS = ("add qos low", "add qos high", "modify qos high set Preempt=low")
PREEMPTION = {"PreemptType": "preempt/qos", "PreemptMode": "CANCEL"}
# slurmctld retries a refused connection for seconds, so its messages to the
# absent nodes would pile up in its memory. It gives up on a closed one.
SLURMD_PORT = 6818
HANG_UP = f"""
import socket
server = socket.create_server(("127.0.0.1", {SLURMD_PORT}), backlog=1000)
while True:
    server.accept()[0].close()
"""
COUNTERS = {"submitted": r"Jobs submitted:\s*(\d+)",
            "started": r"Jobs started:\s*(\d+)",
            "backfill cycles": r"(?s)Backfilling.*?Total cycles:\s*(\d+)",
            "backfill depth": r"Last depth cycle \(try sched\):\s*(\d+)"}


@dataclass(frozen=True)
class Sample:
    jobs: int
    cost: float
    rss_mb: float
    setup_seconds: float
    before: str  # Rig.allocations, on either side of the work
    after: str


@dataclass(frozen=True)
class Rig:
    cluster: Cluster
    nodes: int
    program: Path
    meter: meters.Meter
    layout: Layout
    began: float  # by time.monotonic

    def send(self, verb: str, requests: Sequence[Request]) -> None:
        client.send(self.cluster, self.program, verb, requests)

    def counter(self, name: str) -> int:
        sdiag = self.cluster.run("sdiag").stdout
        return int(re.findall(COUNTERS[name], sdiag)[0])

    def wait_for(self, name: str, count: int) -> None:
        self.cluster.wait_for(lambda: self.counter(name) >= count,
                              f"sdiag to show {name}: {count}")

    def verify(self, name: str, count: int) -> None:
        if (found := self.counter(name)) != count:
            raise ClusterError(f"sdiag shows {name}: {found}, not {count}")

    def start(self, requests: Sequence[Request]) -> None:
        """Submit the jobs, and wait until all have started."""
        before = self.counter("started")
        self.send("submit", requests)
        self.wait_for("started", before + len(requests))

    def occupy(self, requests: Sequence[Request]) -> None:
        """Start jobs on their required nodes, which each has in one leaf.

        cons_tres weighs a whole partition even for such a job, so the
        partitions hold only a part of the cluster at a time.
        """
        before = self.counter("started")
        parts = split(every(self.nodes), NODES_AT_A_TIME)
        for part, jobs in groupby(requests, lambda job: (
                job.required[0] - 1) // NODES_AT_A_TIME):
            self.update_partitions(f"Nodes={span(parts[part])}")
            self.send("hold", list(jobs))
        self.update_partitions("Nodes=ALL")
        self.verify("started", before + len(requests))

    def update_partitions(self, setting: str) -> None:
        """From one scontrol, so that they change as good as together."""
        updates = "\n".join(f"update PartitionName={name} {setting}"
                            for name in self.layout.partitions)
        self.cluster.run(
            ["sh", "-c", f"echo {shlex.quote(updates)} | scontrol"])

    def running(self, partition: str) -> int:
        return len(self.cluster.run(
            f"squeue -h -p {partition} -t R,CF -o %A").stdout.split())

    def allocations(self) -> str:
        """A digest of each running job's nodes and number of CPUs."""
        jobs = self.cluster.run("squeue -h -t R,CF -S i -o '%A %N %C'").stdout
        return hashlib.sha256(jobs.encode()).hexdigest()[:16]


@contextmanager
def bring_up(select: str, nodes: int, program: Path, meter: meters.Meter, *,
             backfill: bool = False, qos: bool = False,
             layout: Layout = Layout(),
             parameters: Sequence[str] = ()) -> Iterator[Rig]:
    site = Site.load()
    began = time.monotonic()
    preempts = qos or (layout.preempt and not backfill)
    # No slurmd reports a victim's end, so only the clock starts a preemptor.
    scheduler = [*parameters, SCHEDULER,
                 f"sched_interval={1 if preempts else 600}",
                 BACKFILL if backfill else "bf_interval=-1"]
    with Cluster(
            layout.node_lines(nodes), layout.partition_lines(),
            gres=layout.gres_lines(nodes), files=layout.files(nodes),
            settings={
                **cloud.SETTINGS, **(PREEMPTION if qos else {}),
                **layout.settings(),
                "SchedulerParameters": ",".join(scheduler),
                "DefMemPerNode": 1000, "MessageTimeout": 100,
                "MaxJobCount": 1000000, "MinJobAge": 2},
            select=select, accounting=qos, accounts=QOS if qos else (),
            # Up to 24.11 Slurm loads every select plugin that it can find.
            plugin_dir=str(site.slurm_plugin_dir)
            if select == "cons_tres" else None,
            controller_prefix=meter.prefix, site=site,
            timeout=3600 if meter.prefix else 600) as cluster:
        cluster.start_daemon("hang-up", [sys.executable, "-c", HANG_UP])
        cluster.wait_for_port(SLURMD_PORT)
        cloud.power_up(cluster, span(every(nodes)))
        yield Rig(cluster, nodes, program, meter, layout, began)
