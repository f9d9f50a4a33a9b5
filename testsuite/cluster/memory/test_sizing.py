# SPDX-License-Identifier: GPL-2.0-or-later
"""What a job holds on each node of an idle cluster."""

import random

import pytest

from harness import Refused, versions
from support import (EXCLUSIVE, FOUR, NO_BACKFILL, REFUSED, TWO, X, holds,
                     nodes, table, unless_refused)

WITH_LARGE = [nodes("small"), nodes("large", 48000, extra="Weight=9")]
CLUSTERS = {
    "plain": dict(nodes=FOUR),
    "28000": dict(nodes=[nodes("n1", 28000)]),
    "EXCLUSIVE": dict(nodes=FOUR, partitions=EXCLUSIVE),
    "large": dict(nodes=WITH_LARGE),
    "large,EXCLUSIVE": dict(nodes=WITH_LARGE, partitions=EXCLUSIVE),
    "default100": dict(nodes=TWO, settings={"DefMemPerCPU": 100}),
    "default200": dict(nodes=TWO, settings={"DefMemPerCPU": 200}),
    "32+48": dict(nodes=[nodes("a", 128000, 32),
                         nodes("b", 192000, 48, "Features=wide")]),
    "MemSpec": dict(nodes=[nodes("n1", 7000, extra="MemSpecLimit=1024")]),
    "CoreSpec": dict(nodes=TWO, settings={"AllowSpecResourcesUsage": "YES"}),
    "threads": dict(nodes=[nodes("n[1-2]", 2800, 8, "ThreadsPerCore=2")]),
    "4+16": dict(nodes=[nodes("narrow", 2800, 4), nodes("wide", 2800, 16)]),
    "4000+1000": dict(nodes=[nodes("a", 4000), nodes("b", 1000)]),
    "1000+4000": dict(nodes=[nodes("a", 1000), nodes("b", 4000)]),
    "features": dict(nodes=[nodes("small", 1000, 4, "Features=a"),
                            nodes("large", 8000, 4, "Features=a"),
                            nodes("other", 8000, 4)]),
    "CR_CPU": dict(nodes=TWO,
                   settings={"SelectTypeParameters": "CR_CPU_Memory"}),
}
COLUMNS = "cluster_name, options, cons_tres, cons_avail"

