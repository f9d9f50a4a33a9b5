# SPDX-License-Identifier: GPL-2.0-or-later
"""Starts, stops and reconfigures a cluster's daemons."""

import os
import re
import shutil
import signal
import time
from contextlib import suppress
from pathlib import Path
from typing import Self

from . import accounting, cgroups, config
from .errors import ClusterError
from .running import Running
from .sandbox import BACKUP_HOSTNAME, SYSTEM_PATH, Sandbox

MISCOUNT_ERROR = re.compile(
    r"^.*(?:overallocated|under-?allocated|job overflow|mis-count).*",
    re.MULTILINE)
CONTROLLER_PORT = 6817


class Daemons(Running):
    def __enter__(self) -> Self:
        self._sandbox = Sandbox(self.cgroups)
        self.folder = self._sandbox.folder
        self.work = self._sandbox.work  # where commands and jobs run
        self.daemons = {}
        self._log_checked = 0
        self._outputs: dict[str, Path] = {}  # by the id of each batch job
        self.env = {
            "PATH": f"{self.folder}/bin:{self.site.bindir}:"
                    f"{self.site.sbindir}:{SYSTEM_PATH}",
            "SLURM_CONF": str(self.folder / "slurm.conf"),
            "HOME": str(self.work), "TMPDIR": str(self.work), "LC_ALL": "C"}
        try:
            self._copy_savail()
            self._write_files()
            self._write_slurm_conf()
            self._start_munged()
            if self.accounting:
                accounting.start(self)
            for command in self.accounts:
                self.sacctmgr(command)
            self._start_slurm()
        except BaseException:
            self._sandbox.close()
            raise
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            if not failure:
                self.check_health()
        finally:
            self._sandbox.close()

    def _copy_savail(self) -> None:
        """Other users may be unable to reach the build folder."""
        (self.folder / "bin").mkdir()
        for name in ("savail", "savail-healthcheck"):
            if (program := self.site.build / "src/savail" / name).exists():
                shutil.copy(program, self.folder / "bin")

    def _start_munged(self) -> None:
        key = self.folder / "munge.key"
        key.touch(0o600)
        key.write_bytes(os.urandom(128))
        self.run("mkdir /run/munge")
        self.start_daemon("munged", [
            "munged", "--foreground", "--force", f"--key-file={key}",
            "--seed-file=/run/munge/seed", "--pid-file=/run/munge/pid"])
        self.wait_for(self._sandbox.path("/run/munge/pid").exists, "munged")

    def _start_slurm(self) -> None:
        self.start_controller()
        self.start_nodes()
        self.wait_for_nodes()

    def start_controller(self) -> None:
        self.start_daemon(
            "slurmctld",
            [*map(self._expand, self.controller_prefix),
             str(self.site.sbindir / "slurmctld"), "-D",
             *self.controller_options], self.controller_env)
        self.wait_for_port(CONTROLLER_PORT)
        self._configured_at = int(time.time())

    def start_backup(self) -> None:
        """Start the second controller of a cluster with `backup` set."""
        # With the primary's pid file, it would kill the primary.
        conf = self.write("backup.conf", (self.folder / "slurm.conf")
                          .read_text().replace("slurmctld.pid", "backup.pid"))
        self.start_daemon("slurmctld backup", [
            "unshare", "--uts", "sh", "-c",
            f"hostname {BACKUP_HOSTNAME} && exec slurmctld -D"],
            {"SLURM_CONF": str(conf)})
        self.wait_for(lambda: "running in background mode" in self.log(),
                      "the backup controller")

    def fail_over(self) -> None:
        """Make the backup take the place of the primary, which then ends."""
        primary = self.daemons.pop("slurmctld")
        seen = len(self.log())
        self.run("scontrol takeover")
        primary.wait()
        self.wait_for(lambda: "Running as primary" in self.log()[seen:],
                      "the takeover")
        self.wait_for_nodes()

    def start_dynamic_node(self, name: str, hardware: str) -> None:
        """Start `slurmd -Z`, on the one port that no other slurmd has."""
        self.start_daemon(f"slurmd {name}", ["slurmd", "-D", "-Z", "-N", name,
                                             "--conf", hardware])

    def start_nodes(self) -> None:
        for name in config.slurmd_names(self.nodes):
            prefix = cgroups.slurmd_prefix(name) if self.cgroups else []
            self.start_daemon(f"slurmd {name}",
                              [*prefix, "slurmd", "-D", "-N", name])

    def limit_memory(self, mb: int) -> None:
        """Limit a cluster with `cgroups` set, as a container is limited."""
        cgroups.limit_memory(self._sandbox.cgroups, mb)

    def wait_for_nodes(self) -> None:
        def registered() -> bool:
            nodes = self.node_table()
            return all(nodes[name]["SlurmdStartTime"] != "None" and
                       not re.search(r"UNKNOWN|NOT_RESP", nodes[name]["State"])
                       for name in config.slurmd_names(self.nodes))

        self.wait_for(registered, "every slurmd to register")

    def stop(self, *, kill: bool = False, everything: bool = False) -> None:
        """Stop slurmctld, or every slurmd too; `kill` uses SIGKILL."""
        self.check_health()
        self._wait_for_launches()
        how = signal.SIGKILL if kill else signal.SIGTERM
        self.stop_all("slurmctld", how)
        if everything:
            self.stop_all("slurmd", how)

    def stop_all(self, program: str,
                 how: signal.Signals = signal.SIGTERM) -> None:
        for name in list(self.daemons):
            if name.split()[0] == program:
                self.daemons.pop(name).stop(how)

    def configure(self, settings: config.Settings | None = None, *,
                  select: str | None = None) -> None:
        """Rewrite slurm.conf, and tell no daemon."""
        self.select = select or self.select
        self.settings = {**self.settings, **(settings or {})}
        self._write_slurm_conf()

    def failed_start(self) -> str:
        """What a slurmctld prints that refuses to start."""
        process = self.run("slurmctld -D", check=False)
        if not process.returncode:
            raise ClusterError("slurmctld ended without an error")
        return process.stdout + process.stderr

    def restart(self, settings: config.Settings | None = None, *,
                select: str | None = None, kill: bool = False,
                everything: bool = False) -> None:
        """Stop as `stop` does, and start again with changed settings."""
        self.stop(kill=kill, everything=everything)
        self.configure(settings, select=select)
        self._start_slurm()

    def reconfigure(self, settings: config.Settings | None = None) -> None:
        """Also applies any change to `nodes` or `partitions`."""
        self._wait_for_launches()
        # Slurm notices new settings by the second in which it read them.
        self.wait_for(lambda: int(time.time()) > self._configured_at)
        self.configure(settings)
        self.run("scontrol reconfigure")
        self.wait_for_nodes()
        self._configured_at = int(time.time())

    def _wait_for_launches(self) -> None:
        """Slurm requeues a job whose launch a daemon's restart interrupts."""
        def launching() -> bool:
            rows = self.run("squeue -h -t R -o %A/%B").stdout.split()
            return any(f"slurmd {host}" in self.daemons and
                       job in self._outputs and not self._outputs[job].exists()
                       for job, host in (row.split("/", 1) for row in rows))

        if self._outputs and "slurmctld" in self.daemons:
            with suppress(ClusterError):  # a test may hold a launch up
                self.wait_for(lambda: not launching(), timeout=10)

    def check_health(self) -> None:
        """Fail if a daemon died, or miscounted under cons_avail."""
        self._check_daemons()
        log = self.log()
        errors = MISCOUNT_ERROR.findall(log[self._log_checked:])
        self._log_checked = len(log)
        if errors and self.select != "cons_tres":
            raise ClusterError("\n".join(["slurmctld logged:", *errors]))
