# SPDX-License-Identifier: GPL-2.0-or-later
"""The benchmark runs, on a cluster too small for its figures to matter."""

import json

import pytest

from harness import ClusterError
from support import table
from support.benchmarking import benchmark
from tools.benchmark import layouts, mix, report, rig


@pytest.mark.parametrize("workload, jobs", [
    ("fill-sized", 10), ("backfill-gpu", 3), ("mixed-preempt", 4)])
def test_table_and_json_agree(tmp_path, workload, jobs):
    path = tmp_path / "results.json"
    run = benchmark(f"--nodes=20 --jobs=20 --repeats=1 --only={workload} "
                    f"--json={path}")
    assert run.returncode == 0, run.stderr
    [result] = json.loads(path.read_text())["results"]
    [stock], [ours] = map(result["samples"].get, ("cons_tres", "cons_avail"))
    assert stock["jobs"] == ours["jobs"] == jobs
    assert min(stock["rss_mb"], ours["rss_mb"]) > 1
    row = run.stdout.splitlines()[-1].split()
    assert row[:3] == [workload, "20", str(jobs)]
    assert row[5] == f"{stock['cost'] / ours['cost']:.3f}"


def test_live_memory_is_measured_off_and_on(tmp_path):
    path = tmp_path / "results.json"
    run = benchmark("--live-memory --nodes=20 --jobs=20 --repeats=1 "
                    f"--only=fill --json={path}")
    assert run.returncode == 0, run.stderr
    [result] = json.loads(path.read_text())["live_memory"]
    assert run.stdout.split()[-3:-1] == [f"{result[key][0]:.3f}"
                                         for key in ("off", "on")]


@pytest.mark.parametrize("topology", ["tree", "block"])
def test_occupants_leave_a_twentieth_of_the_cores(topology):
    layout, nodes = layouts.Layout(topology), 4000
    room = mix.scattered_room(layout, nodes)
    free = dict.fromkeys(layouts.every(nodes), layouts.CORES)
    for job in mix.occupants(layout, nodes, room):
        for node in job.required:
            free[node] -= job.tasks_per_node or layouts.CORES
    assert {node for node in free if free[node]} == room.idle | room.gaps
    assert min(free[node] for node in room.gaps) >= mix.LEAST_GAP
    assert 0.045 < sum(free.values()) / (nodes * layouts.CORES) < 0.055
    assert len(mix.starting(layout, room, 150)) == 150


@pytest.mark.parametrize("digests, when", [("xb", "before"), ("ax", "after")])
def test_unequal_work_is_not_compared(digests, when):
    result = report.Result("mixed", 20, {
        "cons_tres": [rig.Sample(1, 1, 1, 1, *"ab")],
        "cons_avail": [rig.Sample(1, 1, 1, 1, *digests)]})
    with pytest.raises(ClusterError, match=f"differ {when} the work"):
        result.verify()


@table("options, message", [
    ("--only=fil", "'fil' is not one of fill, "),
    ("--nodes=400,4", "at least 20 nodes"),
    ("--churn --repeats=2", "--churn does not go with --repeats"),
])
def test_bad_options_are_named(options, message):
    run = benchmark(options)
    assert run.returncode == 2
    assert message in run.stderr
