# SPDX-License-Identifier: GPL-2.0-or-later
"""slurm.conf.example makes a working cluster that does what it says."""

import pytest

from harness import Site
from support import X, holds

# Where daemons run and write is the sandbox's business.
MACHINE_KEYS = {"SlurmctldHost", "SlurmUser", "StateSaveLocation",
                "SlurmdSpoolDir"}


@pytest.mark.quick
def test_example(private):
    text = (Site.load().top_srcdir / "slurm.conf.example").read_text()
    lines = [line for line in text.splitlines() if line and line[0] != "#"]
    nodes = [line for line in lines if line.startswith("NodeName=")]
    partitions = [line for line in lines if line.startswith("PartitionName=")]
    settings = dict(line.split("=", 1) for line in lines
                    if line not in nodes + partitions
                    and line.partition("=")[0] not in MACHINE_KEYS)
    # The example itself has to name the plugin.
    cluster = private(nodes, partitions, {"SelectType": None} | settings,
                      cgroups=True)

    for options, held in [(f"-n1 {X} --mem-per-cpu=25000", [25000]),
                          ("-p whole -n2 --mem-per-cpu=1000", [2000]),
                          (f"-N1 {X}", [28000]),
                          ("-n1", [1750])]:
        assert holds(cluster.allocate, options) == held
        cluster.cancel_all()
    assert cluster.run("srun echo hello").stdout == "hello\n"
