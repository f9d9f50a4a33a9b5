# SPDX-License-Identifier: GPL-2.0-or-later
"""ZFS's cache is lost only as far as the kernel cannot shrink it."""

import pytest

from support import nodes
from support.probing import findings, meminfo, probe, refusal

ARCSTATS = "spl/kstat/zfs/arcstats"


def arcstats(size_mb, least_mb):
    """As OpenZFS writes it, with names that start or end like ours."""
    rows = {"hits": 7, "c": size_mb << 20, "c_min": least_mb << 20,
            "c_max": 48000 << 20, "compressed_size": 1, "size": size_mb << 20,
            "data_size": 1}
    return "".join(["9 1 0x01 147 39984 4470183254 3106212857411\n",
                    f"{'name':<32}type data\n",
                    *(f"{name:<32}4    {value}\n"
                      for name, value in rows.items())])


@pytest.fixture
def cluster(private):
    return private([nodes("n1", 60000)])


def test_only_what_cannot_be_shrunk_is_lost(cluster):
    assert probe(cluster, available=20000)["lost_mb"] == 40000
    for size, least, given_back, lost in [(42000, 2000, 40000, 0),
                                          (42000, 30000, 12000, 28000),
                                          (1000, 2000, 0, 40000)]:
        cluster.write(ARCSTATS, arcstats(size, least))
        report = probe(cluster, available=20000)
        assert (report["mem_available_mb"], report["zfs_cache_mb"],
                report["lost_mb"]) == (20000, given_back, lost)
        assert findings(report) == (["memory-short"] if lost else [])


def test_the_cache_hides_no_other_loss(cluster):
    """Part of it can be in MemAvailable already."""
    cluster.write(ARCSTATS, arcstats(32000, 2000))
    report = probe(cluster, meminfo(cluster, MemTotal=64000, MemFree=500,
                                    MemAvailable=20000, Shmem=30000))
    assert (report["zfs_cache_mb"], report["lost_mb"]) == (14000, 26000)


@pytest.mark.parametrize("text, words", [
    ("c_min 4 1\n", "has no size"),
    ("c_min 4 1\nsize 4 many\n", "size is not a number of bytes")])
def test_statistics_that_make_no_sense_are_named(cluster, text, words):
    cluster.write(ARCSTATS, text)
    option = meminfo(cluster, MemTotal=64000, MemFree=500, MemAvailable=900)
    message = refusal(cluster, f"savail probe --node=n1 {option}")
    assert ARCSTATS in message and words in message
