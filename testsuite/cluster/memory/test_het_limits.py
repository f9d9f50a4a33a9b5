# SPDX-License-Identifier: GPL-2.0-or-later
"""A group limit judges a heterogeneous job by what it will hold."""

import pytest

from harness import Refused, versions
from support import X, components, nodes, one_worker_for_each_plugin, table

ALL = "--mem=0"
ONE_TASK = f"-n1 {X} --mem-per-cpu=240"  # 960 for all of a node's CPUs
pytestmark = one_worker_for_each_plugin("het_limits")


@pytest.fixture
def cluster(shared, select):
    # Slurm takes each component for one on the first node, "big".
    return shared(
        [nodes("big", 2000, 4, "Weight=2"),
         nodes("small[1-2]", 1000, 4, "Weight=1")],
        settings={"AccountingStorageEnforce": "limits"}, select=select,
        accounting=True,
        accounts=["add qos group GrpTRES=mem=2500",
                  "add qos user MaxTRESPerUser=mem=2500",
                  "add qos low GrpTRES=mem=1500",
                  "add qos few GrpTRES=cpu=6"])


@table("qos, second, first, held", [
    ("group", ALL, ALL, [1000, 1000]),
    ("user", ALL, ALL, [1000, 1000]),
    ("group", "--mem=900", ALL, [1000, 900]),
    ("low", ONE_TASK, ONE_TASK, [240, 240]),
    ("group", f"{ALL} -w big", ALL, None),
    ("low", ALL, ALL, None),
    ("few", ONE_TASK, ONE_TASK, None),
])
def test_the_sum_counts(cluster, expect, qos, second, first, held):
    options = f"-q {qos} {first}", f"-q {qos} {second}"
    if first == ALL and versions.sums_components_at_submission(
            cluster.site.version):
        with pytest.raises(Refused, match="QOS policy"):
            components(cluster, *options)
        return
    jobs = components(cluster, *options)
    if expect(None, held):
        assert [job.wait("RUNNING").memory()[0] for job in jobs] == held
    else:
        assert jobs[0].left_waiting() and jobs[0].left_waiting()
        assert [job["Restarts"] for job in jobs] == ["0", "0"]
