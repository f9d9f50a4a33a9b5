# SPDX-License-Identifier: GPL-2.0-or-later
"""Draws a job that has a fair chance of running on a given cluster."""

from dataclasses import dataclass, replace
from random import Random

from harness import versions

from .clusters import RESERVATION, WHOLE_PARTITION, DrawnCluster, Node

Options = dict[str, str | int]  # a long option, and its value or ""

MEMORY_OPTIONS = ("mem", "mem-per-cpu", "mem-per-gpu")
GPU_OPTIONS = ("gres", "gpus", "gpus-per-node", "gpus-per-task")
# The option that each field of `scontrol update` stands for.
UPDATED = {"NumTasks": "ntasks", "CPUsPerTask": "cpus-per-task",
           "MinMemoryCPU": "mem-per-cpu", "MinMemoryNode": "mem"}


@dataclass(frozen=True)
class DrawnJob:
    command: str  # sbatch, salloc or srun
    whole: str  # the option that gives it whole nodes, or ""
    options: Options
    step: str = ""  # the options of the srun inside it
    update: tuple[str, int] | None = None  # made while the job is held

    def arguments(self) -> list[str]:
        return [*self.whole.split(),
                *(f"--{name}" if value == "" else f"--{name}={value}"
                  for name, value in self.options.items())]

    def __str__(self) -> str:
        words = [self.command, *self.arguments()]
        if self.update:
            words.append("--hold, update {}={}".format(*self.update))
        return " ".join(words) + (f", srun {self.step}" if self.step else "")

    def final_options(self) -> Options:
        """What the job asks for once it has been updated."""
        if not self.update or self.update[0] not in UPDATED:
            return self.options
        name = UPDATED[self.update[0]]
        kept = _without_memory(self.options) if name in MEMORY_OPTIONS \
            else self.options
        return kept | {name: self.update[1]}

    def sharing(self) -> "DrawnJob":
        return replace(self, whole="")

    def excluding(self, names: list[str]) -> "DrawnJob":
        if not names:
            return self
        own = [str(self.options["exclude"])] if "exclude" in self.options \
            else []
        return replace(self, options=self.options |
                       {"exclude": ",".join(own + names)})

    def on_one_node(self, tasks: int) -> "DrawnJob":
        kept = {name: value for name, value in self.final_options().items()
                if name not in ("nodelist", "segment", "distribution")}
        return replace(self, update=None, step="",
                       options=kept | {"nodes": 1, "ntasks": tasks})

    def with_tiny_memory(self) -> "DrawnJob":
        update = self.update
        if update and UPDATED.get(update[0]) in MEMORY_OPTIONS:
            update = None
        return replace(self, update=update,
                       options=_without_memory(self.options) | {"mem": 1})


def _without_memory(options: Options) -> Options:
    return {name: value for name, value in options.items()
            if name not in MEMORY_OPTIONS}


def _size(dice: Random, count: int, most: int, per_node: int) -> Options:
    tasks = dice.randint(count, count * per_node)
    span = f"{dice.randint(1, count)}-{dice.randint(count, most)}"
    shapes: list[tuple[int, Options]] = [
        (6, {"ntasks": tasks}),
        (6, {"nodes": count, "ntasks": tasks}),
        (3, {"nodes": span, "ntasks": tasks}),
        (2, {"nodes": count, "ntasks-per-node": per_node}),
        (1, {"nodes": span, "ntasks-per-node": per_node}),
        (2, {"ntasks": tasks, "ntasks-per-node": per_node}),
        (4, {"nodes": count}), (1, {"nodes": span})]
    return dice.choices([shape for _, shape in shapes],
                        [weight for weight, _ in shapes])[0]


def _layout(dice: Random) -> Options:
    options: Options = {}
    if dice.random() < 0.25:
        options["distribution"] = dice.choice([
            "block", "cyclic", "plane=2", "plane=3", "block,pack",
            "block,nopack", "block:block", "cyclic:cyclic"])
    if dice.random() < 0.25:
        rare: list[Options] = [
            {"threads-per-core": 1}, {"threads-per-core": 1},
            {"ntasks-per-core": 1}, {"ntasks-per-core": 2},
            {"ntasks-per-socket": 2}, {"hint": "nomultithread"},
            {"overcommit": ""}, {"mincpus": 2}, {"contiguous": ""},
            {"spread-job": ""}, {"use-min-nodes": ""}]
        options |= dice.choice(rare)
    return options


