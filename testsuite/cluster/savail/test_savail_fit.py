# SPDX-License-Identifier: GPL-2.0-or-later
"""savail fit answers as sbatch and the controller would, and with figures."""

import json
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import pytest

from harness import Refused, Site, versions
from support import X, components, nodes, table
from support.probing import refusal
from support.readings import publish, reading
from tools import fits
from tools.fits import held

NODES = [nodes("n[1-2]", memory=16000, cores=8)]
PARTITIONS = ["PartitionName=main Nodes=ALL Default=YES",
              "PartitionName=short Nodes=ALL MaxTime=10",
              "PartitionName=lean Nodes=ALL MaxMemPerCPU=1000",
              "PartitionName=off Nodes=ALL State=DOWN"]


@pytest.fixture
def cluster(shared):
    return shared(NODES, PARTITIONS,
                  {"DefMemPerCPU": 100, "Licenses": "matlab:2"})


def fit(cluster, words, **how):
    process = cluster.run(f"savail fit --json {words}", check=False, **how)
    answer = json.loads(process.stdout)
    assert process.returncode == (
        2 if "error" in answer else answer["starts"] == "never")
    return answer


def wait_for_reason(job, *reasons):
    """Backfill makes no pass for a job that its partition bars."""
    job.cluster.wait_for(lambda: job["Reason"].startswith(reasons), reasons[0])


@table("options, words", [
    ("--mem=20000", "20000 MB on n1, which has 16000 MB at most"),
    ("-c9", "9 CPUs on n1, which has 8 at most"),
    ("-n4 --mem-per-cpu=9000", "4 tasks, and the nodes have room for 2"),
    ("-p lean --mem-per-cpu=9000", "MaxMemPerCPU adds CPUs for its memory"),
    ("-p lean --mem=9000", "9 CPUs on n1, which has 8 at most"),
    ("-L matlab:3", "3 of license matlab, and the cluster has 2"),
    ("--array=1-5000", "below MaxArraySize=1001"),
    ("-p nowhere", "Invalid partition name"),
    ("-C absent", 'too few nodes meet the constraint "absent"'),
])
def test_a_refusal_has_its_figures(cluster, options, words):
    process = cluster.run(f"savail fit {options}", check=False)
    assert process.returncode == 1
    assert process.stdout.startswith("The job would be refused: ")
    assert words in process.stdout.splitlines()[0]
    with pytest.raises(Refused):
        cluster.submit(options)


@table("options, total", [
    (f"-n3 {X} --mem-per-cpu=5000", 15000),
    ("--ntasks 3 --exclus --mem-per-c 5g", 15360),
    ("-N2 --mem=0", 32000),
    ("-N2 --ntasks-per-node=3", 600),
    ("-p lean -n2 --mem-per-cpu=2500", 5004),
])
def test_it_holds_what_was_foretold(cluster, options, total):
    answer = fit(cluster, options)
    assert (answer["starts"], answer["total_mb"]) == ("now", total)
    assert f"would hold {total} MB" in cluster.run(
        f"savail fit {options}").stdout
    assert not cluster.run("squeue -h").stdout
    assert cluster.start(options).held() == held(answer)


def test_accepted_is_not_the_same_as_can_run(cluster):
    answer = fit(cluster, "-p short -t 20")
    assert (answer["starts"], answer["accepted"]) == ("never", True)
    assert "MaxTime" in answer["summary"]
    wait_for_reason(cluster.submit("-p short -t 20"), "PartitionTimeLimit")
    assert fit(cluster, "-p short,main -t 20")["partition"] == "main"


@pytest.mark.parametrize("options", ["-N3", "-N3 --mem=20000",
                                     "-p short -t 20 --mem=20000"])
def test_acceptance_over_a_partitions_limit_is_sbatchs(cluster, options):
    answer = fit(cluster, options)
    sbatch = cluster.run(f"sbatch {options} --wrap=true", check=False)
    assert (answer["starts"], answer["accepted"]) == (
        "never", not sbatch.returncode)


