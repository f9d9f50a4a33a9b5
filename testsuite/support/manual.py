# SPDX-License-Identifier: GPL-2.0-or-later
"""Carries out the commands of doc/switching.md on a test cluster."""

import re


def commands(site, heading):
    page = (site.top_srcdir / "doc" / "switching.md").read_text()
    section = page.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    [block] = re.findall(r"```sh\n(.*?)```", section, re.DOTALL)
    return block.replace("\\\n", "").splitlines()


def systemctl(cluster, verb, program):
    """A test cluster has no systemd."""
    assert verb in ("start", "stop", "restart")
    if verb != "start":
        cluster.stop_all(program)
    if verb != "stop":
        {"slurmctld": cluster.start_controller,
         "slurmd": cluster.start_nodes}[program]()


def follow(cluster, heading):
    """Run the commands under a heading, and return what they print."""
    variables = {"PLUGINS": str(cluster.plugin_file.parent),
                 "STATE": str(cluster.folder / "state"),
                 "LOG": str(cluster.folder / "slurmctld.log"),
                 "REBUILT": str(cluster.site.plugin)}
    output = ""
    for line in commands(cluster.site, heading):
        if line.startswith("systemctl "):
            systemctl(cluster, *line.split()[1:])
        else:
            output += cluster.run(["sh", "-c", line], env=variables).stdout
    cluster.wait_for_nodes()
    cluster.select = running_plugin(cluster)
    return output


def running_plugin(cluster):
    config = cluster.run("scontrol show config").stdout
    return re.search(r"^SelectType\s*= select/(\S+)", config, re.MULTILINE)[1]
