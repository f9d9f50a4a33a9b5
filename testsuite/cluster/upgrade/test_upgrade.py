# SPDX-License-Identifier: GPL-2.0-or-later
"""A micro upgrade of Slurm never stops the cluster; coming back is one step.

two_releases.py does the same with two real releases.
"""

import json

from harness import Site, versions
from support import ONE, X, nodes, table
from support.other_builds import (add_field, build_cli_filter, build_plugin,
                                  build_savail, change_version)
from support.upgrading import (NODES, ONLY_OURS, assert_survives, check,
                               install, release_as_advised, wait_until_held)

MAIN = "PartitionName=main Nodes=ALL Default=YES"
BELOW_NO_SWITCH = ["-N1 -w n5", "-N1 -p last"]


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


def test_a_stale_cli_filter_goes_on_working(private, tmp_path):
    change_version(tmp_path, micro=1)
    cluster = private(ONE)
    cluster.cli_filter_file.unlink()
    cluster.cli_filter_file.symlink_to(build_cli_filter(tmp_path))
    salloc = cluster.run(
        f"salloc -Q -n1 {X} --mem-per-cpu=100 srun bash -c "
        "'ulimit -m; echo $SLURM_MEM_PER_NODE'",
        env={"SLURM_JOB_ID": "99", "SLURM_MEM_PER_NODE": "5"})
    assert (salloc.stdout.split(), salloc.stderr) == (["102400"], "")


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
    cluster = private([nodes("n[1-4]", extra="Features=old")],
                      [f"{MAIN} State=DOWN"])
    single = cluster.submit(ONLY_OURS)
    array = cluster.submit(f"--array=1-7:2%3 {ONLY_OURS}")
    by_hand = cluster.job(f"{array.id}_3")
    by_hand.control("hold")
    cluster.run("scontrol update NodeName=n1 AvailableFeatures=old,gone")
    hopeless = cluster.submit(f"-n1 {X} --mem=100 --constraint=gone")
    tasks = [cluster.job(f"{array.id}_{index}") for index in (1, 5, 7)]
    words = [single.id, f"'{array.id}_[1,5,7]'"]

    before = dict(cluster.settings)
    cluster.partitions = [MAIN]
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


def visit_cons_tres(cluster, *jobs):
    """Open the partitions under cons_tres, which holds these jobs."""
    cluster.partitions = [line.replace("State=DOWN", "")
                          for line in cluster.partitions]
    cluster.restart(select="cons_tres", everything=True)
    wait_until_held(*jobs)


def test_only_jobs_that_still_have_a_set_of_nodes_are_listed(private):
    cluster = private(
        [nodes("n[1-3]", extra="Features=a,b,c"), nodes("r[1-2]")],
        ["PartitionName=main Nodes=n[1-3] Default=YES State=DOWN",
         "PartitionName=r Nodes=r[1-2] State=DOWN"])
    for node in "r1", "r2":
        cluster.run(f"scontrol create Reservation={node} Nodes={node} "
                    "Users=root StartTime=now Duration=60")

    def submit(*options):
        return [cluster.submit(f"{each} {X} --mem-per-cpu=2500")
                for each in options]

    hopeless = submit("-N2 -n2 -C a --contiguous", "-N2 -n2 -C [b|c]",
                      "-N2 -n2 -C [c*2]")
    fitting = submit("-n1 -C a --contiguous", "-n1 -C [b|c]")
    if versions.holds_a_job_that_its_reservation_cannot_fit(
            cluster.site.version):
        hopeless += submit("-n1 -p r --reservation=r1")
        fitting += submit("-n1 -p r --reservation=r2")
    visit_cons_tres(cluster, *hopeless, *fitting)

    cluster.nodes = [nodes("n1", extra="Features=a,b"),
                     nodes("n2", extra="Features=z"),
                     nodes("n3", extra="Features=a,c"),
                     nodes("r1", 2000), nodes("r2")]
    cluster.restart(select="cons_avail", everything=True)
    assert set(release_as_advised(cluster).split()[2:]) == {
        job.id for job in fitting}
    for job in fitting:
        assert job.wait("RUNNING").memory() == [2500]


@table("settings, fitting, hopeless", [
    ({}, ["-N1", "-N2", "-N3 --spread-job", "-N3 -p lln",
          "-N2 -p lln -x n[2,4] --contiguous"],
     ["-N3", "-N2 -w n5"]),
    ({}, ["-N2", *BELOW_NO_SWITCH], [])
    if versions.one_node_needs_no_switch(Site.load().version) else
    ({}, ["-N2"], BELOW_NO_SWITCH),
    ({"SelectTypeParameters": "CR_Core_Memory,CR_LLN"}, ["-N3"], []),
    ({"SchedulerParameters": "pack_serial_at_end"}, ["-N1 -p last"], ["-N3"]),
])
def test_a_job_whose_nodes_share_no_switch_is_not_listed(private, settings,
                                                         fitting, hopeless):
    cluster = private(
        [nodes("n[1-5]")],
        [f"{MAIN} State=DOWN", "PartitionName=last Nodes=n5 State=DOWN",
         "PartitionName=lln Nodes=ALL LLN=YES State=DOWN"],
        {"TopologyPlugin": "topology/tree"} | settings,
        files={"topology.conf": "SwitchName=all Nodes=n[1-5]\n"})

    def submit(options):
        return [cluster.submit(f"{each} --ntasks-per-node=1 {X} "
                               "--mem-per-cpu=2500", "true")
                for each in options]

    fitting, hopeless = submit(fitting), submit(hopeless)
    visit_cons_tres(cluster, *fitting, *hopeless)
    cluster.write("topology.conf", "SwitchName=s1 Nodes=n[1-2]\n"
                                   "SwitchName=s2 Nodes=n[3-4]\n")
    cluster.restart(select="cons_avail", everything=True)
    assert set(release_as_advised(cluster).split()[2:]) == {
        job.id for job in fitting}
    for job in fitting:
        job.wait("COMPLETED")
    for job in hopeless:
        job.control("release")
    wait_until_held(*hopeless)


def test_a_long_stepped_array_is_released(private):
    cluster = private(ONE, [f"{MAIN} State=DOWN"],
                      {"MaxArraySize": 60001, "MaxJobCount": 70000})
    array = cluster.submit(f"--array=1-60000:2 {ONLY_OURS}")
    visit_cons_tres(cluster, array)
    cluster.restart(select="cons_avail", everything=True)

    script = cluster.write("cure", check(cluster)["held-jobs-fit"]["cure"])
    cluster.run(["sh", str(script)])
    assert cluster.job(f"{array.id}_1").wait("RUNNING").memory() == [2500]
    assert "held-jobs-fit" not in check(cluster)


def test_why_explains_a_job_that_is_left_waiting_instead(private):
    cluster = private([nodes("n[1-2]")], [f"{MAIN} State=DOWN"])
    job = cluster.submit(f"{ONLY_OURS} : -n1 --mem=10")
    visit_cons_tres(cluster)
    cluster.wait_for(
        lambda: cluster.job(f"{job.id}+0")["Reason"] != "PartitionDown")
    answer = cluster.run(f"savail why --json {job.id}+0", check=False).stdout
    assert json.loads(answer)["cause"] == "memory-too-small"
