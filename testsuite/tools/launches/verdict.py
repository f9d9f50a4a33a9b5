# SPDX-License-Identifier: GPL-2.0-or-later
"""What a check says of a job. It returns None if it has nothing to say."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Verdict:
    fault: str = ""
    excuse: str = ""  # the name of one of Slurm's own refusals


PASSED = Verdict()
