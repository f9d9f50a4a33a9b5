# SPDX-License-Identifier: GPL-2.0-or-later
"""configure finds Slurm, and says what is wrong when it cannot."""

import pytest

from builder import Builder
from harness.site import Site


@pytest.fixture
def builder(tmp_path):
    return Builder(Site.load(), tmp_path / "build")


def write(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def source_of(version, folder):
    """As much of a source tree as configure looks at."""
    write(folder / "META", f"  Version:\t{version}\n")
    write(folder / "slurm/slurm_version.h.in")
    write(folder / "src/slurmctld/slurmctld.h")
    return f"--with-slurm-source={folder}"


def headers_of(number, folder):
    """An installation with only the development files."""
    write(folder / "lib/libslurm.so")
    write(folder / "include/slurm/slurm_version.h",
          f"#define SLURM_VERSION_NUMBER {number}\n")
    return f"--with-slurm={folder}"


@pytest.mark.parametrize("option, message", [
    ("--without-slurm-source", "--with-slurm-source=DIR is required"),
    ("--with-slurm-source=", "--with-slurm-source=DIR is required"),
    ("--with-slurm-source={}/absent", "{}/absent is not a folder"),
    ("--with-slurm-source={}", "{} is not a Slurm source tree"),
    ("--with-slurm={}/absent", "{}/absent is not a folder"),
    ("--with-slurm={}", "no Slurm is installed in {}"),
    ("--with-plugin-dir=plugins", "needs an absolute path"),
])
def test_a_bad_folder_is_refused(builder, tmp_path, option, message):
    assert message.format(tmp_path) in builder.refusal(option.format(tmp_path))


def test_an_unknown_plugin_name_is_refused(builder):
    assert 'cons_avail or cons_tres_avail, not "cons_tres"' \
        in builder.refusal("--with-plugin-name=cons_tres")


@pytest.mark.parametrize("series, number, warned", [
    ("22.05", "0x160501", False),
    ("23.02", "0x170201", False),
    ("26.05", "0x1a0501", False),
    ("26.11", "0x1a0b01", True),
])
def test_only_an_untested_series_gets_a_warning(builder, tmp_path, series,
                                                number, warned):
    output = builder.attempt(source_of(f"{series}.1", tmp_path / "source"),
                             headers_of(number, tmp_path / "slurm")).stdout
    assert "checking for Slurm's plugin folder" in output
    assert (f"WARNING: cons_avail is untested on Slurm {series}"
            in output) == warned


def test_a_source_path_that_make_cannot_use_is_refused(builder, tmp_path):
    source = source_of("22.05.8", tmp_path / "two words")
    assert "no spaces or special characters" in builder.refusal(source)


def test_the_source_of_another_micro_release_is_refused(builder, tmp_path):
    release = "{}.{:02}".format(*Site.load().version)
    message = builder.refusal(source_of(f"{release}.99", tmp_path / "source"))
    assert f"is Slurm {release}.99, but Slurm {release}." in message


def test_without_programs_the_header_tells_the_version(builder, tmp_path):
    message = builder.refusal(source_of("22.05.8", tmp_path / "source"),
                              headers_of("0x170b0a", tmp_path / "slurm"))
    assert "is Slurm 22.05.8, but Slurm 23.11.10 is installed" in message


def test_without_plugins_their_folder_must_be_named(builder, tmp_path):
    options = [source_of("22.05.8", tmp_path / "source"),
               headers_of("0x160508", tmp_path / "slurm")]
    assert "--with-plugin-dir=DIR" in builder.refusal(*options)

    builder.configure(*options, "--with-plugin-dir=/opt/plugins")
    makefile = (builder.folder / "Makefile").read_text()
    assert "\nplugindir = /opt/plugins\n" in makefile
