# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs one job at a time on an idle cluster, and says what became of it."""

import re
import shutil
import time
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from harness import Cluster, ClusterError, parse
from harness.job import Share

from .jobs import DrawnJob

# The job reports on itself, so that nothing needs to poll the controller.
TASK = """#!/bin/sh
echo "task on $SLURMD_NODENAME"
use={folder}/work/use/$SLURMD_NODENAME
if [ "$SLURM_LOCALID" = 0 ] && read mb 2>/dev/null <$use; then
    dd if=/dev/zero of=/dev/null bs=${mb}M count=1 status=none || exit
fi
[ "$1.$SLURM_PROCID" != show.0 ] || exec scontrol -d show job $SLURM_JOB_ID >$2
"""
SCRIPT = """#!/bin/sh
record=$1
shift
scontrol -d show job $SLURM_JOB_ID >$record
srun --immediate "$@" {folder}/task
echo "srun ended with $?"
"""
# An immediate request fails while the nodes of the last job are completing.
DRAIN = 'while [ -n "$(squeue -h -o %A)" ]; do sleep 0.03; done'
SRUN_ENDED = re.compile(r"^srun ended with (\d+)$", re.MULTILINE)
NO_OBSTACLE = ("None", "Prolog")
SCHEDULER_PERIOD = 1.2  # seconds; a little over sched_interval


@dataclass(frozen=True)
class Outcome:
    started: bool = False
    works: bool = False  # it started, and so did all of its srun's tasks
    shares: list[Share] = field(default_factory=list)
    tasks: dict[str, int] = field(default_factory=dict)  # by node
    message: str = field(default="", compare=False)

    @property
    def held(self) -> dict[str, int]:
        return {share.node: share.memory for share in self.shares}

    def __str__(self) -> str:
        if not self.started:
            return f"not started: {self.message}"
        held = " ".join(f"{share.node}={share.memory}(cpus {share.cpu_ids})"
                        for share in self.shares)
        tasks = " ".join(f"{node}={self.tasks[node]}"
                         for node in sorted(self.tasks))
        return f"holds {held}; " + (f"tasks {tasks}" if self.works else
                                    f"srun failed: {self.message}")


def _errors(output: str) -> str:
    return "; ".join(dict.fromkeys(re.findall(r"error: (.*)", output)))


def _shares(record: str) -> list[Share]:
    rows = map(parse.fields, re.findall(r"^\s*Nodes=.*", record, re.MULTILINE))
    return [Share(node, row["CPU_IDs"], int(row["Mem"]), row.get("GRES", ""))
            for row in rows for node in parse.hostlist(row["Nodes"])]


class Launcher:
    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.launches = 0
        self._task = str(cluster.write("task", TASK))
        self._script = str(cluster.write("script", SCRIPT))
        self._record = cluster.work / "record"
        self._output = cluster.work / "output"

    def crashes_on(self, job: DrawnJob) -> bool:
        """Whether the controller is dead once it has been given the job."""
        controller = self.cluster.daemons["slurmctld"]
        if controller.returncode is None:
            with suppress(ClusterError):
                self.launch(job)
        return controller.returncode is not None

    def launch(self, job: DrawnJob,
               use: Mapping[str, int] | None = None) -> Outcome:
        """On each node in `use`, one task fills so many MB."""
        self.launches += 1
        shutil.rmtree(self.cluster.work / "use", ignore_errors=True)
        for node, mb in (use or {}).items():
            self.cluster.write(f"work/use/{node}", f"{mb}\n")
        self._record.write_text("")
        run = {"sbatch": self._sbatch, "salloc": self._salloc,
               "srun": self._srun}[job.command]
        return run(job, [job.command, "--time=5", *job.arguments()])

    def _outcome(self, output: str, succeeded: bool) -> Outcome:
        shares = _shares(self._record.read_text())
        tasks = Counter(re.findall(r"^task on (\S+)$", output, re.MULTILINE))
        return Outcome(bool(shares), succeeded and bool(tasks), shares,
                       dict(tasks), _errors(output))

    def _script_outcome(self, output: str) -> Outcome:
        return self._outcome(output, SRUN_ENDED.findall(output) == ["0"])

    def _script_arguments(self, job: DrawnJob) -> list[str]:
        return [self._script, str(self._record), *job.step.split()]

    def _run_and_drain(self, command: list[str]) -> tuple[str, bool]:
        process = self.cluster.spawn(
            ["sh", "-c", f'"$@" 2>&1; status=$?; {DRAIN}; exit $status', "sh",
             *command])
        # Not run(), as srun tries for minutes to reach a dead controller.
        self.cluster.wait_for(lambda: process.returncode is not None,
                              " ".join(command))
        return process.stdout, process.returncode == 0

    def _salloc(self, job: DrawnJob, command: list[str]) -> Outcome:
        output, _ = self._run_and_drain(
            [*command, "--immediate", *self._script_arguments(job)])
        return self._script_outcome(output)

    def _srun(self, _: DrawnJob, command: list[str]) -> Outcome:
        output, succeeded = self._run_and_drain(
            [*command, "--immediate", self._task, "show", str(self._record)])
        if failed := re.search(r"create step for job (\d+)", output):
            self._record.write_text(self.cluster.run(
                f"scontrol -d show job {failed[1]}", check=False).stdout)
        return self._outcome(output, succeeded)

    def _sbatch(self, job: DrawnJob, command: list[str]) -> Outcome:
        self._output.write_text("")
        sbatch = self.cluster.run(
            [*command, "--parsable", f"--output={self._output}",
             *(["--hold"] if job.update else []),
             *self._script_arguments(job)], check=False)
        if sbatch.returncode:
            return Outcome(message=_errors(sbatch.stderr))
        job_id = sbatch.stdout.strip()
        if obstacle := self._update(job, job_id) or self._await_end(job_id):
            self._run_and_drain(["scancel", job_id])
            return Outcome(message=obstacle)
        self.cluster.run(["sh", "-c", DRAIN])
        return self._script_outcome(self._output.read_text())

    def _update(self, job: DrawnJob, job_id: str) -> str:
        """Update and release a held job; return the error, if any."""
        if not job.update:
            return ""
        key, value = job.update
        scontrol = self.cluster.run(
            ["sh", "-c", f"scontrol update JobId={job_id} {key}={value} && "
             f"scontrol release {job_id}"], check=False)
        return f"update: {scontrol.stderr.strip()}" \
            if scontrol.returncode else ""

    def _await_end(self, job_id: str) -> str:
        """Return why the job will not start, or "" once it has ended."""
        deadline = time.monotonic() + self.cluster.timeout
        while time.monotonic() < deadline:
            if self._script_ends_soon():
                return ""
            state, _, reason = self.cluster.run(
                ["squeue", "-h", "-t", "all", "-j", job_id, "-o", "%T %r"],
                check=False).stdout.strip().partition(" ")
            if state == "PENDING" and reason not in NO_OBSTACLE:
                return f"pending for {reason}"
            if state not in ("PENDING", "RUNNING", "COMPLETING"):
                return "" if self._output.read_text() else f"{state} {reason}"
        raise ClusterError(f"job {job_id} hangs\n{self._output.read_text()}"
                           f"{self.cluster.report()}")

    def _script_ends_soon(self) -> bool:
        deadline = time.monotonic() + SCHEDULER_PERIOD
        while not SRUN_ENDED.search(self._output.read_text()):
            if time.monotonic() > deadline:
                return False
            time.sleep(0.02)
        return True
