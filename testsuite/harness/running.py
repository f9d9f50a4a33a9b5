# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs commands and daemons in a cluster's sandbox, and waits for them."""

import operator
import shlex
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from . import parse
from .description import Description
from .errors import ClusterError
from .process import Process
from .sandbox import Sandbox

T = TypeVar("T")
Command = str | Sequence[str]  # a string is split into words, with no shell


class Running(Description):
    """Daemons fills these in as it starts the cluster."""

    _sandbox: Sandbox
    work: Path
    daemons: dict[str, Process]
    env: dict[str, str]

    def start_daemon(self, name: str, command: Command,
                     env: Mapping[str, str] | None = None) -> None:
        if name not in self.daemons:
            self.daemons[name] = self.spawn(command, env=env)

    def log(self) -> str:
        """The controller's log, across restarts."""
        path = self.folder / "slurmctld.log"
        return path.read_text(errors="replace") if path.exists() else ""

    def _check_daemons(self) -> None:
        for name, daemon in self.daemons.items():
            if daemon.returncode is not None:
                raise ClusterError(
                    f"{name} ended with status {daemon.returncode}\n"
                    f"{daemon.stdout[-3000:]}{daemon.stderr[-3000:]}")

    # Commands

    def spawn(self, command: Command, *, user: str | None = None,
              env: Mapping[str, str] | None = None) -> Process:
        """Start a command in the background; it ends with the cluster."""
        argv = shlex.split(command) if isinstance(command, str) else command
        return self._sandbox.spawn(argv, {**self.env, **(env or {})}, user)

    def run(self, command: Command, *, user: str | None = None,
            env: Mapping[str, str] | None = None, check: bool = True,
            timeout: float | None = None) -> Process:
        """Run a command to its end; see .stdout, .stderr and .returncode."""
        process = self.spawn(command, user=user, env=env)
        if process.wait(timeout or self.timeout) and check:
            self._check_daemons()
            raise ClusterError(f"{command} ended with {process.returncode}\n"
                               f"{process.stdout}{process.stderr}")
        return process

    def shell(self, env: Mapping[str, str]) -> None:
        """Give this terminal a shell on the cluster."""
        subprocess.run([*self._sandbox.enter(), "bash", "--norc"],
                       env={**self.env, **env}, check=False)

    def sacctmgr(self, command: str) -> str:
        return self.run(f"sacctmgr --immediate -nP {command}").stdout

    def node_table(self) -> dict[str, dict[str, str]]:
        lines = self.run("scontrol -a -o show nodes").stdout.splitlines()
        return {node["NodeName"]: node for node in map(parse.fields, lines)
                if "NodeName" in node}

    # Waiting

    def wait_for(self, condition: Callable[[], T | None],
                 what: str = "a condition", timeout: float | None = None) -> T:
        """Return the condition's first true value."""
        deadline = time.monotonic() + (timeout or self.timeout)
        pause, asked = 0.01, time.monotonic()
        while not (value := condition()):
            self._check_daemons()
            if (now := time.monotonic()) > deadline:
                raise ClusterError(f"gave up waiting for {what}\n"
                                   f"{self.report()}")
            # On a busy machine, asking would take the CPU from the daemons.
            time.sleep(max(pause, min(2 * (now - asked), 0.4)))
            pause, asked = min(pause * 1.5, 0.2), time.monotonic()
        return value

    def wait_for_port(self, port: int) -> None:
        self.wait_for(lambda: self._sandbox.listens_on(port), f"port {port}")

    def wait_for_schedulers(
            self, unless: Callable[[], bool] = lambda: False) -> None:
        """Wait for a new pass of the main scheduler and one of backfill.

        Backfill makes no pass unless some job is pending and eligible.
        """
        def cycles() -> list[int]:
            # Backfill rests until something changes. The update also waits
            # for the locks of any pass that is under way.
            self.run(f"scontrol update NodeName={node} "
                     f"Comment={time.monotonic()}")
            return parse.scheduler_cycles(self.run("sdiag").stdout)

        node = next(iter(self.node_table()))
        before = cycles()
        self.wait_for(
            lambda: unless() or all(map(operator.gt, cycles(), before)),
            "both schedulers to make a pass")

    def report(self) -> str:
        """The queue and the end of the log, to explain a failure."""
        try:
            queue = self.run(["squeue", "-a", "-o", "%i %P %T %r %N"],
                             check=False, timeout=5).stdout
        except ClusterError:
            queue = "squeue got no answer\n"
        return queue + "\n".join(self.log().splitlines()[-25:])
