# SPDX-License-Identifier: GPL-2.0-or-later
"""savail check finds each silent failure, and its cures work."""

import json
import re
import subprocess

import pytest

from harness import Refused, Site, config, versions
from support import X, nodes, table

ENFORCED = {"JobAcctGatherType": "jobacct_gather/linux",
            "JobAcctGatherParams": "OverMemoryKill"}
SOUND = {"ClusterName": "other", "SlurmctldHost": "localhost", **ENFORCED,
         "SlurmUser": "nobody-here", "SelectType": "select/cons_avail",
         "SelectTypeParameters": "CR_Core_Memory", "DefMemPerCPU": 100,
         "CliFilterPlugins": "cons_avail"}
NODE = nodes("n1", 1000, 4)
MAIN = "PartitionName=main Nodes=ALL Default=YES"
# Sorted by number n9 is first; by its letters or by the file, n10.
LARGE_FIRST = [nodes("n10", 1000, 4), nodes("n9", 2000, 4)]
SMALL_FIRST = [nodes("n10", 2000, 4), nodes("n9", 1000, 4)]
CANCEL = {"PreemptType": "preempt/partition_prio", "PreemptMode": "CANCEL"}
LINEAR = {"SelectType": "select/linear", "SelectTypeParameters": None}


def savail(*arguments, **options):
    """Run outside any cluster: no slurm.conf, controller or munge."""
    return subprocess.run(
        [Site.load().build / "src/savail/savail", "check", *arguments],
        env={"SLURM_CONF": "/nonexistent"}, capture_output=True, text=True,
        timeout=30, **options)


def findings(process, max_mem=False):
    """Most limits on memory bring a finding, and those have own tests."""
    assert process.returncode in (0, 1), process.stderr
    found = json.loads(process.stdout)["findings"]
    assert process.returncode == any(f["severity"] != "note" for f in found)
    return [f for f in found
            if max_mem or f["id"] not in ("max-mem-blocks-exclusive",
                                          "mem0-lacks-cpus")]


def ids(found):
    return [finding["id"] for finding in found]


@pytest.fixture
def write(tmp_path):
    def write(settings=None, lines=(NODE, MAIN)):
        path = tmp_path / "slurm.conf"
        path.write_text(config.key_lines(SOUND | (settings or {})) +
                        "\n".join([*lines, ""]))
        return path
    return write


@pytest.fixture
def check(write):
    return lambda *args: findings(savail("--json", "--config", write(*args)))


def cured(settings, lines, cure):
    """Apply a cure as the man page says: set its keys, and keep the rest."""
    head, *pairs = cure.replace("<MB>", "1000").split()
    if not head.startswith(("NodeName=", "PartitionName=")):
        return settings | dict(pair.split("=", 1)
                               for pair in (head, *pairs)), lines

    def amend(line):
        keys = [pair.split("=")[0] for pair in pairs]
        kept = [word for word in line.split()
                if word.split("=")[0] not in keys]
        return " ".join(kept + pairs) if kept[0] == head else line

    return settings, [amend(line) for line in lines]


