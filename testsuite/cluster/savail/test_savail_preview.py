# SPDX-License-Identifier: GPL-2.0-or-later
"""savail preview foretells what jobs then hold under each policy."""

import json
import random
import shlex

import pytest

from harness import cloud
from support import REFUSED, X, holds, nodes, unless_refused

NODES = [nodes("n[1-4]"), nodes("vast", 48000, extra="Weight=9 Features=vast"),
         nodes("with-gpus", 1000, extra="Weight=20 Gres=gpu:2"),
         nodes("ht[1-2]", 6000, 4, "Weight=30 ThreadsPerCore=2 Gres=gpu:4"),
         nodes("wide", 6400, 32, "Weight=40")]
PARTITIONS = ["PartitionName=main Nodes=n[1-4] Default=YES",
              "PartitionName=mixed Nodes=ALL",
              "PartitionName=unlike Nodes=with-gpus,ht[1-2],wide",
              "PartitionName=threads Nodes=ht[1-2],wide",
              "PartitionName=limited Nodes=n1,vast MaxMemPerNode=3000"]
GRES = ["NodeName=with-gpus Name=gpu File=gpu[0-1]",
        "NodeName=ht[1-2] Name=gpu File=gpu[0-3]"]
POLICIES = ["cons_tres", "requested", "strict", "capped"]
JOBS = [
    f"-n1 {X} --mem-per-cpu=100",
    f"-n2 -c3 {X} --mem-per-cpu=400",
    f"-N2 -n3 {X} --mem-per-cpu=150",
    f"-N2 --ntasks-per-node=2 {X} --mem-per-cpu=1200",
    f"-n40 {X} --mem-per-cpu=250",
    f"-N1 {X} --mem-per-cpu=1000",
    f"-N1 {X}",
    "-n3 --mem-per-cpu=200",
    "-p limited -C vast --mem=0",
    f"-p mixed -n1 {X} --mem-per-cpu=2500",
    f"-p mixed -w n1,vast -N2 -n2 {X} --mem-per-cpu=50",
    f"-p mixed {X} --gres=gpu:1 --mem-per-gpu=400",
    f"-p unlike -N2 {X} --mem-per-cpu=50",
]


def draw(seed):
    """A job's options."""
    dice = random.Random(seed)
    count = dice.choice([1, 1, 2, 3])
    gpus = dice.choice(["", "", "--gres=gpu:1", "--gres=gpu:3"])
    units = ["-per-cpu", "-per-cpu", "-per-gpu" if gpus else "-per-cpu", ""]
    return " ".join(filter(None, [
        f"-p {dice.choice(['mixed', 'unlike', 'threads'])} -N{count}",
        dice.choice(["", f"-n{count * dice.randint(1, 3)}",
                     f"--ntasks-per-node={dice.randint(1, 3)}"]),
        dice.choice(["", "", "-c2", "-c3"]),
        dice.choice([X, X, X, ""]),
        dice.choice(["", "", "", "-x n1,ht1"]),
        gpus,
        dice.choice([f"--mem{unit}={dice.choice([50, 150, 400, 900])}"
                     for unit in units] + ["", "--mem=0"])]))


DRAWN = [draw(seed) for seed in range(50)]


@pytest.fixture
def under(shared):
    def cluster(policy):
        plain = policy == "cons_tres"
        option = None if plain else f"cons_avail_memory={policy}"
        return shared(NODES, PARTITIONS,
                      {"DefMemPerCPU": 100, "SchedulerParameters": option},
                      "cons_tres" if plain else "cons_avail", gres=GRES)
    return cluster


def preview(cluster, options=""):
    return json.loads(cluster.run(f"savail preview --json {options}",
                                  user="nobody").stdout)


@pytest.mark.parametrize("policy", POLICIES)
def test_queued_jobs_then_hold_what_was_foretold(under, policy):
    source = under("requested")
    for options in JOBS:
        source.submit(f"--hold {options}")
    foretold = [job["mb"][policy] for job in preview(source, "--all")["jobs"]]
    source.cancel_all()

    cluster = source if policy == "requested" else under(policy)
    held = []
    for options in JOBS:
        memory = holds(cluster.allocate, options)
        held.append(None if memory == REFUSED else sum(memory))
        if memory != REFUSED:
            job, = preview(cluster, "--all")["jobs"]
            assert job["now_mb"] == job["mb"][policy] == held[-1], options
        cluster.cancel_all()
    assert dict(zip(JOBS, foretold)) == dict(zip(JOBS, held))


@pytest.mark.parametrize("policy", POLICIES)
def test_drawn_jobs_then_hold_what_was_foretold(under, policy):
    source = under("strict")  # which accepts the most
    queued = [options for options in DRAWN
              if unless_refused(source.submit, f"--hold {options}") != REFUSED]
    assert len(queued) > len(DRAWN) / 2
    foretold = [job["mb"][policy] for job in preview(source, "--all")["jobs"]]
    source.cancel_all()

    cluster = source if policy == "strict" else under(policy)
    held = []
    for options in queued:
        job = unless_refused(cluster.allocate, options)
        held.append(None if job == REFUSED else sum(job.memory()))
        cluster.cancel_all()
    assert dict(zip(queued, foretold)) == dict(zip(queued, held))


def test_a_request_above_max_mem_per_node_does_not_fit(private):
    cluster = private([nodes("n1")])
    cluster.submit("--hold --mem=2000")
    cluster.run("scontrol update PartitionName=main MaxMemPerNode=1000")
    job, = preview(cluster)["jobs"]
    assert {job["now_mb"], *job["mb"].values()} == {None}


