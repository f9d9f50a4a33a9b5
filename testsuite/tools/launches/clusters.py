# SPDX-License-Identifier: GPL-2.0-or-later
"""Draws a small cluster. Memory is in MB."""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass
from random import Random

from harness import Cluster
from harness.versions import Version

RESOURCES = (*["CR_Core_Memory"] * 10, *["CR_CPU_Memory"] * 4,
             *["CR_Socket_Memory"] * 6, "CR_Core", "CR_CPU", "CR_Socket")
# Each flag of SelectTypeParameters, with the first release that has it.
FLAGS = {"CR_ONE_TASK_PER_CORE": (22, 5), "CR_LLN": (22, 5),
         "CR_CORE_DEFAULT_DIST_BLOCK": (22, 5), "CR_Pack_Nodes": (22, 5),
         "LL_SHARED_GRES": (23, 11), "MULTIPLE_SHARING_GRES_PJ": (23, 11),
         "ENFORCE_BINDING_GRES": (24, 5)}
# These spare a launch Slurm's own pauses, and change no decision.
NO_PAUSES: dict[str, int | str] = {
    "EpilogMsgTime": 0, "StateSaveLocation": "/run/state",
    "MinJobAge": 2, "MessageTimeout": 60}
RESERVATION = "kept"
MAIN_PARTITION = "main"
WHOLE_PARTITION = "whole"
# Where jobs really use their memory, nodes are this many times smaller.
ENFORCED_SCALE = 10


@dataclass(frozen=True)
class Node:
    name: str
    all_cpus: int
    cpus: int  # less those of its core spec
    usable: int
    gpus: int
    sockets: int
    cores: int  # on each socket
    feature: str
    hardware: str  # the rest of its line in slurm.conf


@dataclass(frozen=True)
class DrawnCluster:
    version: Version
    nodes: list[Node]
    settings: dict[str, str | int]
    partition: dict[str, str | int]
    topology: list[str]
    reserved: list[Node]
    capped: bool
    lost: dict[str, int]  # by the name of each node that has a loss
    enforced: bool  # by cgroups
    binds_gpus: bool = False  # each to the cores of one socket

    def setting(self, key: str) -> int | None:
        """A default or a limit, of the partition or else of the cluster."""
        value = self.partition.get(key, self.settings.get(key))
        return None if value is None else int(value)

    @property
    def has_blocks(self) -> bool:
        return self.settings.get("TopologyPlugin") == "topology/block"

    @property
    def counts_memory(self) -> bool:
        return "_Memory" in str(self.settings["SelectTypeParameters"])

    def _node_lines(self) -> list[str]:
        names: dict[str, list[str]] = {}
        for node in self.nodes:
            names.setdefault(node.hardware, []).append(node.name)
        return [f"NodeName={','.join(alike)} {hardware}"
                for hardware, alike in names.items()]

    def _partition_lines(self) -> list[str]:
        common = " ".join(["Nodes=ALL", *_pairs(self.partition)])
        return [f"PartitionName={MAIN_PARTITION} Default=YES {common}",
                f"PartitionName={WHOLE_PARTITION} OverSubscribe=EXCLUSIVE "
                f"{common}"]

    def reservation(self) -> str:
        names = ",".join(node.name for node in self.reserved)
        return (f"scontrol create ReservationName={RESERVATION} Users=root "
                f"StartTime=now Duration=600 Nodes={names}")

    def readings(self) -> list[list[str]]:
        """The commands that publish the losses."""
        return [["scontrol", "update", f"NodeName={name}", "Extra=" +
                 json.dumps({"savail": {
                     "version": 1, "time": int(time.time()),
                     "mem_available_mb": 0, "lost_mb": mb}})]
                for name, mb in self.lost.items()]

    def left(self, node: Node) -> int:
        return node.usable - self.lost.get(node.name, 0)

    def build(self, select: str) -> Cluster:
        """The cluster, not yet started."""
        policy = "cons_avail_memory=capped," if self.capped else ""
        return Cluster(
            self._node_lines(), self._partition_lines(),
            {**self.settings, **NO_PAUSES,
             "SchedulerParameters": f"{policy}bf_interval=-1"},
            select=select, timeout=120, cgroups=self.enforced,
            files={"topology.conf": "\n".join([*self.topology, ""])}
            if self.topology else {},
            gres=[line for node in self.nodes
                  for line in self._gres_lines(node)])

    def _gres_lines(self, node: Node) -> list[str]:
        start = f"NodeName={node.name} Name=gpu File=gpu"
        if not self.binds_gpus:
            return [f"{start}[0-{node.gpus - 1}]"] if node.gpus else []
        firsts = [gpu * node.sockets // node.gpus * node.cores
                  for gpu in range(node.gpus)]
        return [f"{start}{gpu} Cores={first}-{first + node.cores - 1}"
                for gpu, first in enumerate(firsts)]

    def describe(self) -> list[str]:
        policy = ["cons_avail_memory=capped"] if self.capped else []
        lines = [" ".join([*_pairs(self.settings), *policy]),
                 *self._node_lines(), "; ".join(self.topology)]
        if self.partition:
            lines.append(" ".join(["Partitions:", *_pairs(self.partition)]))
        if self.binds_gpus:
            lines.append("GPUs are bound to the cores of their sockets")
        if self.reserved:
            lines.append(self.reservation())
        if self.lost:
            lines.append(" ".join(["Lost:", *_pairs(self.lost)]))
        return [line for line in lines if line]