@table("finding, severity, settings, lines, cure", [
    ("memory-not-consumable", "error", {"SelectTypeParameters": "CR_CPU"},
     [NODE, MAIN], "SelectTypeParameters=CR_CPU_Memory"),
    ("memory-not-consumable", "error", {"SelectTypeParameters": None},
     [NODE, MAIN], "SelectTypeParameters=CR_Core_Memory"),
    ("memory-not-consumable", "error", {},
     [NODE, f"{MAIN} SelectTypeParameters=CR_Socket"],
     "PartitionName=main SelectTypeParameters=CR_Socket_Memory"),
    ("memory-not-consumable", "error", LINEAR,
     [NODE, f"{MAIN} OverSubscribe=YES"], "SelectTypeParameters=CR_Memory"),
    ("memory-not-consumable", "error",
     {"SelectTypeParameters": "CR_Core", "DefMemPerCPU": None}, [NODE, MAIN],
     "SelectTypeParameters=CR_Core_Memory DefMemPerCPU=250"),
    ("memory-not-consumable", "error",
     {"SelectTypeParameters": "CR_Core", "DefMemPerCPU": 900}, [NODE, MAIN],
     "SelectTypeParameters=CR_Core_Memory DefMemPerCPU=250"),
    ("live-memory-unpublished", "note",
     {"SchedulerParameters": "cons_avail_live_memory"}, [NODE, MAIN], None),
    ("live-memory-interval", "note",
     {"HealthCheckProgram": "/x/savail-healthcheck"}, [NODE, MAIN],
     "HealthCheckInterval=300"),
    ("live-memory-node-state", "note",
     {"HealthCheckProgram": "/x/savail-healthcheck",
      "HealthCheckInterval": 60, "HealthCheckNodeState": "IDLE"},
     [NODE, MAIN], "HealthCheckNodeState=ANY"),
    ("nobody-is-preempted", "note", CANCEL,
     [NODE, "PartitionName=hi Nodes=ALL PriorityTier=2 PreemptMode=OFF",
      f"{MAIN} PreemptMode=OFF"], "PartitionName=main PreemptMode=CANCEL"),
    ("force-overrides-exclusive", "warning", {},
     [NODE, f"{MAIN} OverSubscribe=FORCE"],
     "PartitionName=main OverSubscribe=NO"),
    ("suspend-without-gang", "error", CANCEL | {"PreemptMode": "REQUEUE"},
     [NODE, f"{MAIN} PreemptMode=SUSPEND"],
     "PartitionName=main PreemptMode=REQUEUE"),
    ("suspend-without-gang", "warning",
     CANCEL | {"PreemptType": "preempt/qos"},
     [NODE, f"{MAIN} PreemptMode=ON"],
     "PartitionName=main PreemptMode=CANCEL"),
    ("no-default-memory", "warning", {"DefMemPerCPU": None},
     [nodes("a", 4000, 4), nodes("b", 4000, 16, "MemSpecLimit=800"), MAIN],
     "PartitionName=main DefMemPerCPU=200"),
    ("no-default-memory", "warning", {"MaxMemPerCPU": 150, "DefMemPerCPU": 0},
     [NODE, MAIN], "PartitionName=main DefMemPerCPU=150"),
    ("no-default-memory", "warning", {"DefMemPerCPU": None},
     ["PartitionName=empty"], "PartitionName=empty DefMemPerCPU=<MB>"),
    ("default-exceeds-node", "warning", {"DefMemPerCPU": 250},
     [f"{NODE} MemSpecLimit=1", MAIN], "PartitionName=main DefMemPerCPU=249"),
    ("default-exceeds-node", "warning", {},
     [NODE, f"{MAIN} DefMemPerNode=1001"],
     "PartitionName=main DefMemPerNode=1000"),
    ("default-exceeds-node", "warning", {"DefMemPerGPU": 251},
     [f"{NODE} Gres=gpu:a:3,gpu:b:1", MAIN],
     "PartitionName=main DefMemPerGPU=250"),
    ("default-exceeds-node", "warning", {"DefMemPerGPU": 1},
     [f"{NODE} Gres=gpu:1", f"{MAIN} DefMemPerGPU=1001"],
     "PartitionName=main DefMemPerGPU=1000"),
    ("default-exceeds-limit", "warning", {"MaxMemPerNode": 800},
     [NODE, f"{MAIN} DefMemPerNode=801"],
     "PartitionName=main DefMemPerNode=800"),
    ("default-exceeds-limit", "warning", {"MaxMemPerCPU": 99}, [NODE, MAIN],
     "PartitionName=main DefMemPerCPU=99"),
    ("default-exceeds-limit", "warning", {"MaxMemPerNode": 80}, [NODE, MAIN],
     "PartitionName=main DefMemPerCPU=20"),
    ("real-memory-unset", "error", {}, ["NodeName=n[1-3] CPUs=4", MAIN],
     "NodeName=n[1-3] RealMemory=<MB>"),
    ("mem0-first-node", "warning", {"MaxMemPerNode": 1500},
     [*SMALL_FIRST, MAIN], "PartitionName=main Nodes=n9"),
    ("mem0-first-node", "warning", {},
     [*SMALL_FIRST, f"{MAIN} MaxMemPerCPU=500"],
     "PartitionName=main Nodes=n9"),
    ("mem0-first-node", "note", {"MaxMemPerNode": 2000},
     [*LARGE_FIRST, MAIN], "PartitionName=main Nodes=n9"),
    ("needs-cons-tres-name", "error", {"MaxNodeCount": 10}, [NODE, MAIN],
     "SelectType=select/cons_tres_avail"),
    ("unknown-option", "warning",
     {"SchedulerParameters": "defer,cons_avail_memory=all,cons_avail_observe"},
     [NODE, MAIN], "SchedulerParameters=defer,cons_avail_observe"),
    ("unknown-option", "warning", {"SchedulerParameters": "cons_avail_obsrve"},
     [NODE, MAIN], "SchedulerParameters=cons_avail_memory=requested"),
    ("unknown-partition", "warning",
     {"SchedulerParameters": "defer,cons_avail_memory=capped@Main"},
     [NODE, MAIN], "SchedulerParameters=defer"),
    ("partition-sets-option", "warning",
     {"SchedulerParameters": "cons_avail_memory=capped@deferred,bf_continue"},
     [NODE, MAIN, "PartitionName=deferred Nodes=ALL"],
     "SchedulerParameters=cons_avail_memory=capped@defe%72%72ed,bf_continue"),
    ("plain-cons-tres", "note", {"SelectType": "select/cons_tres"},
     [NODE, MAIN], "SelectType=select/cons_avail"),
    ("plain-cons-tres", "note",
     {"SelectType": "select/cons_tres", "MaxNodeCount": 10}, [NODE, MAIN],
     "SelectType=select/cons_tres_avail"),
])
def test_finding_and_cure(check, finding, severity, settings, lines, cure):
    found, = check(settings, lines)
    assert (found["id"], found["severity"]) == (finding, severity)
    assert cure in (None, found["cure"])  # None: it has a path of the build
    assert check(*cured(settings, lines, found["cure"])) == []


