# SPDX-License-Identifier: GPL-2.0-or-later
"""A seeded random workload, judged through Slurm's commands and log.

    with Cluster(**layout.describe("qos-cancel", racks=2)) as cluster:
        assert not list(Runner(cluster, seed=1).violations(jobs=100))

The seed fixes the actions. Their timing, and so their targets, still vary.
"""
