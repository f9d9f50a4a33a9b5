# SPDX-License-Identifier: GPL-2.0-or-later
"""What all of savail's subcommands share: help, errors and safe output."""

import json
import os
import re

import pytest

from support import ONE, table
from support.probing import refusal, update

NEED_A_CONTROLLER = ["nodes", "probe --node=n1"]


def test_every_subcommand_has_help_without_a_configuration(shared):
    def helped(words):
        return cluster.run(f"savail {words} --help",
                           env={"SLURM_CONF": "/missing"}).stdout

    cluster = shared(ONE)
    commands = re.findall(r"^  ([a-z]+)  ", helped(""), re.M)
    assert {"nodes", "probe"} <= set(commands)
    for command in commands:
        text = helped(command)
        assert text.startswith(f"Usage: savail {command}")
        assert "--json" in text
        assert f"savail {command}" in text.partition("Examples:")[2]
        assert max(map(len, text.splitlines())) <= 80


def test_version_names_slurm(shared):
    cluster = shared(ONE)
    release = cluster.run("sinfo -V").stdout.split()[1].partition("-")[0]
    assert f"(Slurm {release})" in cluster.run("savail --version").stdout


@table("words, message", [
    ("", "missing command"),
    ("frob", '"frob" is not a command'),
    ("nodes --frob", 'unknown option --frob; see "savail nodes --help"'),
    ("nodes -z", "unknown option -z"),
    ("nodes --partition", "--partition needs a value"),
    ("nodes --json=yes", "--json takes no value"),
    ("nodes n1 n2", 'unexpected argument "n2"'),
    ("nodes -n ''", "--nodes has an empty value"),
    ("nodes ''", "HOSTLIST is empty"),
    ("nodes ' ,'", 'the host list " ," is empty'),
    ("nodes -p ,", 'no partition ""'),
    ("why", "missing JOB"),
    ("why ''", "JOB is empty"),
    ("check ''", 'unexpected argument ""'),
    ("probe --probes=0", "--probes needs a whole number from 1 to"),
    ("probe --probes=-1", 'not "-1"'),
    ("probe --tolerance=101%", "--tolerance needs a size"),
    ("probe --tolerance=2GG", "--tolerance needs a size"),
])
def test_misuse_is_explained(shared, words, message):
    assert message in refusal(shared(ONE), f"savail {words}")


def test_no_option_takes_an_empty_value(shared):
    cluster = shared(ONE)
    tried = set()
    for command in "why", "nodes", "probe", "check", "preview":
        text = cluster.run(f"savail {command} --help").stdout
        for option in re.findall(r"(--[a-z]+)=[A-Z]", text):
            tried.add(option)
            assert f"{option} has an empty value" in refusal(
                cluster, f"savail {command} {option}=")
    assert {"--nodes", "--partition", "--node", "--config"} <= tried


def test_empty_variables(shared):
    cluster = shared(ONE)
    assert "SLURM_CONF is empty" in refusal(cluster, "savail nodes",
                                            env={"SLURM_CONF": ""})
    assert cluster.run("savail probe", env={"SLURMD_NODENAME": ""},
                       check=False).stdout.startswith("Node n1 ")


@table("words, conf, cause", [
    ("frob --json", None, '"frob" is not a command'),
    ("nodes --frob --json", None, "unknown option --frob"),
    ("nodes --js n9", None, 'no node "n9"'),
    ("why --json 999999", None, "no job 999999"),
    ("why --json '\033\"\\'", None, '"\033"\\" is not a job id'),
    ("probe --json --publish", None, "no permission to publish"),
    ("preview --json", "Frob=1", "Frob"),
    ("nodes --json", "Include /missing", "/missing"),
    ("check --json --config=../bad.conf", "Frob=1", "Frob"),
    ("check --json --config=/missing", None, "cannot read /missing"),
])
def test_a_failure_is_json_too(shared, words, conf, cause):
    cluster = shared(ONE)
    env = conf and {"SLURM_CONF": str(cluster.write("bad.conf", conf + "\n"))}
    process = cluster.run(f"savail {words}", env=env, user="nobody",
                          check=False, timeout=30)
    assert process.returncode == 2
    [(key, error)] = json.loads(process.stdout).items()
    assert key == "error" and cause in error
    assert process.stderr.splitlines() == [
        "savail: " + line.replace("\033", r"\x1b")
        for line in error.split("\n")]