@pytest.mark.parametrize("select", ["cons_res", "cons_tres", "cons_avail"])
def test_the_cure_for_a_select_type_is_complete(check, select):
    version = Site.load().version
    settings = {"SelectType": f"select/{select}", "CliFilterPlugins": None}
    found = check(settings)
    assert ids(found) == {
        "cons_res": ["select-type-gone"] * (version >= (23, 11)),
        "cons_tres": ["plain-cons-tres"],
        "cons_avail": ["no-cli-filter"] * (version >= (25, 5))}[select]
    for finding in found:
        assert check(*cured(settings, [NODE, MAIN], finding["cure"])) == []


@table("what, settings, lines", [
    ("an exact fit", {"DefMemPerCPU": 250}, [NODE, MAIN]),
    ("specialized cores", {"DefMemPerCPU": 250},
     [nodes("a", 1000, 3, "ThreadsPerCore=2 CoreSpecCount=1"),
      nodes("b", 1000, 7, "CpuSpecList=0,2-3"), MAIN]),
    ("MaxCPUsPerNode", {"DefMemPerCPU": 500},
     [NODE, f"{MAIN} MaxCPUsPerNode=2"]),
    ("whole nodes need no default", {"DefMemPerCPU": None},
     [NODE, f"{MAIN} OverSubscribe=EXCLUSIVE"]),
    ("nodes of one CPU need no default", {"DefMemPerCPU": None},
     [nodes("a", 1000, 1), nodes("b", 1000, 1, "ThreadsPerCore=2"), MAIN]),
    ("an exact fit by the GPU", {"DefMemPerGPU": 250},
     [f"{NODE} Gres=gpu:4", MAIN]),
    ("a default at the limit", {"MaxMemPerCPU": 100}, [NODE, MAIN]),
    ("a PluginDir elsewhere", {"PluginDir": "/nonexistent/lib"}, [NODE, MAIN]),
    ("FORCE:1", {}, [NODE, f"{MAIN} OverSubscribe=FORCE:1"]),
    ("YES:4", {}, [NODE, f"{MAIN} OverSubscribe=YES:4"]),
    ("gang", CANCEL | {"PreemptMode": "CANCEL,GANG"},
     [NODE, f"{MAIN} PreemptMode=ON"]),
    ("an override that Slurm ignores",
     {"SelectTypeParameters": "CR_CPU_Memory"},
     [NODE, f"{MAIN} SelectTypeParameters=CR_Core"]),
    ("mixed memory with no limit", {}, [*SMALL_FIRST, MAIN]),
    ("a limit that the partition lifts", {"MaxMemPerNode": 1500},
     [*SMALL_FIRST, f"{MAIN} MaxMemPerCPU=0"]),
    ("a login node", {},
     [NODE, "NodeName=login", "PartitionName=main Nodes=n1"]),
    ("linear", LINEAR | {"DefMemPerCPU": None}, [NODE, MAIN]),
])
def test_sound(check, what, settings, lines):
    assert check(settings, lines) == []


