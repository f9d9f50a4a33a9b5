# SPDX-License-Identifier: GPL-2.0-or-later
"""The ways in which a cluster can disappoint its caller."""


class ClusterError(Exception):
    """A daemon, a command or a wait failed."""


class Refused(ClusterError):
    """Slurm rejected a job; the text is Slurm's own message."""


class Unavailable(ClusterError):
    """This machine lacks something that the cluster needs."""
