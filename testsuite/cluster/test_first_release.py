# SPDX-License-Identifier: GPL-2.0-or-later
"""What worked in release b20b3a5 keeps working.

first_release.txt lists what its savail answered. With CONS_AVAIL_OLD_BUILD
naming a build of that release, that build also writes the state, and is held
to the list too.
"""

import json
import os
import shutil
import time
from dataclasses import replace
from pathlib import Path

import pytest
from savail_probing import HARDWARE, extra, listed, meminfo, probe, update
from support import ONE, X, assert_alloc_agrees, nodes
from upgrading import ONLY_OURS, SMALL, check, install_build

from harness import Site, versions

SITE = Site.load()
BUILDS = {"new": SITE}
if folder := os.environ.get("CONS_AVAIL_OLD_BUILD"):
    plugins = folder / SITE.build_plugin_dir.relative_to(SITE.build)
    BUILDS["old"] = replace(SITE, build=Path(folder),
                            build_plugin_dir=plugins)
OLD = BUILDS.get("old", SITE)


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


@pytest.mark.parametrize("build", BUILDS)
def test_commands_flags_statuses_and_keys(private, build):
    cluster = private([nodes("n1", 60000, extra="Gres=gpu:1")],
                      gres=["Name=gpu File=gpu0"], site=BUILDS[build])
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


@pytest.mark.parametrize("build", BUILDS)
def test_scheduler_parameters(private, build):
    cluster = private(ONE, site=BUILDS[build])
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


def test_saved_state_opens(private):
    cluster = private([nodes("n[1-2]")], site=OLD)
    sized = cluster.start(f"-w n1 {ONLY_OURS}")
    capped = cluster.start(f"-w n2 -N1 {X} --mem-per-cpu=400")
    queued = cluster.submit(f"-w n1 {ONLY_OURS}")
    cluster.stop(everything=True)
    state = cluster.folder / "state"
    saved = shutil.copytree(state, cluster.folder / "saved")

    def assert_recovered():
        assert [sized.memory(), capped.memory()] == [[2500], [2800]]
        assert queued.state() == "PENDING"
        assert_alloc_agrees(sized, capped)
        for job in sized, capped:
            step = cluster.run(f"srun --jobid={job.id} -n1 echo ran")
            assert step.stdout == "ran\n"

    install_build(cluster, SITE)
    if versions.state_names_plugin(SITE.version):
        # The format is cons_tres's with the id 1109, and nothing besides:
        # with that id exchanged, Slurm reads it without the plugin.
        ours, stock = (number.to_bytes(4, "big") for number in (1109, 109))
        jobs = (saved / "job_state").read_bytes()
        assert jobs.count(ours) >= 3
        (state / "job_state").write_bytes(jobs.replace(ours, stock))
        aside = cluster.plugin_file.rename(cluster.folder / "aside.so")
        cluster.configure(select="cons_tres")
        cluster.start_controller()
        assert [sized.memory(), capped.memory()] == [[2500], [2800]]
        cluster.stop()
        aside.rename(cluster.plugin_file)
        shutil.copytree(saved, state, dirs_exist_ok=True)

    cluster.restart(select="cons_avail", everything=True)
    assert_recovered()
    sized.cancel()
    assert queued.wait("RUNNING").memory() == [2500]


def test_a_probe_takes_over_its_extra_count_and_drain(private):
    cluster = private([nodes("n1", 60000)], site=OLD)
    update(cluster, 'Extra={"rack":7}')
    if "old" in BUILDS:
        probe(cluster, "--publish --drain --probes=2", available=40000)
    else:
        update(cluster, 'Extra={"rack":7,"savail":{"version":1,'
               f'"time":{int(time.time())},"mem_available_mb":40000,'
               '"estimated":false,"short":true}}')
        cluster.run(["sh", "-c", "mkdir /run/savail && echo "
                     "'{\"version\":1,\"short_probes\":1}' "
                     ">/run/savail/n1.json"])
    before = extra(cluster)
    assert set(before["savail"]) == {"version", "time", "mem_available_mb",
                                     "estimated", "short"}

    install_build(cluster, SITE)
    cluster.restart({"SchedulerParameters": "cons_avail_live_memory"},
                    everything=True)
    assert listed(cluster)["n1"]["finding"]
    assert "40000" in cluster.run("savail nodes", check=False).stdout
    # The plugin reads it too, and keeps jobs within what was available.
    assert cluster.submit("--mem=40001").left_waiting()
    cluster.cancel_all()
    cluster.start("--mem=40000")
    cluster.cancel_all()

    report = probe(cluster, "--publish --drain --probes=2", available=40000)
    assert report["drain"]["action"] == "drained"
    assert extra(cluster)["rack"] == 7
    assert key_paths(before) <= key_paths(extra(cluster))

    update(cluster, "State=DRAIN", "Reason=savail: MemAvailable 40000 MB is "
           "short of 60000 MB usable")
    report = probe(cluster, "--drain", available=62000)
    assert report["drain"]["action"] == "resumed"