def test_example_is_sound(tmp_path):
    example = tmp_path / "slurm.conf"
    example.symlink_to(Site.load().top_srcdir / "slurm.conf.example")
    (tmp_path / "cgroup.conf").write_text("ConstrainRAMSpace=yes\n")
    process = savail("--config", example)
    assert (process.returncode, process.stdout, process.stderr) == (
        0, f"{example}: 0 errors, 0 warnings, 0 notes\n", "")


def test_options_of_newer_releases(write):
    process = savail("--json", "--config", write(
        {"TaskPlugin": "task/cgroup", "TaskPluginParam": "SlurmdSpecOverride"},
        [nodes("a", 100, 4, "Features=x"), nodes("b", 100, 4),
         "PartitionName=p Nodes=feature{x}"]))
    if not versions.has_slurmd_spec_override(Site.load().version):
        assert process.returncode == 2
        assert "SlurmdSpecOverride" in process.stderr
        return
    found = findings(process)
    assert [(f["id"], f["nodes"]) for f in found] == [
        ("needs-cons-tres-name", None), ("default-exceeds-node", "a")]


# Each says that a1 and a2, but not b, have too little for 4 x 100 MB.
@table("spelling, text", [
    ("any letter case", """
        Nodename=a[1-2] cpus=4 realmemory=399 STATE=CLOUD
        NODENAME=b CPUS=4 REALMEMORY=400
        partitionname=p nodes=all Default=yes oversubscribe=force:2"""),
    ("cumulative defaults", """
        NodeName=DEFAULT CPUs=4
        NodeName=DEFAULT RealMemory=399
        NodeName=a[1-2]
        NodeName=default RealMemory=400
        NodeName=b
        PartitionName=DEFAULT OverSubscribe=FORCE:2
        PartitionName=DEFAULT Nodes=a[1-2],b
        PartitionName=p"""),
    ("continuations", """
        NodeName=a[1-2] CPUs=4 \\
            RealMemory=3\\\n99
        NodeName=b CPUs=4 RealMemory=400
        PartitionName=p Nodes=b,\\\na[1-2] OverSubscribe=FOR\\\nCE:2"""),
    ("node sets", """
        NodeName=a[1-2] CPUs=4 RealMemory=399 Features=old,ib
        NodeName=a3 CPUs=4 RealMemory=399 Features=ib2
        NodeName=b CPUs=4 RealMemory=400
        NodeSet=fast Feature=ib
        NodeSet=rest Nodes=b
        PartitionName=p Nodes=fast,rest OverSubscribe=FORCE:2"""),
    ("a node set of names", """
        NodeName=a[1-3] CPUs=4 RealMemory=399
        NodeSet=two Nodes=a[1-2]
        PartitionName=p Nodes=two OverSubscribe=FORCE:2"""),
    ("old keys", """
        NodeName=a[1-2] Procs=4 RealMemory=399
        NodeName=b Procs=4 RealMemory=400
        PartitionName=p Nodes=ALL Shared=FORCE:2"""),
])
def test_spelling(check, spelling, text):
    assert [(f["id"], f["partition"], f["nodes"])
            for f in check({}, [text])] == [
        ("default-exceeds-node", "p", "a[1-2]"),
        ("force-overrides-exclusive", "p", None)]


def test_two_ranges_in_one_name(check):
    found, = check({}, ["NodeName=r[1-2]n[01-02] CPUs=4",
                        "PartitionName=p Nodes=r[1-2]n[02]"])
    assert (found["id"], found["nodes"]) == ("real-memory-unset",
                                             "r1n02,r2n02")


def test_nested_includes(write, tmp_path):
    path = write({}, ["include outer.conf", MAIN])
    (tmp_path / "outer.conf").write_text("include inner.conf\n")
    (tmp_path / "inner.conf").write_text("NodeName=deep\n")
    for process in (savail("--json", "--config", path.name, cwd=tmp_path),
                    savail("--json", "--config", path)):
        assert [f["nodes"] for f in findings(process)] == ["deep"]


def test_absolute_includes(write, tmp_path):
    path = write({}, ["Include /nonexistent/slurm/nodes.conf", MAIN])
    assert savail("--config", path).returncode == 2
    (tmp_path / "nodes.conf").write_text("NodeName=beside\n")
    process = savail("--json", "--config", path)
    assert [f["nodes"] for f in findings(process)] == ["beside"]
    assert f"read {tmp_path}/nodes.conf instead" in process.stderr
    (tmp_path / "slurm").mkdir()
    (tmp_path / "slurm/nodes.conf").write_text("NodeName=below\n")
    process = savail("--json", "--config", path)
    assert [f["nodes"] for f in findings(process)] == ["below"]


