# SPDX-License-Identifier: GPL-2.0-or-later
"""An upgrade between two real micro releases. scripts/upgrade runs this."""

import os

from harness import Site
from support.upgrading import NODES, assert_survives


def test_a_real_micro_upgrade(private, monkeypatch):
    new = Site.load()
    monkeypatch.setenv("CONS_AVAIL_BUILD", os.environ["CONS_AVAIL_OLD_BUILD"])
    cluster = private(NODES)

    def version(site):
        return cluster.run(f"{site.sbindir}/slurmd -V").stdout.split()[1]

    def upgrade():
        cluster.site = new
        cluster.env["PATH"] = (f"{cluster.folder}/bin:{new.bindir}:"
                               f"{new.sbindir}:{cluster.env['PATH']}")

    # After an upgrade in place, the old savail finds the new libraries.
    libraries = f"{new.slurm_plugin_dir}:{new.slurm_plugin_dir.parent}"
    assert_survives(cluster, upgrade, version(cluster.site), version(new),
                    savail_env={"LD_LIBRARY_PATH": libraries})
