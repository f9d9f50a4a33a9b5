# SPDX-License-Identifier: GPL-2.0-or-later
"""Waiting for accounting."""

import time


def wait_for_record(cluster, *jobs):
    """A short job's end can reach slurmdbd before its start does."""
    def ended():
        return len(rows := sacct("-oEnd,AllocTRES")) >= len(jobs) and all(
            "cpu=" in row and "Unknown" not in row for row in rows) and all(
            sacct("-XoSubmitLine"))

    def sacct(fields):
        ids = ",".join(job.id for job in jobs)
        return cluster.run(f"sacct -nP {fields} -j {ids}").stdout.splitlines()

    cluster.wait_for(ended, "accounting to have the end")


def from_now(cluster):
    """--since for the jobs that have yet to end."""
    start = int(time.time()) + 1
    cluster.wait_for(lambda: time.time() > start, "the next second")
    return f"--since=uts{start}"
