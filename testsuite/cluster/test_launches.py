# SPDX-License-Identifier: GPL-2.0-or-later
"""A sample of the random launches; scripts/launches makes thousands."""

from collections import Counter

import pytest

from launches import trial

CLUSTERS = [f"1:{number}" for number in range(8)]


@pytest.mark.long
@pytest.mark.parametrize("cluster", CLUSTERS)
def test_no_launch_breaks_a_promise(cluster):
    result = trial.play("cons_avail", 40, cluster)
    assert not result.failures, "\n".join(result.failures)
    assert result.tally["check 2 passed"]


def test_cons_tres_is_caught():
    tally = Counter()
    for cluster in CLUSTERS:
        tally += trial.play("cons_tres", 20, cluster).tally
        if tally["check 1 FAILED: does not start"]:
            break
    assert tally["check 1 FAILED: does not start"]
