# SPDX-License-Identifier: GPL-2.0-or-later
"""What savail reads from accounting: why after the end, preview --since."""

import json
import shlex
from contextlib import ExitStack

import pytest

from support import ONE, X, bring_up, nodes, table
from support.history import from_now, wait_for_record

pytestmark = pytest.mark.xdist_group("savail-history")

PARTITIONS = [
    "PartitionName=main Nodes=ALL Default=YES",
    'PartitionName=greedy Nodes=ALL TRESBillingWeights="CPU=1,Mem=10.24G"',
    "PartitionName=modest Nodes=ALL",
    "PartitionName=unmeasured Nodes=ALL",
    "PartitionName=urgent Nodes=ALL PriorityTier=9"]
SETTINGS = {"DefMemPerCPU": 50, "JobAcctGatherType": "jobacct_gather/linux",
            "JobAcctGatherFrequency": "task=1", "MinJobAge": 2,
            "JobAcctGatherParams": "OverMemoryKill",
            "AccountingStorageTRES": "gres/gpu",
            "PreemptType": "preempt/partition_prio", "PreemptMode": "CANCEL"}
HARDWARE = [nodes("n[1-2]", extra="Gres=gpu:4")]
GRES = ["NodeName=n[1-2] Name=gpu File=gpu[0-3]"]
USE_150 = "python3 -c 'import time; x = b\"x\" * (150 << 20); time.sleep({})'"


@pytest.fixture(scope="module")
def site():
    """A site that has yet to switch. Its history grows with each test."""
    with ExitStack() as stack:
        yield bring_up(stack, HARDWARE, PARTITIONS, SETTINGS, "cons_tres",
                       accounting=True, gres=GRES)


@pytest.fixture
def cluster(site):
    yield site
    site.cancel_all()


def savail(cluster, words, status=0, user=None):
    process = cluster.run(f"savail {words} --json", check=False, user=user)
    assert process.returncode == status, process.stderr
    return json.loads(process.stdout)


def test_history_names_the_jobs_that_a_switch_would_kill(cluster):
    since = from_now(cluster)
    small = f"-n1 {X} --mem-per-cpu=100"
    greedy = cluster.submit(
        "-p greedy", f"#SBATCH {small}\n{USE_150.format(3)}", user="nobody")
    modest = cluster.submit(f"-p modest {small}", "sleep 3")
    unmeasured = cluster.submit(f"-p unmeasured {small} --acctg-freq=task=1",
                                "true")
    wait_for_record(cluster, greedy, modest, unmeasured)

    report = savail(cluster, f"preview {since}", 1)
    job, = report["jobs"]
    assert (job["id"], job["user"]) == (greedy.id, "nobody")
    assert 150 <= job["peak_mb"] < 200
    assert job["killed_under"] == ["requested", "strict"]
    assert list(report["total"]["less"].values()) == [0, 3, 3, 0]
    assert report["inferred"] == {"whole_node": 1, "task_count": 1}
    assert job["uncertain"] and report["total"]["uncertain"]["requested"] == 1
    assert "AccountingStoreFlags=job_script" in report["uncertain_advice"]
    partitions = {each["partition"]: each for each in report["partitions"]}
    assert partitions["greedy"]["safe"] == "capped"
    assert partitions["modest"]["safe"] == "requested"

    seconds, tres = cluster.run(
        f"sacct -nPX -oElapsedRaw,AllocTRES -j {greedy.id}").stdout.split("|")
    assert "billing=32," in tres
    assert partitions["greedy"]["now_billing_seconds"] == 32 * int(seconds)
    assert partitions["greedy"]["billing_seconds"]["requested"] == \
        17 * int(seconds)

    text = cluster.run(f"savail preview {since}", check=False).stdout
    assert "can be too low" in text
    assert text.split()[-1] == report["scheduler_parameters"] == (
        "cons_avail_memory=capped,cons_avail_memory=requested@modest")


