# SPDX-License-Identifier: GPL-2.0-or-later
"""No job is lost or resized on the way to cons_avail and back."""

import re
import subprocess
import sys
from functools import partial

import pytest

from harness import Site, versions
from support import ONE, X, assert_alloc_agrees, nodes
from support.manual import follow, running_plugin

SITE = Site.load()
# Then every process loads the plugin.
OWN_ID = versions.state_names_plugin(SITE.version)

SMALL = f"-n1 {X} --mem-per-cpu=100"
TASK_SIZED = f"-n2 {X} --mem-per-cpu=1200"
CAPPED = f"-N1 {X} --mem-per-cpu=400"
SHARE_ENVIRONMENT = """
export -p >$SLURM_JOB_ID.new && mv $SLURM_JOB_ID.new $SLURM_JOB_ID.env
exec sleep 3600"""


def start(cluster, options):
    """Start a job that `assert_starts_steps` can act for."""
    job = cluster.start(options, SHARE_ENVIRONMENT)
    cluster.wait_for((cluster.work / f"{job.id}.env").exists, "the script")
    return job


def assert_starts_steps(*jobs):
    """A plain srun works, as if it were the next line of each job's script."""
    steps = [job.cluster.spawn(
        ["bash", "-c", f". ./{job.id}.env; srun printenv SLURM_JOBID"])
        for job in jobs]
    for job, step in zip(jobs, steps):
        assert step.wait() == 0, step.stderr
        assert set(step.stdout.split()) == {job.id}


def snapshot(cluster):
    """Every job's state, and what each job and node holds."""
    queue = cluster.run("squeue -a -r -h -o '%i %T %N %C'").stdout
    shares = re.findall(r"^\s*Nodes=.*", cluster.run(
        "scontrol -d show jobs").stdout, re.MULTILINE)
    return sorted(queue.splitlines()), sorted(shares), cluster.alloc_mem()


def wait_until_saved(cluster):
    marker = cluster.submit("--hold --job-name=saved-by-now")
    state = cluster.folder / "state" / "job_state"
    cluster.wait_for(lambda: b"saved-by-now" in state.read_bytes()
                     if state.exists() else False, "the state to be saved")
    return marker


def test_there_and_back_with_every_kind_of_job(private):
    cluster = private([nodes("n[1-5]")], select="cons_tres", backup=True)
    old = start(cluster, f"-w n1 {SMALL}")
    suspended = start(cluster, f"-w n2 {SMALL}")
    suspended.control("suspend")
    array = cluster.submit("-w n3 --array=1-3 --mem=1200")
    tasks = [cluster.job(f"{array.id}_{index}") for index in (1, 2, 3)]
    cluster.wait_for(lambda: cluster.alloc_mem().get("n3") == 2400)
    pending = cluster.submit(f"-w n1 {SMALL}")
    held = cluster.submit(f"--hold -w n2 {SMALL}")
    before = snapshot(cluster)
    assert before[2] == {"n1": 1600, "n2": 1600, "n3": 2400}

    cluster.restart(select="cons_avail", everything=True)
    assert snapshot(cluster) == before
    running = [old, start(cluster, f"-w n4 {TASK_SIZED}"),
               start(cluster, f"-w n5 {CAPPED}")]
    assert [job.memory() for job in running] == [[1600], [2400], [2800]]
    marker = wait_until_saved(cluster)
    before = snapshot(cluster)

    def take_over():
        cluster.start_backup()
        cluster.fail_over()

    for event in (partial(cluster.restart, kill=True), cluster.reconfigure,
                  take_over, partial(cluster.restart, select="cons_tres",
                                     everything=True)):
        event()
        assert snapshot(cluster) == before
        assert_starts_steps(*running)

    assert running_plugin(cluster) == "cons_tres"
    suspended.control("resume")
    assert_starts_steps(suspended)
    cluster.run(["scancel", *(job.id for job in (*running, suspended, marker,
                                                 *tasks[:2]))])
    held.control("release")
    late = [job.wait("RUNNING") for job in (pending, held, tasks[2])]
    assert [job.memory() for job in late] == [[1600], [1600], [1200]]
    cluster.wait_for(lambda: len(snapshot(cluster)[0]) == len(late))
    assert_alloc_agrees(*late)
    cluster.cancel_all()
    assert cluster.alloc_mem() == {}
    assert not re.search("overallocated|under-?allocated", cluster.log())


