# SPDX-License-Identifier: GPL-2.0-or-later
"""A sample of the random launches; scripts/launches makes thousands."""

from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import pytest

from tools.launches import judge, trial

CLUSTERS = [f"1:{number}" for number in range(12)]
JOBS_PER_CLUSTER = 12
# So that no check can pass by having nothing to say.
LEAST_PASSED = {"exclusive fits": 60, "srun works": 70, "untouched": 10,
                "floor 1": 20, "floor 2": 30, "losses": 8, "survives": 8}
MOST_EXCUSED = 20


@pytest.mark.long
def test_no_launch_breaks_a_promise():
    with ProcessPoolExecutor(4) as pool:
        results = list(pool.map(
            partial(trial.play, "cons_avail", JOBS_PER_CLUSTER), CLUSTERS))
    failures = [failure for result in results for failure in result.failures]
    assert not failures, "\n".join(failures)

    tally = sum((result.tally for result in results), Counter())
    assert {check: tally[f"{check} passed"] for check in judge.CHECKS
            if tally[f"{check} passed"] < LEAST_PASSED[check]} == {}
    assert sum(count for what, count in tally.items()
               if " excused: " in what) <= MOST_EXCUSED


def test_cons_tres_is_caught():
    fault, tally = "exclusive fits FAILED: does not start", Counter()
    for cluster in CLUSTERS:
        tally += trial.play("cons_tres", 6, cluster).tally
        if tally[fault]:
            break
    assert tally[fault]
