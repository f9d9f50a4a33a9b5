# SPDX-License-Identifier: GPL-2.0-or-later
"""cons_avail_memory=POLICY@PARTITION switches one partition at a time."""

import json
import re

import pytest

from harness import Refused
from support import ONE, X, nodes, peers, table

ONE_TASK = f"-n1 {X} --mem-per-cpu=100"
NO_TASKS = f"-N1 {X} --mem-per-cpu=100"
pytestmark = pytest.mark.xdist_group("partition_policy")


def policies(*values):
    return {"SchedulerParameters":
            ",".join(f"cons_avail_memory={value}" for value in values)}


def savail(cluster, arguments):
    return json.loads(
        cluster.run(f"savail {arguments} --json", check=False).stdout)


def errors(cluster):
    return re.findall(r"error: select/cons_avail: (.*)", cluster.log())


@pytest.fixture
def cluster(shared):
    return shared(
        [nodes("n[1-2]"), nodes("rich", 8000)],
        ["PartitionName=old Nodes=n1", "PartitionName=new Nodes=n2",
         "PartitionName=tight Nodes=n2", "PartitionName=kept Nodes=n2",
         "PartitionName=rich Nodes=rich"],
        policies("strict@tight", "strict@kept", "capped", "requested@new",
                 "capped@kept", "requested@rich"))


@pytest.mark.quick
@table("partition, policy, options, held", [
    ("old", "capped", ONE_TASK, 1600),
    ("kept", "capped", ONE_TASK, 1600),
    ("new", "requested", ONE_TASK, 100),
    ("new", "requested", NO_TASKS, 1600),
    ("tight", "strict", NO_TASKS, 100),
])
def test_plugin_and_savail_agree(cluster, partition, policy, options, held):
    job = cluster.submit(f"--hold -p {partition} {options}")
    [row] = savail(cluster, "preview --all")["jobs"]
    assert (row["in_force"], row["now_mb"]) == (policy, held)
    assert savail(cluster, f"why {job.id}")["in_force"] == policy

    job.control("release")
    assert job.wait("RUNNING").memory() == [held]
    why = savail(cluster, f"why {job.id}")
    assert (why["in_force"], why["sized_under"]) == (policy, policy)
    assert errors(cluster) == []


def test_savail_names_the_token(cluster):
    job = cluster.start(f"-p new {ONE_TASK}")
    assert "under cons_avail_memory=requested@new\n" in cluster.run(
        f"savail why {job.id}").stdout
    assert cluster.run("savail preview").stdout.startswith(
        "In force: cons_avail_memory=capped, cons_avail_memory=strict@tight,")


@table("freed, held", [("old", {"n1": 1600}), ("new", {"n2": 100})])
def test_the_partition_that_starts_a_job_decides(cluster, freed, held):
    blockers = {name: cluster.allocate(f"-p {name} {X} --mem=1")
                for name in ("old", "new")}
    job = cluster.submit(f"-p old,new {ONE_TASK}")
    assert job.left_waiting()
    blockers[freed].cancel()
    assert job.wait("RUNNING").held() == held


def test_capped_does_not_take_a_job_that_cons_tres_sends_elsewhere(cluster):
    blocker = cluster.allocate(f"-p rich {X} --mem=1")
    job = cluster.submit(f"-p old,rich -n1 {X} --mem-per-cpu=400")
    assert job.left_waiting()
    why = savail(cluster, f"why {job.id}")
    assert (why["cause"], why["in_force"]) == ("exclusive", "requested")
    assert savail(cluster, "preview --all")["jobs"][-1]["now_mb"] == 400
    blocker.cancel()
    assert job.wait("RUNNING").held() == {"rich": 400}


def test_a_name_that_is_also_an_option_of_slurm(private):
    cluster = private(ONE, peers(names=["defer"]), policies("capped@defer"))
    with pytest.raises(Refused):  # with "defer", nothing starts at once
        cluster.allocate(f"-p defer {ONE_TASK}")
    [error] = errors(cluster)
    assert "also turns on Slurm's own option defer" in error
    [finding] = [each for each in savail(cluster, "check")["findings"]
                 if each["id"] == "partition-sets-option"]
    token = error.split()[-1]
    assert finding["cure"].startswith(f"SchedulerParameters={token},")

    cluster.reconfigure({"SchedulerParameters": token})
    assert cluster.allocate(f"-p defer {ONE_TASK}").memory() == [1600]
    assert errors(cluster) == [error]


def test_an_unknown_name_is_reported_until_it_exists(private):
    def reported():
        return "unknown-partition" in [
            each["id"] for each in savail(cluster, "check")["findings"]]

    cluster = private(ONE, settings=policies("capped@later"))
    cluster.run("scontrol update PartitionName=main MaxTime=60")
    assert errors(cluster) == [
        '"cons_avail_memory=capped@later" in SchedulerParameters names no '
        "partition that exists"]
    assert reported()

    cluster.run("scontrol create PartitionName=later Nodes=n1")
    assert not reported()
    assert cluster.allocate(f"-p later {ONE_TASK}").memory() == [1600]
