# SPDX-License-Identifier: GPL-2.0-or-later
"""Asks savail why of the workload's waiting jobs, and tests what it says.

Each round fills the cluster with jobs that do not end, so that the queue
stands still while it is asked about.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from random import Random
from typing import Any

from harness import Cluster

from . import generator, layout

SUBMISSIONS = 24  # for each rack in a round
HELD_BY_JOBS = ("exclusive", "gpus-allocated", "gres-allocated",
                "cpus-allocated", "memory-allocated")

Report = dict[str, Any]


@dataclass(frozen=True)
class Answer:
    cause: str
    summary: str

    @property
    def cannot_tell(self) -> bool:
        return self.cause == "unknown" or "cannot tell" in self.summary


@dataclass(frozen=True)
class Trial:
    answer: Answer
    outcome: str  # started, changed or unchanged


@dataclass
class Results:
    answers: list[Answer] = field(default_factory=list)
    trials: list[Trial] = field(default_factory=list)


def _answer(report: Report) -> Answer:
    return Answer(report["cause"], report["summary"])


def _blame(report: Report) -> tuple[str, str | None]:
    return report["cause"], (report.get("ahead") or {}).get("id")


def _number(job: str) -> str:
    """Of the array or heterogeneous job, if it is part of one."""
    return re.split("[_+]", job)[0]


class Survey:
    def __init__(self, cluster: Cluster, seed: int) -> None:
        self.cluster = cluster
        self.results = Results()
        self._random = Random(f"{seed} survey")
        self._submissions = [
            generator.submissions(seed, rack,
                                  layout.uses_qos(cluster.settings))
            for rack in range(layout.count_racks(len(cluster.nodes)))]

    def play_round(self, trials: int) -> None:
        for commands in self._submissions:
            for command in islice(commands, SUBMISSIONS):
                self.cluster.run(generator.lasting(command), check=False)
        self._settle()
        reports = list(self._ask_waiting())
        self.results.answers += map(_answer, reports)

        # Every cause gets its turn, however rare it is.
        by_cause: dict[str, list[str]] = {}
        for report in reports:
            if self._removal(report):
                by_cause.setdefault(report["cause"], []).append(report["id"])
        causes = self._random.sample(sorted(by_cause), len(by_cause))
        for cause in causes[:trials]:
            self._try(self._random.choice(by_cause[cause]))
        self.cluster.cancel_all()

    def _queue(self, options: str) -> list[str]:
        return self.cluster.run(
            f"squeue -a -h -o %i {options}").stdout.split()

    def _settle(self) -> None:
        """Until a pass of both schedulers starts and ends no job."""
        def still() -> bool:
            before = sorted(self._queue("-t PD"))
            if before:
                self.cluster.wait_for_schedulers(unless=lambda: not eligible())
            return before == sorted(self._queue("-t PD")) and \
                not self._queue("-t CG")

        def eligible() -> bool:
            return bool({"Resources", "Priority", "None"} &
                        set(self._queue("-t PD -o %r")))

        self.cluster.wait_for(still, "the queue to stand still")

    def _why(self, job: str) -> Report:
        process = self.cluster.run(["savail", "why", "--json", job],
                                   check=False)
        report: Report = json.loads(process.stdout)
        return report

    def _ask_waiting(self) -> Iterator[Report]:
        for job in self._queue("-t PD"):
            report = self._why(job if "+" in job else _number(job))
            # It may have started since the queue was listed.
            if report["state"] == "PENDING":
                yield report

    def _removal(self, report: Report) -> list[str]:
        """The command that removes the named cause and no more, if any."""
        cause, summary = report["cause"], report["summary"]
        jobs = []
        if cause == "topology":
            return ["scontrol", "update", f"JobId={_number(report['id'])}",
                    f"Switches={len(layout.LEAVES)}"]
        if cause == "preemption":
            return ["true"]  # no job has a GraceTime, so waiting must do
        if cause == "priority" and report["ahead"]:
            jobs = [_number(report["ahead"]["id"])]
        elif cause == "licenses":
            jobs = re.findall(r"\d[\d_+]*", summary.partition("held by")[2])
        elif cause == "limit":
            qos = self.cluster.job(_number(report["id"]))["QOS"]
            jobs = self._queue(f"-t R,S -q {qos}")
        elif cause in HELD_BY_JOBS:
            jobs = [job["id"] for node in report["nodes"]
                    if cause in (node["cause"], *node["also"])
                    for job in node["jobs"]]
        return ["scancel", *sorted(set(jobs))] if jobs else []

    def _started(self, number: str) -> set[str]:
        return {job for job in self._queue("-t R,S,CF")
                if _number(job) == number}

    def _try(self, job: str) -> None:
        """Remove the cause, with other jobs held so that none takes over."""
        number = _number(job)
        before = self._why(number)  # an earlier trial may have changed it
        if before["state"] != "PENDING" or \
                not (removal := self._removal(before)):
            return
        started = self._started(number)
        # Holding them would itself remove a job that is ahead.
        others = [] if before["cause"] == "priority" else sorted(
            set(map(_number, self._queue("-t PD"))) - {number})
        self._control("hold", others)
        self.cluster.run(removal, check=False)
        self._settle()
        if self._started(number) - started:
            outcome = "started"
        elif _blame(self._why(number)) != _blame(before):
            outcome = "changed"
        else:
            outcome = "unchanged"
        self.results.trials.append(Trial(_answer(before), outcome))
        self._control("release", others)
        self._settle()

    def _control(self, verb: str, jobs: list[str]) -> None:
        if jobs:
            self.cluster.run(["scontrol", verb, ",".join(jobs)], check=False)
