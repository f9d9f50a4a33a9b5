# SPDX-License-Identifier: GPL-2.0-or-later
"""A command that was started in a sandbox through nsenter."""

import os
import select
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from .errors import ClusterError


def children(parent: int) -> list[int]:
    found = []
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError):  # it may have ended meanwhile
            stat = Path("/proc", pid, "stat").read_bytes()
            if int(stat.rpartition(b")")[2].split()[1]) == parent:
                found.append(int(pid))
    return found


class Process:
    """Its output goes to files, which can be read while it runs."""

    def __init__(self, argv: Sequence[str], env: Mapping[str, str],
                 stem: Path) -> None:
        self._stdout = stem.with_suffix(".out")
        self._stderr = stem.with_suffix(".err")
        with self._stdout.open("w") as out, self._stderr.open("w") as err:
            self._nsenter = subprocess.Popen(
                argv, env=env, stdin=subprocess.DEVNULL, stdout=out,
                stderr=err, start_new_session=True)

    @property
    def stdout(self) -> str:
        return self._stdout.read_text(errors="replace")

    @property
    def stderr(self) -> str:
        return self._stderr.read_text(errors="replace")

    @property
    def returncode(self) -> int | None:
        """None while the command runs."""
        return self._nsenter.poll()

    @property
    def pid(self) -> int | None:
        """The command's id outside the sandbox, or None if it has ended."""
        while self.returncode is None:
            for child in children(self._nsenter.pid):
                return child
        return None

    def wait(self, timeout: float = 60) -> int:
        """Return the exit status; kill the command if it takes too long."""
        if self.returncode is None:
            # Popen.wait(timeout) polls, which would slow every command.
            ended = os.pidfd_open(self._nsenter.pid)
            in_time = select.select([ended], [], [], timeout)[0]
            os.close(ended)
            if not in_time:
                self.stop(signal.SIGKILL)
                raise ClusterError(
                    f"still running after {timeout} s: {self._nsenter.args!r}"
                    f"\n{self.stdout}{self.stderr}")
        return self._nsenter.wait()

    def stop(self, how: signal.Signals = signal.SIGTERM) -> None:
        if pid := self.pid:
            with suppress(ProcessLookupError):
                os.kill(pid, how)
        self.wait()
