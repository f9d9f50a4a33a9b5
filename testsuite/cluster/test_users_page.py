# SPDX-License-Identifier: GPL-2.0-or-later
"""The figures and the scripts of doc/users.md are what users get."""

import re

import pytest

from harness import Site
from support import nodes
from support.manual import BLOCK

PAGE = (Site.load().top_srcdir / "doc/users.md").read_text()
ROWS = re.findall(r"^\| `(-.*?)` \| ([\d, ]+) \|", PAGE, re.MULTILINE)
TEXTS = [text for _, text in BLOCK.findall(PAGE)]


@pytest.fixture
def cluster(shared):
    return shared([nodes("n[1-2]", 64000)], settings={"DefMemPerCPU": 4000})


def test_what_a_job_holds(cluster):
    assert len(ROWS) == 8
    for options, held in ROWS:
        job = cluster.allocate(options)
        assert ", ".join(map(str, job.memory())) == held, options
        job.cancel()


@pytest.mark.parametrize("example", range(3))
def test_a_script_prints_what_is_shown(cluster, example):
    assert len(TEXTS) == 6
    script, shown = TEXTS[2 * example:2 * example + 2]
    assert cluster.submit("-e %j.err", script).finish() == shown
