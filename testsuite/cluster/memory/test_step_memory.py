# SPDX-License-Identifier: GPL-2.0-or-later
"""A step is never accounted with, or told of, more memory than its job has."""

import re

import pytest

from harness import parse, versions
from support import EXCLUSIVE, TWO, X, nodes, numbers, table
from support.upgrading import check

SHOW = "scontrol -o show step $SLURM_JOB_ID.$SLURM_STEP_ID"
FILES = {
    "work/rss": "#!/bin/bash\necho $(($(ulimit -m) / 1024))\n",
    "work/show": f'#!/bin/sh\n[ "$SLURM_PROCID" != 0 ] || {SHOW}\n',
    # Ends only if the other of two steps runs at the same time.
    "work/meet": "#!/bin/sh\ntouch $SLURM_JOB_ID.$1\n"
                 "until [ -e $SLURM_JOB_ID.$2 ]; do sleep 0.05; done\n"
                 "./show\n",
}
SIDE_BY_SIDE = ("srun --exact -n1 ./meet a b & srun --exact -n1 ./meet b a; "
                "wait")
OVERLAPPING = ("srun ./meet c d & "
               "until [ -e $SLURM_JOB_ID.c ]; do sleep 0.05; done; "
               "srun --overlap ./meet d c || touch $SLURM_JOB_ID.d; wait")


def accounted(cluster, options, script):
    output = cluster.submit(options, script).finish()
    return [parse.tres_memory(tres)
            for tres in re.findall(r"TRES=(\S+)", output)]


@pytest.fixture
def cluster(shared, select):
    return shared(TWO, select=select, files=FILES)


def lowered(cluster):
    return cluster.select == "cons_avail"


@pytest.mark.quick
def test_steps_in_turn_and_side_by_side(cluster):
    whole = 200 if lowered(cluster) else 1600
    assert accounted(cluster, f"-n2 {X} --mem-per-cpu=100",
                     f"srun ./show; {SIDE_BY_SIDE}; srun ./show") == [
        whole, 100, 100, whole]


def test_steps_still_share_the_jobs_memory(shared):
    """After a plain step, memory is neither lost nor gained."""
    cluster = shared(TWO, select="cons_avail", files=FILES)
    output = cluster.submit(f"-n2 {X} --mem-per-cpu=100", """
        srun true
        srun --exact -n1 --mem-per-cpu=200 ./meet e f &
        until [ -e $SLURM_JOB_ID.e ]; do sleep 0.05; done
        srun --exact -n1 -I true; echo second=$?
        touch $SLURM_JOB_ID.f; wait""").finish()
    assert "second=1" in output


def test_each_node_has_its_own_bound(cluster):
    assert accounted(cluster, f"-N2 -n3 {X} --mem-per-cpu=100",
                     "srun ./show; srun -N1 -n1 -w n2 ./show") == (
        [300, 100] if lowered(cluster) else [3200, 1600])


def test_a_step_can_overlap_a_plain_one(shared):
    cluster = shared(TWO, select="cons_avail", files=FILES)
    assert accounted(cluster, f"-n2 {X} --mem-per-cpu=100",
                     f"{OVERLAPPING}; srun ./show") == [200] * 3


def test_a_job_that_cons_tres_refuses(shared):
    cluster = shared(TWO, select="cons_avail", files=FILES)
    assert accounted(cluster, f"-n2 {X} --mem-per-cpu=1200",
                     "srun ./show") == [2400]


@table("command, limits", [
    (f"salloc -n2 {X} --mem-per-cpu=1200 srun", [2400] * 2),
    (f"salloc -n2 {X} --mem-per-cpu=1200 srun --mem-per-cpu=1G", [2400] * 2),
    (f"salloc -n2 {X} --mem-per-cpu=1200 srun --mem-per-cpu=100", [1600] * 2),
    (f"salloc -n2 {X} --mem-per-cpu=1200 srun --exact -n1", [1200]),
    (f"salloc -n2 {X} --mem-per-cpu=1200 srun --mem=500", [500] * 2),
    ("salloc -N2 -n3 --mem-per-cpu=1000 srun", [1000, 2000, 2000]),
    ("srun -n2 --mem-per-cpu=1200", [2400] * 2),
])
def test_rlimit_rss(shared, command, limits):
    cluster = shared(TWO, EXCLUSIVE, files=FILES)
    assert sorted(numbers(cluster.run(f"{command} ./rss").stdout)) == limits


def test_a_step_too_wide_for_its_job_still_does_not_start(shared):
    salloc = shared(TWO, select="cons_avail", files=FILES).run(
        f"salloc -n2 {X} --mem-per-cpu=1200 srun --immediate -n3 ./rss",
        check=False)
    assert salloc.returncode and not salloc.stdout


@pytest.mark.parametrize("cli_filter", [False, True])
def test_tasks_keep_to_the_nodes_that_have_their_memory(shared, cli_filter):
    cluster = shared([nodes("large", 28000), nodes("small")],
                     cli_filter=cli_filter)
    job = cluster.submit(f"-N2 -n10 {X} --mem-per-cpu=1000",
                         "srun printenv SLURMD_NODENAME")
    assert sorted(job.finish().split()) == ["large"] * 8 + ["small"] * 2


def test_a_step_manager_in_slurmstepd(private):
    cluster = private(TWO, files=FILES, cgroups=True, settings={
        "SlurmctldParameters": "enable_stepmgr", "PrologFlags": "Contain"})
    assert numbers(cluster.submit(f"-n2 {X} --mem-per-cpu=1200",
                                  "srun ./rss").finish()) == [2400] * 2


def test_without_the_filter_only_later_releases_overstate(shared):
    cluster = shared(TWO, files=FILES, cli_filter=False)
    sees = versions.plugin_sees_steps_start(cluster.site.version)
    assert accounted(cluster, f"-n2 {X} --mem-per-cpu=1200",
                     "srun ./show") == [2400 if sees else 19200]
    assert ("no-cli-filter" in check(cluster)) != sees
