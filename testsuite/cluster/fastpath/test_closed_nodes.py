# SPDX-License-Identifier: GPL-2.0-or-later
"""Keeping full nodes from cons_tres changes none of its answers.

With cons_avail_check_shortlist the plugin puts each question both ways, on the
same state, and logs an error if nodes, cores, GPUs, victims or start differ.
"""

import random
import re

import pytest

from harness import Site, cloud, versions
from support import X, nodes, tiers

COUNT, LEAF = 96, 16
ASKED = re.compile(r"has \d+ open nodes; asking about (\d+) of (\d+), "
                   r"and (\d+) candidates")
REPEATED = "has the forecast that backfill has just had"
LEAVES = [f"n[{first}-{first + LEAF - 1}]" for first in range(1, COUNT, LEAF)]
TOPOLOGIES = {
    "tree": [*(f"SwitchName=s{index} Nodes={names}"
               for index, names in enumerate(LEAVES)),
             f"SwitchName=top Switches=s[0-{len(LEAVES) - 1}]"],
    "block": [*(f"BlockName=b{index} Nodes={names}"
                for index, names in enumerate(LEAVES)), f"BlockSizes={LEAF}"]}
BY_TIER = {"PreemptType": "preempt/partition_prio", "PreemptMode": "CANCEL"}
BY_QOS = dict(
    settings={"PreemptType": "preempt/qos", "PreemptMode": "CANCEL"},
    accounting=True,
    accounts=["add qos lo", "add qos hi", "modify qos hi set Preempt=lo"])
SHAPES = {
    "flat": dict(),
    "tree": dict(topology="tree"),
    "alike": dict(topology="tree", gpus=True, alike=True),
    "block": dict(topology="block", gpus=True),
    "block-alike": dict(topology="block", alike=True),
    "tiers": dict(topology="tree", settings=BY_TIER),
    "tiers-gpus": dict(gpus=True, settings=BY_TIER),
    "qos": dict(topology="tree", **BY_QOS),
    "gang": dict(gpus=True, share="FORCE:1",
                 settings={**BY_TIER, "PreemptMode": "SUSPEND,GANG"}),
    "oversubscribed": dict(gpus=True, share="YES:2"),
    "whole-nodes": dict(topology="tree", share="EXCLUSIVE"),
}


def hardware(dice, gpus, alike):
    gres = "Gres=gpu:4" if gpus else ""
    if alike:
        return [nodes(f"n[1-{COUNT}]", 16000, 8,
                      f"{cloud.NODE} Features=a {gres}")]
    kinds = ["", "", "ThreadsPerCore=2", "CoreSpecCount=1", "Weight=5"]
    return [nodes(f"n[{first}-{first + 7}]", dice.choice([8000, 16000]),
                  dice.choice([8, 8, 12]),
                  f"{dice.choice(kinds)} {cloud.NODE} "
                  f"Features={'ab'[first % 3 % 2]} {gres}")
            for first in range(1, COUNT, 8)]


def bring_up(private, dice, topology=None, gpus=False, share="NO",
             alike=False, settings=(), **description):
    if topology == "block" and not versions.has_block_topology(
            Site.load().version):
        topology = "tree"
    if topology:
        settings = {**dict(settings), "TopologyPlugin": f"topology/{topology}"}
        description["files"] = {
            "topology.conf": "\n".join([*TOPOLOGIES[topology], ""])}
    if gpus:
        description["gres"] = ["Name=gpu File=gpu[0-3]"]
    cluster = private(
        hardware(dice, gpus, alike), tiers(f"OverSubscribe={share}"),
        {**cloud.SETTINGS, "DefMemPerCPU": 300, **dict(settings),
         "SchedulerParameters": "cons_avail_check_shortlist,bf_interval=1,"
         "bf_max_job_test=40,bf_window=2880,default_queue_depth=1000"},
        **description)
    cloud.power_up(cluster, f"n[1-{COUNT}]")
    return cluster


def small(dice, gpus):
    return [dice.choice(["-n1", "-n2", "-n3", "-N1 -n4", "-c4", "-N2 -n4"]),
            dice.choice(["", "", "--mem=3000", "--mem-per-cpu=900"]),
            dice.choice(["", "--gres=gpu:1", "--gres=gpu:2"]) if gpus else ""]


