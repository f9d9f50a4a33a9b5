# SPDX-License-Identifier: GPL-2.0-or-later
"""A short sample of scripts/survey."""

from tools.workload import layout
from tools.workload.survey import Survey


def test_waiting_jobs_get_a_cause_that_holds(private):
    survey = Survey(private(**layout.describe("partition-cancel", 2)), seed=1)
    survey.play_round(trials=2)
    answers, trials = survey.results.answers, survey.results.trials
    assert len(answers) >= 20 and trials
    untold = [answer.summary for answer in answers if answer.cannot_tell]
    assert len(untold) <= 1, untold
    assert not [trial for trial in trials if trial.outcome == "unchanged"]