def test_a_copied_tree(write, tmp_path):
    """/etc/passwd is on this machine too, but the copy's is the one meant."""
    folder = tmp_path / "copy/etc/slurm"
    folder.mkdir(parents=True)
    write({"TaskPlugin": "task/cgroup", "JobAcctGatherParams": None},
          ["Include /etc/passwd", "Include near.conf", MAIN]).rename(
              folder / "slurm.conf")
    (folder / "../passwd").write_text("NodeName=far\n")
    (folder / "near.conf").write_text("NodeName=near\n")
    (folder / "cgroup.conf").write_text("Include /etc/slurm/ram.conf\n")
    (folder / "ram.conf").write_text("ConstrainRAMSpace=yes\n")
    for options in (["--root=copy"], ["--root", f"{tmp_path}/copy/"],
                    ["--root=copy", "-f", "/etc/slurm/slurm.conf"],
                    ["--root=copy", "-f", "copy/etc/slurm/slurm.conf"],
                    ["--root=copy", "-f", folder / "slurm.conf"]):
        found = findings(savail("--json", *options, cwd=tmp_path))
        assert [f["nodes"] for f in found] == ["far,near"]
    for root in "gone", "copy/etc/passwd":
        process = savail("--root", root, cwd=tmp_path)
        assert process.returncode == 2
        assert f"cannot use --root {root}: " in process.stderr


def test_says_which_release_it_means(write):
    release = "Slurm {}.{:02}".format(*Site.load().version)
    found, = findings(savail(
        "--json", "--config", write({"SelectTypeParameters": None})))
    assert f"slurmctld of {release} will not start" in found["message"]
    process = savail("--config", write({"KeyOfALaterRelease": 1}))
    assert f"{release} rejects" in process.stderr


CGROUP = {"TaskPlugin": "affinity,cgroup", "JobAcctGatherParams": None}
NOT_ENFORCED = "memory-not-enforced"


@table("what, settings, cgroup_conf, expected", [
    ("no task plugin", {"JobAcctGatherParams": None}, "ConstrainRAMSpace=yes",
     [(NOT_ENFORCED, "TaskPlugin=task/cgroup")]),
    ("affinity alone", CGROUP | {"TaskPlugin": "task/affinity"}, None,
     [(NOT_ENFORCED, "TaskPlugin=task/cgroup,task/affinity")]),
    ("nothing gathers", {"JobAcctGatherType": None}, None,
     [(NOT_ENFORCED, "TaskPlugin=task/cgroup")]),
    ("no samples", {"JobAcctGatherFrequency": "energy=5,task=0"}, None,
     [(NOT_ENFORCED, "TaskPlugin=task/cgroup")]),
    ("other samples off", {"JobAcctGatherFrequency": "energy=0"}, None, []),
    ("commented out", CGROUP, "#ConstrainRAMSpace=yes\nConstrainCores=yes",
     [(NOT_ENFORCED, "ConstrainRAMSpace=yes")]),
    ("as Windows saves it", CGROUP, "constrainramspace = YES # on\r\n", []),
    ("swap alone", CGROUP, "ConstrainSwapSpace=yes", []),
    ("no file", CGROUP, None,
     [("cgroup-conf-unread", "ConstrainRAMSpace=yes")]),
])
def test_enforcement(check, tmp_path, what, settings, cgroup_conf, expected):
    if cgroup_conf:
        (tmp_path / "cgroup.conf").write_text(cgroup_conf)
    assert [(f["id"], f["cure"]) for f in check(settings)] == expected
    for _, cure in expected:
        (tmp_path / "cgroup.conf").write_text("ConstrainRAMSpace=yes")
        if cure.startswith("TaskPlugin"):
            settings, _ = cured(settings, [], cure)
        assert check(settings | {"JobAcctGatherParams": None}) == []


def test_both_files_are_checked_if_cgroup_conf_is_rejected(check, tmp_path):
    (tmp_path / "cgroup.conf").write_text("ConstrainRAM=yes\n")
    rejected, other = check(CGROUP | {"DefMemPerCPU": None})
    assert ids([rejected, other]) == ["cgroup-conf-rejected",
                                      "no-default-memory"]
    assert "unrecognized key: ConstrainRAM" in rejected["message"]
    (tmp_path / "cgroup.conf").write_text(rejected["cure"])
    assert check(CGROUP) == []