def _placement(dice: Random, chosen: list[Node],
               others: list[Node]) -> Options:
    features = [node.feature for node in chosen]
    first, last = features[0], features[-1]
    counted = f"{first}*{dice.randint(1, features.count(first))}"
    named = dice.sample(chosen, dice.randint(1, len(chosen)))
    choices: list[Options] = [
        {"nodelist": ",".join(sorted(node.name for node in named))},
        {"nodelist": ",".join(sorted(node.name for node in chosen))},
        {"constraint": dice.choice([first, f"{first}|{last}",
                                    f"[{first}|{last}]"])},
        {"constraint": counted if first == last else
         dice.choice([counted, f"[{counted}&{last}*1]"])},
        {"exclude": dice.choice(others).name} if others else {}]
    return dice.choice(choices) if dice.random() < 0.35 else {}


def _gpus(dice: Random, chosen: list[Node], options: Options) -> Options:
    each = dice.randint(1, max(node.gpus for node in chosen))
    choices: list[Options] = [
        {"gres": f"gpu:{each}"}, {"gpus-per-node": each},
        {"gpus": dice.randint(1, each * len(chosen))},
        {"gpus": dice.randint(len(chosen), each * len(chosen))}]
    if "ntasks" in options:
        choices += [{"gpus-per-task": 1}] * 2
    drawn = dice.choice(choices)
    if "cpus-per-task" not in options and dice.random() < 0.1:
        drawn["cpus-per-gpu"] = dice.randint(1, 2)
    return drawn


def _figure(dice: Random, node: Node, parts: int) -> int:
    """Mostly near to what just fills the node, where mistakes show."""
    share = dice.choice([0.05, 0.3, 0.5, 0.7, 0.9, 1, 1, 1.3])
    return max(1, int(node.usable * share / parts))


def _memory(dice: Random, node: Node, cpus: int, gpus: bool) -> Options:
    if gpus and dice.random() < 0.5:
        return {"mem-per-gpu":
                _figure(dice, node, dice.randint(1, node.gpus or 1))}
    if dice.random() < 0.65:
        parts = dice.choice([cpus, cpus, node.cpus])
        return {"mem-per-cpu": _figure(dice, node, parts)}
    choices: list[Options] = [{}, {}, {"mem": 0},
                              {"mem": _figure(dice, node, 1)}]
    return dice.choice(choices)


def _update(dice: Random, node: Node, count: int,
            per_node: int) -> tuple[str, int]:
    return dice.choice([
        ("NumTasks", dice.randint(1, count * per_node + 1)),
        ("NumCPUs", dice.randint(1, count * per_node + 2)),
        ("NumNodes", dice.randint(1, count + 1)),
        ("CPUsPerTask", dice.randint(1, 2)),
        ("MinMemoryCPU", _figure(dice, node, per_node)),
        ("MinMemoryNode", _figure(dice, node, 1))])


def draw(dice: Random, cluster: DrawnCluster) -> DrawnJob:
    reserved = bool(cluster.reserved) and dice.random() < 0.5
    nodes = [node for node in cluster.nodes
             if (node in cluster.reserved) == reserved]
    count = min(len(nodes), dice.choice([1, 1, 2, 2, 2, 2, 3, 3, 4, 6]))
    chosen = dice.sample(nodes, count)
    node = chosen[0]
    width = min(node.cpus, dice.choice([1, 1, 1, 1, 2, 2, 3]))
    per_node = dice.randint(1, min(node.cpus // width, 8))

    options = _size(dice, count, len(nodes), per_node) | _layout(dice) | \
        _placement(dice, chosen, [n for n in nodes if n not in chosen])
    if width > 1:
        options["cpus-per-task"] = width
    if gpus := bool(node.gpus) and dice.random() < 0.5:
        options |= _gpus(dice, chosen, options)
    options |= _memory(dice, node, per_node * width, gpus)
    if versions.spread_job_crashes_with_gpus(cluster.version) and \
            options.keys() & {"gpus", "gpus-per-task"}:
        options.pop("spread-job", None)
    if cluster.has_blocks and dice.random() < 0.4:
        options["segment"] = dice.choice([1, 2, 2, count])
    if reserved:
        options["reservation"] = RESERVATION

    command = dice.choice(["sbatch", "salloc", "srun"])
    whole = dice.choices(["--exclusive", f"-p {WHOLE_PARTITION}", ""],
                         [15, 2, 3])[0]
    # srun does not inherit -c in every release, so scripts often repeat it.
    repeats = command != "srun" and width > 1 and dice.random() < 0.5
    updated = command == "sbatch" and not repeats and dice.random() < 0.3
    return DrawnJob(command, whole, options, f"-c{width}" if repeats else "",
                    _update(dice, node, count, per_node) if updated else None)
