# SPDX-License-Identifier: GPL-2.0-or-later
"""The workload's cluster: racks of mixed nodes, and a preemption setting.

Racks share no partition, so a job that blocks one leaves the others busy.
Each has two leaf switches below one of its own.
"""

from typing import Any

from harness import Site, versions
from harness.config import Settings

NODES = {
    "small": "Sockets=1 CoresPerSocket=4 RealMemory=1000",
    "large": "Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=3000 "
             "MemSpecLimit=200",
    "mixed": "Sockets=1 CoresPerSocket=8 RealMemory=1000 MemSpecLimit=100 "
             "Gres=gpu:a:2,gpu:b:2",
    "plain": "Sockets=1 CoresPerSocket=8 RealMemory=1400 Gres=gpu:a:4",
}
GPUS = [("mixed", "Type=a File=gpu[0-1]"), ("mixed", "Type=b File=gpu[2-3]"),
        ("plain", "Type=a File=gpu[0-3]")]
# The tier, the sharing mode and the nodes that are left out.
PARTITIONS = {
    "low": (1, "NO", ""),
    "lowforce": (1, "FORCE:1", ""),
    "peerforce": (1, "FORCE:1", "small"),
    "lowwhole": (1, "EXCLUSIVE", "large"),
    "high": (2, "NO", "small"),
    "highforce": (2, "FORCE:1", ""),
    "topwhole": (3, "EXCLUSIVE", "plain"),
}
# The kind of partition that has a MaxMemPerNode, where the plugin checks that.
LIMITED, LIMIT_MB, LOWERED_MB = "lowforce", 2800, 300
QOS = ("normal", "urgent", "vital")
LEAVES = (("small", "mixed"), ("large", "plain"))
LICENSE = "seat"

SETTINGS: dict[str, Settings] = {"none": {}}
SETTINGS |= {
    f"{name}-{mode.split(',')[0].lower()}":
        {"PreemptType": f"preempt/{plugin}", "PreemptMode": mode}
    for name, plugin in (("partition", "partition_prio"), ("qos", "qos"))
    for mode in ("CANCEL", "REQUEUE", "SUSPEND,GANG")}
COMMON: Settings = {
    "DefMemPerCPU": 100,
    "AuthInfo": "cred_expire=5",  # also how long a requeued job rests
    "MinJobAge": 2,  # ended jobs make every snapshot dearer
    "SchedulerTimeSlice": 5,
    "SchedulerParameters": "nohold_on_prolog_fail,cons_avail_check_shortlist",
    "ProctrackType": "proctrack/pgid",  # the cheapest
    "TopologyPlugin": "topology/tree",
    "SlurmdDebug": "error",
}


def partition_name(kind: str, rack: int) -> str:
    return f"{kind}_{rack}"


def is_exclusive_partition(name: str) -> bool:
    return PARTITIONS[name.partition("_")[0]][1] == "EXCLUSIVE"


def count_racks(nodes: int) -> int:
    return nodes // len(NODES)


def uses_qos(settings: Settings) -> bool:
    return settings.get("PreemptType") == "preempt/qos"


def _partition_line(kind: str, rack: int) -> str:
    tier, sharing, left_out = PARTITIONS[kind]
    nodes = ",".join(f"{node}{rack}" for node in NODES if node != left_out)
    limit = f" MaxMemPerNode={LIMIT_MB}" if kind == LIMITED and \
        versions.plugin_checks_max_mem_per_node(Site.load().version) else ""
    return (f"PartitionName={partition_name(kind, rack)} Nodes={nodes} "
            f"PriorityTier={tier} OverSubscribe={sharing}{limit}")


def _switch_lines(rack: int) -> str:
    leaves = {f"leaf{rack}_{number}":
              ",".join(f"{name}{rack}" for name in names)
              for number, names in enumerate(LEAVES)}
    return "".join([*(f"SwitchName={leaf} Nodes={nodes}\n"
                      for leaf, nodes in leaves.items()),
                    f"SwitchName=rack{rack} Switches={','.join(leaves)}\n"])


def _accounts(racks: int) -> list[str]:
    """Limits that a busy cluster meets, and that no job breaks alone."""
    return [f"add qos urgent Preempt=normal GrpTRES=node={3 * racks + 1}",
            f"add qos vital Preempt=normal,urgent MaxJobsPerUser={3 * racks}"]


def describe(setting: str, racks: int) -> dict[str, Any]:
    """The arguments of Cluster."""
    settings: dict[str, Any] = {**COMMON, **SETTINGS[setting],
                                "Licenses": f"{LICENSE}:{racks}"}
    if uses_qos(settings):
        settings["AccountingStorageEnforce"] = "limits"
        settings["PriorityType"] = "priority/multifactor"
    return {
        "nodes": [f"NodeName={name}{rack} {hardware}" for rack in range(racks)
                  for name, hardware in NODES.items()],
        "gres": [f"NodeName={name}[0-{racks - 1}] Name=gpu {devices}"
                 for name, devices in GPUS],
        "partitions": [_partition_line(kind, rack) for rack in range(racks)
                       for kind in PARTITIONS],
        "settings": settings,
        "accounting": uses_qos(settings),
        "accounts": _accounts(racks) if uses_qos(settings) else (),
        "files": {"topology.conf": "".join(map(_switch_lines, range(racks)))},
    }
