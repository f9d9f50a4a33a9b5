# SPDX-License-Identifier: GPL-2.0-or-later
"""A temporary folder and private namespaces that end with their owner."""

import os
import pwd
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from . import cgroups
from .errors import Unavailable
from .process import Process, children

HOSTNAME = "controller"
BACKUP_HOSTNAME = "backup"
SYSTEM_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"
NAMESPACES = ["--net", "--mount", "--uts", "--ipc", "--pid", "--cgroup"]

# In these scripts, cgroup/ has a link to each of the sandbox's own cgroups.
JOIN_CGROUPS = f"""
for group in "$0"/cgroup/*/; do
    [ ! -d "$group/{cgroups.LEAF}" ] || group=$group/{cgroups.LEAF}
    [ ! -d "$group" ] || echo $$ >"$group/cgroup.procs" || exit
done
exec "$@"
"""

# Stays outside, and tidies up even if Python was killed.
JANITOR = """
"$@"
for group in "$0"/cgroup/*/; do
    [ ! -d "$group" ] || find "$(realpath "$group")" -depth -type d -delete
done
rm -rf "$0"
"""

# Process 1. It lives until its input closes, which happens however Python
# ends; the kernel then kills everything else in the sandbox.
INIT = f"""
set -e
ip link set lo up
ip address add 127.0.0.2/8 dev lo  # getaddrinfo() overlooks 127.0.0.1
hostname {HOSTNAME}
echo 127.0.0.1 localhost {HOSTNAME} >hosts
echo 127.0.0.2 {BACKUP_HOSTNAME} >>hosts
mount --bind hosts /etc/hosts
mount -t tmpfs -o mode=755 run /run
mount --mkdir -t tmpfs -o mode=755 cgroup /run/cgroup
for group in cgroup/*; do
    [ ! -d "$group" ] || mount --mkdir --bind "$group" "/run/$group"
done
view=/run/cgroup/{cgroups.V2_HIERARCHY}
if [ -d $view ]; then
    umount --lazy /sys/fs/cgroup  # slurmd checks the first mount that is there
else
    view=/run/cgroup
fi
mount --rbind $view /sys/fs/cgroup
echo ready
cat
set +e
# A frozen task cannot die.
for state in $(find /sys/fs/cgroup -name freezer.state); do
    echo THAWED >"$state"
done
"""


class Sandbox:
    """Has its own loopback, processes, /run and /sys/fs/cgroup."""

    def __init__(self, with_cgroups: bool) -> None:
        if os.geteuid() != 0:
            raise Unavailable("a test cluster needs root, for its namespaces")
        self.folder = Path(tempfile.mkdtemp(prefix="cons_avail-"))
        try:
            groups = cgroups.create(self.folder.name) if with_cgroups else {}
        except Unavailable:
            self.folder.rmdir()
            raise
        self.folder.chmod(0o755)
        for name in ("cgroup", "output", "work"):
            (self.folder / name).mkdir()
        for controller, group in groups.items():
            (self.folder / "cgroup" / controller).symlink_to(group)
        self.work = self.folder / "work"
        self.work.chmod(0o1777)
        self._processes: list[Process] = []
        self._join = ["sh", "-c", JOIN_CGROUPS, str(self.folder)] \
            if groups else []
        self._janitor = subprocess.Popen(
            ["sh", "-c", JANITOR, str(self.folder), *self._join,
             "unshare", *NAMESPACES, "--fork", "--kill-child", "--mount-proc",
             "sh", "-c", INIT],
            cwd=self.folder, env={"PATH": SYSTEM_PATH}, text=True,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT, start_new_session=True)
        assert self._janitor.stdout
        greeting = self._janitor.stdout.readline()
        if greeting != "ready\n":
            self.close()
            raise Unavailable(f"cannot make private namespaces: {greeting}")
        [unshare] = children(self._janitor.pid)
        [self._init] = children(unshare)
        self.cgroups = groups
        if cgroups.V2_HIERARCHY in groups:
            cgroups.delegate(groups[cgroups.V2_HIERARCHY])
            subprocess.run([*self.enter(), *cgroups.REDIRECT_ROOT_TO_LEAF],
                           env={"PATH": SYSTEM_PATH}, check=True)

    def enter(self, user: str | None = None) -> list[str]:
        """The words that make a command run inside."""
        words = [*self._join, "nsenter", f"--target={self._init}",
                 *NAMESPACES, f"--wdns={self.work}"]
        if user:
            account = pwd.getpwnam(user)
            words += [f"--setuid={account.pw_uid}",
                      f"--setgid={account.pw_gid}"]
        return words

    def spawn(self, argv: Sequence[str], env: Mapping[str, str],
              user: str | None = None) -> Process:
        stem = self.folder / "output" / str(len(self._processes))
        self._processes.append(Process([*self.enter(user), *argv], env, stem))
        return self._processes[-1]

    def path(self, inside: str) -> Path:
        """How to reach a file of the sandbox from outside."""
        return Path(f"/proc/{self._init}/root{inside}")

    def listens_on(self, port: int) -> bool:
        sockets = Path(f"/proc/{self._init}/net/tcp").read_text()
        return f":{port:04X} 00000000:0000 0A" in sockets

    def close(self) -> None:
        self._janitor.communicate(timeout=60)
        for process in self._processes:
            process.wait()
