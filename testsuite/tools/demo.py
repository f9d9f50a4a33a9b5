#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""Run the same jobs under cons_tres and cons_avail, and compare."""

import argparse
import json
import os
import sys
import textwrap
from collections.abc import Callable
from contextlib import ExitStack

from harness import Cluster, ClusterError, Refused, Unavailable
from harness.cgroups import PRINT_LIMIT

NODES = ["NodeName=DEFAULT Sockets=1 CoresPerSocket=16",
         "NodeName=n[1-4] RealMemory=2800",
         "NodeName=large RealMemory=28000"]
PARTITIONS = ["PartitionName=main Nodes=n[1-4] Default=YES",
              "PartitionName=whole Nodes=n[1-4] OverSubscribe=EXCLUSIVE",
              "PartitionName=large Nodes=large"]
INTRODUCTION = """\
A throwaway Slurm cluster. Every node has 16 CPUs; n1-n4 have 2800 MB each.
Partition "large" is one node with 28000 MB, and "whole" is n1-n4 with
OverSubscribe=EXCLUSIVE. The figures are the MB that a job held on each node.
"""
JOBS = [
    "-p large -n1 --exclusive --mem-per-cpu=25000",
    "-p whole -n1 --mem-per-cpu=2500",
    "-N2 -n3 --exclusive --mem-per-cpu=1000",
    "-n40 --exclusive --mem-per-cpu=250",
    "-N1 --exclusive --mem-per-cpu=1000",
    "-n1 --exclusive --mem-per-cpu=100",
    "-N1 -n3 --exclusive --mem-per-cpu=1000",
    "-n2 --mem-per-cpu=500",
]
CONFINED_JOBS = [
    "-n1 --exclusive --mem-per-cpu=2500",
    "-n1 --exclusive --mem-per-cpu=100",
]

HOLDERS = ["-t60 -N3 --mem=2000", "-t60 -w n4 --mem=1500"]
WAITER = "-J align --mem=1800"

LEFT_MB = 1500
HEADROOM_MB = 400
PUBLISH = "savail probe --publish --tolerance=300"


def bring_up(stack: ExitStack, cgroups: bool) -> list[Cluster]:
    return [stack.enter_context(Cluster(NODES, PARTITIONS, select=select,
                                        cgroups=cgroups))
            for select in ("cons_tres", "cons_avail")]


def held(cluster: Cluster, options: str) -> str:
    job = cluster.start(options)
    memory = job.memory()
    job.cancel()
    return " ".join(map(str, memory))


def kernel_limit(cluster: Cluster, options: str) -> str:
    return cluster.submit(options, PRINT_LIMIT).finish().strip()


def print_row(label: str, cons_tres: str, cons_avail: str) -> None:
    print(f"{label:46} {cons_tres:10} {cons_avail}", flush=True)


def compare(clusters: list[Cluster], title: str, jobs: list[str],
            measure: Callable[[Cluster, str], str]) -> None:
    def observe(cluster: Cluster, options: str) -> str:
        try:
            return measure(cluster, options)
        except Refused as message:
            if "configuration is not available" not in str(message):
                raise
            return "refused"

    print_row(title, *(cluster.select for cluster in clusters))
    for options in jobs:
        print_row(f"  {options}",
                  *(observe(cluster, options) for cluster in clusters))
    print()


def show(cluster: Cluster, command: str) -> None:
    process = cluster.run(command, check=False)
    if process.returncode not in (0, 1):  # 1 is a finding
        raise ClusterError(process.stderr)
    print(f"$ {command}\n{process.stdout}", flush=True)


def explain(cluster: Cluster) -> None:
    for options in HOLDERS:
        print(f"$ sbatch {options}    # job {cluster.start(options).id}")
    job = cluster.submit(WAITER)
    cluster.wait_for(lambda: job["Reason"] != "None", "the job's reason")
    print(f"$ sbatch {WAITER}    # job {job.id}, pending ({job['Reason']})")
    show(cluster, f"savail why {job.id}")
    show(cluster, "savail nodes")
    print("It also says whether the plugin is working.\n")
    cluster.cancel_all()
    print(f"$ sbatch {JOBS[0]}    # job {cluster.start(JOBS[0]).id}")
    show(cluster, "savail status")
    cluster.cancel_all()


def lose_memory(available_mb: int) -> None:
    def publish() -> list[str]:
        report = json.loads(cluster.run(f"{PUBLISH} --json",
                                        check=False).stdout)
        return [finding["message"] for finding in report["findings"]
                if finding["id"] == "memory-short"]

    usable = available_mb - HEADROOM_MB
    print(f"Jobs keep off memory that is really gone. This node has {usable} "
          "MB.\n")
    with Cluster([f"NodeName=n1 CPUs=1 RealMemory={usable}"]) as cluster:
        cluster.run("mount -t tmpfs -o size=100% shm /dev/shm")
        leave = f"fallocate -l {LEFT_MB}M /dev/shm/left"
        cluster.run(leave)
        [loss] = cluster.wait_for(publish, "the probe to find the loss")
        print(f"$ {leave}\n$ {PUBLISH}\n{textwrap.fill(loss, 78)}\n")
        options = f"-J large --mem={usable}"
        job = cluster.submit(options)
        cluster.wait_for_schedulers(unless=lambda: job.state() != "PENDING")
        print(f"$ sbatch {options}    # job {job.id}, {job.state()}")
        show(cluster, f"savail why {job.id}")
        cluster.run("rm /dev/shm/left")
        cluster.wait_for(lambda: not publish(), "the memory to come back")
        job.wait("RUNNING")
        print(f"$ rm /dev/shm/left; {PUBLISH}\n"
              f"Job {job.id} has started by itself.\n", flush=True)


def demonstrate(shell: bool) -> None:
    with ExitStack() as stack:
        try:
            clusters = bring_up(stack, cgroups=True)
        except Unavailable as reason:
            clusters = bring_up(stack, cgroups=False)
            print(f"The kernel's limits are not shown: {reason}.\n")
        print(INTRODUCTION)
        compare(clusters, "sbatch", JOBS, held)
        if clusters[0].cgroups:
            compare(clusters, "sbatch, and the limit of the job's cgroup",
                    CONFINED_JOBS, kernel_limit)
        print("savail says why a job waits beside idle CPUs.\n")
        explain(clusters[1])
        available_mb = json.loads(clusters[1].run(
            "savail probe --json --node=n1",
            check=False).stdout)["mem_available_mb"]
        if available_mb > 2 * LEFT_MB:
            lose_memory(available_mb)
        else:
            print("This machine has too little memory to show a loss.\n")
        if shell:
            print("This shell is on the cons_avail cluster: try srun, sbatch "
                  "or savail.\nLeaving it removes the cluster.", flush=True)
            clusters[1].shell({"PS1": "cons_avail# ",
                               "TERM": os.environ.get("TERM", "dumb")})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shell", action="store_true",
                        help="then open a shell on the cons_avail cluster")
    try:
        demonstrate(parser.parse_args().shell)
    except ClusterError as error:
        sys.exit(f"demo: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
