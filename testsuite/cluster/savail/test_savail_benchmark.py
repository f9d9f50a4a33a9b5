# SPDX-License-Identifier: GPL-2.0-or-later
"""savail's benchmark runs, and its requests do not grow with the cluster."""

import json

from support.benchmarking import benchmark


def test_each_request_is_made_once(tmp_path):
    path = tmp_path / "results.json"
    run = benchmark(f"--savail --nodes=21 --jobs=60 --repeats=1 --json={path}")
    assert run.returncode == 0, run.stderr
    assert "21 nodes, 11 jobs running and 49 pending" in run.stdout
    results = json.loads(path.read_text())["savail"]
    assert {result["command"].split()[0] for result in results} == {
        "why", "fit", "nodes", "probe", "check", "preview", "status"}
    for result in results:
        assert result["requests"].pop("REQUEST_JOB_WILL_RUN", 0) <= (
            4 if result["command"].startswith("fit") else 2)
        assert set(result["requests"].values()) == {1}, result
        assert result["savail"]["peak_mb"] > 1


def test_too_few_jobs_are_refused():
    run = benchmark("--savail --nodes=400 --jobs=100")
    assert run.returncode == 2
    assert "at least as many --jobs as --nodes" in run.stderr


def test_history_is_replayed_in_full():
    """The benchmark fails unless savail counts every job once."""
    run = benchmark("--history --nodes=20 --jobs=3000")
    assert run.returncode == 0, run.stderr
    assert "3000 jobs on 20 nodes" in run.stdout
