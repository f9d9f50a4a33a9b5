# SPDX-License-Identifier: GPL-2.0-or-later
"""The text of a cluster's slurm.conf."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from . import parse
from .sandbox import BACKUP_HOSTNAME, HOSTNAME

# A value of None leaves the key out.
Settings = Mapping[str, str | int | None]

FIRST_NODE_PORT = 17001

BASE: Settings = {
    "ClusterName": "test",
    "SlurmctldHost": f"{HOSTNAME}(127.0.0.1)",
    "SlurmUser": "root",
    "AuthType": "auth/munge",
    "SlurmctldPidFile": "/run/slurmctld.pid",
    "SlurmdPidFile": "/run/slurmd-%n.pid",
    "SlurmdSpoolDir": "/run/slurmd-%n",
    "SelectTypeParameters": "CR_Core_Memory",
    "SchedulerType": "sched/backfill",
    "PriorityType": "priority/basic",
    "ProctrackType": "proctrack/linuxproc",
    "TaskPlugin": "task/none",
    "MpiDefault": "none",
    "MailProg": "/bin/true",
    "ReturnToService": 2,
    "KillWait": 1,
}
ACCOUNTING: Settings = {
    "AccountingStorageType": "accounting_storage/slurmdbd",
    "AccountingStorageHost": HOSTNAME,
}
CGROUPS: Settings = {
    "ProctrackType": "proctrack/cgroup",
    "TaskPlugin": "task/cgroup",
    "MessageTimeout": 60,  # scripts/cgroup-v2 emulates the processor
}
CLOUD: Settings = {
    "ResumeProgram": "/bin/true",
    "SuspendProgram": "/bin/true",
    "ResumeTimeout": 30000,
    "SuspendTime": 30000,
    "SlurmdTimeout": 0,
}
BACKUP: Settings = {
    "SlurmctldHost": f"{BASE['SlurmctldHost']}\n"
                     f"SlurmctldHost={BACKUP_HOSTNAME}(127.0.0.2)",
    # The two controllers share a port, so each takes only its own address.
    "CommunicationParameters": "NoCtldInAddrAny",
    # A command that meets a backup on standby sleeps for half of this.
    "SlurmctldTimeout": 10,
}
# These follow the caller's own tokens, because Slurm takes the first match.
APPENDED = {
    "SchedulerParameters": "batch_sched_delay=0,sched_interval=1,"
                           "sched_min_interval=0,bf_interval=1",
    "SlurmdParameters": "config_overrides",
}


def is_cloud(node_line: str) -> bool:
    return "state=cloud" in node_line.lower()


def _slurmd_names(node_line: str) -> list[str]:
    key, _, names = node_line.split()[0].partition("=")
    if key.lower() != "nodename" or names.upper() == "DEFAULT":
        return []
    return [] if is_cloud(node_line) else parse.hostlist(names)


def slurmd_names(node_lines: Sequence[str]) -> list[str]:
    """The nodes that need a slurmd."""
    return [name for line in node_lines for name in _slurmd_names(line)]


def paths(folder: Path) -> Settings:
    return {"StateSaveLocation": f"{folder}/state",
            "SlurmctldLogFile": f"{folder}/slurmctld.log",
            "SlurmdLogFile": f"{folder}/slurmd-%n.log"}


def key_lines(settings: Settings) -> str:
    return "".join(f"{key}={value}\n" for key, value in settings.items()
                   if value is not None)


def slurm_conf(settings: Settings, nodes: Sequence[str],
               partitions: Sequence[str]) -> str:
    merged = dict(settings)
    for key, tokens in APPENDED.items():
        merged[key] = f"{merged[key]},{tokens}" if merged.get(key) else tokens
    lines = []
    port = FIRST_NODE_PORT
    for line in nodes:
        if count := len(_slurmd_names(line)):
            line += (f" NodeHostname={HOSTNAME} NodeAddr=127.0.0.1"
                     f" Port=[{port}-{port + count - 1}]")
            port += count
        lines.append(line)
    return key_lines(merged) + "\n".join([*lines, *partitions, ""])