def test_a_job_that_can_never_start_is_not_in_the_way(cluster):
    wait_for_reason(cluster.submit("-p short -n8 -t 600"),
                    "PartitionTimeLimit")
    assert fit(cluster, "-p short -t 5")["starts"] == "now"
    cluster.start("-p short -t 5")


def test_accounts_qos_and_arrays_are_weighed(private):
    cluster = private(
        NODES, [PARTITIONS[0], "PartitionName=vip Nodes=ALL AllowAccounts=vip",
                "PartitionName=calm Nodes=ALL DenyQos=few"],
        {"AccountingStorageEnforce": "limits", "DefMemPerCPU": 100},
        accounting=True, accounts=[
            "add qos few MaxSubmitJobsPerUser=4", "add account lab,vip",
            "add user daemon account=lab,vip qos=normal,few"])
    for barred, admitted, words in [
            ("-p vip -A lab", "-p vip -A vip", "AllowAccounts=vip"),
            ("-p calm -q few", "-p calm -q normal", "DenyQos=few")]:
        answer = fit(cluster, barred, user="daemon")
        assert answer["starts"] == "never" and words in answer["summary"]
        assert fit(cluster, admitted, user="daemon")["starts"] == "now"
        if answer["accepted"]:
            wait_for_reason(cluster.submit(barred, user="daemon"),
                            "Job's", "AccountNotAllowed", "QOSNotAllowed",
                            "PartitionConfig")
        cluster.cancel_all()
    answer = fit(cluster, "-q few --array=0,2-10:2%1", user="daemon")
    assert (answer["starts"], answer["accepted"]) == ("never", False)
    assert [(limit["limit"], limit["needed"])
            for limit in answer["limits"]] == [(4, 6)]


def test_a_protected_space_is_read_as_by_sbatch(cluster):
    script = cluster.write("space.sh", "#!/bin/sh\n#SBATCH -J my\\ job\n")
    sbatch = cluster.run(f"sbatch --test-only {script}", check=False)
    assert ("error" in fit(cluster, script)) == bool(sbatch.returncode)


@table("options, cause", [
    ("-L matlab", "licenses"),
    ("--hold", "held"), ("--begin=now+1hour", "begin-time"),
    ("-p off", "partition"), ("-w n1 --mem=9000", "memory-allocated"),
])
def test_a_job_that_would_wait_is_told_why(cluster, options, cause):
    cluster.start("-w n1 --mem=10000 -t 60 -L matlab:2")
    answer = fit(cluster, options)
    assert (answer["starts"], answer["cause"]) == ("later", cause)
    assert cluster.submit(options)["JobState"] == "PENDING"


def test_a_drained_node_only_delays(private):
    cluster = private(NODES)
    cluster.run("scontrol update NodeName=n2 State=DRAIN Reason=test")
    answer = fit(cluster, "-N2 --mem=100")
    assert (answer["starts"], answer["cause"]) == ("later", "node-state")
    assert answer["accepted"] and cluster.submit("-N2 --mem=100")


@pytest.mark.parametrize("options, env, total", [
    ("", {}, 600),
    ("", {"SBATCH_MEM_PER_CPU": "400"}, 800),
    ("--mem-per-cpu=500", {"SBATCH_MEM_PER_CPU": "400"}, 1000),
    ("", {"SBATCH_MEM_PER_NODE": "50"}, 600),
])
def test_precedence_is_that_of_sbatch(cluster, options, env, total):
    script = cluster.write("job.sh", "\n".join([
        "#!/bin/sh", "", "#SBATCH -J 'a # b' --mem-per-cpu=\"300\" # -n5",
        "#SBATCH\t-n 2", "sleep 600", "#SBATCH -n7", ""]))
    answer = fit(cluster, f"{options} {script} -n8", env=env)
    assert answer["total_mb"] == total
    assert answer["not_weighed"] == ["--job-name"]
    assert "line 6" in answer["notes"][0] and "-n8" in answer["notes"][1]
    job = cluster.job(cluster.run(f"sbatch --parsable {options} {script} -n8",
                                  env=env).stdout.strip())
    assert job.wait("RUNNING").held() == held(answer)


