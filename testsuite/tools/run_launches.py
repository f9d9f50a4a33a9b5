# SPDX-License-Identifier: GPL-2.0-or-later
"""Launch random jobs on random clusters, and check the promises."""

import argparse
import math
import re
import sys
import time
from collections import Counter
from functools import partial
from multiprocessing import Pool
from signal import SIG_IGN, SIGINT, signal

from harness import ClusterError
from tools.arguments import positive
from tools.launches import trial

JOBS_PER_CLUSTER = 25


def job_name(text: str) -> str:
    if not re.fullmatch(r"-?\d+:\d+:\d+", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not SEED:CLUSTER:JOB")
    return text


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/launches", description=__doc__)
    parser.add_argument("--jobs", type=positive, default=3000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--workers", type=positive, default=12)
    parser.add_argument("--select", choices=("cons_avail", "cons_tres"),
                        default="cons_avail")
    parser.add_argument("--replay", type=job_name)
    return parser.parse_args()


def run(options: argparse.Namespace) -> bool:
    """Return whether every check passed."""
    began = time.monotonic()
    count = math.ceil(options.jobs / JOBS_PER_CLUSTER)
    play = partial(trial.play, options.select,
                   math.ceil(options.jobs / count))
    names = [f"{options.seed}:{number}" for number in range(count)]
    tally, failed = Counter[str](), 0
    with Pool(options.workers, signal, (SIGINT, SIG_IGN)) as pool:
        for result in pool.imap_unordered(play, names):
            tally += result.tally
            failed += len(result.failures)
            for failure in result.failures:
                print(failure, flush=True)
    for what in sorted(tally):
        print(f"{tally[what]:7} {what}")
    print(f"{failed} failed with seed {options.seed}, in "
          f"{time.monotonic() - began:.0f} s")
    return not failed


def replay(options: argparse.Namespace) -> bool:
    result, description = trial.replay(options.select, options.replay)
    print(*result.failures or [description])
    return not result.failures


def main() -> None:
    options = parse_arguments()
    try:
        passed = replay(options) if options.replay else run(options)
    except ClusterError as error:
        sys.exit(f"launches: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
