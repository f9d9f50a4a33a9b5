# SPDX-License-Identifier: GPL-2.0-or-later
"""What a packager gets: hardening flags, a configured source, DESTDIR."""

import re
from types import SimpleNamespace

import pytest

from builder import PLUGIN, Builder, files_under, output_of, run
from harness import versions
from harness.site import Site

pytestmark = [pytest.mark.long, pytest.mark.xdist_group("install")]


def snapshot(folder):
    return {path: path.lstat().st_ctime_ns
            for path in [folder, *folder.rglob("*")]}


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    site = Site.load()
    folder = tmp_path_factory.mktemp("package")
    source, destdir = folder / "source", folder / "destdir"
    source.mkdir()
    output_of("cp", "-RL", "META", "slurm", "src", source,
              cwd=site.slurm_source)
    for header in "config.h", "slurm/slurm_version.h":
        (source / header).write_text("#error the source's own header\n")
    before = snapshot(source)

    builder = Builder(site, folder / "build")
    builder.configure(f"--with-slurm-source={source}",
                      "CFLAGS=-O1 -fno-plt", "LDFLAGS=-Wl,-z,relro,-z,now")
    builder.make("install", f"DESTDIR={destdir}")
    plugin = destdir / site.slurm_plugin_dir.relative_to("/") / PLUGIN
    return SimpleNamespace(builder=builder, source=source, before=before,
                           destdir=destdir, plugin=plugin)


def test_the_slurm_source_is_unchanged(package):
    assert snapshot(package.source) == package.before


def test_only_the_plugins_go_outside_the_prefix(package):
    in_prefix = files_under(package.destdir / "usr/local")
    assert files_under(package.destdir) - in_prefix == {
        package.plugin, package.plugin.with_name("cli_filter_cons_avail.so")}


@pytest.mark.parametrize("first, second", [("cons_avail", "cons_tres_avail"),
                                           ("cons_tres_avail", "cons_avail")])
def test_both_names_are_installed_only_where_slurm_bears_it(package, tmp_path,
                                                            first, second):
    def install(name):
        return run("make", "install", f"DESTDIR={tmp_path}",
                   f"PLUGIN_NAME={name}", cwd=package.builder.folder)

    assert install(first).returncode == 0
    result = install(second)
    plugins = {path.stem: path.read_bytes()
               for path in tmp_path.rglob("select_*.so")}
    assert set(plugins.values()) == {package.plugin.read_bytes()}
    if versions.loads_every_select_plugin(Site.load().version):
        assert result.returncode != 0
        assert f"Cannot install select_{second}.so beside" in result.stdout
        assert set(plugins) == {f"select_{first}"}
    else:
        assert result.returncode == 0, result.stdout
        assert set(plugins) == {f"select_{first}", f"select_{second}"}


def test_uninstall_removes_every_file(package, tmp_path):
    package.builder.make("install", f"DESTDIR={tmp_path}")
    assert files_under(tmp_path)
    package.builder.make("uninstall", f"DESTDIR={tmp_path}")
    assert not files_under(tmp_path)


def test_only_the_plugin_interface_is_exported(package):
    names = set(output_of("nm", "--dynamic", "--defined-only",
                          "--just-symbols", package.plugin).split())
    assert {"init", "fini", "plugin_version", "select_p_job_test"} <= names
    assert {name for name in names
            if not name.startswith(("plugin_", "select_p_"))} \
        == {"init", "fini"}


def test_binding_is_lazy_despite_hardening_flags(package):
    assert not re.search(r"FLAGS.*NOW|BIND_NOW",
                         output_of("readelf", "--dynamic", package.plugin))
    relocations = output_of("readelf", "--relocs", "--wide", package.plugin)
    assert re.search(r"JU?MP_SLOT.* slurm_", relocations)


def test_libslurm_is_not_linked(package):
    dynamic = output_of("readelf", "--dynamic", package.plugin)
    assert "Dynamic section" in dynamic
    assert not re.search(r"NEEDED.*slurm", dynamic)