def test_ten_thousand_nodes(check):
    lines = [nodes(f"n[{i}-{i + 9}]", 399 if i == 9990 else 400, 4)
             for i in range(0, 10000, 10)]
    found, = check({}, [*lines, "PartitionName=p Nodes=n[0-9999]"])
    assert found["nodes"] == "n[9990-9999]"


@table("message, settings, lines", [
    ("unrecognized key: Colour", {"Colour": "red"}, [NODE]),
    ("SUSPEND requires GANG", CANCEL | {"PreemptMode": "SUSPEND"}, [NODE]),
    ("MaxNodeCount only compatible", LINEAR | {"MaxNodeCount": 9}, [NODE]),
    ("Bad SelectTypeParameter",
     {"MaxNodeCount": 9, "SelectTypeParameters": "CR_All"}, [NODE]),
    ("for OverSubscribe", {}, [NODE, f"{MAIN} OverSubscribe=MAYBE"]),
    ("gone.conf: No such file", {}, ["Include gone.conf"]),
    ("slurm.conf\": Too many open files", {}, ["Include slurm.conf"]),
    ("without a NodeName line: n[2-3]", {},
     [NODE, "PartitionName=p Nodes=n[1-3]"]),
    ("quotes must enclose one value", {}, ['NodeName="a1 b=4"']),
    ("n1 is defined twice", {}, [NODE, NODE]),
    ("\\x1b[2J", {}, [NODE, f"{MAIN} OverSubscribe=\x1b[2J"]),
])
def test_rejected(write, message, settings, lines):
    path = write(settings, lines)
    process = savail("--json", "--config", path)
    assert process.returncode == 2
    assert str(path) in json.loads(process.stdout)["error"]
    assert message in process.stderr
    assert str(path) in process.stderr
    assert "\x1b" not in process.stderr


def test_not_a_file(tmp_path):
    for path in tmp_path, tmp_path / "gone.conf":
        process = savail("--config", path)
        assert process.returncode == 2
        assert f"cannot read {path}: " in process.stderr


def test_what_slurm_only_logs_is_passed_on(write):
    process = savail("--json", "--config", write({"DefMemPerNode": 500}))
    assert findings(process) == []
    assert "DefMemPerCPU ignored" in process.stderr


def test_text_stays_text(write):
    name = "p\x1b[31m"
    path = write({}, [NODE, f"PartitionName={name} Nodes=n1 Shared=FORCE:2"])
    found, = findings(savail("--json", "--config", path))
    assert found["partition"] == name
    process = savail("--config", path)
    assert process.returncode == 1
    assert "\x1b" not in process.stdout
    assert process.stdout.startswith(
        "warning: force-overrides-exclusive, partition p\\x1b[31m\n")
    assert found["message"] in re.sub(r"\s+", " ", process.stdout)
    assert "    PartitionName=p\\x1b[31m OverSubscribe=NO\n" in process.stdout


def agreed(cluster, user=None, max_mem=False):
    """The findings, which the controller and its file must both give."""
    live, from_file = (
        findings(cluster.run(f"savail check --json {options}", user=user,
                             check=False), max_mem)
        for options in ("", f"--config {cluster.folder}/slurm.conf"))
    assert live == from_file
    return live


def start_together(*requests):
    """Whether these jobs all start at once."""
    def attempt(cluster):
        try:
            for options in requests:
                cluster.allocate(options)
        except Refused:
            return False
        return True
    return attempt


def takes_one_cpu(cluster):
    job = cluster.start("-n1")
    return job["NumCPUs"] == "1"


def preempts(cluster):
    victim = cluster.start("-p main -n4")
    urgent = cluster.submit("-p hi -n4")
    return not urgent.left_waiting() or victim.state() != "RUNNING"


