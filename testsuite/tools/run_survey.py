# SPDX-License-Identifier: GPL-2.0-or-later
"""Measure how often savail why names a cause, and whether it is the cause."""

import argparse
import math
import sys
from collections import Counter
from functools import partial
from multiprocessing import Pool
from signal import SIG_IGN, SIGINT, signal

from harness import Cluster, ClusterError
from tools.arguments import positive
from tools.workload import layout
from tools.workload.survey import Results, Survey

MOST_UNTOLD = 0.02
ROW = "{:<18}{:>8}{:>9}{:>9}{:>11}"
OUTCOMES = ("started", "changed", "unchanged")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/survey", description=__doc__)
    parser.add_argument("--jobs", type=positive, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--setting", action="append", choices=layout.SETTINGS)
    parser.add_argument("--trials", type=positive, default=3)
    parser.add_argument("--racks", type=positive, default=3)
    parser.add_argument("--parallel", type=positive, default=4)
    return parser.parse_args()


def ask(options: argparse.Namespace, jobs: int, setting: str) -> Results:
    # A stream of its own for each setting, whichever others are run.
    seed = options.seed * len(layout.SETTINGS) + \
        list(layout.SETTINGS).index(setting)
    with Cluster(**layout.describe(setting, options.racks)) as cluster:
        survey = Survey(cluster, seed)
        while len(survey.results.answers) < jobs:
            survey.play_round(options.trials)
    for answer in survey.results.answers:
        if answer.cannot_tell:
            print(f"{setting}: {answer.summary}", flush=True)
    for trial in survey.results.trials:
        if trial.outcome == "unchanged":
            print(f"{setting}, unchanged: {trial.answer.summary}", flush=True)
    return survey.results


def report(parts: list[Results]) -> bool:
    """Print the figures, and return whether they are good enough."""
    answers = [answer for part in parts for answer in part.answers]
    trials = [trial for part in parts for trial in part.trials]
    outcomes = Counter((trial.answer.cause, trial.outcome) for trial in trials)
    print(ROW.format("cause", "answers", *OUTCOMES))
    for cause, count in Counter(each.cause for each in answers).most_common():
        print(ROW.format(cause, count,
                         *(outcomes[cause, each] for each in OUTCOMES)))
    untold = sum(answer.cannot_tell for answer in answers)
    wrong = sum(trial.outcome == "unchanged" for trial in trials)
    print(f"Cannot tell: {untold} of {len(answers)} "
          f"({untold / len(answers):.1%}). Removing the cause changed "
          f"nothing: {wrong} of {len(trials)}.")
    return untold <= MOST_UNTOLD * len(answers) and not wrong


def main() -> None:
    options = parse_arguments()
    settings = options.setting or list(layout.SETTINGS)
    task = partial(ask, options, math.ceil(options.jobs / len(settings)))
    try:
        with Pool(options.parallel, signal, (SIGINT, SIG_IGN)) as pool:
            sys.exit(not report(list(pool.imap_unordered(task, settings))))
    except ClusterError as error:
        sys.exit(f"survey: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
