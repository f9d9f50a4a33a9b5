# SPDX-License-Identifier: GPL-2.0-or-later
"""Prints the MB that an exclusive job holds under an installed plugin.

Takes the plugin's name and folders to hide. Needs a private mount namespace.
"""

import subprocess
import sys

from harness import Cluster, Site

select, *hidden = sys.argv[1:]
site = Site.load()
for folder in sorted(hidden, reverse=True):  # inner folders first
    subprocess.run(["mount", "-t", "tmpfs", "empty", folder], check=True)
assert not site.build_plugin_dir.exists()

with Cluster(["NodeName=n1 CPUs=16 RealMemory=2800"], select=select,
             settings={"PluginDir": None}, site=site) as cluster:
    job = cluster.start("-n1 --exclusive --mem-per-cpu=2500")
    print("held:", *job.memory())
