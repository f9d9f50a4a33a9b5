# SPDX-License-Identifier: GPL-2.0-or-later
"""Random jobs on random clusters, launched under both plugins and compared.

clusters and jobs draw them, launcher runs one job, judge applies the checks,
refusals lists what is Slurm's own doing, and trial plays one whole cluster.
"""
