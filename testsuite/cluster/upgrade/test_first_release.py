# SPDX-License-Identifier: GPL-2.0-or-later
"""What worked in each release keeps working, and what it stored opens.

first_release.txt lists what the first savail answered. scripts/test builds the
releases from the history, and those builds write the state and the Extra.
"""

import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from harness import Site, versions
from support import ONE, X, assert_alloc_agrees, nodes
from support.manual import follow
from support.probing import HARDWARE, extra, listed, meminfo, probe, update
from support.upgrading import ONLY_OURS, SMALL, check, install_build

SITE = Site.load()
RELEASES = (SITE.top_srcdir / "testsuite/releases").read_text().split()
FIRST = RELEASES[0]


def released(commit):
    folder = Path(os.environ.get("CONS_AVAIL_RELEASES",
                                 SITE.build / "releases")) / commit
    site = replace(SITE, build=folder, build_plugin_dir=folder /
                   SITE.build_plugin_dir.relative_to(SITE.build))
    if not site.plugin.exists():
        pytest.skip(f"scripts/test has not built release {commit}")
    return site


def now_and_at_first(test):
    return pytest.mark.parametrize("commit", [
        None, pytest.param(FIRST, marks=pytest.mark.released)])(test)


def promised():
    """Each command line of the list, its exit status and its JSON keys."""
    text = Path(__file__).with_name("first_release.txt").read_text()
    for entry in text.split("\n$ ")[1:]:
        command, status, *keys = entry.splitlines()
        yield command, int(status.split()[1]), set(" ".join(keys).split())


def key_paths(value, path=""):
    """Such as nodes[].name:str, for every value that is not null."""
    if isinstance(value, dict):
        return {found for key, member in value.items()
                for found in key_paths(member, f"{path}.{key}".lstrip("."))}
    if isinstance(value, list):
        return {found for member in value
                for found in key_paths(member, f"{path}[]")}
    return {path} if value is None else {path,
                                         f"{path}:{type(value).__name__}"}


@now_and_at_first
def test_commands_flags_statuses_and_keys(private, commit):
    cluster = private([nodes("n1", 60000, extra="Gres=gpu:1")],
                      gres=["Name=gpu File=gpu0"],
                      site=released(commit) if commit else SITE)
    names = {"RUNNING": cluster.start(SMALL).id,
             "PENDING": cluster.submit("--mem=100 --gres=gpu:1").id,
             "CONF": cluster.env["SLURM_CONF"],
             "MEMINFO": meminfo(cluster, MemTotal=50000, MemFree=500,
                                MemAvailable=40000).partition("=")[2]}
    broken = {}
    for command, status, keys in promised():
        process = cluster.run(command.format(**names), env=HARDWARE,
                              check=False)
        found = key_paths(json.loads(process.stdout)) if keys else set()
        if process.returncode != status or keys - found:
            broken[command] = process.returncode, keys - found, process.stderr
    assert broken == {}


@now_and_at_first
def test_scheduler_parameters(private, commit):
    cluster = private(ONE, site=released(commit) if commit else SITE)
    for token, held in {"cons_avail_memory=requested": [100, 1600],
                        "cons_avail_memory=strict": [100, 100],
                        "cons_avail_memory=capped": [1600, 1600],
                        "cons_avail_observe": [1600, 1600],
                        "cons_avail_no_shortlist": [100, 1600]}.items():
        cluster.reconfigure({"SchedulerParameters": token})
        for size, expected in zip(("-n1", "-N1"), held):
            job = cluster.allocate(f"{size} {X} --mem-per-cpu=100")
            assert job.memory() == [expected], token
            cluster.cancel_all()
        assert "unknown-option" not in check(cluster)
    assert "in SchedulerParameters" not in cluster.log()


@pytest.mark.released
@pytest.mark.parametrize("by_backup", [False, True])
@pytest.mark.parametrize("commit", RELEASES)
def test_saved_state_opens(private, commit, by_backup):
    cluster = private([nodes("n[1-2]")], site=released(commit), backup=True)
    sized = cluster.start(f"-w n1 {ONLY_OURS}")
    whole = cluster.start(f"-w n2 -N1 {X} --mem-per-cpu=400")
    queued = cluster.submit(f"-w n1 {ONLY_OURS}")
    if by_backup:
        install_build(cluster, SITE)
        cluster.start_backup()
        cluster.fail_over()
    else:
        cluster.stop(everything=True)
        if versions.state_names_plugin(SITE.version):
            jobs = (cluster.folder / "state/job_state").read_bytes()
            assert jobs.count((1109).to_bytes(4, "big")) >= 3
        install_build(cluster, SITE)
        cluster.restart(everything=True)

    assert [sized.memory(), whole.memory()] == [[2500], [2800]]
    assert queued.state() == "PENDING"
    assert_alloc_agrees(sized, whole)
    for job in sized, whole:
        step = cluster.run(f"srun --jobid={job.id} -n1 echo ran")
        assert step.stdout == "ran\n"
    sized.cancel()
    assert queued.wait("RUNNING").memory() == [2500]


@pytest.mark.released
def test_the_upgrade_as_the_changelog_has_it(private):
    cluster = private([nodes("n[1-2]", 2800, 8, "ThreadsPerCore=2")],
                      site=released(RELEASES[-1]))
    running = [cluster.start(SMALL), cluster.start(ONLY_OURS)]
    queued = cluster.submit(SMALL, "srun printenv CONS_AVAIL_MEM_PER_NODE")
    assert queued.left_waiting()

    install_build(cluster, SITE)
    shutil.copy(SITE.cli_filter, cluster.cli_filter_file)
    cluster.site = SITE
    follow(cluster, "Upgrade", "CHANGELOG.md")
    assert "no-cli-filter" not in check(cluster)
    assert [job.memory() for job in running] == [[100], [2500]]
    for job in running:
        cluster.run(f"srun --jobid={job.id} -n1 true")
    running[0].cancel()
    assert queued.finish() == "200\n"


@pytest.mark.released
@pytest.mark.parametrize("commit", RELEASES)
def test_a_probe_takes_over_its_extra_count_and_drain(private, commit):
    cluster = private([nodes("n1", 60000)], site=released(commit))
    update(cluster, 'Extra={"rack":7}')
    probe(cluster, "--publish --drain --probes=2", available=40000)
    before = extra(cluster)

    install_build(cluster, SITE)
    cluster.restart({"SchedulerParameters": "cons_avail_live_memory"},
                    everything=True)
    assert listed(cluster)["n1"]["finding"]
    assert "40000" in cluster.run("savail nodes", check=False).stdout
    # Only a reading with lost_mb counts against the node.
    assert before["savail"].get("lost_mb") == (None if commit == FIRST
                                               else 20000)
    assert cluster.submit("--mem=40001").left_waiting() == (commit != FIRST)
    cluster.cancel_all()
    cluster.start("--mem=40000")
    cluster.cancel_all()

    report = probe(cluster, "--publish --drain --probes=2", available=40000)
    assert report["drain"]["action"] == "drained"
    assert extra(cluster)["rack"] == 7
    del before["savail"]["estimated"]
    assert key_paths(before) <= key_paths(extra(cluster))

    update(cluster, "State=DRAIN", "Reason=savail: MemAvailable 40000 MB is "
           "short of 60000 MB usable")
    report = probe(cluster, "--drain", available=62000)
    assert report["drain"]["action"] == "resumed"
