# SPDX-License-Identifier: GPL-2.0-or-later
"""Compare what slurmctld spends under cons_tres and under cons_avail."""

import argparse
import json
import math
import shutil
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

from harness import ClusterError, Site
from tools.arguments import positive
from tools.benchmark import (client, history, live_memory, meters, report, rig,
                             savail)
from tools.benchmark.workloads import QUICK, WORKLOADS, churn

FEWEST_NODES = 20


def sizes(text: str) -> list[int]:
    counts = sorted(set(map(positive, text.split(","))))
    if counts[0] < FEWEST_NODES:
        raise argparse.ArgumentTypeError(
            f"a cluster needs at least {FEWEST_NODES} nodes")
    return counts


def workloads(text: str) -> list[str]:
    for name in (names := text.split(",")):
        if name not in WORKLOADS:
            raise argparse.ArgumentTypeError(
                f"{name!r} is not one of {', '.join(WORKLOADS)}")
    return list(dict.fromkeys(names))


def output(text: str) -> Path:
    if (path := Path(text)).is_dir() or not path.parent.is_dir():
        raise argparse.ArgumentTypeError(f"cannot write a file at {text!r}")
    return path


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/benchmark", description=__doc__,
                                     allow_abbrev=False)
    parser.add_argument("--nodes", type=sizes)
    parser.add_argument("--only", type=workloads)
    parser.add_argument("--jobs", type=positive)
    parser.add_argument("--repeats", type=positive)
    parser.add_argument("--instructions", action="store_true")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--quick", action="store_true")
    mode.add_argument("--churn", action="store_true")
    mode.add_argument("--savail", action="store_true")
    mode.add_argument("--history", action="store_true")
    mode.add_argument("--live-memory", action="store_true")
    parser.add_argument("--wide", action="store_true")
    parser.add_argument("--json", type=output)
    parser.add_argument("--plot", type=output)

    def refuse(flag: str, *names: str) -> None:
        for name in names:
            if getattr(parser.parse_args(), name):
                parser.error(f"{flag} does not go with --{name}")

    if parser.parse_args().churn:
        refuse("--churn", "only", "repeats", "instructions", "plot")
        parser.set_defaults(nodes=[400], jobs=100000)
    elif parser.parse_args().savail:
        refuse("--savail", "only", "instructions", "plot")
        parser.set_defaults(nodes=[10000], jobs=50000, repeats=3)
    elif parser.parse_args().history:
        refuse("--history", "only", "repeats", "instructions", "plot")
        parser.set_defaults(nodes=[1000], jobs=1000000)
    elif parser.parse_args().live_memory:
        refuse("--live-memory", "plot")
        parser.set_defaults(nodes=[10000], jobs=1000, repeats=3,
                            only=["fill", "shared", "submit", "backfill"])
    elif parser.parse_args().quick:
        parser.set_defaults(nodes=[4000], jobs=1000, repeats=1, only=QUICK)
    else:
        parser.set_defaults(nodes=[400, 4000, 10000], jobs=1000, repeats=3)
    options = parser.parse_args()
    if options.wide and not options.savail:
        parser.error("--wide needs --savail")
    if options.savail and options.jobs < options.nodes[-1]:
        parser.error("--savail needs at least as many --jobs as --nodes")
    for name, program in (("instructions", "valgrind"), ("plot", "gnuplot")):
        if getattr(options, name) and not shutil.which(program):
            parser.error(f"--{name} needs {program}")
    options.meter = (meters.Instructions if options.instructions
                     else meters.CpuTime)
    return options


def compare(options: argparse.Namespace, program: Path, name: str,
            nodes: int) -> report.Result:
    workload = WORKLOADS[name]
    samples: dict[str, list[rig.Sample]] = {each: [] for each in rig.PLUGINS}
    for repeat in range(options.repeats):
        # Taking turns to go first cancels a drift in the machine's speed.
        for plugin in rig.PLUGINS[::-1] if repeat % 2 else rig.PLUGINS:
            with rig.bring_up(plugin, nodes, program, options.meter,
                              backfill=workload.backfill,
                              qos=workload.qos, layout=workload.layout) as up:
                samples[plugin].append(
                    workload.run(up, math.ceil(options.jobs * workload.share)))
    result = report.Result(name, nodes, samples)
    result.verify()
    return result


