# SPDX-License-Identifier: GPL-2.0-or-later
"""savail probe on each layout of cgroups, as a folder of files. In MB."""

import shutil

import pytest

from support import nodes
from support.probing import HARDWARE, findings, meminfo, probe, refusal

MB = 1 << 20
SCOPE = "system.slice/slurmstepd.scope"


@pytest.fixture
def cluster(shared):
    """n1 is busy. A probe with `cluster.conf` looks in `cluster.mount`."""
    cluster = shared([nodes("n1", 60000)])
    cluster.wait_for(cluster.start("-n1 --mem=30000",
                                   "echo up; exec sleep 3600").output)
    copy = cluster.folder / "copy"
    cluster.mount = copy / "c[g]"  # which is no pattern
    cluster.mount.mkdir(parents=True)
    shutil.copy(cluster.folder / "slurm.conf", copy)
    (copy / "cgroup.conf").write_text(f"cgroupmountpoint={cluster.mount} #\n")
    cluster.conf = {"SLURM_CONF": str(copy / "slurm.conf")}
    yield cluster
    shutil.rmtree(copy)


def lay_out(cluster, path, anon=0, shmem=0, live=True):
    """Also with 5000 of page cache, 300 of it locked, and 700 of dentries."""
    if path.split("/")[0] == "memory":
        stat = {"rss": 0, "shmem": 0, "inactive_anon": 0,  # less its children
                "total_cache": 5000 + shmem, "total_rss": anon,
                "total_shmem": shmem, "total_inactive_anon": shmem,
                "total_active_anon": anon, "total_inactive_file": 4000,
                "total_active_file": 700, "total_unevictable": 300}
        files = {"memory.kmem.usage_in_bytes": 750 * MB, "cgroup.procs": "",
                 "step_0/task_0/cgroup.procs": "7\n" if live else "",
                 "memory.limit_in_bytes": 9223372036854771712}
    else:
        stat = {"anon": anon, "file": 5000 + shmem, "kernel": 750,
                "pagetables": 50, "shmem": shmem, "inactive_anon": shmem,
                "active_anon": anon, "inactive_file": 4000, "active_file": 700,
                "unevictable": 300, "slab_reclaimable": 700}
        files = {"memory.current": (anon + shmem + 5750) * MB,
                 "cgroup.events": f"populated {live:d}\nfrozen 0\n",
                 "memory.max": "max\n"}
    files["memory.stat"] = "".join(f"{key} {mb * MB}\n"
                                   for key, mb in stat.items())
    for name, text in files.items():
        file = cluster.mount / path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(str(text))


def measure(cluster, available, **more):
    return probe(cluster, meminfo(cluster, MemTotal=64000, MemFree=500,
                                  MemAvailable=available, SUnreclaim=50,
                                  **more), env=cluster.conf)


@pytest.mark.parametrize("root, job", [
    ("memory/slurm", "uid_1000/job_{}"),
    ("memory/slurm_n1", "uid_0/job_{}"),
    (SCOPE, "job_{}"),
    ("system.slice/n1_slurmstepd.scope", "job_{}"),
    ("hpc.slice/slurmstepd.scope", "s5K1KKYAYG5D0{}")])