def mixed(dice, gpus):
    n = dice.choice([1, 1, 2, 3, 5])
    options = [
        dice.choice([f"-N{n}", f"-n{3 * n}", f"-N{n} -n{5 * n}", "-N1 -n6",
                     f"-N{n}-{n + 2} -n{4 * n}", f"-n{n} -c3",
                     f"-N{n} --ntasks-per-node=4"]),
        dice.choice(["", "", "--mem=2000", "--mem=7000", "--mem=0",
                     "--mem-per-cpu=100", "--mem-per-cpu=1500"]),
        dice.choice(["", "", "", "", X, X, "-s", "-Ca", "--contiguous", "-O",
                     "--spread-job", "--ntasks-per-core=1",
                     f"-w n{dice.randint(1, COUNT)}"]),
        dice.choice(["", "--gres=gpu:1", "--gres=gpu:3", f"--gpus={n + 1}",
                     "--gres=gpu:1 --cpus-per-gpu=2"]) if gpus else ""]
    if "--spread-job" in options and options[-1].startswith("--gpus") and \
            versions.spread_job_crashes_with_gpus(Site.load().version):
        options.pop()
    return options


def play(cluster, dice, gpus):
    """Fill the cluster; then have jobs end, arrive and ask for forecasts."""
    def sbatch(kind, tier, *more):
        where = f"-p lo -q {tier}" if cluster.accounts else f"-p {tier}"
        return " ".join(["sbatch -Q", *more, where, *kind(dice, gpus),
                         f"-t{dice.randint(10, 1400)} --wrap=true"])

    def run(commands):
        # Slurm refuses some of the drawn requests.
        cluster.run(["bash", "-c", "\n".join(commands)], check=False)
        cluster.submit(f"-p lo -N{COUNT} {X} -t10").left_waiting()
        cluster.run("scancel --state=PENDING")

    run(sbatch(small, "lo", "--array=1-3") for _ in range(120))
    for _ in range(2):
        running = cluster.run("squeue -h -o %A").stdout.split()
        ended = dice.sample(sorted(running), len(running) // 12)
        tier = ["lo", "lo", "hi"]
        run([*(sbatch(mixed, dice.choice(tier), "--test-only")
               for _ in range(20)),
             f"scancel {' '.join(ended)}",
             *(sbatch(mixed, dice.choice(tier)) for _ in range(25)),
             *(sbatch(small, "lo") for _ in range(10))])


def assert_forecasts_were_the_same(cluster):
    """Of --test-only, which later releases cannot have shortened."""
    if versions.forecast_can_be_shortened(cluster.site.version):
        assert "forecast from a shortlist" in cluster.log()
    assert re.findall(r"the shortlist gave.*", cluster.log()) == []


@pytest.mark.parametrize("name", SHAPES)
def test_same_answers(private, name):
    dice, shape = random.Random(name), SHAPES[name]
    cluster = bring_up(private, dice, **shape)
    play(cluster, dice, shape.get("gpus"))

    log = cluster.log()
    assert re.findall(r"the shortlist gave.*", log) == []
    asked = [tuple(map(int, each)) for each in ASKED.findall(log)]
    assert sum(0 < kept < offered / 2 for kept, offered, _ in asked) >= 10
    assert "forecast from a shortlist" in log
    assert ("is tried on the first" in log) == (name != "whole-nodes")
    assert REPEATED in log or name == "whole-nodes"  # those share nothing
    if "settings" in shape:
        assert any(candidates for _, _, candidates in asked)


def test_few_of_many_candidates_are_offered(private):
    cluster = bring_up(private, None, "tree", alike=True, settings=BY_TIER)
    cluster.submit(f"-p lo -N1 -n4 -t60 --array=1-{2 * COUNT}")
    cluster.wait_for(lambda: not cluster.run("squeue -h -t PD").stdout)
    cluster.start("-p hi -N2 -n12 -t10")
    assert any(32 <= int(candidates) < 64
               for _, _, candidates in ASKED.findall(cluster.log()))
    assert "the shortlist gave" not in cluster.log()


def test_a_full_cluster_is_not_offered(private):
    cluster = bring_up(private, None, topology="tree", alike=True)
    cluster.start(f"-p lo -n{8 * COUNT} -t60")
    assert cluster.submit("-p lo -n1 -t10").left_waiting()
    assert ("0", str(COUNT), "0") in ASKED.findall(cluster.log())
    assert "the shortlist gave" not in cluster.log()


def test_backfill_asks_again_about_a_job_that_may_share(private):
    cluster = bring_up(private, None, "tree", share="YES:2", alike=True)
    cluster.start(f"-p lo -s -n{8 * COUNT} -t60")
    assert cluster.submit("-p lo -n1 -t10").left_waiting()
    cluster.wait_for(lambda: REPEATED in cluster.log())

    job = cluster.start("-p lo -s -n1 -t10")
    assert f"JobId={job.id} {REPEATED}" not in cluster.log()
    assert "the shortlist gave" not in cluster.log()


def test_waiting_job_is_not_charged_for_the_gpus_of_the_first_nodes(private):
    """Slurm holds against limits all GRES of the nodes that it could get."""
    cluster = private(
        [nodes("n[1-8]", extra=f"{cloud.NODE} Gres=gpu:4 Weight=9"),
         nodes(f"n[9-{COUNT}]", extra=cloud.NODE)], tiers(),
        {**cloud.SETTINGS, "AccountingStorageTRES": "gres/gpu"},
        gres=["NodeName=n[1-8] Name=gpu File=gpu[0-3]"], accounting=True,
        accounts=["add qos lo"])
    cluster.sacctmgr("modify qos lo set MaxTRESPerJob=gres/gpu=1")
    cloud.power_up(cluster, f"n[1-{COUNT}]")
    cluster.start(f"-p lo -N{COUNT} {X} -t10")

    job = cluster.submit(f"-p lo -q lo -N1 {X} -t10")
    assert job.left_waiting()
    assert job["Reason"] == "Resources"


def test_candidate_on_closed_nodes_still_leaves_its_row(private):
    """Without it, the other two jobs fit in one row and leave one empty."""
    cluster = private(
        [nodes("n[1-8]", 4000, 8, cloud.NODE),
         nodes("n[9-10]", 8000, 8, cloud.NODE)],
        tiers("OverSubscribe=FORCE:2"),
        {**cloud.SETTINGS, **BY_QOS["settings"],
         "SchedulerParameters": "cons_avail_check_shortlist"},
        accounting=True, accounts=BY_QOS["accounts"])
    cloud.power_up(cluster, "n[1-10]")
    cluster.start("-p lo -q lo -w n[1-8] -n64 --mem=100 -t60")
    cluster.start("-p lo -w n[1-9] -n9 --mem=3000 -t60")
    cluster.start("-p lo -w n10 --mem=100 -t60")

    # Twice, as forecasts are not compared across a tick of the clock.
    for _ in range(2):
        assert cluster.forecast("-p lo -q hi -N2 --ntasks-per-node=8 "
                                "--mem=2000 -t10") == ["n9", "n10"]
    assert_forecasts_were_the_same(cluster)


def test_nodes_that_left_a_partition_under_its_job(private):
    """In a forecast, cons_tres overlooks the cores that such a job holds."""
    cluster = private(
        [nodes("n[1-17]", 16000, 8, cloud.NODE)],
        ["PartitionName=old Nodes=n[1-17]", "PartitionName=new Nodes=n[1-16]"],
        {**cloud.SETTINGS, "DefMemPerCPU": 100,
         "SchedulerParameters": "cons_avail_check_shortlist"})
    cloud.power_up(cluster, "n[1-17]")
    cluster.start("-p old -w n[1-8] -n64 -t600")
    for node in range(9, 17):
        cluster.start(f"-p new -w n{node} -n8 -t{10 * node}")
    cluster.run("scontrol update PartitionName=old Nodes=n17")

    for count in (1, 2, 4):
        cluster.forecast(f"-p new -N{count} -n{8 * count} -t10")
    assert_forecasts_were_the_same(cluster)


def test_a_shrunk_job_frees_the_gpus_that_slurm_has_it_hold(private):
    """22.05 rebuilds such a job with the devices of another of its nodes."""
    cluster = bring_up(private, None, gpus=True, alike=True)
    job = cluster.start("-p lo -w n[1-3] -N3 --gpus=9 -t10")
    cluster.start(f"-p hi -w n[4-{COUNT}] -N{COUNT - 3} --gres=gpu:4 -t600")
    job.update("NodeList=n1,n3")
    cluster.run("scontrol update PartitionName=lo MaxTime=1000")

    for _ in range(2):
        cluster.forecast("-p lo -x n2 -N2 --gres=gpu:4 -t10")
    assert_forecasts_were_the_same(cluster)


def test_one_node_with_gpus_is_chosen_as_cons_tres_would(private):
    """On 26.05 each question about such a job reorders the nodes."""
    cluster = bring_up(private, None, gpus=True, alike=True)
    cluster.start("-p lo -w n1 --gres=gpu:3 -t60")
    cluster.start("-p lo -w n2 --gres=gpu:2 -t60")
    cluster.start(f"-p lo -w n[3-{LEAF}] -N{LEAF - 2} -t60")

    cluster.start("-p lo -N1 --gpus=3 -t10")
    assert re.findall(r"the shortlist gave.*", cluster.log()) == []