@table("finding, settings, lines, trial, before", [
    ("memory-not-consumable", {"SelectTypeParameters": "CR_Core"},
     [NODE, MAIN], start_together(*["--mem=900"] * 3), True),
    ("nobody-is-preempted", CANCEL,
     [NODE, f"{MAIN} PreemptMode=OFF",
      "PartitionName=hi Nodes=ALL PriorityTier=2 PreemptMode=OFF"], preempts,
     False),
    ("force-overrides-exclusive", {}, [NODE, f"{MAIN} OverSubscribe=FORCE:2"],
     start_together(X, X), True),
    ("suspend-without-gang", CANCEL,
     [NODE, f"{MAIN} PreemptMode=ON",
      "PartitionName=hi Nodes=ALL PriorityTier=2"], preempts, False),
    ("linear-exclusive", LINEAR, [NODE, f"{MAIN} OverSubscribe=EXCLUSIVE"],
     None, None),
    ("no-default-memory", {"DefMemPerCPU": None}, [NODE, MAIN],
     start_together("-n1", "-n1"), False),
    ("default-exceeds-node", {"DefMemPerCPU": 300}, [NODE, MAIN],
     start_together("-n4"), False),
    ("default-exceeds-limit", {"MaxMemPerNode": 800},
     [NODE, f"{MAIN} DefMemPerNode=900"], start_together("-n1"), False),
    ("default-exceeds-limit", {"MaxMemPerCPU": 60}, [NODE, MAIN],
     takes_one_cpu, False),
    ("real-memory-unset", {}, ["NodeName=n1 CPUs=4", MAIN],
     start_together("--mem=100"), False),
    # The first node is the small one, so the large one is not refused.
    ("mem0-first-node", {"MaxMemPerNode": 1500}, [*SMALL_FIRST, MAIN],
     start_together("--mem=0 -w n10"), True),
])
def test_cure_on_a_cluster(private, finding, settings, lines, trial, before):
    def split(lines):
        return ([line for line in lines if line.startswith(key)]
                for key in ("NodeName", "PartitionName"))

    settings = {"DefMemPerCPU": 100} | ENFORCED | settings
    cluster = private(*split(lines), settings)
    found = agreed(cluster)
    assert ids(found) == [finding]
    assert not trial or trial(cluster) == before
    cluster.cancel_all()

    settings, lines = cured(settings, lines, found[0]["cure"])
    cluster.nodes, cluster.partitions = split(lines)
    cluster.restart(settings, everything=True)
    assert agreed(cluster) == []
    assert not trial or trial(cluster) != before


def test_a_job_writes_more_than_it_holds(private):
    def survives():
        return not cluster.run(
            "srun --mem=50 dd if=/dev/zero of=/dev/null bs=300M count=1",
            check=False).returncode

    settings = {"DefMemPerCPU": 100, "TaskPlugin": "task/none"}
    cluster = private([NODE], [MAIN], settings, cgroups=True)
    found, = agreed(cluster, "nobody")
    assert (found["id"], survives()) == (NOT_ENFORCED, True)

    settings, _ = cured(settings, [], found["cure"])
    cluster.restart(settings, everything=True)
    assert (agreed(cluster, "nobody"), survives()) == ([], False)

    text = (cluster.folder / "cgroup.conf").read_text()
    cluster.write("cgroup.conf", text.replace("=yes", "=no"))
    cluster.restart(settings, everything=True)
    found, = agreed(cluster, "nobody")
    assert (found["cure"], survives()) == ("ConstrainRAMSpace=yes", True)


def test_a_default_by_the_gpu(private):
    cluster = private([f"{NODE} Gres=gpu:2"], [f"{MAIN} DefMemPerGPU=501"],
                      {"DefMemPerCPU": 100} | ENFORCED,
                      gres=["Name=gpu File=gpu[0-1]"])
    assert ids(agreed(cluster)) == ["default-exceeds-node"]
    assert not start_together("--gres=gpu:2")(cluster)
    assert start_together("--gres=gpu:1")(cluster)


@pytest.mark.parametrize("observe", [None, "cons_avail_observe"])
def test_max_mem_blocks_exclusive(private, observe):
    settings = {"DefMemPerCPU": 100, "MaxMemPerNode": 800,
                "SchedulerParameters": observe} | ENFORCED
    cluster = private([NODE], [MAIN], settings)
    runs = start_together(f"-n1 {X} --mem-per-cpu=201")
    found = agreed(cluster, max_mem=True)
    if not observe and versions.plugin_checks_max_mem_per_node(
            cluster.site.version):
        assert (found, runs(cluster)) == ([], True)
        return
    assert (ids(found), runs(cluster)) == (["max-mem-blocks-exclusive"], False)
    assert "--mem-per-cpu=201 " in found[0]["message"]
    cluster.cancel_all()
    cluster.restart(cured(settings, [], found[0]["cure"])[0], everything=True)
    assert (agreed(cluster, max_mem=True), runs(cluster)) == ([], True)