BASICS = [
    ("28000", f"-n1 {X} --mem-per-cpu=25000", REFUSED, [25000]),
    ("EXCLUSIVE", "-n1 --mem-per-cpu=2500", REFUSED, [2500]),
    ("plain", f"-n1 {X} --mem-per-cpu=100", [1600], [100]),
    ("plain", f"-n2 -c3 {X} --mem-per-cpu=400", REFUSED, [2400]),
    ("plain", f"-N2 -n3 {X} --mem-per-cpu=1000", REFUSED, [2000, 1000]),
    ("plain", f"-N2 --ntasks-per-node=2 {X} --mem-per-cpu=1200",
     REFUSED, [2400, 2400]),
    ("plain", f"-n40 {X} --mem-per-cpu=250", REFUSED, [2500] * 4),
    ("plain", f"-N1 -n3 {X} --mem-per-cpu=1000", REFUSED, REFUSED),
    ("plain", f"-N1 {X} --mem-per-cpu=100", [1600], [1600]),
    ("plain", f"-N1 {X} --mem-per-cpu=1000", REFUSED, [2800]),
    ("plain", f"-n1 {X} --mem-per-cpu=0", [2800], [2800]),
    ("plain", f"-n1 {X} --mem=500", [500], [500]),
    ("plain", "-n1 --exclusive=user --mem-per-cpu=500", [500], [500]),
    ("large", f"-n1 {X} --mem-per-cpu=2500", [40000], [2500]),
    ("large,EXCLUSIVE", "-n1 -c2 --mem-per-cpu=20000", REFUSED, [40000]),
    ("default100", f"-N1 {X}", [1600], [1600]),
    ("default100", f"-n1 {X}", [1600], [1600]),
    ("default200", f"-N1 {X}", REFUSED, [2800]),
    ("32+48", "--mem=0 -N1 --ntasks-per-node=48", [192000], [192000]),
    ("32+48", "--mem=0 -C wide", [192000], [192000]),
    ("32+48", "--mem=0 -N2", [128000, 192000], [128000, 192000]),
    ("MemSpec", "--mem=0", [5976], [5976]),
    ("CoreSpec", "-n1 -S2 --mem-per-cpu=2500", REFUSED, [2500]),
]
EDGES = [
    ("plain", f"-n1 {X} --mem-per-cpu=2800", REFUSED, [2800]),
    ("plain", f"-n1 {X} --mem-per-cpu=2801", REFUSED, REFUSED),
    ("plain", f"-N1 {X} --mem-per-cpu=2801", REFUSED, REFUSED),
    ("plain", f"-N1 -c3 {X} --mem-per-cpu=1000", REFUSED, REFUSED),
    ("plain", f"-n16 {X} --mem-per-cpu=175", [2800], [2800]),
    ("plain", f"-N2 {X} --mem-per-cpu=1000", REFUSED, [2800, 2800]),
    ("default200", f"-n1 {X} --mem-per-cpu=200", REFUSED, [200]),
    ("MemSpec", f"-n1 {X} --mem-per-cpu=5976", REFUSED, [5976]),
    ("MemSpec", f"-n2 {X} --mem-per-cpu=3000", REFUSED, REFUSED),
    ("MemSpec", f"-N1 {X} --mem-per-cpu=400", REFUSED, [5976]),
    ("CoreSpec", "-N1 -S2 --mem-per-cpu=100", [1400], [1400]),
    ("CoreSpec", "-N1 -S2 --mem-per-cpu=1000", REFUSED, [2800]),
    ("CR_CPU", f"-N2 -n3 {X} --mem-per-cpu=1000", REFUSED, [2000, 1000]),
]
SPREADING = [
    ("plain", f"-n4 {X} --mem-per-cpu=1200", REFUSED, [2400, 2400]),
    ("plain", f"-n5 {X} --mem-per-cpu=1200", REFUSED, [2400, 2400, 1200]),
    ("plain", f"-n8 {X} --mem-per-cpu=1200", REFUSED, [2400] * 4),
    ("plain", f"-n9 {X} --mem-per-cpu=1200", REFUSED, REFUSED),
    ("plain", f"-N1-2 -n5 {X} --mem-per-cpu=1200", REFUSED, REFUSED),
    ("plain", f"-N1-3 -n6 {X} --mem-per-cpu=1200", REFUSED, [2400] * 3),
    ("plain", f"-n3 -c4 {X} --mem-per-cpu=500", REFUSED, [2000] * 3),
    ("plain", f"-n4 --ntasks-per-node=2 {X} --mem-per-cpu=1200",
     REFUSED, [2400, 2400]),
    ("plain", f"-n20 {X} --mem-per-cpu=100", [1600, 1600], [1000, 1000]),
    ("plain", f"-n4 -x n[2-4] {X} --mem-per-cpu=1200", REFUSED, REFUSED),
    ("EXCLUSIVE", "-n4 --mem-per-cpu=1200", REFUSED, [2400, 2400]),
]
MIXED_NODES = [
    ("4+16", f"-N2 -n12 {X} --mem-per-cpu=100", [400, 1600], [400, 800]),
    ("4+16", f"-N2 -n12 {X} --mem-per-cpu=350", REFUSED, [1400, 2800]),
    ("4+16", f"-N2 {X} --mem-per-cpu=500", REFUSED, [2000, 2800]),
    ("1000+4000", f"-n3 {X} --mem-per-cpu=1200", REFUSED, [3600]),
    ("1000+4000", f"-N2 -n2 {X} --mem-per-cpu=1200", REFUSED, REFUSED),
    ("1000+4000", f"-N2 {X} --mem-per-cpu=200", REFUSED, [1000, 3200]),
    ("4000+1000", f"-N2 -n3 {X} --mem-per-cpu=900", REFUSED, [1800, 900]),
    ("features", f"-N1 -n4 -C a*1 {X} --mem-per-cpu=500", [2000], [2000]),
]
ONE_THREAD = "--threads-per-core=1"
HYPERTHREADS = [
    ("threads", f"-n1 {X} --mem-per-cpu=2500", REFUSED, [2800]),
    ("threads", f"-n2 -c2 {X} --mem-per-cpu=100", [1600], [400]),
    ("threads", f"-N1 {X} --mem-per-cpu=100", [1600], [1600]),
    ("threads", f"-n2 {ONE_THREAD} {X} --mem-per-cpu=1200", REFUSED, [2400]),
    ("threads", f"-n12 {ONE_THREAD} {X} --mem-per-cpu=400",
     REFUSED, [2400, 2400]),
    # No -N here: beside --threads-per-core it implies a task count.
    ("threads", f"{ONE_THREAD} {X} --mem-per-cpu=100", [800], [800]),
    ("threads", f"{ONE_THREAD} {X} --mem-per-cpu=400", REFUSED, [2800]),
    ("threads", f"-n2 --hint=nomultithread {X} --mem-per-cpu=1200",
     REFUSED, [2400]),
]
ROWS = BASICS + EDGES + SPREADING + MIXED_NODES + HYPERTHREADS


