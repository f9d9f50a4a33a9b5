# SPDX-License-Identifier: GPL-2.0-or-later
"""Run a seeded random workload, and stop at the first broken promise."""

import argparse
import math
import sys
import time
from collections import Counter
from functools import partial
from multiprocessing import Pool
from pathlib import Path
from signal import SIG_IGN, SIGINT, signal

from harness import Cluster, ClusterError
from tools.arguments import positive
from tools.workload import layout, valgrind
from tools.workload.runner import Runner


class Failed(Exception):
    """The workload found a fault."""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/soak", description=__doc__)
    parser.add_argument("--jobs", type=positive, default=10000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--setting", action="append", choices=layout.SETTINGS)
    parser.add_argument("--select", choices=("cons_avail", "cons_tres"),
                        default="cons_avail")
    parser.add_argument("--racks", type=positive, default=6)
    parser.add_argument("--parallel", type=positive, default=4)
    parser.add_argument("--valgrind", action="store_true")
    return parser.parse_args()


def summary(tally: Counter[str]) -> str:
    return ", ".join(f"{what} {tally[what]}" for what in sorted(tally))


def keep_log(cluster: Cluster, setting: str) -> Path:
    path = cluster.site.build / f"soak-{setting}.log"
    path.write_text(cluster.log())
    return path


def play(options: argparse.Namespace, setting: str, jobs: int,
         select: str) -> tuple[Counter[str], list[valgrind.Finding]]:
    """A run that is only valgrind's baseline may break any promise."""
    began = time.monotonic()
    description = layout.describe(setting, options.racks)
    if options.valgrind:
        description = valgrind.watching(description)
    with Cluster(**description, select=select) as cluster:
        runner = Runner(cluster, options.seed)
        try:
            for violation in runner.violations(jobs):
                if select == options.select:
                    raise Failed(violation)
            cluster.stop()
        except (ClusterError, Failed) as error:
            log = keep_log(cluster, setting)
            raise Failed(f"{setting}, seed {options.seed}, after "
                         f"{runner.tally['started']} starts: {error}\nThe "
                         f"controller's log is {log}") from error
        print(f"{setting}, {select}, {time.monotonic() - began:.0f} s: "
              f"{summary(runner.tally)}", flush=True)
        return runner.tally, (valgrind.findings(cluster)
                              if options.valgrind else [])


def try_setting(options: argparse.Namespace, jobs: int,
                setting: str) -> Counter[str]:
    tally, found = play(options, setting, jobs, options.select)
    if options.valgrind:
        tally["valgrind findings in Slurm"] = len(found)
    if valgrind.ours(found):
        _, baseline = play(options, setting, jobs, "cons_tres")
        if faults := valgrind.ours(found, baseline):
            raise Failed("\n".join([f"{setting}: valgrind found",
                                    *(fault.text for fault in faults)]))
    return tally


def soak(options: argparse.Namespace) -> None:
    settings = options.setting or list(layout.SETTINGS)
    task = partial(try_setting, options,
                   math.ceil(options.jobs / len(settings)))
    # One cluster mostly waits, on its schedulers and on restarts.
    with Pool(options.parallel, signal, (SIGINT, SIG_IGN)) as pool:
        total = sum(pool.imap_unordered(task, settings), Counter[str]())
    print(f"No violation with seed {options.seed}: {summary(total)}")


def main() -> None:
    try:
        soak(parse_arguments())
    except (ClusterError, Failed) as error:
        sys.exit(f"soak: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
