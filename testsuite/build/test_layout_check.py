# SPDX-License-Identifier: GPL-2.0-or-later
"""scripts/check-layout passes a sound tree, and names each kind of fault."""

import subprocess

import pytest

from harness.site import Site

pytestmark = pytest.mark.quick

SOUND = {
    "src/common/rule.h": "#include <stdint.h>",
    "src/savail/main.c":
        '#include "cmd/why/why.h"\n#include "cmd/nodes/nodes.h"',
    "src/savail/cmd/why/why.c":
        '#include "cmd/why/why.h"\n#include "model/fit.h"',
    "src/savail/cmd/why/why.h": '#include "rule.h"',
    "src/savail/cmd/nodes/nodes.h": '#include "util/text.h"',
    "src/savail/model/fit.h": '#include "slurm/job.h"',
    "src/savail/limits/limits.h": '#include "model/cause.h"',
    "src/savail/model/cause.h": "",
    "src/savail/slurm/job.h": '#include "util/text.h"',
    "src/savail/slurm/node.h": "#include <slurm/slurm.h>",
    "src/savail/util/text.h": "",
    "src/plugins/select/cons_avail/a.c": '#include "b.h"',
    "src/plugins/select/cons_avail/a.h": "",
    "src/plugins/select/cons_avail/b.h": "",
    "testsuite/harness/__init__.py": "from .cluster import Cluster",
    "testsuite/harness/cluster.py": "from . import job",
    "testsuite/harness/job.py": "import re",
}


def check(top, files):
    for name, text in files.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(f"{text}\n")
    process = subprocess.run(
        [Site.load().top_srcdir / "scripts/check-layout", top],
        capture_output=True, text=True)
    return process.returncode, process.stderr.splitlines()


def test_a_sound_tree_passes(tmp_path):
    assert check(tmp_path, SOUND) == (0, [])


@pytest.mark.parametrize("file, header", [
    ("src/savail/cmd/why/new.c", "cmd/nodes/nodes.h"),
    ("src/savail/cmd/why/new.c", "../nodes/nodes.h"),
    ("src/savail/model/new.c", "cmd/why/why.h"),
    ("src/savail/model/new.c", "limits/limits.h"),
    ("src/savail/slurm/new.c", "model/cause.h"),
    ("src/savail/util/new.c", "slurm/node.h"),
    ("src/common/new.c", "slurm/slurm.h"),
    ("src/common/new.c", "src/common/xmalloc.h"),
    ("src/common/new.c", "../savail/util/text.h"),
])
def test_a_forbidden_include_is_named(tmp_path, file, header):
    assert check(tmp_path, {**SOUND, file: f'#include "{header}"'}) == (
        1, [f"{file} may not include {header}"])


@pytest.mark.parametrize("file, text, modules", [
    ("src/plugins/select/cons_avail/b.c", '#include "a.h"', {"a", "b"}),
    ("testsuite/harness/job.py",
     "if TYPE_CHECKING:\n    from .cluster import Cluster",
     {"cluster", "job"}),
    ("testsuite/harness/job.py", "import harness.cluster", {"cluster", "job"}),
    ("testsuite/harness/job.py", "from harness import Cluster",
     {"__init__", "cluster", "job"}),
])
def test_a_cycle_is_named(tmp_path, file, text, modules):
    status, [line] = check(tmp_path, {**SOUND, file: text})
    assert (status, line.split()[0]) == (1, "cycle:")
    assert {path.split("/")[-1] for path in line.split(" -> ")} == modules
