# SPDX-License-Identifier: GPL-2.0-or-later
"""A step is never accounted with more memory than its job."""

import re

import pytest
from support import TWO, X

from harness import parse, versions

SHOW = "scontrol -o show step $SLURM_JOB_ID.$SLURM_STEP_ID"
FILES = {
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
    return cluster.select == "cons_avail" and \
        versions.plugin_sees_steps_start(cluster.site.version)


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
    whole = 200 if lowered(cluster) else 1600
    job = f"-n2 {X} --mem-per-cpu=100", f"{OVERLAPPING}; srun ./show"
    steps = 3
    if versions.may_refuse_an_overlapping_step(cluster.site.version):
        steps = len(accounted(shared(TWO, select="cons_tres", files=FILES),
                              *job))
    assert accounted(cluster, *job) == [whole] * steps


def test_a_job_that_cons_tres_refuses(shared):
    cluster = shared(TWO, select="cons_avail", files=FILES)
    assert accounted(cluster, f"-n2 {X} --mem-per-cpu=1200",
                     "srun ./show") == [2400 if lowered(cluster) else 19200]
