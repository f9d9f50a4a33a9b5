# SPDX-License-Identifier: GPL-2.0-or-later
"""One job, as the controller reports it."""

import re
from dataclasses import dataclass

from . import parse, versions
from .errors import ClusterError
from .running import Running

ENDED = ("COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "PREEMPTED",
         "OUT_OF_MEMORY", "NODE_FAIL")


@dataclass(frozen=True)
class Share:
    """What a job holds on one node."""
    node: str
    cpu_ids: str
    memory: int
    gres: str


@dataclass(frozen=True)
class Job:
    cluster: Running
    id: str  # also "7_1" for an array task, or "7+1" for a component

    def _record(self) -> str:
        text = self.cluster.run(["scontrol", "-d", "show", "job", self.id])
        return text.stdout.split("\n\n")[0]

    def fields(self) -> dict[str, str]:
        return parse.fields(self._record())

    def __getitem__(self, key: str) -> str:
        return self.fields()[key]

    def state(self) -> str:
        return self["JobState"]

    def shares(self) -> list[Share]:
        """In node order."""
        lines = re.findall(r"^\s*Nodes=.*", self._record(), re.MULTILINE)
        return [Share(node, row["CPU_IDs"], int(row["Mem"]),
                      row.get("GRES", ""))
                for row in map(parse.fields, lines)
                for node in parse.hostlist(row["Nodes"])]

    def nodes(self) -> list[str]:
        return [share.node for share in self.shares()]

    def memory(self) -> list[int]:
        """The MB held on each node, in node order."""
        return [share.memory for share in self.shares()]

    def held(self) -> dict[str, int]:
        """The MB held, by node name."""
        return {share.node: share.memory for share in self.shares()}

    def allocated_tres(self) -> str:
        return self[versions.allocated_tres_field(self.cluster.site.version)]

    def wait(self, *states: str) -> "Job":
        """Wait for one of the states; fail at once if the job ends instead."""
        def reached() -> bool:
            state = self.state()
            if state in ENDED and state not in states:
                raise ClusterError(f"job {self.id} is {state}, not {states}\n"
                                   f"{self.output()}{self.cluster.report()}")
            return state in states

        self.cluster.wait_for(reached, f"job {self.id} to be {states}")
        return self

    def finish(self) -> str:
        """Wait for a batch job to succeed, and return its output."""
        return self.wait("COMPLETED").output()

    def output(self) -> str:
        """What a batch job has printed so far."""
        path = self.cluster.work / f"{self['JobId']}.out"
        return path.read_text() if path.exists() else ""

    def left_waiting(self) -> bool:
        """Whether the job is pending after a pass of both schedulers."""
        self.cluster.wait_for_schedulers(
            unless=lambda: self.state() != "PENDING")
        return self.state() == "PENDING"

    def control(self, verb: str) -> None:
        """Run `scontrol VERB`: suspend, resume, requeue, hold, release."""
        self.cluster.run(["scontrol", verb, self.id])

    def update(self, changes: str) -> None:
        self.cluster.run(f"scontrol update JobId={self.id} {changes}")

    def make_eligible(self) -> None:
        """Spare a requeued job its two minutes of rest."""
        self.wait("PENDING")
        # slurmd rejects a launch in the second in which it ended the last.
        self.update("StartTime=now+1")

    def cancel(self) -> None:
        """Cancel the job, and wait until it has left its nodes."""
        self.cluster.run(["scancel", self.id])
        self.wait(*ENDED)
