# SPDX-License-Identifier: GPL-2.0-or-later
"""The shortlist changes no placement and no forecast."""

import random
import re
from datetime import datetime, timedelta

import pytest

from harness import Refused, Site, cloud, versions
from support import X, nodes, tiers

NO_SHORTLIST = "cons_avail_no_shortlist"
SHORTLIST = ("" if versions.has_shortlists_by_default(Site.load().version)
             else ",cons_avail_shortlist")
SETTINGS = {**cloud.SETTINGS, "DefMemPerNode": 500,
            "DebugFlags": "SelectType",
            "SchedulerParameters": f"bf_interval=-1{SHORTLIST}"}
WITHOUT = {**SETTINGS, "SchedulerParameters": f"bf_interval=-1,{NO_SHORTLIST}"}
# salloc would wait for the nodes to boot. Its job outlives a SIGKILL.
SALLOC = """
exec 3< <(exec salloc --no-shell -I "$@" 2>&1)
grep -m1 -E 'Granted|error' <&3
kill -KILL $!
"""
ALIKE = dict(cores=[8], threads=[1], memory=[16000], weights=[1])
MIXED = dict(cores=[4, 8, 12], threads=[1, 1, 2], memory=[4000, 16000],
             weights=[1, 1, 1, 5, 9])
UNWEIGHTED = {**MIXED, "weights": [1]}


def racks(dice, count, cores, threads, memory, weights):
    """Lines for n1 to n<count>, in stretches of like nodes."""
    lines, first = [], 1
    while first <= count:
        last = min(first + dice.randrange(9), count)
        lines.append(nodes(
            f"n[{first}-{last}]", dice.choice(memory), dice.choice(cores),
            f"ThreadsPerCore={dice.choice(threads)} {cloud.NODE} "
            f"Weight={dice.choice(weights)} Features={'aab'[len(lines) % 3]}"))
        first = last + 1
    return lines