def _pairs(settings: Mapping[str, str | int]) -> list[str]:
    return [f"{key}={value}" for key, value in settings.items()]


def _alike_nodes(dice: Random, letter: str, count: int, gpus: int,
                 by_socket: bool, scale: int) -> list[Node]:
    sockets, cores = dice.choice([(1, 2), (1, 4), (1, 4), (1, 6), (1, 8),
                                  (2, 2), (2, 3), (2, 4), (4, 2)])
    threads = dice.choice([1, 1, 1, 2, 2, 2, 4 if sockets * cores < 6 else 2])
    memory = dice.choice([2000, 2800, 4000, 8000, 16000]) // scale
    kept = dice.choice([0, 0, 0, 100, 500]) // scale
    words = [f"Sockets={sockets} CoresPerSocket={cores}",
             f"ThreadsPerCore={threads} RealMemory={memory} Features={letter}"]
    if kept:
        words.append(f"MemSpecLimit={kept}")
    if gpus:
        words.append(f"Gres=gpu:{gpus}")
    # Sites mostly weigh nodes by their memory, to keep large ones free.
    if weight := dice.choice([0, 0, 0, dice.randint(2, 4), memory, memory]):
        words.append(f"Weight={weight}")
    cpus = all_cpus = sockets * cores * threads
    # Slurm refuses a node that has no socket left for jobs.
    if dice.random() < 0.15 and not (by_socket and sockets == 1):
        words.append(dice.choice(["CoreSpecCount=1",
                                  f"CpuSpecList=0-{threads - 1}"]))
        cpus -= threads
    return [Node(f"{letter}{number + 1}", all_cpus, cpus, memory - kept, gpus,
                 sockets, cores, letter, " ".join(words))
            for number in range(count)]


def _nodes(dice: Random, count: int, by_socket: bool,
           scale: int) -> list[Node]:
    kinds = min(count, dice.choice([1, 2, 2, 2, 3]))
    cuts = [0, *sorted(dice.sample(range(1, count), kinds - 1)), count]
    gpus = dice.choice([[0], [0, 2, 4], [1, 2, 4]])
    return [node for letter, first, end in zip("abc", cuts, cuts[1:])
            for node in _alike_nodes(dice, letter, end - first,
                                     dice.choice(gpus), by_socket, scale)]


