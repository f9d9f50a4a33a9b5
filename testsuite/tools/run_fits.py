# SPDX-License-Identifier: GPL-2.0-or-later
"""Compare savail fit with real submissions of seeded requests."""

import argparse
import sys
from collections import Counter
from functools import partial
from multiprocessing import Pool

from tools import fits
from tools.arguments import positive

REQUESTS_PER_CLUSTER = 25


def main() -> int:
    parser = argparse.ArgumentParser("scripts/fits", description=__doc__)
    parser.add_argument("--requests", type=positive, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--parallel", type=positive, default=4)
    arguments = parser.parse_args()
    names = [f"fit{arguments.seed}:{number}" for number
             in range(-(-arguments.requests // REQUESTS_PER_CLUSTER))]
    tally: Counter[str] = Counter()
    with Pool(arguments.parallel) as pool:
        for result in pool.imap_unordered(
                partial(fits.play, REQUESTS_PER_CLUSTER), names):
            tally += result.tally
            for failure in result.failures:
                print(failure, flush=True)
    for what, count in sorted(tally.items()):
        print(f"{count:7} {what}")
    return any("FAILED" in what for what in tally)


if __name__ == "__main__":
    sys.exit(main())
