# SPDX-License-Identifier: GPL-2.0-or-later
"""A micro upgrade of Slurm never stops the cluster; coming back is one step.

two_releases.py does the same with two real releases.
"""

from other_builds import add_field, build_plugin, build_savail, change_version
from support import ONE, X, nodes, table
from upgrading import (NODES, ONLY_OURS, assert_survives, check, install,
                       release_as_advised, wait_until_held)


def test_a_stale_plugin_only_forwards(private, tmp_path):
    running = change_version(tmp_path)
    built = change_version(tmp_path, micro=1)
    for record in "job_record", "node_record", "part_record", "slurm_conf":
        add_field(tmp_path, record)
    plugin = build_plugin(tmp_path)
    (tmp_path / "for-savail").mkdir()
    change_version(tmp_path / "for-savail", micro=1)
    savail = build_savail(tmp_path / "for-savail", only="slurm/stale.c")

    cluster = private(NODES)
    assert_survives(cluster, lambda: install(cluster, plugin, savail),
                    built, running)


def test_another_series_is_refused(private, tmp_path):
    built = change_version(tmp_path, minor=1)
    cluster = private(ONE)
    cluster.stop(everything=True)
    cluster.plugin_file.unlink()
    cluster.plugin_file.symlink_to(
        build_plugin(tmp_path, only="slurm/version.c"))
    message = cluster.failed_start()
    assert "Incompatible Slurm plugin" in message
    assert f"version ({built})" in message


@table("away, select, settings", [
    ("cons_tres", "cons_tres", {}),
    ("observe", "cons_avail", {"SchedulerParameters": "cons_avail_observe"})])
def test_one_command_releases_what_fits_again(private, away, select, settings):
    cluster = private([nodes("n[1-4]", extra="Features=old")], [
        "PartitionName=main Nodes=ALL Default=YES State=DOWN"])
    single = cluster.submit(ONLY_OURS)
    array = cluster.submit(f"--array=1-7:2%3 {ONLY_OURS}")
    by_hand = cluster.job(f"{array.id}_3")
    by_hand.control("hold")
    cluster.run("scontrol update NodeName=n1 AvailableFeatures=old,gone")
    hopeless = cluster.submit(f"-n1 {X} --mem=100 --constraint=gone")
    tasks = [cluster.job(f"{array.id}_{index}") for index in (1, 5, 7)]
    words = [single.id, f"'{array.id}_[1,5,7]'"]

    before = dict(cluster.settings)
    cluster.partitions = ["PartitionName=main Nodes=ALL Default=YES"]
    cluster.restart(settings, select=select, everything=True)
    wait_until_held(single, tasks[0])
    found = check(cluster)
    assert "held-jobs-fit" not in found
    note = found["held-jobs-need-plugin"]
    assert (note["severity"], note["cure"].split()[2:]) == ("note", words)

    cluster.settings = before
    cluster.restart(select="cons_avail", everything=True)
    wait_until_held(single, tasks[0], hopeless)
    assert check(cluster)["held-jobs-fit"]["message"].startswith("4 jobs ")
    assert release_as_advised(cluster).split()[2:] == words
    for job in single, *tasks:
        assert job.wait("RUNNING").memory() == [2500]
    assert by_hand["Reason"] == "JobHeldAdmin"
    assert hopeless["Reason"] == "BadConstraints"