def bring_up(private, seed, count, hardware, **description):
    """About one node in eight is drained."""
    dice = random.Random(seed)
    cluster = private(racks(dice, count, **hardware), **description)
    cloud.power_up(cluster, f"n[1-{count}]")
    holes = ",".join(map(str, dice.sample(range(1, count + 1), count // 8)))
    cluster.run(f"scontrol update NodeName=n[{holes}] State=DRAIN Reason=hole")
    return cluster


def shortlisted(cluster, question):
    """The jobs that were "tested" or "forecast" on a shortlist."""
    return set(re.findall(rf"JobId=(\d+)\S* {question} from a shortlist",
                          cluster.log()))


def chosen_by_us(cluster):
    """Those for which the plugin did more than leave out full nodes."""
    return shortlisted(cluster, "tested") & set(re.findall(
        r"JobId=(\d+)\S* is tried on the \d+ nodes that", cluster.log()))


def check_forecasts_were_short(cluster):
    if NO_SHORTLIST in cluster.settings["SchedulerParameters"]:
        assert not shortlisted(cluster, "forecast")
    elif versions.forecast_can_be_shortened(cluster.site.version):
        assert shortlisted(cluster, "forecast")


def shape(dice):
    n = dice.choice([1, 2, 2, 3, 4, 6, 9])
    return " ".join([
        dice.choice([f"-N{n}", f"-N{n}", f"-N{n}-{n + 3}", f"-n{5 * n}",
                     f"-N{n} -n{3 * n}", f"-N{n} -n{7 * n}",
                     f"-N1-{n + 2} -n{4 * n}", f"-N{n} --ntasks-per-node=6",
                     f"-n{3 * n} --ntasks-per-node=3"]),
        dice.choice(["", "", "", "", "-c2", "-c3"]),
        dice.choice(["", "", "", "", "", "-Ca", "-Cb", "--contiguous"])])


def unsized(dice):
    memory = dice.choice(["", "", "--mem=2000", "--mem=9000", "--mem=0"])
    return f"{X} {shape(dice)} {memory}"


def small(dice):
    """Every node has this memory for all of its CPUs."""
    return f"{X} {shape(dice)} --mem-per-cpu=100"


def large(dice):
    """cons_tres refuses these on most nodes, or on all."""
    return f"{X} {shape(dice)} --mem-per-cpu={dice.choice([600, 1300, 2500])}"


def sharing(dice):
    return f"-n{dice.randint(1, 6)} --mem={dice.choice([100, 3000])}"


def tiered(dice):
    return f"{unsized(dice)} -p {dice.choice(['lo', 'lo', 'hi'])}"


def allocate(cluster, options):
    """The job's id, or why it did not start."""
    answer = cluster.run(["bash", "-c", SALLOC, "salloc", *options.split()],
                         check=False).stdout
    assert answer
    granted = re.search(r"Granted job allocation (\d+)", answer)
    return int(granted[1]) if granted else answer


def history(cluster, seed, kinds, suspend=False, steps=45):
    """Each request with its outcome, as jobs come and go and leave gaps."""
    dice = random.Random(seed)
    running, answers = [], []
    for _ in range(steps):
        if running and dice.random() < 0.4:
            job = running.pop(dice.randrange(len(running)))
            if suspend and dice.random() < 0.5:
                cluster.job(job).control("suspend")
            else:
                cluster.run(f"scancel --quiet {job}")
        options = dice.choice(kinds)(dice)
        answers.append((options, answer := allocate(cluster, options)))
        if isinstance(answer, int):
            running.append(answer)
    placed = {int(job): row for job, *row in map(str.split, cluster.run(
        "squeue -h -t all -o '%A %T %C %N'").stdout.splitlines())}
    assert sum(answer in placed for _, answer in answers) > steps / 3
    return [(options, placed.get(answer, answer))
            for options, answer in answers]


PLAIN = [unsized, unsized, unsized, small, sharing]
SIZED = [large, large, unsized, sharing]
PREEMPTION = {"PreemptType": "preempt/partition_prio", "PreemptMode": "CANCEL"}
TREE = {"topology.conf": "".join(
    f"SwitchName=s{leaf} Nodes=n[{16 * leaf + 1}-{16 * leaf + 16}]\n"
    for leaf in range(4)) + "SwitchName=top Switches=s[0-3]\n"}
CASES = {
    "alike": dict(count=120, hardware=ALIKE, kinds=PLAIN),
    "mixed": dict(count=200, hardware=MIXED, kinds=PLAIN),
    "unweighted": dict(count=100, hardware=UNWEIGHTED, kinds=PLAIN),
    "fragmented": dict(count=48, hardware=UNWEIGHTED,
                       kinds=[unsized, sharing]),
    "sized": dict(count=100, hardware=MIXED, kinds=SIZED),
    "suspended": dict(count=80, hardware=MIXED, kinds=[unsized, sharing],
                      suspend=True, logs="_slurm_rpc_suspend"),
    "preemption": dict(count=40, hardware=UNWEIGHTED, kinds=[tiered],
                       settings=PREEMPTION, partitions=tiers(),
                       logs="preempted JobId"),
    "tree": dict(count=64, hardware=MIXED, kinds=PLAIN, files=TREE,
                 settings={"TopologyPlugin": "topology/tree"}),
}


def play(private, seed, select, base, count, hardware, kinds, suspend=False,
         settings=(), logs="NodeList=", **description):
    cluster = bring_up(private, seed, count, hardware, select=select,
                       settings={**base, **dict(settings)}, **description)
    events = history(cluster, seed, kinds, suspend)
    assert logs in cluster.log()
    return events, chosen_by_us(cluster)


@pytest.mark.long
@pytest.mark.parametrize("name", CASES)
def test_same_placements(private, name):
    case = CASES[name]
    ours, short = play(private, name, "cons_avail", SETTINGS, **case)
    assert bool(short) == (name != "tree")
    assert play(private, name, "cons_avail", WITHOUT, **case) == (ours, set())
    if large not in case["kinds"]:
        assert play(private, name, "cons_tres", SETTINGS, **case)[0] == ours


def forecast(cluster, options):
    """When and where the job would start, or why it never would."""
    try:
        sbatch = cluster.request(f"sbatch --test-only {options} --wrap=true")
    except Refused as message:
        return str(message)
    return re.findall(r"to start at (\S+) .* on nodes (\S+)", sbatch.stderr)[0]


def forecasts(cluster, origin):
    """Fill the cluster with jobs that end at set times after the origin."""
    dice = random.Random(1)

    def occupy(options):
        job = allocate(cluster, f"{options} -t60")
        end = origin + timedelta(minutes=dice.choice([30, 30, 300]),
                                 seconds=dice.randrange(3600))
        if started := isinstance(job, int):
            cluster.job(job).update(f"EndTime={end:%FT%T}")
        return started

    for _ in range(8):
        occupy(sharing(dice))
    for width in (5, 1):
        while occupy(f"{X} -N{dice.randint(1, width)}"):
            pass
    requests = [f"-t60 {dice.choice([unsized, small, large])(dice)}"
                for _ in range(30)]
    answers = {options: forecast(cluster, options) for options in requests}
    check_forecasts_were_short(cluster)
    return answers


@pytest.mark.parametrize("hardware", [ALIKE, MIXED], ids=["alike", "mixed"])
def test_same_forecasts(private, hardware):
    """On twin clusters, as a reconfigure takes booting nodes out of use."""
    origin = datetime.now() + timedelta(days=1)  # ahead in any time zone
    ours, whole = (
        forecasts(bring_up(private, 1, 80, hardware, settings=each), origin)
        for each in (SETTINGS, WITHOUT))
    assert len({answer[0] for answer in ours.values()}) >= 5
    assert ours == whole


def test_spared_cores_of_a_booting_node(private):
    """22.05 counts them as the job's until the node has registered."""
    def place(settings):
        cluster = private(
            [nodes("n[1-4]", 16000, 8, f"CoreSpecCount=2 {cloud.NODE}"),
             nodes("n[5-8]", 16000, 7, cloud.NODE)], settings=settings)
        cloud.power_up(cluster, "n[1-8]")
        return cluster.job(allocate(cluster, f"{X} -n6"))["NodeList"]

    assert place(SETTINGS) == place(WITHOUT)


@pytest.mark.quick
def test_same_backfill_plans(private):
    """Later releases ask about spans of time, and treat components apart."""
    def plans(tokens):
        cluster = private([nodes("n[1-12]", 16000, 8, cloud.NODE)],
                          settings={**SETTINGS, "SchedulerParameters": tokens})
        cloud.power_up(cluster, "n[1-12]")
        for options in ("n[4-5] -t20", "n6 -t100", "n[7-9] -t300",
                        "n[10-12] -t900"):
            allocate(cluster, f"{X} -w {options}")
        cluster.start(f"{X} -w n1 -t10 : {X} -w n[2-3] -t600")
        jobs = [cluster.submit(f"{X} {options}") for options in (
            "-w n[4-5] -t10", "-N2 -t60", "-N4 -t200", "-N1 -t30", "-N7 -t60",
            "-N2 -t400")]
        assert jobs[-1].left_waiting()
        check_forecasts_were_short(cluster)
        # A cycle clears each job's plan until it comes to that job.
        return [cluster.wait_for(lambda: job.fields().get("SchedNodeList"))
                for job in jobs]

    assert plans(f"bf_interval=1{SHORTLIST}") == plans(
        f"bf_interval=1,{NO_SHORTLIST}")