def test_a_limit_that_refuses_all_of_a_nodes_memory(private):
    settings = {"DefMemPerCPU": 100, "MaxMemPerCPU": 240} | ENFORCED
    cluster = private([NODE], [MAIN], settings)
    found, = agreed(cluster, max_mem=True)
    assert "take 5 CPUs, and no node has more than 4" in found["message"]
    assert not start_together(f"{X} --mem=0")(cluster)
    cluster.partitions = cured(settings, [MAIN], found["cure"])[1]
    cluster.restart(settings, everything=True)
    assert agreed(cluster, max_mem=True) == []
    assert start_together(f"{X} --mem=0")(cluster)


def test_special_defaults(private):
    """Each message is what a job that names no memory then meets."""
    cluster = private([NODE], [
        MAIN, "PartitionName=node0 Nodes=n1 DefMemPerNode=0",
        "PartitionName=huge Nodes=n1 DefMemPerCPU=UNLIMITED"],
        {"DefMemPerCPU": 0} | ENFORCED)
    huge, main, node0 = agreed(cluster)
    assert (huge["id"], huge["partition"]) == ("default-exceeds-node", "huge")
    assert "every job that names no memory is refused" in huge["message"]
    assert not start_together("-p huge -n1")(cluster)

    assert ids([main, node0]) == ["no-default-memory"] * 2
    assert main["message"] == node0["message"]  # which inherits the default
    assert "With DefMemPerCPU=0" in main["message"]
    assert start_together("-n1", "-p node0 -n1", "-n1 --mem=100")(cluster)
    assert not start_together("-n1")(cluster)


def test_a_partitions_zero_default(private):
    cluster = private([NODE], [f"{MAIN} DefMemPerCPU=0"],
                      {"DefMemPerCPU": 100} | ENFORCED)
    inherits = versions.partitions_zero_default_inherits(Site.load().version)
    assert ids(agreed(cluster)) == ([] if inherits else ["no-default-memory"])
    assert start_together("-n1", "-n1 --mem=1000")(cluster) != inherits


@pytest.mark.parametrize("default", [None, 0])
def test_no_default_takes_the_node(check, default):
    found, = check({"DefMemPerCPU": None, "DefMemPerNode": default})
    assert "takes all of its node's" in found["message"]


def test_many_findings_for_an_ordinary_user(private):
    cluster = private(
        [*LARGE_FIRST, nodes("c[1-2]", 300, 4, "State=CLOUD Features=sky")],
        [nodes("f1", 300, 4, "State=FUTURE"),  # here, it gets no slurmd
         "NodeSet=cloud Feature=sky",
         "PartitionName=main Nodes=n[9-10] MaxMemPerNode=1500 Default=YES",
         "PartitionName=later Nodes=cloud,f1 Hidden=YES",
         "PartitionName=loose Nodes=n9 SelectTypeParameters=CR_Core"],
        {"DefMemPerCPU": 100, "SchedulerParameters": "cons_avail_typo",
         "MaxNodeCount": 20} | ENFORCED, select="cons_tres")
    found = agreed(cluster, "nobody")
    assert [(f["id"], f["partition"], f["nodes"]) for f in found] == [
        ("memory-not-consumable", "loose", None),
        ("default-exceeds-node", "later", "c[1-2],f1"),
        ("mem0-first-node", "main", "n10"),
        ("unknown-option", None, None),
        ("plain-cons-tres", None, None)]
    assert "of the first, n9. So it refuses" in found[2]["message"]
    assert not start_together("--mem=0 -w n10")(cluster)

    # The controller's word counts, not the file's.
    cluster.run("scontrol update PartitionName=main MaxMemPerNode=0")
    live = findings(cluster.run("savail check --json", check=False))
    assert live == found[:2] + found[3:]

    secret = cluster.write("secret.conf", "ClusterName=secret\n")
    secret.chmod(0o600)
    for path in secret, cluster.write("open.conf", f"Include {secret}\n"):
        process = cluster.run(f"savail check --config {path}", user="nobody",
                              check=False)
        assert process.returncode == 2
        assert re.search(r'secret.conf"?: Permission denied', process.stderr)

    cluster.stop()
    process = cluster.run("savail check", check=False)
    assert process.returncode == 2
    assert "cannot reach slurmctld" in process.stderr
