# SPDX-License-Identifier: GPL-2.0-or-later
"""A micro upgrade with jobs running and queued, and the way back from it."""

import json
import re
import shutil

from harness import versions
from support import REFUSED, X, assert_alloc_agrees, nodes, unless_refused

NODES = [nodes("n[1-3]")]
SMALL = f"-n1 {X} --mem-per-cpu=100"
ONLY_OURS = f"-n1 {X} --mem-per-cpu=2500"  # cons_tres finds no node for it
STALE = "select/cons_avail NEEDS A REBUILD"


def check(cluster, **how):
    """The findings of savail check, by id."""
    process = cluster.run("savail check --json", check=False, **how)
    assert process.returncode in (0, 1), process.stderr
    return {each["id"]: each
            for each in json.loads(process.stdout)["findings"]}


def mode(cluster, **how):
    """What savail status says of the plugin, and whether that is proved."""
    report = json.loads(
        cluster.run("savail status --json", check=False, **how).stdout)
    return report["mode"], report["mode_proved"]


def install(cluster, plugin, savail):
    """As a package does it: a running slurmstepd may have the old mapped."""
    for source, target in ((plugin, cluster.plugin_file),
                           (savail, cluster.folder / "bin/savail")):
        target.unlink()
        shutil.copy(source, target)


def install_build(cluster, site):
    install(cluster, site.plugin, site.build / "src/savail/savail")


def wait_until_held(*jobs):
    for job in jobs:
        job.cluster.wait_for(
            lambda: (job["Reason"], job["Priority"]) ==
            ("BadConstraints", "0"), f"job {job.id} to be held")


def release_as_advised(cluster):
    """Run the command of savail check, and return it."""
    command = check(cluster)["held-jobs-fit"]["cure"]
    assert cluster.run(["sh", "-c", command]).stderr == ""
    assert "held-jobs-fit" not in check(cluster)
    return command


def assert_survives(cluster, upgrade, built, running, savail_env=None):
    """`upgrade` leaves the stopped cluster with a stale plugin and savail."""
    old = cluster.start(f"-w n1 {ONLY_OURS}")
    first = cluster.start(f"-w n2 {SMALL}")
    plain = cluster.submit(f"-w n2 {SMALL}")
    ours = cluster.submit(f"-w n3 --begin=now+1hour {ONLY_OURS}")
    assert STALE not in cluster.log()
    assert not {"stale-plugin", "stale-savail"} & set(check(cluster))

    cluster.stop(everything=True)
    upgrade()
    cluster.restart(everything=True)
    versions_differ = f"built for Slurm {built}, not {running}"
    assert re.search(f"error: {STALE}: version .* is stale, as it was "
                     f"{versions_differ}", cluster.log())
    assert "do not match" not in cluster.log()
    for command in "sinfo", "squeue", "scontrol show nodes":
        assert cluster.run(command).stderr == ""

    # What runs keeps its memory, and what starts gets cons_tres's.
    assert [old.memory(), first.memory()] == [[2500], [100]]
    step = cluster.run(f"srun --jobid={old.id} -n1 echo ran")
    assert step.stdout == "ran\n"
    first.cancel()
    assert plain.wait("RUNNING").memory() == [1600]
    plain.control("suspend")
    plain.control("resume")
    assert cluster.run(f"srun -w n3 {SMALL} echo ran").stdout == "ran\n"
    assert unless_refused(cluster.submit, ONLY_OURS) == REFUSED
    cluster.reconfigure()
    ours.update("StartTime=now")
    wait_until_held(ours)

    found = check(cluster, env=savail_env)
    assert found["stale-plugin"]["severity"] == "error"
    assert versions_differ in found["stale-plugin"]["message"]
    assert versions_differ in found["stale-savail"]["message"]
    assert found["held-jobs-need-plugin"]["cure"].split()[2:] == [ours.id]
    assert "held-jobs-fit" not in found
    assert mode(cluster, env=savail_env) == ("stale", True)
    why = cluster.run(f"savail why --json {plain.id}", env=savail_env)
    assert json.loads(why.stdout)["in_force"] == "cons_tres"
    assert versions_differ in why.stderr
    fit = cluster.run("savail fit -n1", env=savail_env, check=False)
    assert (fit.returncode, fit.stdout) == (2, "")
    assert versions_differ in fit.stderr

    # The new files change nothing until slurmctld has loaded them.
    install_build(cluster, cluster.site)
    found = check(cluster)
    assert "stale-savail" not in found
    assert mode(cluster) == ("stale", True)
    if versions.plugin_adds_to_config(cluster.site.version):
        assert "stale-plugin" in found
        assert versions_differ in cluster.run("scontrol show config").stdout

    seen = len(cluster.log())
    cluster.restart()
    assert STALE not in cluster.log()[seen:]
    assert "stale-plugin" not in check(cluster)
    assert mode(cluster) == ("enforcing", True)
    assert release_as_advised(cluster) == f"scontrol release {ours.id}"
    assert ours.wait("RUNNING").memory() == [2500]
    assert_alloc_agrees(old, plain, ours)
