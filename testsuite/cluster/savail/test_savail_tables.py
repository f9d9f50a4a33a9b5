# SPDX-License-Identifier: GPL-2.0-or-later
"""savail's tables: columns line up, and totals agree with the rows."""

import json
import re

from support import ONE, X, nodes


def tables(text):
    """preview's jobs, users and counts, each as a list of lines."""
    return [part.splitlines() for part in text.split("\n\n")[1:]]


def figures_end_at(line, count):
    return [word.end() for word in re.finditer(r"\S+", line)][-count:]


def test_a_long_array_id_keeps_the_columns_aligned(shared):
    cluster = shared(ONE)
    options = f"--hold -n1 {X} --mem-per-cpu=100"
    cluster.submit(options)
    array = cluster.submit(f"{options} --array=1,20,300-305,999")
    jobs, users, counts = tables(cluster.run("savail preview").stdout)
    assert jobs[2].startswith(f"{array.id}_[1,20,300-305,999] root ")
    assert jobs[0].index("USER") == jobs[1].index("root")
    for lines in jobs, users, counts:
        for line in lines[1:]:
            assert figures_end_at(line, 4) == figures_end_at(lines[0], 4)


def test_jobs_that_cons_tres_refuses_are_counted(shared):
    cluster = shared(ONE, select="cons_tres")
    # Slurm would refuse the larger figure at submission.
    job = cluster.submit(f"--hold -n1 {X} --mem-per-cpu=100")
    cluster.run(f"scontrol update JobId={job.id} MinMemoryCPU=1000")

    process = cluster.run("savail preview", check=False)
    jobs, _, counts = tables(process.stdout)
    assert jobs[1].split()[3:] == "no fit no fit 1000 1000 2800".split()
    assert counts[-1].split() == "Jobs that would not fit 1 0 0 0".split()
    assert process.returncode == 0
    total = json.loads(cluster.run("savail preview --json").stdout)["total"]
    assert (total["no_fit"]["cons_tres"], total["same"]["cons_tres"]) == (1, 0)


def test_a_long_host_list_has_a_line_of_its_own(shared):
    names = "a-node-with-a-very-long-name[1-2]"
    cluster = shared([nodes("n1", 4000), nodes(names)])
    lines = cluster.run("savail nodes").stdout.split("\n\n")[0].splitlines()
    assert lines[lines.index(names) + 1].startswith("      IDLE ")
    lines.remove(names)
    assert len(lines) == 3
    assert len({line.index("|") for line in lines}) == 1
