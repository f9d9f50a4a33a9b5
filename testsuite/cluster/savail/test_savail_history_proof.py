# SPDX-License-Identifier: GPL-2.0-or-later
"""What preview --since says of a switch is what the switch then does."""

from collections import Counter
from contextlib import ExitStack
from itertools import compress
from random import Random

import pytest

from harness.job import ENDED
from support import X, bring_up, nodes, table
from support.history import from_now, wait_for_record
from tools.fits import ask

# It holds the memory for long enough to be sampled, and killed if it is over.
USE = ("python3 -c 'import time; x = b\"x\" * ({} << 20); time.sleep(3)'")
SAMPLED = {"JobAcctGatherType": "jobacct_gather/linux",
           "JobAcctGatherFrequency": "task=1"}
STORED = {"AccountingStoreFlags": "job_script"}
PARTITIONS = [f"p{number}" for number in range(10)]


def draw_job(dice):
    """Options for the command line, and a script."""
    options = [X, dice.choice(["-n1", "-n1", "-n2", "-N1", "--ntasks 1 -c 2"]),
               dice.choice(["--mem-per-cpu=60", "--mem-per-cpu 50", ""])]
    typed = [each for each in options if dice.random() < 0.3]
    lines = [f"#SBATCH {each}" for each in options if each not in typed]
    srun = dice.choice(["", "", "srun -n1 ", "srun -I2 -n4 true || exit; "])
    return (f"-p {dice.choice(PARTITIONS)} {' '.join(typed)}",
            "\n".join([*lines, srun + USE.format(dice.choice([5, 5, 220]))]))


def run_all(cluster, drawn):
    jobs = [cluster.submit(*each) for each in drawn]
    return [job.wait(*ENDED) for job in jobs]


@pytest.mark.parametrize("stores", [True, False])
def test_a_seeded_history_foretells_the_switch(private, stores):
    cluster = private(
        [nodes("n[1-8]", 480, 8)],
        [f"PartitionName={name} Nodes=ALL" for name in PARTITIONS],
        {"DefMemPerCPU": 60, **SAMPLED, **(STORED if stores else {})},
        "cons_tres", accounting=True, cgroups=True)
    dice = Random(7)
    drawn = [draw_job(dice) for _ in range(24)]
    since = from_now(cluster)
    before = run_all(cluster, drawn)
    wait_for_record(cluster, *before)
    # A step with -c has only its own share, and can die under cons_tres too.
    worked = [job.state() == "COMPLETED" for job in before]
    before, drawn = list(compress(before, worked)), compress(drawn, worked)
    assert len(before) >= 20
    report = ask(cluster, f"preview {since}")
    killed = {job["id"] for job in report["jobs"]
              if "requested" in job["killed_under"]}
    safe = {each["partition"] for each in report["partitions"]
            if each["safe"] != "capped"}

    cluster.select = "cons_avail"
    cluster.restart(everything=True)
    fates = Counter()
    for old, new in zip(before, run_all(cluster, drawn)):
        dies = new.state() != "COMPLETED"
        assert not (dies and new["Partition"] in safe), new.fields()
        assert not dies or old.id in killed, new.fields()
        fates[old.id in killed, dies] += 1
    assert fates[True, True] >= 5 and fates[False, False] >= 3, fates
    if stores:
        assert fates[True, True] >= 9 * fates[True, False], fates
        assert safe and not report["total"]["uncertain"]["requested"]
    else:
        assert report["total"]["uncertain"]["requested"]


@pytest.fixture(scope="module")
def site():
    with ExitStack() as stack:
        cluster = bring_up(
            stack, [nodes("n1")], select="cons_tres", accounting=True,
            settings={"DefMemPerCPU": 175, **SAMPLED, **STORED})
        # So that slurmdbd refuses savail's wider queries.
        conf = cluster.folder / "slurmdbd.conf"
        conf.write_text(conf.read_text() + "MaxQueryTimeRange=0-1\n")
        cluster.run("sacctmgr -i reconfigure")
        yield cluster


