# SPDX-License-Identifier: GPL-2.0-or-later
"""A private cgroup v1 subtree, below the cgroups of this process."""

from pathlib import Path

from .errors import Unavailable

CONTROLLERS = ("memory", "freezer", "cpuset", "cpuacct", "devices")

# Shell code for a job or a task: print the MB that the kernel allows it.
PRINT_LIMIT = (
    "awk '$1 == \"hierarchical_memory_limit\" { print $2 / 1048576 }' "
    '"/sys/fs/cgroup/memory$(sed -n s/^[0-9]*:memory://p /proc/self/cgroup)'
    '/memory.stat"')


def _own(controller: str) -> Path:
    """The folder of this process's cgroup for one controller."""
    mount = Path("/sys/fs/cgroup") / controller
    for line in Path("/proc/self/cgroup").read_text().splitlines():
        _, names, path = line.split(":", 2)
        if controller in names.split(","):
            return mount / path.lstrip("/")
    raise Unavailable(f"this machine has no cgroup v1 {controller} controller")


def create(name: str) -> dict[str, Path]:
    """Make an empty child cgroup for each controller that Slurm uses."""
    groups = {each: _own(each) / name for each in CONTROLLERS}
    try:
        for group in groups.values():
            group.mkdir(exist_ok=True)  # controllers may share a hierarchy
        cpuset = groups["cpuset"]
        for key in ("cpuset.cpus", "cpuset.mems"):
            (cpuset / key).write_text((cpuset.parent / key).read_text())
    except OSError as error:
        for group in groups.values():
            if group.is_dir():
                group.rmdir()
        raise Unavailable(f"cannot make a child cgroup: {error}") from error
    return groups
