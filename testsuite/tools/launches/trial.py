# SPDX-License-Identifier: GPL-2.0-or-later
"""Plays jobs on one drawn cluster, which runs once under each plugin."""

from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from random import Random

from harness import Cluster, ClusterError, Site

from . import clusters, jobs, judge
from .case import Case
from .launcher import Launcher

ONE_ENFORCED_IN = 4  # of the clusters


@dataclass
class Result:
    tally: Counter[str] = field(default_factory=Counter)
    failures: list[str] = field(default_factory=list)


class CrashesConsTres(Exception):
    """The job takes the controller down without this plugin too."""


def block(heading: str, lines: list[str]) -> str:
    return "\n    ".join([heading, *lines])


def _use_each_partition(cluster: Cluster) -> None:
    """Until a partition's first job, cons_tres counts a specialized core as in
    use. Both clusters have to be past that, or their answers can differ."""
    for name in (clusters.MAIN_PARTITION, clusters.WHOLE_PARTITION):
        Launcher(cluster).launch(
            jobs.DrawnJob("srun", "", {"partition": name, "mem": 1}))


@contextmanager
def launchers(drawn: clusters.DrawnCluster,
              select: str) -> Iterator[tuple[Launcher, Launcher]]:
    """For the plugin under test, and for cons_tres."""
    with ExitStack() as stack:
        tested, stock = (stack.enter_context(drawn.build(plugin))
                         for plugin in (select, "cons_tres"))
        _use_each_partition(tested)
        _use_each_partition(stock)
        if drawn.reserved:
            tested.run(drawn.reservation())
            stock.run(drawn.reservation())
        for command in drawn.readings():
            tested.run(command)
        yield Launcher(tested), Launcher(stock)


def apply_checks(case: Case, name: str, result: Result) -> None:
    faults = []
    result.tally["jobs"] += 1
    result.tally["jobs that ran"] += case.here.works
    for check, apply in judge.CHECKS.items():
        if not (verdict := apply(case)):
            continue
        if verdict.fault:
            faults.append(f"{check} FAILED: {verdict.fault}")
            result.tally[faults[-1]] += 1
        elif verdict.excuse:
            result.tally[f"{check} excused: {verdict.excuse}"] += 1
        else:
            result.tally[f"{check} passed"] += 1
    if faults:
        result.failures.append(block(f"--replay={name} {'; '.join(faults)}",
                                     case.describe()))


def _draw_cluster(name: str) -> clusters.DrawnCluster:
    number = int(name.partition(":")[2])
    return clusters.draw(Random(name), Site.load().version,
                         enforced=number % ONE_ENFORCED_IN == 0)


def play(select: str, job_count: int, cluster_name: str) -> Result:
    """Judge so many jobs on the cluster "SEED:NUMBER"."""
    drawn, result = _draw_cluster(cluster_name), Result()
    name, described = f"{cluster_name}:0", drawn.describe
    result.tally["clusters"] = 1
    try:
        with launchers(drawn, select) as pair:
            while result.tally["jobs"] < job_count:
                name = f"{cluster_name}:{result.tally['jobs']}"
                case = Case(drawn, jobs.draw(Random(name), drawn), *pair)
                described = case.describe
                try:
                    apply_checks(case, name, result)
                except ClusterError as error:
                    if pair[1].crashes_on(case.job):
                        raise CrashesConsTres from error
                    raise
                result.tally["launches"] = sum(one.launches for one in pair)
    except CrashesConsTres:
        result.tally[f"cluster ended: job {name} crashes cons_tres too"] += 1
    except ClusterError as error:
        result.tally["cluster FAILED"] += 1
        result.failures.append(block(
            f"--replay={name} cluster FAILED, at this job or before it",
            [*described(), *str(error).splitlines()]))
    return result


def replay(select: str, name: str) -> tuple[Result, str]:
    """Judge the job "SEED:CLUSTER:NUMBER" alone, and describe it."""
    drawn, result = _draw_cluster(name.rpartition(":")[0]), Result()
    with launchers(drawn, select) as pair:
        case = Case(drawn, jobs.draw(Random(name), drawn), *pair)
        apply_checks(case, name, result)
    return result, block(f"--replay={name} passed", case.describe())
