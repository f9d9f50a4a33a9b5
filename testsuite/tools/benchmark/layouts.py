# SPDX-License-Identifier: GPL-2.0-or-later
"""The nodes, topology and partitions of the clusters that are measured."""

from dataclasses import dataclass

from harness import cloud, config

CORES = 64
MB_PER_CORE = 4000
LEAF = 32  # nodes under one switch, or in one block
LEAVES_PER_SPINE = 16
SMALL_SIZES = 16
MAIN, LOW = "main", "low"


def span(nodes: range) -> str:
    return f"n[{nodes[0]}-{nodes[-1]}]"


def split(nodes: range, size: int) -> list[range]:
    return [nodes[first:first + size] for first in range(0, len(nodes), size)]


def every(nodes: int) -> range:
    return range(1, nodes + 1)


@dataclass(frozen=True)
class Layout:
    topology: str = ""  # "tree" or "block"
    gpus: bool = False
    preempt: bool = False  # jobs in MAIN cancel those in LOW
    oversubscribe: str = "NO"
    small_nodes: bool = False  # four in five have less memory

    def gpus_of(self, node: int) -> int:
        """The same within a leaf."""
        if not self.gpus:
            return 0
        return 8 if (node - 1) // LEAF % 2 else 4

    def full_size(self, nodes: int) -> range:
        return every(nodes)[nodes * 4 // 5 if self.small_nodes else 0:]

    def _by_gpus(self, nodes: int) -> dict[int, str]:
        spans: dict[int, list[str]] = {}
        for leaf in split(every(nodes), LEAF):
            spans.setdefault(self.gpus_of(leaf[0]), []).append(span(leaf))
        return {gpus: ",".join(names) for gpus, names in spans.items()}

    def node_lines(self, nodes: int) -> list[str]:
        def line(names: str, mb_per_core: int = MB_PER_CORE) -> str:
            return (f"NodeName={names} Sockets=2 CoresPerSocket={CORES // 2} "
                    f"RealMemory={CORES * mb_per_core} {cloud.NODE}")

        if self.gpus:
            return [f"{line(names)} Gres=gpu:{gpus}"
                    for gpus, names in self._by_gpus(nodes).items()]
        large = self.full_size(nodes)
        small = range(1, large[0])
        sizes = split(small, max(1, -(-len(small) // SMALL_SIZES)))
        return [*(line(span(group), 1000 + 150 * index)
                  for index, group in enumerate(sizes)), line(span(large))]

    def gres_lines(self, nodes: int) -> list[str]:
        return [f"NodeName={names} Name=gpu File=gpu[0-{gpus - 1}]"
                for gpus, names in self._by_gpus(nodes).items() if gpus]

    @property
    def partitions(self) -> list[str]:
        return [MAIN, LOW] if self.preempt else [MAIN]

    def partition_lines(self) -> list[str]:
        own = {MAIN: "Default=YES", LOW: "PriorityTier=1"}
        if self.preempt:
            own[MAIN] += " PriorityTier=2 PreemptMode=OFF"
        return [f"PartitionName={name} Nodes=ALL {own[name]} "
                f"OverSubscribe={self.oversubscribe}"
                for name in self.partitions]

    def settings(self) -> config.Settings:
        settings = {}
        if self.topology:
            settings["TopologyPlugin"] = f"topology/{self.topology}"
        if self.preempt:
            settings["PreemptType"] = "preempt/partition_prio"
            settings["PreemptMode"] = "CANCEL"
        return settings

    def files(self, nodes: int) -> dict[str, str]:
        if not self.topology:
            return {}
        leaves = split(every(nodes), LEAF)
        key = "BlockName" if self.topology == "block" else "SwitchName"
        lines = [f"{key}=leaf{index} Nodes={span(leaf)}"
                 for index, leaf in enumerate(leaves)]
        if self.topology == "block":
            lines.append(f"BlockSizes={len(leaves[0])}")
        else:
            spines = split(range(len(leaves)), LEAVES_PER_SPINE)
            lines += [f"{key}=spine{index} Switches=leaf[{own[0]}-{own[-1]}]"
                      for index, own in enumerate(spines)]
            if len(spines) > 1:
                lines.append(f"{key}=top Switches=spine[0-{len(spines) - 1}]")
        return {"topology.conf": "\n".join([*lines, ""])}
