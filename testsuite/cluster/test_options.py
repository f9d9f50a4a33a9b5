# SPDX-License-Identifier: GPL-2.0-or-later
"""The plugin's options, and what it tells the administrator."""

import re

import pytest

from support import ONE, REFUSED, TWO, X, holds, table

POLICIES = ["requested", "strict", "capped"]
SMALL_JOB = f"-n1 {X} --mem-per-cpu=100"


def policy(name):
    return {"SchedulerParameters": f"cons_avail_memory={name}"}


@pytest.mark.quick
@table("options, cons_tres, requested, strict, capped", [
    (SMALL_JOB, [1600], [100], [100], [1600]),
    (f"-n1 {X} --mem-per-cpu=2500", REFUSED, [2500], [2500], [2800]),
    (f"-N1 {X} --mem-per-cpu=100", [1600], [1600], [100], [1600]),
    (f"-N1 -c4 {X} --mem-per-cpu=100", [1600], [1600], [400], [1600]),
    (f"-N2 {X} --mem-per-cpu=1000",
     REFUSED, [2800] * 2, [1000] * 2, [2800] * 2),
    (f"-n2 {X}", [2400], [2400], [300], [2400]),
    (f"-n4 {X} --mem-per-cpu=1200",
     REFUSED, [2400] * 2, [2400] * 2, [2800] * 2),
    (f"-N1 -n3 {X} --mem-per-cpu=1000", REFUSED, REFUSED, REFUSED, REFUSED),
    (f"-n1 {X} --mem=500", [500], [500], [500], [500]),
    ("-n2 --mem-per-cpu=100", [200], [200], [200], [200]),
])
def test_policies(shared, options, cons_tres, requested, strict, capped):
    default = {"DefMemPerCPU": 150}
    clusters = [shared(TWO, select="cons_tres", settings=default)]
    clusters += [shared(TWO, settings=default | policy(name))
                 for name in POLICIES]
    assert [holds(cluster.allocate, options) for cluster in clusters] == [
        cons_tres, requested, strict, capped]


def test_reconfigure_changes_the_policy_for_new_jobs(private):
    cluster = private(TWO, settings=policy("capped"))
    before = cluster.allocate(SMALL_JOB)
    cluster.reconfigure({"SchedulerParameters": None})
    after = cluster.allocate(SMALL_JOB)
    assert (before.memory(), after.memory()) == ([1600], [100])


@pytest.mark.parametrize("token", [
    "cons_avail_memory=plenty", "cons_avail_memory=capped2",
    "cons_avail_memory=", "cons_avail_memroy=capped", "cons_avail_%s%n"])
def test_a_bad_option_is_explained_and_ignored(private, token):
    cluster = private(ONE, settings={"SchedulerParameters": token})
    errors = "\n".join(re.findall(f"error: .*{re.escape(token)}.*",
                                  cluster.log()))
    assert "cons_avail_memory=requested" in errors
    assert all(name in errors for name in POLICIES)
    assert holds(cluster.allocate, SMALL_JOB) == [100]


def test_a_missing_cons_tres_is_explained(private):
    cluster = private(ONE)
    cluster.stop(everything=True)
    folder = cluster.plugin_file.parent
    for plugin in cluster.site.slurm_plugin_dir.glob("*.so"):
        if not plugin.name.startswith("select_cons_"):
            (folder / plugin.name).symlink_to(plugin)
    cluster.configure({"PluginDir": folder})
    assert any("select_cons_tres.so" in line and "PluginDir" in line
               for line in cluster.failed_start().splitlines())


@table("flags, options, lines", [
    ("SelectType", f"-N2 -n3 {X} --mem-per-cpu=1000", 1),
    ("SelectType", f"-N1 {X} --mem-per-cpu=1000", 1),
    ("SelectType", f"-n1 {X} --mem=500", 0),
    (None, SMALL_JOB, 0),
])
def test_debug_flag_explains_each_sized_start(shared, flags, options, lines):
    cluster = shared(TWO, settings={"DebugFlags": flags})
    job = cluster.start(options)
    assert len(re.findall(rf"JobId={job.id}\S* holds .* MB",
                          cluster.log())) == lines


@pytest.mark.parametrize("user", [None, "nobody"])
def test_clients_work_in_silence(shared, select, user):
    """Up to 24.11 they load the plugin even if it is not configured."""
    cluster = shared(TWO, select=select)
    job = cluster.allocate(SMALL_JOB)
    for command, shows in [
            ("sinfo -N -O NodeList,AllocMem", str(job.memory()[0])),
            ("squeue -o %T", "RUNNING"),
            ("scontrol show nodes", f"AllocMem={job.memory()[0]}"),
            (f"scontrol -d show job {job.id}", "CPU_IDs=0-15"),
            ("scontrol show partitions", "PartitionName=main"),
            ("sdiag", "Jobs submitted"),
            ("srun --mem=100 echo hello", "hello"),
            ("sbatch --hold --wrap true", "Submitted")]:
        result = cluster.run(command, user=user)
        assert shows in result.stdout, command
        assert "select/" not in result.stdout, command
        assert result.stderr == "", command


def test_the_controller_logs_its_version_mode_and_policies(private):
    def lines():
        return re.findall(r"version \d+\.\d+\.\d+ is (.*)", cluster.log())

    cluster = private(ONE)
    cluster.run("scontrol update PartitionName=main MaxTime=5")
    assert lines() == [
        "enforcing; memory policy requested; lost memory counts"]
    cluster.reconfigure({"SchedulerParameters": "cons_avail_observe,"
                         "cons_avail_memory=capped@main,"
                         "cons_avail_live_memory=off"})
    cluster.wait_for(lambda: len(lines()) > 1, "the second line")
    assert lines()[1:] == ["observing; memory policy requested, capped in "
                           "main; lost memory is ignored"]
