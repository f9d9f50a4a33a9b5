# SPDX-License-Identifier: GPL-2.0-or-later
"""A job gets exactly what cons_tres gives it if no rule concerns it, or if the
plugin only observes."""

import random

import pytest

from harness import Refused
from support import X, nodes

CLUSTER = dict(
    nodes=[nodes("n[1-3]"),
           nodes("ht[1-2]", 6000, 8, "ThreadsPerCore=2 Weight=2"),
           nodes("gpu[1-2]", 4000, 12, "Gres=gpu:4 Weight=3")],
    gres=["NodeName=gpu[1-2] Name=gpu File=gpu[0-3]"],
    settings={"DefMemPerCPU": 120})
PER_CPU = ["", *(f"--mem-per-cpu={mb}" for mb in (50, 300, 900))]


def unconcerned(dice):
    sharing = dice.choice(["", "", "", "", "--exclusive=user", X])
    memory = [f"--mem={dice.choice([100, 700, 2000, 5000])}", "--mem=0"]
    if sharing != X:
        memory += PER_CPU
    return f"{sharing} {dice.choice(memory)}"


def concerned(dice):
    memory = [*PER_CPU, "--mem=0", "--gres=gpu:1 --mem-per-gpu=700"]
    return f"{dice.choice(['', X, X])} {dice.choice(memory)}"


def random_request(dice, kind):
    return " ".join([
        kind(dice),
        dice.choice(["-n1", "-n3", "-n10", "-N2", "-N2 -n5", "-N1-3 -n6",
                     "-N2 --ntasks-per-node=2"]),
        dice.choice(["", "", "-c2", "-c3"]),
        dice.choice(["", "", "", "--gres=gpu:1", "--gpus=3"]),
        dice.choice(["", "", "", "-m cyclic", "-m plane=2", "--contiguous",
                     "--threads-per-core=1"])])


def history(cluster, seed, kind=unconcerned):
    """Each request with its outcome, while jobs come and go at random."""
    dice = random.Random(seed)
    running, events = [], []
    for _ in range(60):
        if len(running) > dice.randint(1, 6):
            running.pop(dice.randrange(len(running))).cancel()
        options = random_request(dice, kind)
        try:
            running.append(cluster.allocate(options))
            events.append((options, running[-1].shares()))
        except Refused as message:
            events.append((options, str(message).splitlines()[0]))
    return events


@pytest.mark.parametrize("seed", range(3))
def test_same_nodes_cores_memory_and_gpus(private, seed):
    stock = history(private(select="cons_tres", **CLUSTER), seed)
    started = [shares for _, shares in stock if isinstance(shares, list)]
    assert len(started) >= 15
    assert any(share.gres for shares in started for share in shares)
    assert history(private(select="cons_avail", **CLUSTER), seed) == stock


@pytest.mark.parametrize("seed", range(2))
def test_observing_changes_nothing(private, seed):
    settings = {**CLUSTER["settings"],
                "SchedulerParameters": "cons_avail_observe"}
    observing = private(**{**CLUSTER, "settings": settings})
    stock = history(private(select="cons_tres", **CLUSTER), seed, concerned)
    assert history(observing, seed, concerned) == stock
    assert "memory: would hold" in observing.log()
    assert "admission: would be accepted" in observing.log()