def test_replayed_jobs_hold_what_the_live_preview_says(cluster):
    """The live preview sees each request, where the replay infers it."""
    jobs, live = [], []
    since = from_now(cluster)
    for options in [f"-n2 -c3 {X} --mem-per-cpu=100", f"-N1 {X}", f"-n3 {X}",
                    f"-N2 -n3 {X} --mem-per-cpu=150", f"{X} --mem=0",
                    f"-N2 --ntasks-per-node 2 {X} --mem-per-cpu=70",
                    f"-N1 {X} --mem-per-cpu=120", f"{X} --mem=300",
                    f"{X} --gres=gpu:1 --mem-per-gpu=400",
                    "-n3 --mem-per-cpu=200"]:
        jobs.append(cluster.allocate(options))
        live.append(savail(cluster, "preview")["total"])
        cluster.cancel_all()
    wait_for_record(cluster, *jobs)

    report = savail(cluster, f"preview {since}")
    for change in "less", "same", "more", "no_fit":
        assert report["total"][change] == {
            policy: sum(total[change][policy] for total in live)
            for policy in live[0][change]}, change
    assert report["total"]["less"]["strict"] == 7
    assert report["jobs_without_peak"] == len(jobs)
    assert report["scheduler_parameters"] == "cons_avail_memory=capped"
    # Years without a job take few requests, and no job counts twice.
    recorded = cluster.run("sacct -naX -S 2020-01-01 -oJobID").stdout.split()
    assert savail(cluster, "preview --since=2020-01-01", int(
        len(recorded) > len(jobs)))["total"]["jobs"] == len(recorded)


def test_the_live_preview_reads_the_peaks_that_it_may(cluster):
    cluster.start(f"-n1 {X} --mem-per-cpu=100", USE_150.format(3600))
    cluster.wait_for(
        lambda: savail(cluster, "preview")["over_peak"]["requested"],
        "the peak to show")
    assert "USES MORE THAN" in cluster.run("savail preview").stdout
    report = savail(cluster, "preview", user="nobody")
    assert report["jobs"][0]["peak_mb"] is None
    assert report["jobs_without_peak"] == 1


def test_a_job_killed_for_its_memory(cluster):
    name = "a\x1b[2J"
    job = cluster.submit(f"--mem=100 -J {shlex.quote(name)}",
                         USE_150.format(3600))
    wait_for_record(cluster, job)
    report = savail(cluster, f"why {job.id}")
    assert (report["ended_by"], report["held_mb"]) == ("memory", 100)
    assert 100 < report["peak_mb"] < 200
    assert report["suggested_mb"] in (200, 300)
    text = cluster.run(f"savail why {job.id}").stdout
    assert text.startswith(f"Job {job.id} was killed for its memory: it held")
    assert "\x1b" not in text

    cluster.wait_for(
        lambda: savail(cluster, f"why {job.id}")["source"] == "accounting",
        "the controller to forget the job")
    assert savail(cluster, f"why {job.id}") == {**report,
                                                "source": "accounting"}
    assert "no job 999999" in savail(cluster, "why 999999", 2)["error"]


def test_a_preempted_job(cluster):
    job = cluster.start(f"-N2 {X} --mem=300")
    cluster.start(f"-p urgent {X}")
    wait_for_record(cluster, job)
    report = savail(cluster, f"why {job.id}")
    assert (report["ended_by"], report["held_mb"]) == ("preemption", 600)


@table("words, cause", [
    ("--since=soon", "needs a time in the past"),
    ("--since=now+1hour", "needs a time in the past"),
    ("--since=now-1hour --all", "does not go with"),
])
def test_bad_options_are_named(cluster, words, cause):
    assert cause in savail(cluster, f"preview {words}", 2)["error"]


def test_without_accounting_the_rest_is_answered(shared):
    cluster = shared(ONE)
    job = cluster.allocate("--mem=70")
    job.cancel()
    report = savail(cluster, f"why {job.id}")
    assert (report["held_mb"], report["peak_mb"]) == (70, None)
    if not cluster.accounting:  # the latest releases always have it
        assert "keeps no accounting" in report["no_peak"]
        assert "keeps no accounting" in savail(
            cluster, "preview --since=now-1hour", 2)["error"]
