# SPDX-License-Identifier: GPL-2.0-or-later
"""The controller's jobs at one instant, from a single RPC."""

import re
from dataclasses import dataclass

from harness import Cluster, parse

from . import layout

RUNNING = ("RUNNING", "CONFIGURING", "SIGNALING")
ENDED = ("COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "PREEMPTED",
         "NODE_FAIL")
FIELD = re.compile(r" (JobId|JobName|Priority|JobState|Reason|Restarts|RunTime"
                   r"|Partition|NodeList|ArrayJobId|ArrayTaskId|HetJobId)"
                   r"=(\S*)")
SHARE = re.compile(r" Nodes=(\S+) CPU_IDs=(\S*) Mem=(\d+)")


@dataclass(frozen=True)
class Record:
    id: str
    leader: str | None  # of a heterogeneous job
    request: str
    state: str
    reason: str
    partition: str
    exclusive: bool
    held: bool  # if it is suspended, then by hand and not by gang
    restarts: int
    seconds_run: int
    node_list: str
    memory: dict[str, int]  # by node; empty unless running or suspended
    cpus: frozenset[str]  # as "node:id"

    @property
    def running(self) -> bool:
        return self.state in RUNNING

    @property
    def ended(self) -> bool:
        return self.state in ENDED

    @property
    def paused(self) -> bool:
        return self.state == "SUSPENDED" and self.held

    def __str__(self) -> str:
        return (f"job {self.id} (-p {self.partition} {self.request}: "
                f"{self.state}, {self.memory or self.reason})")


def _record(line: str) -> Record:
    field = dict(FIELD.findall(f" {line}"))
    holds = field["JobState"] in (*RUNNING, "SUSPENDED")
    shares = [(node, cpus, int(memory))
              for nodes, cpus, memory in (SHARE.findall(line) if holds else ())
              for node in parse.hostlist(nodes)]
    clock = re.findall(r"\d+", field["RunTime"])
    task = field.get("ArrayTaskId", "")
    return Record(
        id=(f"{field['ArrayJobId']}_{task}" if task.isdigit()
            else field["JobId"]),
        leader=field.get("HetJobId"),
        request=field["JobName"].replace("/", " "),
        state=field["JobState"], reason=field["Reason"],
        partition=field["Partition"],
        exclusive=("--exclusive" in field["JobName"] or
                   layout.is_exclusive_partition(field["Partition"])),
        held=field["Priority"] == "0", restarts=int(field["Restarts"]),
        seconds_run=sum(int(part) * 60 ** place
                        for place, part in enumerate(reversed(clock))),
        node_list=field["NodeList"].replace("(null)", ""),
        memory={node: memory for node, _, memory in shares},
        cpus=frozenset(cpu for node, cpus, _ in shares
                       for cpu in parse.hostlist(f"{node}:[{cpus}]")))


def take(cluster: Cluster) -> list[Record]:
    lines = cluster.run("scontrol -a -d -o show jobs").stdout.splitlines()
    return [_record(line) for line in lines if line.startswith("JobId=")]
