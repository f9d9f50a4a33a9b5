# SPDX-License-Identifier: GPL-2.0-or-later
"""Bash completes savail's commands and options, and the cluster's names."""

import re

import pytest

from support import TWO, table

PARTITIONS = ["PartitionName=main Nodes=ALL Default=YES",
              "PartitionName=more Nodes=n2"]
# Sources $1 and presses Tab after the line $2, which bash would split at "=".
PRESS_TAB = r"""
. /usr/share/bash-completion/bash_completion
. "$1"
COMP_LINE=$2 COMP_POINT=${#2}
read -ra COMP_WORDS <<<"${2//=/ = }"
[[ $2 != *" " ]] || COMP_WORDS+=("")
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
read -r _ _ function _ < <(complete -p savail)
"$function" savail
printf '%s\n' "${COMPREPLY[@]}"
"""


@pytest.fixture
def cluster(shared):
    return shared(TWO, PARTITIONS)


def offered(cluster, line, **how):
    script = cluster.site.top_srcdir / "src/savail/completions/savail"
    copy = cluster.write("completion", script.read_text())
    return set(cluster.run(["bash", "-c", PRESS_TAB, "bash", str(copy), line],
                           **how).stdout.split())


def long_options(help_text):
    return set(re.findall(r"^  (?:-\w,|   ) (--[a-z-]+=?)", help_text, re.M))


@pytest.mark.quick
def test_everything_in_the_help_is_offered(cluster):
    overview = cluster.run("savail --help").stdout
    commands = set(re.findall(r"^  ([a-z]+)  ", overview, re.M))
    assert "why" in commands
    assert offered(cluster, "savail ") == commands | long_options(overview)
    for command in commands:
        options = long_options(cluster.run(f"savail {command} --help").stdout)
        assert "--json" in options
        assert offered(cluster, f"savail {command} --") == options


@table("line, words", [
    ("savail pr", "preview probe"),
    ("savail nodes ", "n1 n2"),
    ("savail nodes n1,n", "n1,n1 n1,n2"),
    ("savail nodes -p m", "main more"),
    ("savail nodes --partition=mo", "more"),
    ("savail probe --node=", "n1 n2"),
    ("savail probe --probes ", ""),
    ("savail check --config=../slurm.co", "../slurm.conf"),
    ("savail frob --", ""),
])
def test_values_are_offered(cluster, line, words):
    assert offered(cluster, line) == set(words.split())


def test_why_offers_the_users_own_jobs(cluster):
    cluster.submit("--hold")
    job = cluster.submit("--hold", user="nobody")
    assert offered(cluster, "savail why ", user="nobody") == {job.id}
