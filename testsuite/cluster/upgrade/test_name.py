# SPDX-License-Identifier: GPL-2.0-or-later
"""What Slurm allows only under a SelectType with "cons_tres" in its name."""

import shutil

from harness import versions
from support import ONE, TWO, X, assert_alloc_agrees
from support.manual import follow

HARDWARE = ("CPUs=16 Sockets=1 CoresPerSocket=16 ThreadsPerCore=1 "
            "RealMemory=2800")
JOB = f"-n1 {X} --mem-per-cpu=2500"


def test_a_dynamic_node_under_the_other_name(private):
    cluster = private(ONE, settings={"MaxNodeCount": 8},
                      select="cons_tres_avail", plugin_name="cons_tres_avail")
    cluster.start_dynamic_node("d1", HARDWARE)
    cluster.wait_for(lambda: "d1" in cluster.node_table(), "the new node")
    job = cluster.start(f"-w d1 {JOB}",
                        "srun printenv SLURMD_NODENAME; exec sleep 3600")
    assert job.held() == {"d1": 2500}
    assert_alloc_agrees(job)
    assert cluster.wait_for(job.output, "the step") == "d1\n"


def test_the_usual_name_is_refused_both(private):
    cluster = private(ONE)
    cluster.start_dynamic_node("d1", HARDWARE)
    # Some releases of slurmd give up when they are refused.
    slurmd = cluster.daemons.pop("slurmd d1")
    cluster.wait_for(lambda: "Node creation only compatible" in
                     cluster.log() + slurmd.stderr + slurmd.stdout)
    assert list(cluster.node_table()) == ["n1"]

    cluster.stop()
    cluster.configure({"MaxNodeCount": 8})
    assert "MaxNodeCount only compatible" in cluster.failed_start()


def test_changing_names_keeps_the_jobs(private):
    cluster = private(TWO)
    jobs = [cluster.start(JOB)]
    follow(cluster, "The other name")
    assert cluster.select == "cons_tres_avail"
    jobs.append(cluster.start(JOB))
    assert [job.memory() for job in jobs] == [[2500], [2500]]
    assert_alloc_agrees(*jobs)


def test_both_files_at_once(private):
    cluster = private(ONE)
    cluster.stop()
    shutil.copy(cluster.plugin_file,
                cluster.plugin_file.with_name("select_cons_tres_avail.so"))
    if versions.loads_every_select_plugin(cluster.site.version):
        assert "Duplicate plugin_id 1109" in cluster.failed_start()
    else:
        cluster.restart()
        assert cluster.start(JOB).memory() == [2500]


def test_reserving_cores(private):
    cluster = private(ONE)
    direct = cluster.run("scontrol create reservation=direct Nodes=n1 "
                         "CoreCnt=2 Users=root StartTime=now Duration=60",
                         check=False)
    refuses = versions.core_reservations_need_the_name(cluster.site.version)
    assert ("CoreCnt or CPUCnt is only supported" in direct.stderr) == \
        bool(direct.returncode) == refuses
    follow(cluster, "Reserve cores on 22.05 and 23.02")
    assert "CoreCnt=4" in cluster.run("scontrol show res cores").stdout
    job = cluster.start("--reservation=cores -n4 --mem=100")
    assert job["NumCPUs"] == "4"
