# SPDX-License-Identifier: GPL-2.0-or-later
"""Throwaway clusters of real Slurm daemons, for tests, demo and benchmark.

    with Cluster(["NodeName=n[1-2] CPUs=16 RealMemory=2800"]) as cluster:
        job = cluster.start("-n1 --exclusive --mem-per-cpu=2500")
        assert job.memory() == [2500]
"""

from .cluster import Cluster
from .errors import ClusterError, Refused, Unavailable
from .job import Job
from .site import Site

__all__ = ["Cluster", "ClusterError", "Job", "Refused", "Site", "Unavailable"]
