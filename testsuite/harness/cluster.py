# SPDX-License-Identifier: GPL-2.0-or-later
"""A throwaway cluster, as its users see it: jobs and nodes."""

import os
import re
import tempfile

from . import parse
from .daemons import Daemons
from .errors import Refused
from .job import Job
from .process import Process
from .running import Command


class Cluster(Daemons):
    """Real munged, slurmctld and slurmd, for the length of a `with` block.

    Description lists the arguments, Running has run and wait_for, and Daemons
    has restart.
    """

    def node(self, name: str) -> dict[str, str]:
        return parse.fields(self.run(f"scontrol show node {name}").stdout)

    def alloc_mem(self) -> dict[str, int]:
        """AllocMem of each node that has any."""
        return {name: int(node["AllocMem"])
                for name, node in self.node_table().items()
                if int(node["AllocMem"])}

    def request(self, command: Command, user: str | None = None) -> Process:
        """Run sbatch, salloc or srun; raise Refused if it fails."""
        process = self.run(command, user=user, check=False)
        if process.returncode:
            self._check_daemons()
            raise Refused(process.stderr.strip())
        return process

    def submit(self, options: str, script: str = "exec sleep 3600", *,
               user: str | None = None) -> Job:
        """Submit a bash script with sbatch, or raise Refused."""
        with tempfile.NamedTemporaryFile("w", dir=self.work) as file:
            os.fchmod(file.fileno(), 0o644)
            print("#!/bin/bash", script, sep="\n", file=file, flush=True)
            sbatch = self.request(
                f"sbatch --parsable -o %j.out {options} {file.name}", user)
        job_id = sbatch.stdout.strip()
        self._outputs[job_id] = self.work / f"{job_id}.out"
        return self.job(job_id)

    def start(self, options: str, script: str = "exec sleep 3600", *,
              user: str | None = None) -> Job:
        """Submit, and wait until the job has its nodes."""
        return self.submit(options, script, user=user).wait("RUNNING",
                                                            "CONFIGURING")

    def allocate(self, options: str, *, user: str | None = None) -> Job:
        """Take nodes at once with salloc, or raise Refused."""
        salloc = self.request(f"salloc --no-shell -I {options}", user)
        return self.job(re.findall(r"allocation (\d+)", salloc.stderr)[-1])

    def forecast(self, options: str) -> list[str]:
        """The nodes that --test-only names, or raise Refused."""
        sbatch = self.request(f"sbatch --test-only {options} --wrap=true")
        return parse.hostlist(re.findall(r"on nodes (\S+)", sbatch.stderr)[0])

    def job(self, job_id: str | int) -> Job:
        return Job(self, str(job_id))

    def cancel_all(self) -> None:
        """Return once no job is left, not even a completing one."""
        def queue() -> list[str]:
            return self.run("squeue -a -h -o %A").stdout.split()

        if jobs := queue():
            self.run(["scancel", *jobs], check=False)  # some may have ended
            self.wait_for(lambda: not queue(), "the queue to empty")
