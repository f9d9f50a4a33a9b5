# SPDX-License-Identifier: GPL-2.0-or-later
"""The release tarball is complete, and builds and installs on its own."""

import tarfile

import pytest

from builder import Builder, files_under
from harness.site import Site


@pytest.mark.long
def test_distcheck_passes_and_the_tarball_is_complete(tmp_path):
    site = Site.load()
    builder = Builder(site, tmp_path)
    builder.configure()
    builder.make("distcheck", "DISTCHECK_CONFIGURE_FLAGS=CFLAGS=-O0")

    [tarball] = tmp_path.glob("cons_avail-*.tar.gz")
    with tarfile.open(tarball) as archive:
        shipped = {name.partition("/")[2] for name in archive.getnames()}
    wanted = {str(path.relative_to(site.top_srcdir))
              for tree in ("doc", "m4", "scripts", "src", "testsuite")
              for path in files_under(site.top_srcdir / tree)
              if path.suffix != ".pyc" and not path.name.endswith("~")}
    assert "scripts/demo" in wanted
    assert wanted - shipped == set()