def move_to_include_files(cluster, *keys):
    conf = cluster.folder / "slurm.conf"
    text = conf.read_text()
    for key in keys:
        [line] = re.findall(rf"^{key}=.*", text, re.MULTILINE)
        path = cluster.write(f"conf.d/{key}.conf", f"{line}\n")
        text = text.replace(line, f"Include {path}")
    conf.write_text(text)
    cluster.run("scontrol reconfigure")


def test_the_manual_from_observing_to_removing(private):
    cluster = private([nodes("n[1-5]")], [
        "PartitionName=debug Nodes=ALL Default=YES",
        "PartitionName=main Nodes=ALL"], select="cons_tres")
    move_to_include_files(cluster, "SelectType", "SchedulerParameters")
    follow(cluster, "Install")
    jobs = [start(cluster, SMALL)]

    follow(cluster, "Observe first")
    jobs.append(start(cluster, SMALL))
    assert (f"cons_avail_observe: JobId={jobs[1].id} memory: would hold 100 MB"
            " instead of 1600 MB" in cluster.log())

    follow(cluster, "Switch")
    jobs += [start(cluster, SMALL), start(cluster, f"-p main {SMALL}")]
    too_large = cluster.submit(f"--hold -n1 {X} --mem-per-cpu=2500")

    follow(cluster, "Go back")
    cluster.plugin_file.unlink()
    cluster.cli_filter_file.unlink()
    too_large.control("release")
    assert too_large.left_waiting()
    too_large.update("MinMemoryNode=2500")
    too_large.control("release")
    assert_starts_steps(*jobs)
    jobs.append(too_large.wait("RUNNING"))
    assert [job.memory() for job in jobs] == [
        [1600], [1600], [100], [1600], [2500]]
    assert_alloc_agrees(*jobs)


@pytest.mark.parametrize("kill", [False, True])
def test_cons_tres_opens_the_state_without_the_file(private, kill):
    cluster = private(ONE)
    job = start(cluster, TASK_SIZED)
    step = cluster.spawn(f"srun --jobid={job.id} --overlap -n1 sleep 3600")
    cluster.wait_for(lambda: f"{job.id}.0" in cluster.run("squeue -s").stdout)
    wait_until_saved(cluster)
    before = snapshot(cluster)
    cluster.stop(kill=kill)
    cluster.plugin_file.unlink()
    cluster.cli_filter_file.unlink()
    cluster.configure(select="cons_tres")
    cluster.stop_all("slurmd")
    cluster.start_nodes()

    cluster.start_controller()
    cluster.wait_for_nodes()
    assert snapshot(cluster) == before
    assert f"{job.id}.0" in cluster.run("squeue -s").stdout
    assert step.returncode is None


def test_which_hosts_need_the_file(private):
    cluster = private(ONE)
    conf = (cluster.folder / "slurm.conf").read_text()
    bare = {"SLURM_CONF": str(cluster.write(
        "bare.conf", conf.replace(f"{cluster.plugin_file.parent}:", "")
        .replace("CliFilterPlugins", "#")))}
    sinfo = cluster.run("sinfo", env=bare, check=False)
    assert bool(sinfo.returncode) == OWN_ID
    if not OWN_ID:
        cluster.stop_all("slurmd")
        cluster.start_daemon("slurmd n1", "slurmd -D -N n1", bare)
        srun = cluster.run(f"srun {TASK_SIZED} echo ran", env=bare)
        assert srun.stdout.split() == ["ran", "ran"]


def test_the_plugin_id_never_changes():
    """The jobs that version 0.1 saved could no longer be read."""
    def objdump(*options):
        return subprocess.check_output(["objdump", *options, SITE.plugin],
                                       text=True)

    address = int(re.search(r"^(\w+) .* plugin_id$", objdump("-T"),
                            re.MULTILINE)[1], 16)
    dump = objdump("-s", "-j.rodata", f"--start-address={address}",
                   f"--stop-address={address + 4}")
    value = bytes.fromhex(dump.splitlines()[-1].split()[1])
    assert int.from_bytes(value, sys.byteorder) == (1109 if OWN_ID else 109)