@table("cause, text", [
    ("DOS line ends", "#!/bin/sh\r\n#SBATCH -n2\r\n"),
    ("byte order mark", "\ufeff#!/bin/sh\n"),
    ("does not start with #!", "#SBATCH -n2\n"),
    ("line 2: a quote", "#!/bin/sh\n#SBATCH -J 'a\n"),
    ("is no option", "#!/bin/sh\n#SBATCH -n2 mem=5\n"),
    ("sbatch refuses --mem=lots", "#!/bin/sh\n#SBATCH --mem=lots\n"),
    ("option --frob", "#!/bin/sh\n#SBATCH --frob\n"),
    ("mutually exclusive", "#!/bin/sh\n#SBATCH --mem=1 --mem-per-cpu=1\n"),
])
def test_a_bad_script_is_explained(cluster, cause, text):
    script = cluster.write("bad.sh", text)
    assert cause in refusal(cluster, f"savail fit {script}")
    assert cluster.run(f"sbatch {script}", check=False).returncode


def het_script(cluster, *components):
    lines = "\n#SBATCH hetjob\n".join(f"#SBATCH {each}" for each in components)
    return cluster.write("het.sh", f"#!/bin/sh\n{lines}\nsleep 600\n")


def test_a_heterogeneous_job_holds_what_was_foretold(cluster):
    parts = f"-n1 {X} --mem-per-cpu=300", "-n2 --mem=700"
    for words in " : ".join(parts), het_script(cluster, *parts):
        answer = fit(cluster, words)
        assert (answer["starts"], held(answer)) == (
            "now", {"n1": 300, "n2": 700})
    first, second = (job.wait("RUNNING").held()
                     for job in components(cluster, *parts))
    assert first | second == held(answer)


def test_the_component_at_fault_is_named(cluster):
    script = het_script(cluster, "-n1", "-n1 --mem=20000", "-n1")
    answer = fit(cluster, script)
    assert (answer["accepted"], answer["component"]) == (False, 1)
    assert "its component 1: it needs 20000 MB on n1" in answer["summary"]
    assert cluster.run(f"sbatch {script}", check=False).returncode
    answer = fit(cluster, "-N2 : -N1")
    assert (answer["starts"], answer["component"]) == ("later", 1)
    assert "nodes of its own" in answer["summary"]


@table("never, now", [
    ("-N2 -C [a*1&b*1] --mem=2000", "-N2 -C [a*1&b*1] --mem=900"),
    ("-N3 -C [a|b] --mem=900", "-N2 -C [a|b] --mem=900"),
])
def test_a_constraint_that_slurms_test_misreads(shared, never, now):
    cluster = shared([nodes("n[1-2]", 2800, extra="Features=a"),
                      nodes("n3", 1000, extra="Features=b")])
    answer = fit(cluster, never)
    assert (answer["accepted"], answer["starts"]) == (False, "never")
    assert "Success" not in answer["summary"]
    with pytest.raises(Refused):
        cluster.submit(never)
    assert fit(cluster, now)["starts"] == "now"


@table("settings, options, words", [
    ({"DefMemPerCPU": 1900, "MaxMemPerCPU": 1900}, f"{X} --mem=0",
     "it needs 9 CPUs on n1, which has 8 at most; MaxMemPerCPU adds"),
    ({"DefMemPerCPU": 100}, f"-p narrow -n2 {X}",
     "it needs 8 CPUs on a node, as it takes nodes whole, and its partition "
     "has MaxCPUsPerNode=6"),
    ({"DefMemPerCPU": 100}, "-n1 --sockets-per-node=2",
     "it needs 2 sockets with 1 free core on n1, which has 1 at most"),
])
def test_what_slurms_test_misses_or_leaves_bare(shared, settings, options,
                                                words):
    cluster = shared(NODES, [PARTITIONS[0], "PartitionName=narrow Nodes=ALL "
                             "MaxCPUsPerNode=6"], settings)
    answer = fit(cluster, options)
    assert (answer["accepted"], answer["starts"]) == (False, "never")
    assert words in answer["summary"]
    with pytest.raises(Refused):
        cluster.submit(options)


