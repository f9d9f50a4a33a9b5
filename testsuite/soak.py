# SPDX-License-Identifier: GPL-2.0-or-later
"""Run a seeded random workload, and stop at the first broken promise."""

import argparse
import math
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any

from harness import Cluster, ClusterError
from workload import layout, valgrind
from workload.runner import Runner

UNDER_VALGRIND: dict[str, Any] = {"controller_prefix": valgrind.PREFIX,
                                  "timeout": 180}


class Failed(Exception):
    """The workload found a fault."""


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive number")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/soak", description=__doc__)
    parser.add_argument("--jobs", type=positive, default=10000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--setting", action="append", choices=layout.SETTINGS)
    parser.add_argument("--select", choices=("cons_avail", "cons_tres"),
                        default="cons_avail")
    parser.add_argument("--racks", type=positive, default=6)
    parser.add_argument("--valgrind", action="store_true")
    return parser.parse_args()


def summary(tally: Counter[str]) -> str:
    return ", ".join(f"{what} {tally[what]}" for what in sorted(tally))


def keep_log(cluster: Cluster) -> Path:
    path = cluster.site.build / "soak-slurmctld.log"
    path.write_text(cluster.log())
    return path


def play(options: argparse.Namespace, setting: str, jobs: int,
         select: str) -> tuple[Runner, list[valgrind.Finding]]:
    """A run that is only valgrind's baseline may break any promise."""
    began = time.monotonic()
    with Cluster(**layout.describe(setting, options.racks), select=select,
                 **(UNDER_VALGRIND if options.valgrind else {})) as cluster:
        runner = Runner(cluster, options.seed)
        try:
            for violation in runner.violations(jobs):
                if select == options.select:
                    raise Failed(violation)
            cluster.stop()  # leaks are reported at a clean exit
        except (ClusterError, Failed) as error:
            raise Failed(f"{setting}, seed {options.seed}, after "
                         f"{runner.tally['started']} starts: {error}\nThe "
                         f"controller's log is {keep_log(cluster)}") from error
        print(f"{setting}, {select}, {time.monotonic() - began:.0f} s: "
              f"{summary(runner.tally)}", flush=True)
        return runner, [finding for controller in runner.controllers
                        for finding in valgrind.findings(controller.stderr)]


def soak(options: argparse.Namespace) -> None:
    settings = options.setting or list(layout.SETTINGS)
    jobs = math.ceil(options.jobs / len(settings))
    total: Counter[str] = Counter()
    for setting in settings:
        runner, found = play(options, setting, jobs, options.select)
        total += runner.tally
        if options.valgrind:
            total["valgrind findings in Slurm"] += len(found)
        if valgrind.ours(found):
            _, baseline = play(options, setting, jobs, "cons_tres")
            if faults := valgrind.ours(found, baseline):
                raise Failed("\n".join([f"{setting}: valgrind found",
                                        *(fault.text for fault in faults)]))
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
