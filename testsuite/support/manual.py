# SPDX-License-Identifier: GPL-2.0-or-later
"""Carries out a section of the manual on a test cluster, block by block."""

import re

BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def blocks(site, page, heading):
    """The kind and the text of each fenced block under a heading."""
    text = (site.top_srcdir / page).read_text()
    section = text.split(f"# {heading}\n")[1]
    return BLOCK.findall(re.split(r"\n##+ ", section)[0])


def systemctl(cluster, verb, program):
    """A test cluster has no systemd."""
    assert verb in ("start", "stop", "restart")
    if verb != "start":
        cluster.stop_all(program)
    if verb != "stop":
        {"slurmctld": cluster.start_controller,
         "slurmd": cluster.start_nodes}[program]()


def run_commands(cluster, text):
    for line in text.replace("\\\n", "").splitlines():
        if line.startswith("systemctl "):
            systemctl(cluster, *line.split()[1:])
        else:
            cluster.run(["sh", "-c", line],
                        env={"PLUGINS": str(cluster.plugin_file.parent)})


def change_settings(cluster, text):
    """Change each key in the file that sets it, or else in slurm.conf."""
    changes = {}
    for sign, key, value in re.findall(r"^([-+])(\w+)=(.*)", text, re.M):
        changes.setdefault(key, {"-": "", "+": ""})[sign] = value
    files = [*cluster.folder.glob("conf.d/*"), cluster.folder / "slurm.conf"]
    for key, change in changes.items():
        line = re.compile(rf"^{key}=(.*)\n", re.MULTILINE)
        path = next((path for path in files if line.search(path.read_text())),
                    files[-1])
        old = path.read_text()
        have = "".join(line.findall(old)).split(",")
        gone = set(change["-"].split(",")) - {"", "..."}
        assert gone <= set(have), (key, have)
        kept = ",".join(value for value in have if value not in gone)
        value = change["+"].replace("...", kept).strip(",")
        path.write_text(line.sub("", old) + (value and f"{key}={value}\n"))


def assert_prints(cluster, text):
    command, *lines = text.splitlines()
    cluster.wait_for_nodes()
    output = cluster.run(command.removeprefix("$ ")).stdout
    pattern = "\n".join(re.escape(line).replace(r"\.\.\.", ".*")
                        for line in lines)
    assert re.match(pattern, output), output


def follow(cluster, heading, page="doc/switching.md"):
    steps = {"sh": run_commands, "diff": change_settings,
             "console": assert_prints}
    found = blocks(cluster.site, page, heading)
    assert found
    for kind, text in found:
        steps[kind](cluster, text)
    cluster.wait_for_nodes()
    cluster.select = running_plugin(cluster)


def running_plugin(cluster):
    config = cluster.run("scontrol show config").stdout
    return re.search(r"^SelectType\s*= select/(\S+)", config, re.MULTILINE)[1]
