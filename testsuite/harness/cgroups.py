# SPDX-License-Identifier: GPL-2.0-or-later
"""A private cgroup subtree, v1 or v2, below the cgroups of this process."""

import errno
from contextlib import suppress
from pathlib import Path

from .errors import Unavailable

MOUNT = Path("/sys/fs/cgroup")
IS_V2 = (MOUNT / "cgroup.controllers").exists()
PLUGIN = "cgroup/v2" if IS_V2 else "cgroup/v1"
V1_CONTROLLERS = ("memory", "freezer", "cpuset", "cpuacct", "devices")
V2_HIERARCHY = "unified"
# Under v2, a cgroup that gives controllers to its children holds no process.
LEAF = "cons_avail.processes"

# Shell code for a job or a task: print the MB that the kernel allows it.
PRINT_LIMIT = (
    "(cd /sys/fs/cgroup$(sed -n s/^0:://p /proc/self/cgroup); "
    "while [ -e memory.max ]; do cat memory.max; cd ..; done) | "
    "grep -v max | sort -n | awk 'NR == 1 { print $1 / 1048576 }'"
) if IS_V2 else (
    "awk '$1 == \"hierarchical_memory_limit\" { print $2 / 1048576 }' "
    '"/sys/fs/cgroup/memory$(sed -n s/^[0-9]*:memory://p /proc/self/cgroup)'
    '/memory.stat"')

# Does what systemd would: slurmd asks it only if this scope is missing.
JOIN_STEPD_SCOPE = """
cd /sys/fs/cgroup
mkdir -p "system.slice/$0_slurmstepd.scope/slurmd"
sed 's/[^ ]*/+&/g' cgroup.controllers >system.slice/cgroup.subtree_control
echo $$ >"system.slice/$0_slurmstepd.scope/slurmd/cgroup.procs"
cd "$OLDPWD"
exec "$@"
"""

# An older slurmstepd ends a step by moving itself to the root cgroup. Only the
# machine's real root takes a process, so a sandbox's passes it to the leaf.
REDIRECT_ROOT_TO_LEAF = ["mount", "--bind", f"{MOUNT}/{LEAF}/cgroup.procs",
                         f"{MOUNT}/cgroup.procs"]


def _own(controller: str) -> Path:
    """The folder of this process's cgroup; v2's controller is ""."""
    for line in Path("/proc/self/cgroup").read_text().splitlines():
        _, names, path = line.split(":", 2)
        if controller in names.split(","):
            return MOUNT / controller / path.lstrip("/")
    raise Unavailable(f"this machine has no cgroup {controller} controller")


def delegate(group: Path) -> None:
    """Give a v2 cgroup's controllers to its children."""
    controllers = (group / "cgroup.controllers").read_text().split()
    if "memory" not in controllers:
        raise Unavailable(f"{group} has no memory controller")
    for _ in range(100):  # a process may fork before it is moved
        try:
            (group / "cgroup.subtree_control").write_text(
                " ".join(f"+{name}" for name in controllers))
            return
        except OSError as error:
            if error.errno != errno.EBUSY:
                raise
        (group / LEAF).mkdir(exist_ok=True)
        for pid in (group / "cgroup.procs").read_text().split():
            with suppress(ProcessLookupError):
                (group / LEAF / "cgroup.procs").write_text(pid)
    raise Unavailable(f"cannot move the processes of {group} to a child")


def _create_v1(groups: dict[str, Path], name: str) -> None:
    groups.update({each: _own(each) / name for each in V1_CONTROLLERS})
    for group in groups.values():
        group.mkdir(exist_ok=True)  # controllers may share a hierarchy
    cpuset = groups["cpuset"]
    for key in ("cpuset.cpus", "cpuset.mems"):
        (cpuset / key).write_text((cpuset.parent / key).read_text())


def _create_v2(groups: dict[str, Path], name: str) -> None:
    own = _own("")
    if own.name == LEAF:
        own = own.parent
    delegate(own)
    groups[V2_HIERARCHY] = own / name
    groups[V2_HIERARCHY].mkdir()


def create(name: str) -> dict[str, Path]:
    """Make an empty child cgroup in each hierarchy that Slurm uses."""
    groups: dict[str, Path] = {}
    try:
        (_create_v2 if IS_V2 else _create_v1)(groups, name)
    except OSError as error:
        for group in groups.values():
            if group.is_dir():
                group.rmdir()
        raise Unavailable(f"cannot make a child cgroup: {error}") from error
    return groups


def limit_memory(groups: dict[str, Path], mb: int) -> None:
    (groups[V2_HIERARCHY] / "memory.max" if IS_V2 else
     groups["memory"] / "memory.limit_in_bytes").write_text(f"{mb}M")


def slurmd_prefix(node: str) -> list[str]:
    """The words that start a node's slurmd in the cgroup that it expects."""
    return ["sh", "-ec", JOIN_STEPD_SCOPE, node] if IS_V2 else []
