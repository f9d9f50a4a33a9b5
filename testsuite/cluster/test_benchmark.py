# SPDX-License-Identifier: GPL-2.0-or-later
"""The benchmark runs, on a cluster too small for its figures to matter."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from support import table

PROGRAM = Path(__file__).parents[1] / "run_benchmark.py"


def benchmark(options):
    return subprocess.run([sys.executable, PROGRAM, *options.split()],
                          capture_output=True, text=True, timeout=300)


@pytest.mark.parametrize("workload, jobs", [("fill-sized", 10),
                                            ("backfill", 4)])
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


@table("options, message", [
    ("--only=fil", "'fil' is not one of fill, "),
    ("--nodes=400,4", "at least 20 nodes"),
    ("--churn --repeats=2", "--churn does not go with --repeats"),
])
def test_bad_options_are_named(options, message):
    run = benchmark(options)
    assert run.returncode == 2
    assert message in run.stderr
