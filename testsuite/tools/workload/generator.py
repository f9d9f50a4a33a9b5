# SPDX-License-Identifier: GPL-2.0-or-later
"""Turns a seed into endless streams of submissions and disturbances."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

from . import layout

LONGEST_SLEEP = 3

SHAPES = ("-n1", "-n1", "-n1", "-n2", "-N1", "-n1 -c2", "-N1 -n4", "-n6",
          "-N2", "-N2 -n3", "-N2 --ntasks-per-node=2", "-N1-3 -n3",
          "-N2 --switches=1@0:02")
MEMORY = ("", "--mem=50", "--mem=200", "--mem=600", "--mem=0",
          "--mem-per-cpu=20", "--mem-per-cpu=50", "--mem-per-cpu=200",
          "--mem-per-cpu=400")
GPU_SHAPES = ("--gres=gpu:1", "--gres=gpu:a:1", "--gres=gpu:b:1",
              "--gres=gpu:2", "--gres=gpu:a:2,gpu:b:2", "--gpus=3", "--gpus=4",
              "-n2 --gpus-per-task=1", "-n4 --gpus-per-task=1")
GPU_MEMORY = ("--mem-per-gpu=100", "--mem-per-gpu=200", "--mem-per-gpu=400",
              "--mem-per-gpu=400", "--mem=100")
# Small, so that the components of a job can always run at the same time.
COMPONENTS = ("-n1 --mem=100", "-n1 --mem-per-cpu=100", "-N1 -n2 --mem=0")

FOR_EACH_RACK = {"cancel": 4, "requeue": 3, "suspend": 6, "resume": 8,
                 "top": 2, "update job": 3, "update partition": 3,
                 "update node": 1}
FOR_THE_CLUSTER = {"reconfigure": 1, "kill": 1}


@dataclass(frozen=True)
class Disturbance:
    verb: str
    pick: float  # where among the possible targets, from 0 to below 1


def _request(random: Random, rack: int, qos: str, resources: str) -> str:
    kind = random.choice(list(layout.PARTITIONS))
    wish = "--exclusive" if random.random() < 0.25 else ""
    words = f"{qos} {wish} {resources}".split()
    # The judge reads the request from the name, which no plugin touches.
    return (f"-p {layout.partition_name(kind, rack)} {' '.join(words)} "
            f"--job-name={'/'.join(words)} "
            f"-t {random.choice((1, 2, 10))} -o /dev/null")


def _submission(random: Random, rack: int, with_qos: bool) -> str:
    qos = f"-q{random.choice(layout.QOS)}" if with_qos else ""
    form = random.choices(("single", "array", "het"), (12, 7, 1))[0]
    if form == "het":
        options = " : ".join(
            _request(random, rack, qos, random.choice(COMPONENTS))
            for _ in range(2))
    else:
        menus = ((GPU_SHAPES, GPU_MEMORY) if random.random() < 0.25
                 else (SHAPES, MEMORY))
        seat = f" -L{layout.LICENSE}" if random.random() < 0.05 else ""
        options = _request(random, rack, qos,
                           " ".join(map(random.choice, menus)) + seat)
    # Arrays of brief jobs supply the numbers; single jobs stay to be hit.
    if form == "array":
        options += f" --array=1-{random.randint(2, 16)}"
        seconds = random.choice((0, 0, 0.1, 0.2))
    else:
        seconds = random.choice((0.1, 0.3, 0.3, 0.6, 1, LONGEST_SLEEP))
    return f"sbatch --wrap='exec sleep {seconds}' {options}"


def submissions(seed: int, rack: int, with_qos: bool) -> Iterator[str]:
    """The sbatch commands of one rack."""
    random = Random(f"{seed} rack {rack}")
    while True:
        yield _submission(random, rack, with_qos)


def _one_of(choices: Sequence[str], pick: float) -> str:
    """By digits of the pick that choose no target."""
    return choices[int(pick * 1e6) % len(choices)]


def job_update(pick: float, with_qos: bool) -> str:
    """None of these can make a job unfit to run. Slurm refuses some."""
    changes = ["TimeLimit=2", "Nice=5", "Partition=none", "Features=none"]
    if with_qos:
        changes += [f"QOS={qos}" for qos in (*layout.QOS, "none",
                                             ",".join(layout.QOS))]
    return _one_of(changes, pick)


def partition_update(pick: float, racks: int) -> tuple[str, str]:
    """A partition with a MaxMemPerNode, and a change. Slurm refuses some."""
    rack = int(pick * racks)
    return layout.partition_name(layout.LIMITED, rack), _one_of(
        [f"Nodes=small{rack},none", "Nodes=none", "DefaultTime=5",
         f"MaxMemPerNode={layout.LOWERED_MB}"], pick)


def node_update(pick: float, racks: int) -> str:
    return f"NodeName=large{int(pick * racks)} " + _one_of(
        ["AvailableFeatures=new", "Weight=2", "Weight=1", "Gres=none:1"], pick)


def lasting(command: str) -> str:
    """The submission with hours for minutes, and a job that does not end."""
    command = re.sub(r"sleep [\d.]+", "sleep 36000", command)
    command = re.sub(r" -t (\d+)", r" -t \1:00:00", command)
    return command.replace("@0:02", "@5:00")


def deck(racks: int) -> list[str]:
    return [*Counter(FOR_EACH_RACK).elements()] * racks + \
        [*Counter(FOR_THE_CLUSTER).elements()]


def disturbances(seed: int, racks: int) -> Iterator[Disturbance]:
    """Deals from a shuffled deck, so that no verb is missed for long."""
    random = Random(f"{seed} disturbances")
    verbs = deck(racks)
    while True:
        random.shuffle(verbs)
        for verb in verbs:
            yield Disturbance(verb, random.random())
