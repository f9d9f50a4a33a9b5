# SPDX-License-Identifier: GPL-2.0-or-later
"""Builds the plugin and savail as if against another Slurm's headers.

Altered copies of headers go into a folder that is searched first.
"""

import re
import shlex
import subprocess

from harness import Site

SITE = Site.load()
PLUGIN = "src/plugins/select/cons_avail"
CLI_FILTER = "src/plugins/cli_filter/cons_avail"
SAVAIL = "src/savail"
HEADER_FOLDERS = ["src/common", "src/slurmctld", "src/plugins/select/cons_*",
                  "slurm"]
VERSION_HEADER = SITE.build / "slurm-include/slurm/slurm_version.h"
VERSION_NUMBER = re.compile(r"(?<=#define SLURM_VERSION_NUMBER )0x\w+")


def add_field(folder, record):
    """Move every field of a record."""
    opening = re.compile(rf"^struct {record} {{|^typedef struct \w* ?{{"
                         rf"(?=[^}}]*}} {record}_t;)", re.MULTILINE)
    [header] = [path for part in HEADER_FOLDERS
                for path in SITE.slurm_source.glob(f"{part}/*.h")
                if opening.search(path.read_text(errors="replace"))]
    copy = folder / header.relative_to(SITE.slurm_source)
    copy.parent.mkdir(parents=True, exist_ok=True)
    text = (copy if copy.exists() else header).read_text()
    copy.write_text(opening.sub(r"\g<0> char site_patch[24];", text))


def change_version(folder, minor=0, micro=0):
    """Add to Slurm's version, and return the result as Slurm prints it."""
    text = VERSION_HEADER.read_text()
    number = int(VERSION_NUMBER.search(text)[0], 16) + (minor << 8) + micro
    (folder / "slurm").mkdir(exist_ok=True)
    (folder / "slurm/slurm_version.h").write_text(
        VERSION_NUMBER.sub(hex(number), text))
    return "{}.{:02}.{}".format(*number.to_bytes(3, "big"))


def expand(part, variables):
    """The words that these stand for in a part's Makefile."""
    return shlex.split(subprocess.check_output(
        ["make", "-s", "--no-print-directory", "--old-file=Makefile",
         f"--eval=expand: ; @: $(info {variables})", "expand"],
        cwd=SITE.build / part, text=True))


def compile_and_link(folder, part, output, words):
    subprocess.run(
        ["cc", "-fPIC", "-isystem", folder,
         *expand(part, "$(DEFS) $(AM_CPPFLAGS)"), *words,
         SITE.build / "src/common/.libs/libavail.a",
         *expand(part, "$(JSON_C_LIBS)"), "-o", folder / output],
        cwd=SITE.build / part, check=True)
    return folder / output


def inputs(part, variable, only, object_name):
    """The sources to compile, and the build's objects for all the others."""
    return [SITE.top_srcdir / part / name if only in (None, name)
            else re.sub(r"(\w+)\.c$", object_name, name)
            for name in expand(part, variable) if name.endswith(".c")]


def plugin_inputs(only):
    return inputs(PLUGIN, "$(select_cons_avail_la_SOURCES)", only,
                  r".libs/\1.o")


def link_plugin(folder, words):
    exports = SITE.top_srcdir / PLUGIN / "exports.map"
    return compile_and_link(folder, PLUGIN, "plugin.so", [
        "-shared", f"-Wl,-z,lazy,--version-script={exports}", *words])


def build_plugin(folder, only=None):
    """With `only`, no other source file sees the altered headers."""
    return link_plugin(folder, plugin_inputs(only))


def build_faulty_plugin(folder, source, right, wrong):
    """With some text of one source file replaced."""
    original = SITE.top_srcdir / PLUGIN / source
    assert right in original.read_text()
    faulty = folder / original.name
    faulty.write_text(original.read_text().replace(right, wrong))
    return link_plugin(folder, [faulty if word == original else word
                                for word in plugin_inputs(source)])


def build_cli_filter(folder):
    return compile_and_link(folder, CLI_FILTER, "cli_filter.so", [
        "-shared",
        f"-Wl,--version-script={SITE.top_srcdir / CLI_FILTER}/exports.map",
        SITE.top_srcdir / CLI_FILTER / "cli_filter_cons_avail.c"])


def build_savail(folder, only):
    return compile_and_link(folder, SAVAIL, "savail", [
        *inputs(SAVAIL, "$(savail_SOURCES)", only, r"\1.o"),
        *expand(SAVAIL, "$(filter-out %.la,$(savail_LDADD))")])