@table(COLUMNS, BASICS)
def test_sbatch_by_the_main_scheduler(shared, select, expect, cluster_name,
                                      options, cons_tres, cons_avail):
    description = CLUSTERS[cluster_name]
    settings = description.get("settings", {}) | NO_BACKFILL
    cluster = shared(select=select, **description | {"settings": settings})
    assert holds(cluster.start, options) == expect(cons_tres, cons_avail)


@pytest.mark.quick
@table(COLUMNS, ROWS)
def test_salloc(shared, select, expect, cluster_name, options, cons_tres,
                cons_avail):
    cluster = shared(select=select, **CLUSTERS[cluster_name])
    assert holds(cluster.allocate, options) == expect(cons_tres, cons_avail)


@table(COLUMNS, ROWS)
def test_test_only_foretells_the_nodes(shared, cluster_name, options,
                                       cons_tres, cons_avail):
    cluster = shared(select="cons_avail", **CLUSTERS[cluster_name])
    # Start it first: Slurm's forecasts ignore Weight until it has scheduled.
    chosen = REFUSED if cons_avail == REFUSED \
        else cluster.allocate(options).nodes()
    cluster.cancel_all()
    foretold = unless_refused(cluster.forecast, options)
    if versions.forecast_takes_most_nodes(cluster.site.version) and \
            "-N" not in options and chosen != REFUSED:
        assert set(chosen) <= set(foretold)
    else:
        assert foretold == chosen


def test_a_feature_count_may_take_a_small_node(shared, select, expect):
    cluster = shared(select=select, **CLUSTERS["features"])
    options = f"-N2 -n4 -C a*2 {X} --mem-per-cpu=500"
    assert holds(cluster.allocate, options) == expect(REFUSED, [1000, 1000])


def test_what_fits_shared_also_fits_exclusive(shared):
    stock = shared(nodes=FOUR, select="cons_tres")
    cluster = shared(nodes=FOUR, select="cons_avail")
    dice = random.Random(1)
    fitted = 0
    for _ in range(40):
        tasks, cpus = dice.randint(4, 14), dice.randint(1, 3)
        memory = dice.choice([50, 175, 300, 450, 700, 900])
        span = dice.choice(["", "", "-N2", "-N3", "-N2-4"])
        options = f"-n{tasks} -c{cpus} --mem-per-cpu={memory} {span}"
        try:
            stock.forecast(options)
        except Refused:
            continue
        fitted += 1
        held = holds(cluster.allocate, f"{options} {X}")
        assert held != REFUSED, options
        assert sum(held) == tasks * cpus * memory, options
        assert max(held) <= 2800, options
        cluster.cancel_all()
    assert fitted >= 20


@table("options, right", [
    (f"-n2 {X} --mem-per-cpu={3 << 30}", [6 << 30]),
    (f"-N1 {X} --mem-per-cpu={1 << 60}", [1 << 62]),  # 16 CPUs: 2 ** 64
    (f"-n16 {X} --mem-per-cpu={1 << 60}", REFUSED),
    (f"-n4 -c4 {X} --mem-per-cpu={(1 << 60) + 1}", REFUSED),
    (f"-n1 {X} --mem-per-cpu={(1 << 63) - 1024}", REFUSED),
])
def test_huge_values_do_not_wrap(shared, options, right):
    cluster = shared([nodes("vast", 1 << 62, extra="State=CLOUD")])
    job = unless_refused(cluster.start, options)
    assert (job if job == REFUSED else job.memory()) == right