def test_all_memory_takes_the_cpus_for_it(shared):
    cluster = shared(NODES, settings={"DefMemPerCPU": 2000,
                                      "MaxMemPerCPU": 2000})
    [node] = fit(cluster, "--mem=0")["nodes"]
    job = cluster.start("--mem=0")
    assert (node["mb"], node["cpus"]) == (16000, 8)
    assert (job.memory(), job["NumCPUs"]) == ([16000], "8")


def test_a_nodelist_may_name_only_some_of_the_nodes(cluster):
    answer = fit(cluster, "-N2 -w n2")
    assert answer["starts"] == "now"
    assert cluster.start("-N2 -w n2").held() == held(answer)


@pytest.mark.parametrize("cli_filter", [False, True])
def test_a_figure_that_the_job_would_inherit(shared, cli_filter):
    cluster = shared(NODES, cli_filter=cli_filter)
    parent = {"SLURM_JOB_ID": "9", "SLURM_MEM_PER_CPU": "200"}
    notes = fit(cluster, "--mem=500", env=parent)["notes"]
    assert ["SLURM_MEM_PER_CPU=200" in note for note in notes] == (
        [] if cli_filter else [True])
    sbatch = cluster.run("sbatch --wait --mem=500 --wrap='srun true'",
                         env=parent, check=False)
    assert (sbatch.returncode == 0) == cli_filter


@pytest.mark.parametrize("parts", [
    ("-a 1-2 -n1", "-n1"), ("-n1", "-L matlab:1"), ("-w n1", "-w n1"),
    ("-n1", "-w n1")])
def test_what_only_a_heterogeneous_job_is_refused_for(cluster, parts):
    answer = fit(cluster, " : ".join(parts))
    try:
        for job in components(cluster, *parts):
            job.wait("RUNNING")
        assert answer["starts"] == "now"
    except Refused:
        assert not answer["accepted"]


@table("options, words", [
    ("--gres=gpu:1 --mem=3700", "3700 MB on g1, which has 3600 MB"),
    ("--gres=gpu:1 -c12", "12 CPUs on g1, which has 8"),
    ("-n41", "41 tasks, and all its nodes together have the CPUs for 40"),
    ("-N3 -n41", "41 tasks, and all its nodes together have the CPUs for 40"),
])
def test_the_figures_on_mixed_nodes(shared, options, words):
    cluster = shared([nodes("n[1-2]"), nodes("g1", 3600, 8, "Gres=gpu:2")],
                     gres=["NodeName=g1 Name=gpu File=gpu[0-1]"],
                     settings={"DefMemPerCPU": 175})
    assert words in fit(cluster, options)["summary"]


@pytest.mark.parametrize("options", [
    "-n12 --mem=8000", "-n8 --mem=8000", "-N2 -n12 --mem=8000"])
def test_the_cpus_that_are_added_for_several_tasks(cluster, options):
    answer = fit(cluster, f"-p lean {options}")
    assert answer["accepted"] == bool(fits.submit(cluster,
                                                  f"-p lean {options}"))


def test_the_memory_of_whole_sockets_is_lost(private):
    """Slurm's test counts only the CPUs that the job names, and those fit."""
    cluster = private(
        ["NodeName=a1 Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 "
         "RealMemory=2700",
         "NodeName=b1 Sockets=1 CoresPerSocket=4 ThreadsPerCore=2 "
         "RealMemory=2000"],
        settings={
            "SelectTypeParameters": "CR_Socket_Memory,CR_ONE_TASK_PER_CORE",
            "DefMemPerCPU": 337})
    publish(cluster, reading(lost=1350))
    answer = fit(cluster, "--ntasks=4")
    assert (answer["starts"], answer["cause"]) == ("later", "memory-lost")
    assert cluster.submit("--ntasks=4").left_waiting()


