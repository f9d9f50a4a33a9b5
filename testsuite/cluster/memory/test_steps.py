# SPDX-License-Identifier: GPL-2.0-or-later
"""What the kernel allows the steps of a job, with real memory cgroups."""

import pytest

from harness import parse
from harness.cgroups import PRINT_LIMIT
from support import REFUSED, TWO, X, nodes, numbers, table, unless_refused

FILES = {
    "work/limit": f"#!/bin/sh\n{PRINT_LIMIT}\n",
    "work/where": "#!/bin/sh\n"
                  "echo $SLURMD_NODENAME $SLURM_CPUS_ON_NODE $(./limit)\n",
    # Ends only if the other of two steps runs at the same time.
    "work/meet": "#!/bin/sh\ntouch $SLURM_JOB_ID.$1\n"
                 "until [ -e $SLURM_JOB_ID.$2 ]; do sleep 0.05; done\n"
                 "./limit\n",
}
THREADS = [nodes("n1", 2800, 8, "ThreadsPerCore=2")]
MIXED = [nodes("a", 1280, 32), nodes("b", 1920, 48)]
TWO_TASKS = f"-n2 {X} --mem-per-cpu=1200"


@pytest.fixture
def confined(shared):
    return lambda nodes=TWO, select="cons_avail", **more: shared(
        nodes, select=select, cgroups=True, files=FILES, **more)


@table("options, step, limits", [
    (TWO_TASKS, "./limit", [2400]),
    (f"-n1 {X} --mem-per-cpu=100", "./limit; srun ./limit", [100, 100]),
    (TWO_TASKS, "srun ./limit", [2400, 2400]),
    (TWO_TASKS, "srun -n1 ./limit", [2400]),
    (TWO_TASKS, "srun --mem=0 ./limit", [2400, 2400]),
    (TWO_TASKS, "srun --exact -n1 ./meet a b & "
                "srun --exact -n1 ./meet b a; wait", [1200, 1200]),
    (f"-N2 -n3 {X} --mem-per-cpu=1000", "srun ./limit", [1000, 2000, 2000]),
    (f"-N1 {X} --mem-per-cpu=1000", "./limit; srun -n1 ./limit", [2800] * 2),
])
def test_limits_in_a_batch_job(confined, options, step, limits):
    output = confined().submit(options, step).finish()
    assert sorted(numbers(output)) == limits


def test_a_job_sees_only_its_own_per_cpu_memory(confined):
    output = confined().submit(
        TWO_TASKS, "{ env; srun -n1 env; } | grep ^SLURM_MEM_PER").finish()
    assert output.split() == ["SLURM_MEM_PER_CPU=1200"] * 2


@table("options, cons_tres, cons_avail", [
    (f"-n1 {X} --mem-per-cpu=2500", REFUSED, {2500}),
    (f"-n1 {X} --mem-per-cpu=100", {100}, {100}),
    (TWO_TASKS, REFUSED, {2400}),
    (f"-N2 -n3 {X} --mem-per-cpu=1000", REFUSED, {2000, 1000}),
    (f"{X} --mem-per-cpu=2500", REFUSED, {2800}),
    (f"-c2 {X} --mem-per-cpu=1200", REFUSED, {2800}),
])
def test_limits_of_a_direct_srun(confined, select, expect, options, cons_tres,
                                 cons_avail):
    cluster = confined(select=select)

    def limits(options):
        return set(numbers(cluster.request(f"srun {options} ./limit").stdout))

    assert unless_refused(limits, options) == expect(cons_tres, cons_avail)


@table("command, limits", [
    (f"salloc {TWO_TASKS} srun ./limit", [2400, 2400]),
    (f"salloc -N1 {X} --mem-per-cpu=1000 srun -n1 ./limit", [2800]),
    (f"srun -n1 {X} --mem-per-cpu=2500 : -n1 {X} --mem-per-cpu=700 ./limit",
     [700, 2500]),
])
def test_limits_for_an_ordinary_user(confined, command, limits):
    output = confined().run(command, user="nobody").stdout
    assert sorted(numbers(output)) == limits


@table("command, limits", [
    (f"srun -n1 {X} --mem-per-cpu=2500 ./limit", [2800]),
    (f"srun -n1 {X} --mem-per-cpu=100 ./limit", [200]),
    ("srun -n1 --mem-per-cpu=100 ./limit", [200]),
    (f"salloc -n1 {X} --mem-per-cpu=2500 srun ./limit", [2800]),
    (f"srun -n1 -c2 {X} --mem-per-cpu=1200 ./limit", [2400]),
    (f"srun --threads-per-core=1 {TWO_TASKS} ./limit", [2400, 2400]),
])
def test_limits_with_hyperthreads(confined, command, limits):
    assert numbers(confined(THREADS).run(command).stdout) == limits


@pytest.mark.parametrize("touched, cons_tres, cons_avail", [
    (200, "lives", "lives"),
    (500, "lives", "killed"),
])
def test_the_kernel_enforces_the_limit(confined, select, expect, touched,
                                       cons_tres, cons_avail):
    cluster = confined([nodes("n1", 4800)], select)
    job = cluster.submit(
        f"-n1 {X} --mem-per-cpu=300",
        f"dd if=/dev/zero of=/dev/null bs={touched}M count=1; echo status=$?")
    status = parse.fields(
        job.wait("COMPLETED", "OUT_OF_MEMORY").output())["status"]
    outcome = {"0": "lives", "137": "killed"}[status]
    assert outcome == expect(cons_tres, cons_avail)


@pytest.mark.parametrize("options, places", [
    (f"-N2 --ntasks-per-node=1 {X} --mem=0", ["a 32 1280", "b 48 1920"]),
    ("-N2 --mem=0", ["a 1 1280", "b 1 1920"]),
])
def test_all_memory_means_each_nodes_own(confined, select, options, places):
    output = confined(MIXED, select).submit(options, "srun ./where").finish()
    assert sorted(output.splitlines()) == places


@table("options, held", [
    (f"-N2 -n3 {X} --mem-per-cpu=1000", {"n1": 2000, "n2": 1000}),
    (f"-N1 -w n2 {X} --mem-per-cpu=1000", {"n2": 2800}),
])
def test_every_record_agrees_with_the_kernel(confined, options, held):
    cluster = confined(accounting=True)
    job = cluster.start(options)
    step = cluster.run(f"srun --jobid={job.id} -N{len(held)} --mem=0 ./where")
    assert {node: int(limit) for node, _, limit in
            map(str.split, step.stdout.splitlines())} == held
    assert job.held() == cluster.alloc_mem() == held
    assert parse.tres_memory(job.allocated_tres()) == sum(held.values())

    job.cancel()
    assert cluster.alloc_mem() == {}
    sacct = f"sacct -XnP --noconvert -j {job.id} -o State,AllocTRES"
    cluster.wait_for(lambda: "CANCELLED" in cluster.run(sacct).stdout, sacct)
    assert parse.tres_memory(cluster.run(sacct).stdout) == sum(held.values())