def _topology(kind: str, nodes: list[Node]) -> list[str]:
    half = len(nodes) // 2
    groups = [",".join(node.name for node in group)
              for group in (nodes[:half], nodes[half:])]
    if kind == "tree":
        return [*(f"SwitchName=s{i} Nodes={names}"
                  for i, names in enumerate(groups)),
                "SwitchName=top Switches=s[0-1]"]
    return [*(f"BlockName=k{i} Nodes={names}"
              for i, names in enumerate(groups)),
            f"BlockSizes={half},{half * 2}"]


def _memory_settings(dice: Random, nodes: list[Node],
                     scale: int) -> dict[str, int]:
    """Defaults and limits, with no default above a limit."""
    node = dice.choice(nodes)
    least = min(other.usable // other.cpus for other in nodes)
    drawn: dict[str, int] = dice.choice([
        {}, {"DefMemPerCPU": 100 // scale}, {"DefMemPerCPU": least},
        {"DefMemPerCPU": node.usable // node.cpus},
        {"DefMemPerNode": 500 // scale}])
    if any(other.gpus for other in nodes):
        if dice.random() < 0.4:
            drawn["DefMemPerGPU"] = dice.choice([200, 700, 2000]) // scale
        if dice.random() < 0.2:
            drawn["DefCpuPerGPU"] = dice.randint(1, 2)
    per_cpu = max(drawn.get("DefMemPerCPU", 0), dice.choice(
        [400 // scale, 1000 // scale, node.usable // node.cpus]))
    return drawn | dice.choice([
        {}, {}, {}, {}, {}, {"MaxMemPerCPU": per_cpu},
        {"MaxMemPerNode": dice.choice([node.usable, node.usable * 3 // 4])}])


def _losses(dice: Random, nodes: list[Node]) -> dict[str, int]:
    count = dice.choice([1, 1, len(nodes) // 2, len(nodes)])
    return {node.name: int(node.usable * dice.choice([0.15, 0.3, 0.5, 0.9]))
            for node in dice.sample(nodes, count)}


def draw(dice: Random, version: Version, enforced: bool) -> DrawnCluster:
    scale = ENFORCED_SCALE if enforced else 1
    topology = dice.choice(["", "", "", "tree",
                            "block" if version >= (24, 11) else ""])
    count = dice.choice([4, 6, 8] if topology == "block" else
                        [2, 2, 3, 3, 4, 4, 5, 6, 7, 8])
    resource = dice.choice([name for name in RESOURCES
                            if "_Memory" in name or not enforced])
    nodes = _nodes(dice, count, resource.startswith("CR_Socket"), scale)
    flags = [flag for flag, since in FLAGS.items()
             if dice.random() < 0.2 and version >= since]
    if resource.startswith("CR_CPU") and "CR_ONE_TASK_PER_CORE" in flags:
        flags.remove("CR_ONE_TASK_PER_CORE")  # Slurm refuses the pair
    settings: dict[str, str | int] = {
        "SelectTypeParameters": ",".join([resource, *flags])}
    if topology:
        settings["TopologyPlugin"] = f"topology/{topology}"
    partition: dict[str, str | int] = {}
    for key, value in _memory_settings(dice, nodes, scale).items():
        dice.choice([settings, partition])[key] = value
    if dice.random() < 0.1:
        partition["MaxCPUsPerNode"] = dice.choice(nodes).cpus
    if dice.random() < 0.1:
        partition["MaxNodes"] = dice.randint(2, len(nodes))
    reserved = dice.sample(nodes, len(nodes) // 2) \
        if dice.random() < 0.15 else []
    lost = _losses(dice, nodes) \
        if dice.random() < 0.25 and "_Memory" in resource else {}
    return DrawnCluster(version, nodes, settings, partition,
                        _topology(topology, nodes) if topology else [],
                        reserved, dice.random() < 0.15, lost, enforced)
