# SPDX-License-Identifier: GPL-2.0-or-later
"""The check mode finds a question that leaves a trace in a job's record."""

import pytest

from support import X, nodes
from support.other_builds import build_faulty_plugin

COMPLAINT = "changed the record of"


def log_of_a_job(private, plugin=None):
    """The job is probed under the other partition's DefCpuPerGPU."""
    cluster = private(
        [nodes("n1", 2800, 16, "Gres=gpu:4"),
         nodes("n2", 9000, 16, "Gres=gpu:4")],
        ["PartitionName=a Nodes=n1 PriorityTier=2",
         "PartitionName=b Nodes=n2 DefCpuPerGPU=8"],
        {"SchedulerParameters":
         "cons_avail_memory=capped,cons_avail_check_shortlist"},
        gres=["NodeName=n[1-2] Name=gpu File=gpu[0-3]"], plugin=plugin)
    cluster.run(f"salloc -I -p a,b -n4 {X} --gpus-per-task=1 "
                "--mem-per-cpu=300 true", check=False)
    return cluster.log()


def test_no_question_leaves_a_trace(private):
    assert COMPLAINT not in log_of_a_job(private)


@pytest.mark.parametrize("source, right, wrong, culprit", [
    ("slurm/job_test.c", "JOB_FIELDS_ALL", "JOB_FIELDS_MEMORY", "a probe"),
    ("memory/demand.c", "job_fields_restore(&own);",
     "job_fields_restore(&own); job->details->nice++;", "a question"),
])
def test_a_field_that_is_not_restored_is_found(private, tmp_path, source,
                                               right, wrong, culprit):
    plugin = build_faulty_plugin(tmp_path, source, right, wrong)
    assert f"{culprit} {COMPLAINT}" in log_of_a_job(private, plugin)
