# SPDX-License-Identifier: GPL-2.0-or-later
"""A job's environment describes that job, and no step obeys another's."""

import pytest

from harness import Site, cgroups, versions
from support import X, nodes, numbers, table

HELD = "printenv CONS_AVAIL_MEM_PER_NODE"
FILES = {"work/rss": "#!/bin/bash\necho $(($(ulimit -m) / 1024))\n"}
ALL_OF_N2 = f"-w n2 -N1 {X} --mem-per-cpu=1000"  # no node has 16 times that


@pytest.fixture
def make(shared):
    return lambda cli_filter=False: shared(
        [nodes("big", 8000, extra="Gres=gpu:1 Weight=9"), nodes("n[1-4]")],
        gres=["NodeName=big Name=gpu File=gpu0"], files=FILES,
        cli_filter=cli_filter)


def from_a_job(cluster, parent, command):
    """What the command prints, run by a batch job on the big node."""
    return cluster.submit(f"-w big -n1 -e %j.err {parent}", command).finish()


def by_sbatch(options, script):
    return (f"sbatch -o child.$SLURM_JOB_ID -Q --wait {options} "
            f"--wrap '{script}' && cat child.$SLURM_JOB_ID")


def by_salloc(options, script):
    return f"salloc -Q {options} sh -c '{script}'"


@pytest.mark.quick
@table("options, expected", [
    (f"-w n1,n2 -n3 {X} --mem-per-cpu=1000", "2000,1000"),
    (f"-w n[1-4] -n5 {X} --mem-per-cpu=1000", "2000,1000(x3)"),
    (ALL_OF_N2, "2800"),
    ("-w big,n1 --mem=0", "8000,2800"),
    ("-w n1 -n2 --mem-per-cpu=300", "600"),
    ("-w n1,n2 --mem=50", "50(x2)"),
    ("--gres=gpu:1 --mem-per-gpu=700", "700"),
])
def test_a_job_reads_what_it_holds(make, options, expected):
    cluster = make()
    outputs = [
        cluster.submit(options, f"{HELD}; srun {HELD}").finish(),
        cluster.run(f"salloc {options} {HELD}").stdout,
        cluster.run(f"srun {options} {HELD}").stdout]
    assert [set(output.split()) for output in outputs] == [{expected}] * 3


@pytest.mark.parametrize("submit", [by_sbatch, by_salloc])
@pytest.mark.parametrize("parent, child, cli_filter", [
    ("--mem-per-cpu=4000", ALL_OF_N2, False),
    ("--mem-per-cpu=100", ALL_OF_N2, False),
    ("--mem-per-cpu=100", ALL_OF_N2, True),
    ("--mem-per-cpu=100", f"-w n2 {X} --mem=0", False),
    ("--mem=100", ALL_OF_N2, False),
    ("--gres=gpu:1 --mem-per-gpu=100", ALL_OF_N2, False),
])
def test_a_child_has_its_own_memory(make, cli_filter, submit, child, parent):
    output = from_a_job(make(cli_filter), parent, submit(
        child, f"{HELD}; srun -n1 --gres=none ./rss; "
        "srun -n1 -c4 --gres=none ./rss"))
    assert numbers(output) == [2800] * 3


def test_a_job_that_inherits_nothing_is_given_no_figure(make):
    assert make().submit(ALL_OF_N2, "env | grep -c ^SLURM_MEM_PER_ || true"
                         ).finish() == "0\n"


@pytest.mark.parametrize("submit", [by_sbatch, by_salloc])
def test_the_filter_lets_a_child_name_another_unit(make, submit):
    assert numbers(from_a_job(make(True), "--mem-per-cpu=200", submit(
        "-w n2 --mem=500", "srun ./rss"))) == [500]


def test_a_srun_that_leaves_its_parent(make):
    assert numbers(from_a_job(
        make(True), "--mem-per-cpu=100",
        "unset ${!SLURM_J*} SLURM_NODELIST; "
        f"srun {ALL_OF_N2} -n1 sh -c '{HELD}; ./rss'")) == [1000, 1000]


def test_a_step_in_another_job(make):
    cluster = make(True)
    other = cluster.allocate("-w n1 --mem=700")
    assert numbers(from_a_job(cluster, "--mem=100",
                              f"srun --jobid={other.id} {HELD}")) == [700]


@table("option, mb", [("", 700), ("--mem=300", 300)])
def test_a_step_in_another_job_has_that_jobs_figure(make, option, mb):
    cluster = make(True)
    other = cluster.allocate("-w n1 --mem=700")
    assert numbers(from_a_job(
        cluster, "--mem=1200",
        f"srun -I5 --jobid={other.id} {option} ./rss")) == [mb]