def test_only_what_this_nodes_jobs_cannot_give_back_counts(cluster, root, job):
    lay_out(cluster, root, anon=30000, shmem=13000)
    lay_out(cluster, f"{root}/{job.format(1)}", anon=9000, shmem=3000)
    lay_out(cluster, f"{root}/{job.format(2)}", anon=7300)
    lay_out(cluster, f"{root}/{job.format(3)}", shmem=10000, live=False)
    for other in (f"{root}/system", f"{root}/slurmd",
                  "memory/slurm_n11", "memory/slurm_n11/uid_0/job_4",
                  "system.slice/n11_slurmstepd.scope",
                  "system.slice/n11_slurmstepd.scope/job_4"):
        lay_out(cluster, other, anon=1000)

    report = measure(cluster, 34000)
    assert report["cgroup_version"] == (1 if "uid" in job else 2)
    assert (report["jobs_mb"], report["lost_mb"]) == (20000, 0)
    assert findings(report) == []

    report = measure(cluster, 20000, Shmem=13000, AnonPages=20300,
                     Hugetlb=2048)
    assert (report["jobs_mb"], report["lost_mb"]) == (20000, 20000)
    assert report["outside_jobs"] == {
        "tmpfs_mb": 10000, "huge_pages_mb": 2048, "slab_mb": 50,
        "processes_mb": 4000, "other_mb": 7902}
    assert report["findings"][0]["message"] == (
        "Jobs use 20000 MB, yet only 20000 MB are available of the 60000 MB "
        "that Slurm gives out: 20000 MB are lost. Outside jobs, tmpfs and "
        "shared memory hold 10000 MB, huge pages 2048 MB, the kernel's slab "
        "50 MB and other processes 4000 MB.")
    assert "ZFS" in measure(cluster, 20000)["findings"][0]["message"]


def test_a_job_that_outgrows_its_statistics_is_no_loss(cluster):
    job = "memory/slurm/uid_0/job_1"
    lay_out(cluster, "memory/slurm")
    lay_out(cluster, job)
    (cluster.mount / job / "memory.usage_in_bytes").write_text(f"{25400 * MB}")
    report = measure(cluster, 40000)
    assert (report["jobs_mb"], report["lost_mb"]) == (20000, 0)


def test_jobs_outside_the_memory_controller_are_not_judged(cluster):
    lay_out(cluster, SCOPE)
    lay_out(cluster, f"{SCOPE}/job_1")
    (cluster.mount / SCOPE / "job_1/memory.stat").unlink()
    report = measure(cluster, 20000)
    assert (report["jobs_mb"], report["lost_mb"]) == (None, None)
    option = meminfo(cluster, MemTotal=64000, MemFree=1, MemAvailable=1)
    assert "no memory cgroup" in cluster.run(
        f"savail probe {option}", env=cluster.conf | HARDWARE).stdout


@pytest.mark.parametrize("top, root, job, limit", [
    ("memory", "slurm", "uid_0/job_1", "memory.limit_in_bytes"),
    (".", SCOPE, "job_1", "memory.max")])
def test_a_container_has_only_its_limit(cluster, top, root, job, limit):
    lay_out(cluster, f"{top}/{root}/{job}", anon=650)
    lay_out(cluster, f"{top}/{root}", anon=650)
    lay_out(cluster, top, anon=650, shmem=15000)
    assert measure(cluster, 60000)["container_limit_mb"] is None

    (cluster.mount / top / limit).write_text(f"{62000 * MB}\n")
    report = measure(cluster, 63000)
    assert (report["container_limit_mb"], report["lost_mb"]) == (62000, 13000)
    assert report["outside_jobs"]["tmpfs_mb"] == 15000

    (cluster.mount / top / limit).write_text(f"{20000 * MB}\n")
    report = measure(cluster, 63000)
    assert findings(report) == ["container-limit"]
    assert report["node_line"].endswith("RealMemory=19000")


def test_a_bad_cgroup_conf_is_named(cluster):
    (cluster.mount.parent / "cgroup.conf").write_text("Mountpoint=/x\n")
    assert "cgroup.conf" in refusal(cluster, "savail probe", env=cluster.conf)


def test_slurmd_as_the_first_process_of_a_container(cluster):
    top = "machine.slice/box.scope"
    for path in top, f"{top}/{SCOPE}", f"{top}/{SCOPE}/job_1":
        lay_out(cluster, path, anon=9000)
    (cluster.mount / top / "memory.max").write_text(f"{50000 * MB}\n")
    own = cluster.write("init.cgroup", f"0::/{top}/{SCOPE}/slurmd\n")
    cluster.run(f"mount --bind {own} /proc/1/cgroup")
    try:
        report = measure(cluster, 34000)
    finally:
        cluster.run("umount /proc/1/cgroup")
    assert (report["container_limit_mb"], report["jobs_mb"]) == (50000, 9350)
