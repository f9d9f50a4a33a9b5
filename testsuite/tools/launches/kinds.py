# SPDX-License-Identifier: GPL-2.0-or-later
"""What kind of job a case is, by the manual and not by the plugin's code."""

from .case import Case
from .jobs import GPU_OPTIONS


def has_gpu_default(case: Case) -> bool:
    return bool(case.cluster.setting("DefMemPerGPU") and
                case.job.options.keys() & GPU_OPTIONS)


def takes_all(case: Case) -> bool:
    """It has --mem=0, or no figure and no default."""
    options = case.job.final_options()
    if "mem" in options:
        return not options["mem"]
    return not (options.keys() & {"mem-per-cpu", "mem-per-gpu"} or
                has_gpu_default(case) or
                case.cluster.setting("DefMemPerCPU") or
                case.cluster.setting("DefMemPerNode"))


def is_concerned(case: Case) -> bool:
    """Whether a rule of the plugin sizes or places the job."""
    options = case.job.final_options()
    if not case.cluster.counts_memory:
        return False
    # No update takes --mem-per-gpu away.
    if "mem-per-gpu" in case.job.options or has_gpu_default(case) or \
            takes_all(case):
        return True
    return bool(case.job.whole and "mem" not in options and (
        "mem-per-cpu" in options or case.cluster.setting("DefMemPerCPU")))


def is_under_floor_1(case: Case) -> bool:
    """It has whole nodes, and names its memory and its tasks or GPUs."""
    options = case.job.final_options()
    return bool(
        case.job.whole and case.cluster.counts_memory and
        not case.cluster.capped and (
            "mem-per-gpu" in options or
            ("mem-per-cpu" in options and
             options.keys() & {"ntasks", "ntasks-per-node"})))