def replayed(cluster, command):
    """What the job would hold by default, and whether that is certain."""
    since = from_now(cluster)
    job = cluster.job(cluster.run(command).stdout.strip()).wait(*ENDED)
    wait_for_record(cluster, job)
    total = ask(cluster, f"preview {since}")["total"]
    return [key for key in ("less", "same", "killed", "uncertain")
            if total[key]["requested"]]


@pytest.mark.xdist_group("savail-scripts")
@table("lines, words, expected", [
    (f"#SBATCH -n1 {X} --mem-per-cpu=175\n{USE.format(400)}", "{}",
     ["less", "killed"]),
    (f"#SBATCH -N1 {X} --mem-per-cpu=150\n{USE.format(400)}", "{}", ["same"]),
    (f"#SBATCH -n1 {X}\ntrue", "{}", ["same"]),
    ("#SBATCH --ntasks 1 --exclus\ntrue", "--mem-per-c=9 {}", ["less"]),
    ("true", f"-N1 {X} --mem-per-cpu=100 --wrap 'head -n 1 f'", ["same"]),
    ("true", f"-N1 {X} --mem-per-cpu=100 --wrap 'echo -n 1'", ["same"]),
    ("true", f"--wrap 'echo a' -n1 {X} --mem-per-cpu=100", ["less"]),
    ("true", f"-N1 {X} --mem-per-cpu=100 {{}} -n 1", ["same"]),
    ("true", f"-J 'a b' -n1 {X} --mem-per-cpu=100 {{}}",
     ["less", "uncertain"]),
    ("true", f"-n1 {X} --mem-per-cpu=100 -J 'a --mem=lots' {{}}",
     ["less", "uncertain"]),
])
def test_options_are_read_as_sbatch_read_them(site, lines, words, expected):
    script = site.write("job.sh", f"#!/bin/sh\n{lines}\n")
    assert replayed(site, f"sbatch --parsable {words.format(script)}") == \
        expected


@pytest.mark.xdist_group("savail-scripts")
@table("between, safe", [("&", "capped"), (";", "requested")])
def test_steps_that_ran_side_by_side_need_their_memory(site, between, safe):
    since, step = from_now(site), "srun -n1 --exact sleep 3"
    job = site.submit(f"-n1 {X} --mem-per-cpu=100",
                      f"{step} {between} {step}; wait")
    wait_for_record(site, job.wait("COMPLETED"))
    assert ask(site, f"preview {since}")["partitions"][0]["safe"] == safe


def test_why_sizes_no_job_by_its_first_sample(private):
    cluster = private([nodes("n1")], accounting=True, settings={
        **SAMPLED, "JobAcctGatherFrequency": "task=300"})
    job = cluster.submit("--mem=1000 --acctg-freq=task=1", USE.format(5))
    wait_for_record(cluster, job.wait("COMPLETED"))
    report = ask(cluster, f"why {job.id}")
    assert report["peak_mb"] and report["suggested_mb"] is None


@pytest.mark.xdist_group("savail-scripts")
def test_a_limit_on_queries_brings_no_error(site):
    process = site.run("savail preview --since=now-3days", user="nobody",
                       check=False)
    assert (process.returncode in (0, 1), process.stderr) == (True, "")


def test_a_peak_with_page_cache_proves_no_kill(private):
    cluster = private([nodes("n1")], select="cons_tres", accounting=True,
                      cgroups=True, settings={
        "JobAcctGatherType": "jobacct_gather/cgroup",
        "JobAcctGatherFrequency": "task=1", **STORED})
    since = from_now(cluster)
    job = cluster.submit(f"-n1 {X} --mem-per-cpu=100", USE.format(300))
    wait_for_record(cluster, job.wait("COMPLETED"))
    report = ask(cluster, f"preview {since}")
    [listed] = report["jobs"]
    assert (listed["killed_under"], listed["may_be_killed_under"]) == (
        [], ["requested", "strict"])
    assert report["partitions"][0]["safe"] == "capped"
