# SPDX-License-Identifier: GPL-2.0-or-later
"""Sets savail fit against real submissions, on drawn clusters."""

import json
import re
from collections import Counter
from dataclasses import replace
from random import Random
from typing import Any

from harness import Cluster, Job, Refused, Site
from harness.job import Share

from .launches import clusters, jobs
from .launches.trial import Result, block

Answer = dict[str, Any]
BARE = "refused with Slurm's bare message"


def draw_cluster(name: str) -> clusters.DrawnCluster:
    """As for the launches, with more of what fit finds hard."""
    dice = Random(name)
    drawn = clusters.draw(dice, Site.load().version, enforced=False)
    while not drawn.counts_memory:
        drawn = clusters.draw(dice, Site.load().version, enforced=False)
    node, partition = dice.choice(drawn.nodes), dict(drawn.partition)
    if dice.random() < 0.3 and not drawn.setting("MaxMemPerNode"):
        partition["MaxMemPerCPU"] = max(
            drawn.setting("DefMemPerCPU") or 0,
            node.usable // node.cpus - dice.choice([0, 10]))
    if dice.random() < 0.15:
        partition["MaxCPUsPerNode"] = max(node.cpus - dice.randint(0, 2), 1)
    return replace(drawn, partition=partition, binds_gpus=dice.random() < 0.6)


def draw_options(name: str, drawn: clusters.DrawnCluster) -> str:
    dice = Random(name)
    job = jobs.draw(dice, drawn)
    options = dict(job.options)
    if options.keys() & jobs.GPU_OPTIONS and dice.random() < 0.4:
        options["gres-flags"] = "enforce-binding"
    elif "ntasks" in options and dice.random() < 0.1:
        options[dice.choice(["sockets-per-node", "cores-per-socket"])] = \
            dice.randint(1, 3)
    whole = job.whole if dice.random() < 0.6 else ""
    return " ".join(replace(job, whole=whole, options=options).arguments())


def ask(cluster: Cluster, words: str, user: str | None = None) -> Answer:
    answer: Answer = json.loads(
        cluster.run(f"savail {words} --json", user=user, check=False).stdout)
    return answer


def submit(cluster: Cluster, options: str) -> Job | None:
    """The job once Slurm has tried it, or None if sbatch refuses it."""
    try:
        job = cluster.submit(options)
    except Refused:
        return None

    def tried() -> bool:
        fields = job.fields()
        return fields["JobState"] != "PENDING" or fields["Reason"] != "None"

    cluster.wait_for(tried, f"Slurm to try {options}")
    return job


def _cpus(share: Share, job: Job, node: clusters.Node) -> int:
    """CPU_IDs lists the threads that the job leaves unused, too."""
    count = sum(int(last or first) - int(first) + 1 for first, last
                in re.findall(r"(\d+)(?:-(\d+))?", share.cpu_ids))
    if job["ReqB:S:C:T"].endswith(":1"):
        return -(-count * node.sockets * node.cores // node.all_cpus)
    return count


def _whole(cpus: int, drawn: clusters.DrawnCluster,
           node: clusters.Node) -> int:
    """Under CR_CPU, CPU_IDs still lists whole cores."""
    threads = node.all_cpus // (node.sockets * node.cores)
    by_cpu = "CR_CPU" in str(drawn.settings["SelectTypeParameters"])
    return -(-cpus // threads) * threads if by_cpu else cpus


def foretold(answer: Answer) -> str:
    if not answer.get("accepted"):
        return "refused"
    return "runs" if answer["starts"] == "now" else "waits"


def held(answer: Answer) -> dict[str, int]:
    """The MB on each node, as Job.held() has them."""
    return {node["name"]: node["mb"] for node in answer["nodes"]}


def fate(job: Job | None) -> str:
    if not job:
        return "refused"
    return "runs" if job.shares() else "waits"


def compare(cluster: Cluster, drawn: clusters.DrawnCluster,
            options: str) -> tuple[list[str], str]:
    """What to count, with FAILED in any fault, and both sides in words."""
    answer, job = ask(cluster, f"fit {options}"), submit(cluster, options)
    shares = job.shares() if job else []
    real = fate(job)
    nodes = {node.name: node for node in drawn.nodes}
    given = {share.node: (share.memory, _cpus(share, job, nodes[share.node]))
             for share in shares if job}
    told = {node["name"]: (node["mb"],
                           _whole(node["cpus"], drawn, nodes[node["name"]]))
            for node in answer.get("nodes", [])}
    words = (f"fit: {answer.get('summary') or answer['error']} {told}; "
             f"really: {real} {given or (job['Reason'] if job else '')}")

    if foretold(answer) != real:
        return [f"verdict FAILED: {foretold(answer)}, but {real}"], words
    counts = [f"verdict agrees: {real}"]
    if "Slurm says" in answer.get("summary", ""):
        counts.append(BARE)
    if given and not told:
        counts.append("figures not told")
    elif given and not answer["exact"]:
        counts.append("figures called a guess: " +
                      ("right" if told == given else "wrong"))
    elif given and sorted(told.values()) != sorted(given.values()):
        counts.append("figures FAILED")
    elif given:
        counts.append("figures agree")
    return counts, words


def play(request_count: int, cluster_name: str) -> Result:
    drawn, result = draw_cluster(cluster_name), Result(Counter(clusters=1))
    with drawn.build("cons_avail") as cluster:
        if drawn.reserved:
            cluster.run(drawn.reservation())
        for command in drawn.readings():
            cluster.run(command)
        for number in range(request_count):
            options = draw_options(f"{cluster_name}:{number}", drawn)
            counts, words = compare(cluster, drawn, options)
            cluster.cancel_all()
            result.tally.update(["requests", *counts])
            if "FAILED" in counts[-1] or counts[-1] == BARE:
                result.failures.append(block(
                    f"{cluster_name}:{number} {counts[-1]}",
                    [*drawn.describe(), options, words]))
    return result
