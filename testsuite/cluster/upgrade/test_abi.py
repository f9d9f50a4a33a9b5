# SPDX-License-Identifier: GPL-2.0-or-later
"""A plugin built against the wrong headers never acts on what it misreads."""

from harness import versions
from support import ONE, REFUSED, TWO, X, assert_alloc_agrees, holds, table
from support.other_builds import add_field, build_plugin
from support.upgrading import check

MISMATCH = "built against headers that do not match this slurmctld"
CURE = "Rebuild it with ./configure --with-slurm-source="
SMALL = f"-n1 {X} --mem-per-cpu=100"


def build_with_extra_field(record, folder):
    add_field(folder, record)
    return build_plugin(folder)


@table("record, name", [("node_record", "node record"),
                        ("node_use_record", "node usage record"),
                        ("part_res_record", "partition usage record")])
def test_a_mismatch_stops_start_up_but_not_the_way_back(private, tmp_path,
                                                        record, name):
    altered = build_with_extra_field(record, tmp_path)
    cluster = private(ONE)
    job = cluster.start(SMALL)
    cluster.stop(everything=True)
    cluster.plugin_file.unlink()  # the job's slurmstepd may have it mapped
    cluster.plugin_file.symlink_to(altered)

    message = cluster.failed_start()
    assert f"{MISMATCH}: its {name} differs" in message
    assert CURE in message

    cluster.restart(select="cons_tres")
    assert (job.state(), job.memory()) == ("RUNNING", [100])
    assert_alloc_agrees(job)


def test_another_job_record_only_forwards(private, tmp_path):
    cluster = private(TWO, plugin=build_with_extra_field("job_record",
                                                         tmp_path))
    assert MISMATCH not in cluster.log()
    assert holds(cluster.start, SMALL) == [1600]
    assert holds(cluster.submit, f"-n1 {X} --mem-per-cpu=2500") == REFUSED
    assert cluster.run(f"srun {SMALL} echo ran").stdout == "ran\n"
    [line] = [line for line in cluster.log().splitlines() if MISMATCH in line]
    assert "job record differs. From now on it only forwards" in line
    assert CURE in line
    if versions.plugin_adds_to_config(cluster.site.version):
        assert "another Slurm's headers" in (
            check(cluster)["stale-plugin"]["message"])