def test_a_cluster_without_configuration_files(private):
    cluster = private(ONE, settings={"SlurmctldParameters":
                                     "enable_configless"})
    process = cluster.run(["sh", "-ec", """
        [ ! -d /etc/slurm ] || mount -t tmpfs none /etc/slurm
        env -u SLURM_CONF SLURM_CONF_SERVER=controller savail nodes --json"""])
    assert json.loads(process.stdout)["nodes"][0]["name"] == "n1"
    assert process.stderr == ""


@pytest.mark.parametrize("words", NEED_A_CONTROLLER)
@pytest.mark.parametrize("name, cause", [("missing", "No such file"),
                                         ("munge.key", "Permission denied"),
                                         ("work", "Is a directory")])
def test_an_unreadable_configuration_is_named(shared, words, name, cause):
    cluster = shared(ONE)
    path = cluster.folder / name
    assert f"{path} (from SLURM_CONF): {cause}" in refusal(
        cluster, f"savail {words}", env={"SLURM_CONF": str(path)},
        user="nobody")


def test_a_fatal_error_in_libslurm_is_not_a_finding(shared):
    cluster = shared(ONE)
    env = {"SLURM_CONF": str(cluster.write("bad.conf", "Frob=1\n"))}
    assert cluster.run("sinfo", env=env, check=False).returncode == 1
    assert "Frob" in refusal(cluster, "savail nodes", env=env)


def test_a_closed_standard_error_loses_only_the_text(shared):
    cluster = shared(ONE)
    env = {"SLURM_CONF": str(cluster.write("bad.conf", "Frob=1\n"))}
    process = cluster.run(["sh", "-c", "savail nodes --json 2>&-"], env=env,
                          check=False)
    assert process.returncode == 2
    assert json.loads(process.stdout) == {
        "error": "Slurm cannot use this configuration"}


def test_slurms_complaints_stay_text(shared):
    cluster = shared(ONE)
    env = {"SLURM_CONF": str(cluster.write("bad.conf", "\033[2J\n"))}
    error = refusal(cluster, "savail nodes", env=env)
    assert r"\x1b[2J" in error and "\033" not in error


def test_an_unreachable_controller_is_not_waited_for(private):
    # Slurm's own commands would go on trying for longer than the timeout.
    cluster = private(ONE, settings={"MessageTimeout": 100})
    cluster.stop()
    for words in NEED_A_CONTROLLER:
        assert "cannot reach slurmctld on controller, port 6817" in refusal(
            cluster, f"savail {words}", timeout=30)


def test_a_failed_write_is_an_error(shared):
    assert "cannot write the output: No space left" in refusal(
        shared(ONE), ["sh", "-c", "savail nodes >/dev/full"])


@pytest.mark.parametrize("setting, coloured", [
    ("TERM=xterm", True), ("NO_COLOR=1", False), ("TERM=dumb", False)])
def test_colour_only_on_a_terminal(shared, setting, coloured):
    cluster = shared(ONE)
    command = f"env {setting} savail nodes"
    assert "\033" not in cluster.run(command).stdout
    shown = cluster.run(["script", "-qec", command, "/dev/null"]).stdout
    assert ("\033[" in shown) == coloured


def test_a_reason_stays_text(private):
    cluster = private(ONE)
    valid = 'é "q" \\ %n \033[2J \x9b2J \x7f \u202e \n'
    update(cluster, "State=DRAIN", "Reason=" + os.fsdecode(
        valid.encode() + b"\x9b \xc0\xaf \xed\xa0\x80 \xe2\x82"))
    for words in NEED_A_CONTROLLER:
        text = cluster.run(f"savail {words}", check=False).stdout
        assert (r'é "q" \ %n \x1b[2J \xc2\x9b2J \x7f \xe2\x80\xae \x0a'
                r"\x9b \xc0\xaf \xed\xa0\x80 \xe2\x82") in text

    cluster.run(["sh", "-c", "savail nodes --json >nodes.json"])
    text = (cluster.work / "nodes.json").read_bytes().decode()
    assert text.replace("\n", "").isprintable()
    assert json.loads(text)["nodes"][0]["reason"] == valid + " ".join(
        "\ufffd" * count for count in (1, 2, 3, 2))


def test_an_argument_stays_text_in_an_error(shared):
    assert r'"\x1b[2J" is not' in refusal(shared(ONE), ["savail", "\033[2J"])