def test_figures_are_not_called_exact_where_weights_spread_the_job(shared):
    cluster = shared([nodes("light", memory=2000, cores=2, extra="Weight=1"),
                      nodes("heavy", memory=2000, cores=4, extra="Weight=2")])
    options = "-n4 --mem-per-cpu=100"
    answer = fit(cluster, options)
    shares = cluster.start(options).held()
    assert shares == {"light": 200, "heavy": 200}
    assert held(answer) == shares or not answer["exact"]


def test_a_partition_for_other_groups(shared):
    cluster = shared(NODES, [
        "PartitionName=theirs Nodes=ALL AllowGroups=root",
        "PartitionName=ours Nodes=ALL AllowGroups=root,daemon"])
    answer = fit(cluster, "-p theirs", user="daemon")
    assert answer["starts"] == "never"
    assert "AllowGroups=root, and user daemon" in answer["summary"]
    assert fit(cluster, "-p ours", user="daemon")["starts"] == "now"
    cluster.start("-p ours", user="daemon")


def test_more_tasks_than_the_partition_allows_nodes(shared):
    cluster = shared(NODES, ["PartitionName=main Nodes=ALL Default=YES "
                             "MaxNodes=1"], {"DefMemPerCPU": 100})
    answer, job = fit(cluster, "-n4"), cluster.submit("-n4")
    if not versions.tasks_imply_most_nodes(cluster.site.version):
        assert answer["starts"] == "now" and job.wait("RUNNING")
        return
    wait_for_reason(job, "Partition")
    assert (answer["starts"], answer["accepted"]) == ("never", True)
    for each in answer, fits.ask(cluster, f"why {job.id}"):
        assert "it has no --nodes" in each["summary"]
    cluster.start("-n4 -N1")


def test_named_nodes_that_no_switch_joins(shared):
    cluster = shared(
        [nodes("n[1-4]", cores=8)],
        settings={"TopologyPlugin": "topology/tree", "DefMemPerCPU": 100},
        files={"topology.conf": "SwitchName=a Nodes=n[1-3]\n"
                                "SwitchName=b Nodes=n4\n"})
    assert not fit(cluster, "-n20 -w n1,n4")["accepted"]
    with pytest.raises(Refused):
        cluster.submit("-n20 -w n1,n4")
    assert fit(cluster, "-n20 -w n1,n2")["starts"] == "now"
    cluster.start("-n20 -w n1,n2")


if versions.has_block_topology(Site.load().version):
    def test_blocks_that_a_reservation_breaks_up(private):
        cluster = private(
            [nodes("n[1-4]")], settings={"TopologyPlugin": "topology/block"},
            files={"topology.conf": "BlockName=a Nodes=n[1-2]\n"
                   "BlockName=b Nodes=n[3-4]\nBlockSizes=2,4\n"})
        cluster.run("scontrol create reservation=r Nodes=n1,n3 Users=root "
                    "StartTime=now Duration=60")
        answer = fit(cluster, "-N2")
        assert (answer["starts"], answer["cause"]) == ("later", "reservation")
        job = cluster.submit("-N2")
        assert job.left_waiting()
        cluster.run("scontrol delete reservation=r")
        job.wait("RUNNING")


def test_drawn_requests_fare_as_foretold():
    """A sample of scripts/fits. doc/testing.md says what is left to differ."""
    with ProcessPoolExecutor(3) as pool:
        results = list(pool.map(partial(fits.play, 20),
                                [f"fit2:{number}" for number in range(6)]))
    tally = sum((result.tally for result in results), Counter())
    report = "\n".join(line for each in results for line in each.failures)
    assert tally["verdict agrees: refused"] >= 20
    assert tally["figures agree"] >= 10
    assert tally["figures agree"] + tally[
        "figures called a guess: right"] >= 50
    assert tally["figures FAILED"] == 0, report
    assert tally[fits.BARE] <= 3, report
    assert sum(count for what, count in tally.items()
               if what.startswith("verdict FAILED")) <= 2, report