def test_wide_jobs_are_sized_as_if_node_by_node(private):
    """A job that excludes a node, even one it cannot use, is sized so."""
    cluster = private(
        [nodes("a[1-40]", 2800, 8, cloud.NODE),
         nodes("b[1-30]", 9000, 4, f"ThreadsPerCore=2 {cloud.NODE}"),
         nodes("c[1-50]", 6000, 16, f"Weight=5 {cloud.NODE}"),
         nodes("spare")],
        ["PartitionName=main Nodes=a[1-40],b[1-30],c[1-50] Default=YES",
         "PartitionName=spare Nodes=spare"],
        {**cloud.SETTINGS, "DefMemPerCPU": 100})
    dice, queued = random.Random(1), []
    for _ in range(80):
        count = dice.randint(32, 110)
        options = " ".join([
            dice.choice([f"-N{count}", f"-N{count} --ntasks-per-node=3",
                         f"-N{count} -n{count * 2}", f"-n{count * 8}",
                         f"-N{count} -n{dice.randint(count, count * 4)}"]),
            dice.choice(["", "", "-c2"]), dice.choice([X, X, ""]),
            dice.choice(["", "--mem=0", "--mem=4000", "--mem-per-cpu=300",
                         "--mem-per-cpu=900"])])
        if unless_refused(cluster.submit, f"--hold {options}") != REFUSED:
            cluster.submit(f"--hold -x spare {options}")
            queued.append(options)
    assert len(queued) > 40
    sizes = [job["mb"] for job in json.loads(cluster.run(
        "savail preview --all --json", check=False).stdout)["jobs"]]
    assert dict(zip(queued, sizes[::2])) == dict(zip(queued, sizes[1::2]))


def test_an_excluded_node_is_left_out(shared):
    cluster = shared([nodes("a1", 8000), nodes("z1", 8000, 32)])
    options = f"-x a1 -N1 {X} --mem-per-cpu=100"
    cluster.submit(f"--hold {options}")
    assert preview(cluster)["jobs"][0]["now_mb"] == 3200
    assert cluster.allocate(options).memory() == [3200]


@pytest.mark.parametrize("memory, held", [(900, 900), (0, 4000)])
def test_one_node_that_suffices_is_preferred(shared, memory, held):
    cluster = shared([nodes("a[1-2]", 2800, 8), nodes("z1", 4000)])
    cluster.submit(f"--hold -n10 --mem={memory}")
    assert preview(cluster, "--all")["jobs"][0]["now_mb"] == held
    assert cluster.allocate(f"-n10 --mem={memory}").memory() == [held]


def test_the_status_is_1_if_a_job_would_stop_fitting(private):
    cluster = private([nodes("n1")], select="cons_tres")
    cluster.allocate(f"-n12 {X} --mem-per-cpu=100")
    assert cluster.run("savail preview", check=False).returncode == 0

    cluster.nodes = [nodes("n1", 1000)]
    cluster.restart(everything=True)
    process = cluster.run("savail preview --json", check=False)
    job, = json.loads(process.stdout)["jobs"]
    assert (job["now_mb"], job["mb"]["requested"]) == (1600, None)
    assert process.returncode == 1


def test_a_site_on_cons_tres_sees_totals_by_user(under):
    cluster = under("cons_tres")
    running = cluster.allocate(f"-n1 {X} --mem-per-cpu=100")
    cluster.allocate("--mem=70")
    array = cluster.submit(f"--hold --array=1-3 -N1 {X}", user="nobody")

    report = preview(cluster)
    assert report["in_force"] == "cons_tres"
    assert [(job["id"], job["count"], job["now_mb"], list(job["mb"].values()))
            for job in report["jobs"]] == [
        (running.id, 1, 1600, [1600, 100, 100, 1600]),
        (f"{array.id}_[1-3]", 3, 1600, [1600, 1600, 100, 1600])]
    assert [(user["user"], user["jobs"], user["now_mb"], user["mb"]["strict"])
            for user in report["users"]] == [
        ("root", 2, 1670, 170), ("nobody", 3, 4800, 300)]
    assert list(report["total"]["less"].values()) == [0, 1, 4, 0]

    rows = [line.split()
            for line in cluster.run("savail preview").stdout.splitlines()]
    assert f"{running.id} root RUNNING 1600 1600 100 100 1600".split() in rows
    assert "(all) 5 6470 6470 4970 470 6470".split() in rows


def test_a_capped_job_keeps_its_request(under):
    cluster = under("requested")
    job = cluster.allocate(f"-N1 {X} --mem-per-cpu=1000")
    assert "MinMemoryCPU" not in job.fields()
    assert preview(cluster)["jobs"][0]["mb"] == {
        "cons_tres": None, "requested": 2800, "strict": 1000, "capped": 2800}


def test_an_empty_queue_and_hostile_names(under):
    cluster = under("requested")
    assert preview(cluster)["jobs"] == []
    assert "No job" in cluster.run("savail preview").stdout

    name = 'a\x1b[2J"\\\n\u009b'
    cluster.submit(f"--hold {X} -J {shlex.quote(name)}")
    assert preview(cluster)["jobs"][0]["name"] == name
    for options in "", "--json":
        text = cluster.run(f"savail preview {options}").stdout
        assert text.replace("\n", "").isprintable()
