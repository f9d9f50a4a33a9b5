# SPDX-License-Identifier: GPL-2.0-or-later
"""The table under "Bills" in doc/switching.md."""

import re

from support import X, nodes, table

BOTH = 'TRESBillingWeights="CPU=1,Mem=1G"'
PARTITIONS = [f"PartitionName=both Nodes=ALL {BOTH}",
              f"PartitionName=capped Nodes=ALL {BOTH}",
              'PartitionName=cpus Nodes=ALL TRESBillingWeights="CPU=2"']


@table("partition, flags, cons_tres, cons_avail", [
    ("both", None, 32, 17),
    ("capped", None, 32, 32),
    ("cpus", None, 32, 32),
    ("both", "MAX_TRES", 16, 16),
])
def test_bill(shared, select, expect, partition, flags, cons_tres, cons_avail):
    cluster = shared(
        [nodes("n1", 16384)], PARTITIONS,
        {"SchedulerParameters": "cons_avail_memory=capped@capped",
         "PriorityFlags": flags}, select)
    job = cluster.allocate(f"-p {partition} -n1 {X} --mem-per-cpu=1G")
    bill = re.search(r"billing=(\d+)", job.allocated_tres())[1]
    assert int(bill) == expect(cons_tres, cons_avail)
