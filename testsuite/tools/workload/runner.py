# SPDX-License-Identifier: GPL-2.0-or-later
"""Plays the generator's streams on a cluster, and shows the judge."""

import re
import time
from collections import Counter
from collections.abc import Iterator

from harness import Cluster, Refused, versions

from . import generator, judge, layout, snapshot
from .generator import Disturbance
from .judge import Violation
from .snapshot import Record

BACKLOG = 6  # pending records for each rack
ROUND_SECONDS = 0.15  # at least, so that looking leaves CPU for the jobs
OVERDUE_SECONDS = generator.LONGEST_SLEEP + 3
IDS_PER_LIFE = 20000
START = re.compile(r"(?:sched: Allocate|backfill.* Started) JobId=")


class Runner:
    def __init__(self, cluster: Cluster, seed: int) -> None:
        self.cluster = cluster
        self.tally: Counter[str] = Counter()  # what really happened
        self.alloc_mem_check = judge.AllocMemCheck()
        self._racks = racks = layout.count_racks(len(cluster.nodes))
        self._lowered: list[str] = []  # partitions
        self._ever_lowered: set[str] = set()
        self._submissions = [
            generator.submissions(seed, rack,
                                  layout.uses_qos(cluster.settings))
            for rack in range(racks)]
        self._disturbances = generator.disturbances(seed, racks)
        self._jobs: list[Record] = []
        self._misfits: set[str] = set()
        self._log_read = 0
        self._next_round = 0.0

    def violations(self, jobs: int) -> Iterator[Violation]:
        """Start that many jobs, use every verb, and let the queue empty."""
        # With accounting, Slurm cannot recover until it has saved in full.
        if self.cluster.accounting:
            self._restart(kill=False)
        started, deadline = -1, 0.0
        while True:
            yield from self._look()
            if self.tally["started"] > started:
                started = self.tally["started"]
                deadline = time.monotonic() + self.cluster.timeout
            if time.monotonic() > deadline:
                yield from judge.starved(self._jobs)
                return
            if started < jobs or not self._did_everything():
                self._disturb(next(self._disturbances))
                self._submit()
            elif all(job.ended for job in self._jobs):
                yield from judge.leftovers(self.cluster.node_table())
                return
            else:
                self._raise_limits()
                for job in self._jobs:
                    if job.paused:
                        self._resume(job)

    def _did_everything(self) -> bool:
        """But for resuming, which comes at the end if not before."""
        return all(self.tally[verb] or self.tally[f"{verb} refused"]
                   for verb in generator.deck(racks=1) if verb != "resume")

    def _look(self) -> Iterator[Violation]:
        time.sleep(max(0, self._next_round - time.monotonic()))
        self._next_round = time.monotonic() + ROUND_SECONDS
        before = self._jobs
        nodes = self.cluster.node_table()
        self._jobs = judge.without_leaderless(snapshot.take(self.cluster))
        self.tally["snapshots"] += 1
        yield from judge.overlaps(self._jobs)
        yield from judge.excess_memory(self._jobs, nodes)
        yield from judge.dropped(self._jobs, self._can_fit)
        yield from self.alloc_mem_check.errors(before, nodes, self._jobs)
        log = self._new_log()
        self.tally["started"] += len(START.findall(log))
        yield from judge.complaints(log)
        self._repair(nodes)

    def _new_log(self) -> str:
        with (self.cluster.folder / "slurmctld.log").open("rb") as file:
            file.seek(self._log_read)
            lines, newline, _ = file.read().rpartition(b"\n")
        self._log_read += len(lines + newline)
        return lines.decode(errors="replace")

    def _can_fit(self, job: Record) -> bool:
        request = f"-p {job.partition} {job.request}"
        # sbatch refuses a job over a lowered limit, and leaves this record.
        if job.state == "FAILED" and job.partition in self._ever_lowered:
            return False
        if request not in self._misfits:
            self._raise_limits()
            try:
                self.cluster.forecast(request)
            except Refused:
                self._misfits.add(request)
        return request not in self._misfits

    def _try(self, verb: str, command: str) -> None:
        """Slurm may say no: the job has ended, say, or can never fit."""
        failed = self.cluster.run(command, check=False).returncode
        self.tally[f"{verb} refused" if failed else verb] += 1

    def _repair(self, nodes: judge.Nodes) -> None:
        """Clear up what Slurm leaves to an administrator.

        A killed controller waits for jobs that have ended, and launches others
        a second time, for which slurmd drains its node. A job that is requeued
        while suspended by hand keeps its priority of zero.
        """
        for job in self._jobs:
            if job.reason == "JobHeldAdmin" and job.restarts:
                self._try("release", f"scontrol release {job.id}")
        if overdue := [job.id for job in self._jobs if job.running and
                       job.seconds_run > OVERDUE_SECONDS]:
            self._try("cancel overdue", f"scancel {' '.join(overdue)}")
        for name, node in nodes.items():
            if "DRAIN" in node["State"]:
                self._try("undrain",
                          f"scontrol update NodeName={name} State=UNDRAIN")

    def _submit(self) -> None:
        waiting = Counter(
            job.partition for job in self._jobs
            if job.state == "PENDING" and job.reason != "BeginTime")
        for rack, commands in enumerate(self._submissions):
            backlog = sum(waiting[layout.partition_name(kind, rack)]
                          for kind in layout.PARTITIONS)
            for _ in range(BACKLOG - backlog):
                self._try("submit", next(commands))

    def _disturb(self, action: Disturbance) -> None:
        verb = action.verb
        if verb == "reconfigure":
            self._reconfigure()
            self.tally[verb] += 1
        elif verb == "kill":
            self._kill()
        elif verb == "update partition":
            self._update_partition(action)
        elif verb == "update node":
            self._try(verb, "scontrol update " +
                      generator.node_update(action.pick, self._racks))
        elif targets := self._targets(verb):
            job = targets[int(action.pick * len(targets))]
            if verb == "resume":
                self._resume(job)
            elif verb == "cancel":
                self._try(verb, f"scancel {job.id}")
            elif verb == "update job":
                change = generator.job_update(
                    action.pick, layout.uses_qos(self.cluster.settings))
                self._try(verb, f"scontrol update JobId={job.id} {change}")
            else:
                self._try(verb, f"scontrol {verb} {job.id}")

    def _update_partition(self, action: Disturbance) -> None:
        """A limit stays low until the next such update."""
        self._raise_limits()
        name, change = generator.partition_update(action.pick, self._racks)
        if change.startswith("MaxMemPerNode"):
            if not versions.plugin_checks_max_mem_per_node(
                    self.cluster.site.version):
                return
            self._lowered.append(name)
            self._ever_lowered.add(name)
        self._try(action.verb,
                  f"scontrol update PartitionName={name} {change}")

    def _raise_limits(self) -> None:
        while self._lowered:
            self.cluster.run(
                f"scontrol update PartitionName={self._lowered.pop()} "
                f"MaxMemPerNode={layout.LIMIT_MB}")

    def _reconfigure(self) -> None:
        if versions.stop_can_crash(self.cluster.site.version):
            self._kill()
        else:
            self.cluster.reconfigure()

    def _kill(self) -> None:
        self.tally["kill"] += 1
        self._restart(kill=True)

    def _restart(self, kill: bool) -> None:
        # slurmd would refuse the ids of the jobs that are forgotten.
        first_id = 1 + self.tally["kill"] * IDS_PER_LIFE
        if kill:
            # Or a recalled job whose script is gone would stop slurmctld.
            self.cluster.controller_options = ["-i"]
        self.cluster.restart({"FirstJobId": first_id}, kill=kill)

    def _targets(self, verb: str) -> list[Record]:
        if verb == "resume":
            return [job for job in self._jobs if job.paused]
        if verb == "cancel":
            return [job for job in self._jobs if not job.ended]
        if verb in ("top", "update job"):
            return [job for job in self._jobs if job.state == "PENDING"]
        return [job for job in self._jobs if job.running]

    def _resume(self, job: Record) -> None:
        if job.exclusive:
            self._try("resume", f"scontrol resume {job.id}")
            return
        # Slurm lets a shared job resume on another's cores, and logs an
        # overflow. The drain keeps them free between the look and the resume.
        update = f"scontrol update NodeName={job.node_list}"
        self.cluster.run(f"{update} State=DRAIN Reason=resume")
        if not any(other.cpus & job.cpus
                   for other in snapshot.take(self.cluster)
                   if not other.exclusive and not other.paused):
            self._try("resume", f"scontrol resume {job.id}")
        self.cluster.run(f"{update} State=UNDRAIN")
