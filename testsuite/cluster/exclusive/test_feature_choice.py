# SPDX-License-Identifier: GPL-2.0-or-later
"""A job with a choice of features preempts only if no choice is idle."""

import pytest

from support import (PREEMPTS, SUSPEND, X, assert_settle, assert_untouched,
                     nodes, preemption, tiers)

NODES = [nodes("a[1-2]", cores=4, extra="Features=a,x"),
         nodes("b1", cores=4, extra="Features=b,x"),
         nodes("c1", cores=4, extra="Features=c,x")]
CHOICE = "-C '[a|b]'"


def bring_up(private, mode="CANCEL", sharing="FORCE:1", **settings):
    cluster = private(NODES, tiers(f"OverSubscribe={sharing}"),
                      {**preemption("partition_prio", mode), **settings})
    return cluster, cluster.start("-p lo -w a[1-2] -n8")


@pytest.mark.parametrize("mode, sharing", [
    ("CANCEL", "FORCE:1"), ("CANCEL", "NO"), (SUSPEND, "FORCE:1")])
def test_an_idle_choice_comes_first(private, mode, sharing):
    cluster, low = bring_up(private, mode, sharing)
    for options in f"-N1 {X} {CHOICE}", f"-N1 {X} -C '[(a&x)|(b&x)]'":
        job = cluster.start(f"-p hi {options}")
        assert job.nodes() == ["b1"]
        assert_untouched(low)
        job.cancel()


@pytest.mark.parametrize("mode, sharing", [("CANCEL", "NO"),
                                           (SUSPEND, "FORCE:1")])
def test_for_a_job_that_shares_its_node_too(private, mode, sharing):
    cluster, low = bring_up(private, mode, sharing)
    assert cluster.start(f"-p hi -n1 {CHOICE}").nodes() == ["b1"]
    assert_untouched(low)


def test_backfill_spares_the_job_too(private):
    cluster, low = bring_up(private, SchedulerParameters="sched_interval=-1")
    assert cluster.start(f"-p hi -N1 {X} {CHOICE}").nodes() == ["b1"]
    assert_untouched(low)


@pytest.mark.parametrize("options, obstacle", [
    (f"-N1 {CHOICE}", "update NodeName=b1 State=DRAIN Reason=test"),
    (f"-N1 {CHOICE}", "create Reservation=later StartTime=now+600 "
                      "Duration=60 Nodes=b1 Users=daemon"),
    (f"-N1 {CHOICE} -x b1", None),
    ("-N2 -C '[a|b|c]'", None),  # b1 and c1 are not of one choice
])
def test_it_still_preempts_if_no_idle_node_would_do(private, options,
                                                    obstacle):
    cluster, low = bring_up(private)
    if obstacle:
        cluster.run(f"scontrol {obstacle}")
    assert_settle([low, cluster.submit(f"-p hi -t 60 {X} {options}")],
                  PREEMPTS["CANCEL"])
