# SPDX-License-Identifier: GPL-2.0-or-later
"""savail why knows a job's steps, and its advice cures."""

import re
from contextlib import ExitStack

import pytest

from harness.job import ENDED
from support import X, bring_up, nodes
from tools.fits import ask

pytestmark = pytest.mark.xdist_group("savail-steps")

USE = "dd if=/dev/zero of=/dev/null count=1 status=none bs={}M"


@pytest.fixture(scope="module")
def site():
    with ExitStack() as stack:
        yield bring_up(stack, [nodes("n1", 2800, 8)], accounting=True,
                       cgroups=True, settings={"DefMemPerCPU": 100})


@pytest.fixture
def cluster(site):
    yield site
    site.cancel_all()


def ended(cluster, options, script):
    """The job, once accounting has the end of it and of its steps."""
    def recorded():
        rows = cluster.run(f"sacct -nP -oEnd,AllocTRES -j {job.id}").stdout
        return rows.count("cpu=") >= 2 and "Unknown" not in rows

    job = cluster.submit(options, script).wait(*ENDED)
    cluster.wait_for(recorded, "accounting to have the end")
    return job


def test_a_step_killed_at_its_own_limit(cluster):
    job = ended(cluster, "--mem=600", f"srun --mem=100 {USE.format(300)}")
    assert ask(cluster, f"why {job.id}.0")["summary"] == (
        f"Step 0 of job {job.id} was killed at its own limit of 100 MB (srun "
        "--mem), though the job held 600 MB. Raise the step's --mem, or leave "
        "it out.")
    report = ask(cluster, f"why {job.id}")
    assert (report["ended_by"], report["step"]) == ("memory", "0")
    assert report["suggested_mb"] is None
    assert "its own limit of 100 MB" in report["summary"]
    cluster.submit("--mem=600", f"srun {USE.format(300)}").finish()


def test_a_step_killed_at_its_share(cluster):
    options = "-n4 --mem-per-cpu=100"
    job = ended(cluster, options, f"srun -n1 --exact {USE.format(130)}")
    report = ask(cluster, f"why {job.id}")
    assert "its share of 100 MB (for 1 of the job's 4 CPUs), though the job " \
        "held 400 MB" in report["summary"]
    for cure in re.findall(r"srun (--mem=\w+)", report["advice"]):
        cluster.submit(options,
                       f"srun -n1 --exact {cure} {USE.format(130)}").finish()
    assert report["suggested_step_mb"] == 200


@pytest.mark.parametrize("srun", ["", "srun", "srun --mem={mb}"])
def test_the_size_that_is_suggested_for_a_job_cures(cluster, srun):
    job = ended(cluster, "--mem=200",
                f"{srun.format(mb=200)} {USE.format(240)}")
    report = ask(cluster, f"why {job.id}")
    assert ("as much for srun" in report["advice"]) == ("--mem" in srun)
    mb = report["suggested_mb"]
    cluster.submit(f"--mem={mb}",
                   f"{srun.format(mb=mb)} {USE.format(240)}").finish()


def test_a_step_that_holds_the_memory_another_waits_for(cluster):
    def steps(job):
        return re.findall(r"\.\d+$", cluster.run(
            f"squeue -h -s -j {job.id} -o %i").stdout, re.MULTILINE)

    two = "for i in 1 2; do srun -n1 --exact {} sleep 600 & done; wait"
    job = cluster.start("-n4 --mem=2000", two.format(""))
    cluster.wait_for(lambda: steps(job), "the first step")
    for name in job.id, f"{job.id}.0":
        summary = ask(cluster, f"why {name}")["summary"]
        assert "Step 0 holds all of that memory, so another step" in summary
    assert "no step 7 of job" in ask(cluster, f"why {job.id}.7")["error"]
    job.cancel()

    job = cluster.start("-n4 --mem=2000",
                        two.format(re.search(r"--mem\S+M", summary)[0]))
    cluster.wait_for(lambda: len(steps(job)) == 2, "both steps")
    assert "Step" not in ask(cluster, f"why {job.id}")["summary"]


def test_an_srun_too_wide_for_its_job(cluster):
    options = f"-n2 {X} --mem-per-cpu=1200"
    job = ended(cluster, options, "srun -I3 -n8 true")
    report = ask(cluster, f"why {job.id}")
    assert (report["state"], report["widest_step_cpus"]) == ("FAILED", 2)
    assert "the job's memory allows 2 of its 8 CPUs" in report["summary"]
    cluster.submit(options, "srun -I3 -n2 true").finish()
