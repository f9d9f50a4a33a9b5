# SPDX-License-Identifier: GPL-2.0-or-later
"""One job takes few questions to cons_tres, however wide or choosy it is."""

import re

from harness import cloud
from support import X, nodes, preemption, table, tiers

SETTINGS = {**cloud.SETTINGS, "SlurmctldDebug": "debug2",
            "SchedulerParameters": "bf_interval=-1"}
SIZES = 16
SLURMS_OWN = 2  # whether a job could ever run, and whether it can now


def questions(cluster, action):
    """The action's result, and how often it had cons_tres test a job."""
    before = len(cluster.log())
    result = action()
    return result, len(re.findall(r"evaluating JobId=\d+$",
                                  cluster.log()[before:], re.MULTILINE))


def names(first, last):
    return [f"n{number}" for number in range(first, last + 1)]


@table("case, cores, extra", [
    ("no small node can take part", 8, 0),
    ("small nodes could take a few tasks", 16, 1)])
def test_a_forecast_skips_the_sizes_that_are_too_small(private, case, cores,
                                                       extra):
    small = [nodes(f"n[{4 * size + 1}-{4 * size + 4}]", 2000 + 100 * size, 8,
                   f"{cloud.NODE} Weight={size + 1}") for size in range(SIZES)]
    large = nodes("n[65-68]", 1000 * cores, cores, f"{cloud.NODE} Weight=99")
    cluster = private([*small, large], settings=SETTINGS)
    cloud.power_up(cluster, "n[1-68]")
    cluster.start(f"-w n[65-68] {X} --mem=100 -t 10")

    def forecast(memory):
        return questions(
            cluster, lambda: cluster.forecast(f"-N4 -n32 {X} {memory}"))

    # Slurm's own questions: the plugin passes this job through.
    plain_nodes, plain = forecast("--mem=8000")
    sized_nodes, sized = forecast("--mem-per-cpu=1000")
    assert plain_nodes == sized_nodes == names(65, 68)
    assert 0 < plain <= sized <= plain * (1 + extra)


@table("options, low, middle, extra", [
    ("-N12", 12, 0, 1),
    ("-N18", 12, 6, 1),
    ("-n48", 12, 0, 1),
    # Only trying shows that the nodes of the lowest tier are too small.
    ("-N3 --mem=2000", 0, 3, 12)])
def test_a_wide_job_finds_its_victims_in_few_questions(private, options, low,
                                                       middle, extra):
    force = "OverSubscribe=FORCE:1"
    cluster = private(
        [nodes("n[1-12]", 4000, 4, cloud.NODE),
         nodes("n[13-24]", 1000, 4, cloud.NODE)],
        partitions=[*tiers(force, hi="mid"),
                    f"PartitionName=hi Nodes=ALL PriorityTier=3 {force}"],
        settings={**SETTINGS, **preemption("partition_prio", "CANCEL")})
    cloud.power_up(cluster, "n[1-24]")

    def running():
        return cluster.run("squeue -h -t R,CF -o %P").stdout.split()

    for name, hosts in ("mid", "n[13-24]"), ("lo", "n[1-12]"):
        cluster.submit(f"-p {name} -x {hosts} -c4 --array=1-12")
    cluster.wait_for(lambda: len(running()) == 24, "every node to be busy")

    # With -I Slurm makes one attempt, in which it preempts.
    _, asked = questions(cluster, lambda: cluster.run(
        f"salloc --no-shell -I -p hi {X} {options}", check=False))
    left = running()
    assert (12 - left.count("lo"), 12 - left.count("mid")) == (low, middle)
    assert 0 < asked <= SLURMS_OWN + extra, asked