def save(options: argparse.Namespace, **content: object) -> None:
    if options.json:
        slurm = "{}.{:02}".format(*Site.load().version)
        options.json.write_text(
            json.dumps({"slurm": slurm, **content}, indent=1) + "\n")


def measure_cost(options: argparse.Namespace, program: Path) -> None:
    version = Site.load().version
    possible = [name for name in WORKLOADS if WORKLOADS[name].runs_on(version)]
    names = options.only or possible
    for name in names:
        if name not in possible:
            raise ClusterError(f"{name} needs a newer Slurm")
    unit = options.meter.unit
    print(f"The controller's {unit} and RSS in MB; medians of "
          f"{options.repeats}.\nThe ratio is cons_tres / cons_avail.\n\n"
          f"{report.HEADING}", flush=True)
    results = []
    for name in names:
        for nodes in WORKLOADS[name].sizes(options.nodes):
            results.append(compare(options, program, name, nodes))
            print(results[-1].row(), flush=True)
            save(options, unit=unit,
                 results=[result.record() for result in results])
    if options.plot:
        report.plot(results, unit, options.plot)


def measure_memory(options: argparse.Namespace, program: Path) -> None:
    row = "{:>6}{:>8}{:>11}{:>11}".format
    print("The controller's RSS in MB.\n",
          row("nodes", "jobs", *rig.PLUGINS), sep="\n", flush=True)
    results = []
    for nodes in options.nodes:
        readings = {}
        for plugin in rig.PLUGINS:
            with rig.bring_up(plugin, nodes, program, options.meter) as up:
                readings[plugin] = churn(up, options.jobs)
        for (jobs, stock), (_, ours) in zip(*readings.values()):
            print(row(nodes, jobs, f"{stock:.1f}", f"{ours:.1f}"), flush=True)
        results.append({"nodes": nodes, "rss_mb_by_jobs": readings})
        save(options, churn=results)


def measure_savail(options: argparse.Namespace, program: Path) -> None:
    results = []
    for nodes in options.nodes:
        with rig.bring_up("cons_avail", nodes, program, options.meter,
                          parameters=savail.SCHEDULER) as up:
            ids = savail.populate(up, options.jobs, options.wide)
            jobs = {state: len(ids[state]) for state in ids}
            print(f"{nodes} nodes, {jobs['running']} jobs running and "
                  f"{jobs['pending']} pending; medians of {options.repeats}."
                  f"\n\n{savail.HEADING}", flush=True)
            for result in savail.measure(up, ids, options.repeats):
                print(result.row(), flush=True)
                results.append({"nodes": nodes, **jobs, **asdict(result)})
                save(options, savail=results)


def measure_history(options: argparse.Namespace, program: Path) -> None:
    results = []
    for nodes in options.nodes:
        usage = history.measure(program.parent, nodes, options.jobs)
        print(f"{options.jobs} jobs on {nodes} nodes: {usage.wall_s:.1f} s, "
              f"{usage.cpu_s:.1f} s of CPU, peak {usage.peak_mb:.0f} MB",
              flush=True)
        results.append({"nodes": nodes, "jobs": options.jobs, **asdict(usage)})
        save(options, history=results)


def measure_live_memory(options: argparse.Namespace, program: Path) -> None:
    print(f"The controller's {options.meter.unit}, with cons_avail_live_memory"
          f" off and on;\nmedians of {options.repeats}.\n\n"
          f"{live_memory.HEADING}", flush=True)
    results = []
    for name in options.only:
        for nodes in options.nodes:
            result = live_memory.compare(name, nodes, options.jobs,
                                         options.repeats, program,
                                         options.meter)
            print(result.row(), flush=True)
            results.append(asdict(result))
            save(options, unit=options.meter.unit, live_memory=results)


def main() -> None:
    options = parse_arguments()
    measure = (measure_savail if options.savail
               else measure_history if options.history
               else measure_live_memory if options.live_memory
               else measure_memory if options.churn else measure_cost)
    try:
        with tempfile.TemporaryDirectory(prefix="cons_avail-") as folder:
            measure(options, client.build(Site.load(), Path(folder)))
    except (ClusterError, OSError) as error:
        sys.exit(f"benchmark: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