def test_no_task_reads_the_memory_of_another_component(make):
    cluster = make(True)
    show = "sh -c 'echo ${CONS_AVAIL_MEM_PER_NODE:-0}'"
    parts = "-w n1 --mem=100", "-w n2 --mem=200"
    assert numbers(cluster.submit(" : ".join(parts), f"""
        {HELD}; srun {HELD}; srun --het-group=1 {HELD}
        srun --het-group=0,1 {show}; srun {show} : {show}""").finish()) == [
        100, 100, 200, 0, 0, 0, 0]
    assert numbers(cluster.run(
        f"srun {parts[0]} {show} : {parts[1]} {show}").stdout) == [0, 0]


def test_the_variable_reaches_tasks_whatever_is_exported(make):
    cluster = make(True)
    srun = cluster.site.bindir / "srun"
    output = cluster.submit(
        "--export=NONE -w n1 --mem=300 -e %j.err",
        f"{HELD}; {srun} /usr/bin/{HELD}; {srun} --export=A=1 /usr/bin/{HELD};"
        f"export B=2; {srun} /usr/bin/printenv B || true").finish()
    assert numbers(output) == [300] * 3


@pytest.mark.parametrize("command", ["sbatch", "salloc"])
@pytest.mark.parametrize("first, mb, second, cli_filter", [
    ("--mem-per-cpu=4000", 4000, ALL_OF_N2, False),
    ("--mem-per-cpu=100", 100, ALL_OF_N2, False),
    ("--mem-per-cpu=100", 100, ALL_OF_N2, True),
    ("--mem=100", 100, "-w n2 --mem=0", False),
])
def test_each_component_has_its_own(make, command, first, mb, second,
                                    cli_filter):
    cluster, options = make(cli_filter), f"-w big -n1 {first} : {second}"
    script = (f"{HELD}_HET_GROUP_0; {HELD}_HET_GROUP_1; "
              "srun --het-group=0 ./rss; srun --het-group=1 -n1 ./rss")
    output = cluster.submit(options, script).finish() if command == "sbatch" \
        else cluster.run(f"salloc {options} sh -c '{script}'").stdout
    assert numbers(output) == [mb, 2800] * 2


def test_the_components_of_a_direct_srun(make):
    srun = make().run(f"srun -w n1 --mem=100 : -w n2 --mem=200 "
                      f"{HELD}_HET_GROUP_1")
    assert numbers(srun.stdout) == [200, 200]


def test_each_run_and_each_array_task_has_its_own(make):
    cluster = make()
    job = cluster.start("-w n1 --mem=100 --open-mode=append -e %j.err",
                        f"{HELD}; exec sleep 3600")
    cluster.wait_for(job.output, "the first run")
    job.control("requeue")
    job.wait("PENDING").update("MinMemoryNode=200")
    job.make_eligible()
    cluster.wait_for(lambda: len(numbers(job.output())) == 2, "the second run")
    assert numbers(job.output()) == [100, 200]
    job.cancel()

    array = cluster.submit("-a 1-2 -x n[2-4] --mem=0",
                           f"{HELD}; until [ -e $SLURM_ARRAY_JOB_ID.go ]; "
                           "do sleep 0.1; done")
    tasks = [cluster.job(f"{array.id}_{task}") for task in (1, 2)]
    for task in tasks:
        task.wait("RUNNING")
    (cluster.work / f"{array.id}.go").touch()
    assert sorted(int(task.finish()) for task in tasks) == [2800, 8000]


def test_an_ended_job_keeps_nothing_for_cons_tres(private):
    cluster = private([nodes("n1")])
    job = cluster.start("--mem=100 --open-mode=append -e %j.err",
                        f"{HELD} || echo 0; exec sleep 3600")
    cluster.wait_for(job.output, "the first run")
    job.control("requeuehold")
    job.wait("PENDING")
    cluster.restart(select="cons_tres", everything=True)
    job.control("release")
    job.make_eligible()
    cluster.wait_for(lambda: len(numbers(job.output())) == 2, "the second run")
    assert numbers(job.output()) == [100, 0]


def test_a_direct_srun_keeps_its_figure_for_its_tasks(shared):
    cluster = shared([nodes("n1", 2800, 8, "ThreadsPerCore=2")], files=FILES)
    srun = cluster.run(f"srun -n1 {X} --mem-per-cpu=100 "
                       "sh -c './rss; echo $SLURM_MEM_PER_CPU'")
    assert numbers(srun.stdout) == [200, 100]


if versions.resizes_memory(Site.load().version):
    def test_a_job_with_a_cleared_figure_shrinks_by_itself(private):
        cluster = private([nodes("n1")], cgroups=True, settings={
            "JobAcctGatherType": "jobacct_gather/cgroup",
            "SlurmctldParameters": "enable_stepmgr", "PrologFlags": "Contain"})
        job = cluster.start(f"-N1 {X} --mem-per-cpu=1000 --mem-update=50@1",
                            "srun -n1 sleep 3600")
        # Only with a figure per CPU does Slurm start from what the job holds.
        assert (job.memory(), job["MinMemoryCPU"]) == ([2800], "0")
        if cgroups.IS_V2:  # under v1, Slurm cannot measure a whole job
            cluster.wait_for(lambda: job.memory() < [2800], "it to shrink",
                             200)
