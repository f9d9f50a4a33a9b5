# SPDX-License-Identifier: GPL-2.0-or-later
"""savail probe beside real jobs, with memory that is really held. In MB.

Nothing here depends on the version of cgroups.
"""

import pytest

from support import nodes
from support.probing import actions, drained, extra, node_line, probe

# 150 in the process and 100 in /dev/shm. Reading a hole makes page cache.
WORK = """
fallocate -l 100M /dev/shm/own
hole=$(mktemp -p /var/tmp); exec 3<$hole; truncate -s 200M $hole; rm $hole
cat <&3 >/dev/null
exec /usr/bin/python3 -uc 'import time
held = b"x" * (150 << 20); print("up"); time.sleep(3600)'
"""
OWN = pytest.approx(270, abs=20)
MARIADB_MB = 130


def with_own_shm(cluster):
    cluster.run("mount -t tmpfs -o size=100% shm /dev/shm")
    return cluster


def start_work(cluster):
    job = cluster.start("-n1 --mem=600", WORK)
    cluster.wait_for(lambda: "up" in job.output(), "the job's memory")
    cluster.wait_for(lambda: probe(cluster)["jobs_mb"] == OWN,
                     "the kernel's statistics to settle")
    return job


def test_a_jobs_memory_is_its_own_until_it_ends(private):
    cluster = with_own_shm(private([nodes("n1", 1000)], cgroups=True))
    # As a container, the node is spared what the rest of the machine does.
    cluster.limit_memory(1100 + MARIADB_MB * cluster.accounting)

    def measure():
        return probe(cluster, "--tolerance=0")

    job = start_work(cluster)
    report = measure()
    assert (report["jobs_mb"], report["lost_mb"]) == (OWN, 0)
    tmpfs_mb = report["outside_jobs"]["tmpfs_mb"] if cluster.accounting else 0

    cluster.submit("-n1 --mem=400",
                   "fallocate -l 300M /dev/shm/left").finish()
    report = cluster.wait_for(lambda: (now := measure())["lost_mb"] and now)
    assert report["jobs_mb"] == OWN
    assert 200 <= report["lost_mb"] <= 300  # the daemons take the rest
    assert report["outside_jobs"]["tmpfs_mb"] == pytest.approx(
        tmpfs_mb + 300, abs=10)

    job.control("suspend")
    assert measure()["jobs_mb"] == OWN


def test_a_job_keeps_its_files_between_steps(private):
    def jobs_mb():
        return probe(cluster, available=40000)["jobs_mb"]

    cluster = with_own_shm(private([nodes("n1", 60000)], cgroups=True))
    cluster.submit("-n1 --mem=400", "fallocate -l 50M /dev/shm/left",
                   user="nobody").finish()
    job = cluster.allocate("-n1 --mem=400")
    cluster.run(f"srun --jobid={job.id} fallocate -l 100M /dev/shm/own")
    cluster.wait_for(lambda: jobs_mb() == pytest.approx(100, abs=2),
                     "the step's cgroup to go")
    job.cancel()
    cluster.wait_for(lambda: jobs_mb() == 0)


def test_a_busy_node_is_drained_and_its_job_runs_on(private):
    cluster = with_own_shm(private([nodes("n1", 60000)], cgroups=True))
    job = start_work(cluster)
    assert actions(cluster, 53800, *[20000] * 4) == [
        "none", "counting", "counting", "drained", "kept"]
    assert "20000 MB and the jobs' 2" in node_line(cluster, "Reason")
    assert drained(cluster) and job.state() == "RUNNING"
    assert actions(cluster, 53800) == ["resumed"]


def check_health_with(cluster, options):
    cluster.run(["sh", "-ec", """
        mount -t tmpfs settings /etc/default
        printf '%s\n' "PATH=$PATH" "SLURM_CONF=$SLURM_CONF" "$0" \
            >/etc/default/savail""",
                 f'SAVAIL_PROBE_OPTIONS="$SAVAIL_PROBE_OPTIONS {options}"'])
    cluster.restart({"HealthCheckProgram":
                     f"{cluster.folder}/bin/savail-healthcheck",
                     "HealthCheckInterval": 1}, everything=True)


def test_the_health_check_keeps_a_large_job_off_lost_memory(private):
    def lost():
        return extra(cluster).get("savail", {}).get("lost_mb")

    cluster = with_own_shm(private([nodes("n1", 1000)], cgroups=True))
    cluster.limit_memory(1100 + MARIADB_MB * cluster.accounting)
    check_health_with(cluster, "--tolerance=100")
    running = start_work(cluster)
    cluster.wait_for(lambda: lost() == 0, "a reading", timeout=300)

    cluster.submit("-n1 --mem=400",
                   "fallocate -l 300M /dev/shm/left.1").finish()
    cluster.wait_for(lost, "the loss", timeout=300)
    large = cluster.submit("-n1 --mem=350")
    assert large.left_waiting()
    large.control("hold")  # or the small job would have to be backfilled
    cluster.start("-n1 --mem=40").cancel()
    large.control("release")
    assert large.left_waiting()

    cluster.run("find /dev/shm -name left.* -delete")
    cluster.wait_for(lambda: large.state() == "RUNNING", "the large job",
                     timeout=300)
    assert running.state() == "RUNNING"
    assert "health_check failed" not in (
        cluster.folder / "slurmd-n1.log").read_text()


def test_the_health_check_writes_once_and_can_drain(private):
    def count(request):
        line = cluster.run("sdiag").stdout.partition(request)[2]
        return int(line.split("count:")[1].split()[0]) if line else 0

    cluster = private([nodes("n1", 60000)])
    text = "MemTotal: 65536000 kB\nMemFree: 1 kB\nMemAvailable: {}000 kB\n"
    path = cluster.write("meminfo", text.format(61000))
    check_health_with(cluster, f"--drain --probes=2 --meminfo={path}")
    cluster.wait_for(lambda: count("REQUEST_NODE_INFO_SINGLE") > 3)
    assert count("REQUEST_UPDATE_NODE") == 1
    cluster.write("next", text.format(20000)).rename(path)
    cluster.wait_for(lambda: drained(cluster), "the drain")
