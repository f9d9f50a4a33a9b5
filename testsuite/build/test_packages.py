# SPDX-License-Identifier: GPL-2.0-or-later
"""The Debian packages and the RPM build, install and run a job."""

import json
import re
import sys
from pathlib import Path

import pytest

from builder import Builder, output_of, run
from harness.site import Site

SITE = Site.load()
PACKAGES = {"cons_avail": "slurm-cons-avail",
            "cons_tres_avail": "slurm-cons-tres-avail"}
HEALTH_CHECK = "/usr/libexec/cons_avail/savail-healthcheck"
FILES = {"/usr/bin/savail", HEALTH_CHECK,
         "/usr/share/bash-completion/completions/savail",
         "/usr/share/man/man1/savail.1", "/usr/share/man/man8/cons_avail.8"}

pytestmark = [
    pytest.mark.long,
    pytest.mark.xdist_group("packages"),
    pytest.mark.skipif(
        run("dpkg", "--search", SITE.slurm_plugin_dir).returncode != 0
        or SITE.bindir != Path("/usr/bin"),
        reason="the packages are for Debian's Slurm, and this is another"),
]

# Installs the package $1 and runs the rest; what they write is thrown away.
INSTALL_AND_RUN = """
mount -t tmpfs changes .
cd "$PWD"
for top in etc usr var; do
    mkdir $top $top.work
    layers=lowerdir=/$top,upperdir=$top,workdir=$top.work
    mount -t overlay -o $layers overlay /$top
done
dpkg --no-triggers --purge slurm-cons-avail slurm-cons-tres-avail
case $1 in
*.deb) dpkg --no-triggers --install "$1" ;;
*.rpm) rpm --dbpath "$PWD/rpmdb" --nodeps --install "$1" ;;
esac
shift
cd /
exec "$@"
"""

# The health check $1 publishes a reading, which an ordinary user then sees.
USE_SAVAIL = """
import sys
from harness import Cluster, Site
site = Site.load()
with Cluster(["NodeName=n1 CPUs=1 RealMemory=100"], select="cons_tres",
             settings={"PluginDir": None}, site=site) as cluster:
    cluster.run([sys.argv[1]], env={"SLURMD_NODENAME": "n1"})
    print(cluster.run("/usr/bin/savail nodes --json", user="nobody").stdout)
"""

# Gives rpm's database a version to report, as Debian's Slurm is not in it.
EMPTY_SLURM_SPEC = """
Name: slurm
Version: %{wanted}
Release: 2.el9
Summary: Only a version
License: none
%description
%files
"""


def with_installed(package, scratch, *argv):
    return run("unshare", "--mount", "sh", "-ec", INSTALL_AND_RUN, "sh",
               package, *argv, cwd=scratch,
               env={"PYTHONPATH": SITE.top_srcdir / "testsuite",
                    "CONS_AVAIL_BUILD": SITE.build})


def assert_runs_the_exclusive_job(package, name, scratch):
    result = with_installed(
        package, scratch, sys.executable,
        Path(__file__).with_name("exclusive_job.py"), name,
        SITE.top_srcdir, SITE.build, package.parent)
    assert result.stdout.endswith("held: 2500\n"), result.stdout


def dpkg_database(folder, *packages):
    """An environment in which dpkg knows just these (name, version, state)."""
    (folder / "status").write_text("".join(
        f"Package: {name}\nStatus: install ok {state}\nVersion: {version}\n"
        "Architecture: all\nMaintainer: none\nDescription: none\n\n"
        for name, version, state in packages))
    return {"DPKG_ADMINDIR": folder}


def build_debs(source, options, **env):
    """The package of each plugin name."""
    output_of("dpkg-buildpackage", "-b", "--no-sign", cwd=source,
              env={"DEB_BUILD_OPTIONS": f"nocheck {options}", **env})
    return {name: next(source.parent.glob(f"{package}_*.deb"))
            for name, package in PACKAGES.items()}


def field(deb, name):
    return output_of("dpkg-deb", "--field", deb, name).strip()


@pytest.fixture(scope="module")
def tarball(tmp_path_factory):
    builder = Builder(SITE, tmp_path_factory.mktemp("dist"))
    builder.configure()
    builder.make("dist")
    return next(builder.folder.glob("cons_avail-*.tar.gz"))


@pytest.fixture(scope="module")
def from_tarball(tarball, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tarball")
    output_of("tar", "-xf", tarball, cwd=folder)
    [source] = folder.iterdir()
    return build_debs(source, "", SLURM_SOURCE=SITE.slurm_source)


@pytest.fixture(scope="module")
def from_clone(tmp_path_factory):
    """Clones today's files, committed or not, and fetches Slurm's source."""
    folder = tmp_path_factory.mktemp("clone")
    origin = folder / "origin.git"
    git = ["git", f"--git-dir={origin}", "--work-tree=.",
           "-c", "user.name=test", "-c", "user.email=test@localhost"]
    output_of("git", "init", "--bare", origin)
    output_of(*git, "add", ".", cwd=SITE.top_srcdir)
    output_of(*git, "commit", "-m", "Test", cwd=SITE.top_srcdir)
    output_of("git", "clone", origin.as_uri(), folder / "source")
    assert not (folder / "source/configure").exists()
    return build_debs(folder / "source", "noopt")


@pytest.mark.parametrize("name", PACKAGES)
@pytest.mark.parametrize("origin", ["from_tarball", "from_clone"])
def test_the_installed_package_runs_the_exclusive_job(request, tmp_path,
                                                      origin, name):
    assert_runs_the_exclusive_job(request.getfixturevalue(origin)[name], name,
                                  tmp_path)


@pytest.mark.parametrize("name", PACKAGES)
def test_a_package_holds_savail(from_tarball, name):
    listing = output_of("dpkg-deb", "--contents", from_tarball[name])
    assert FILES <= {line.split()[5].removeprefix(".").removesuffix(".gz")
                     for line in listing.splitlines()}
    for library in "libhwloc", "libjson-c", "libslurm", "libsmartcols":
        assert library in field(from_tarball[name], "Depends")


def test_the_installed_savail_runs(from_tarball, tmp_path):
    result = with_installed(from_tarball["cons_avail"], tmp_path,
                            sys.executable, "-c", USE_SAVAIL, HEALTH_CHECK)
    assert result.returncode == 0, result.stdout
    [node] = json.loads(result.stdout[result.stdout.index("{"):])["nodes"]
    assert node["usable_mb"] == 100
    assert node["mem_available_mb"] > 0


@pytest.mark.parametrize("name", PACKAGES)
def test_a_package_is_named_after_its_slurm(tarball, from_tarball, name):
    slurm = output_of("dpkg-query", "-W", "-f", "${Version}", "slurmctld")
    ours = tarball.name.removeprefix("cons_avail-").removesuffix(".tar.gz")
    assert field(from_tarball[name], "Version") == f"{ours}+slurm{slurm}"


@pytest.mark.parametrize("name", PACKAGES)
def test_a_package_accepts_only_its_series(from_tarball, tmp_path, name):
    depends = [clause for clause
               in field(from_tarball[name], "Depends").split(", ")
               if "slurm" in clause]
    names = {clause.split()[0] for clause in depends}

    def accepts(version):
        dpkg_database(tmp_path, *((n, version, "installed") for n in names))
        return run("dpkg-checkbuilddeps", f"--admindir={tmp_path}", "-I", "-d",
                   ", ".join(depends), cwd=SITE.top_srcdir).returncode == 0

    year, month = SITE.version
    assert "slurm-wlm-basic-plugins" in names
    assert accepts(f"{year}.{month:02}.99-1+deb99u1")
    assert not accepts(f"{year}.{month + 1:02}.0~rc1-1")
    assert not accepts(f"{year + 1}.{month:02}.1-1")
    assert not accepts(f"{year - 1}.{month:02}.99-1")


def test_the_rules_follow_schedmds_packages(tmp_path):
    env = dpkg_database(
        tmp_path, ("slurm-wlm-basic-plugins", "22.05.8-4", "config-files"),
        ("slurm-smd", "24.11.5-1", "installed"))

    def plan(target):
        return run("make", "-nf", "debian/rules", target, env=env,
                   cwd=SITE.top_srcdir).stdout

    assert "=slurm-smd (>= 24.11~), slurm-smd (<< 24.12~)'" \
        in plan("override_dh_gencontrol")
    assert "set SLURM_SOURCE" in plan("override_dh_auto_configure")


def test_dpkg_refuses_the_second_name(from_tarball, tmp_path):
    result = with_installed(from_tarball["cons_avail"], tmp_path, "dpkg",
                            "--install", from_tarball["cons_tres_avail"])
    assert result.returncode != 0
    assert "slurm-cons-tres-avail conflicts with slurm-cons-avail" \
        in result.stdout


@pytest.fixture
def rpm_tool(tmp_path):
    """Runs rpm or rpmbuild with a database and a build tree of their own."""
    (tmp_path / ".rpmmacros").write_text(
        f"%_topdir {tmp_path}\n%_tmppath {tmp_path}\n%_dbpath {tmp_path}/db\n")
    return lambda *argv: run(*argv, cwd=tmp_path, env={"HOME": tmp_path})


def test_the_rpm_runs_and_accepts_only_its_series(tarball, rpm_tool, tmp_path):
    def succeed(*argv):
        result = rpm_tool(*argv)
        assert result.returncode == 0, result.stdout
        return result.stdout.splitlines()

    def slurm(version):
        succeed("rpmbuild", "-bb", "slurm.spec", f"--define=wanted {version}")
        return next(tmp_path.glob(f"RPMS/*/slurm-{version}-*.rpm"))

    (tmp_path / "slurm.spec").write_text(EMPTY_SLURM_SPEC)
    succeed("rpm", "--install", "--justdb", slurm("24.11.5"))
    succeed("rpmbuild", "-tb", "--nodeps", tarball, "--with=cons_tres_avail",
            f"--define=slurm_source {SITE.slurm_source}",
            "--define=optflags -O0")
    [rpm] = tmp_path.glob("RPMS/*/slurm-cons-tres-avail-[0-9]*.rpm")

    def query(option):
        return succeed("rpm", "-qp", option, rpm)

    assert query("--qf=%{RELEASE}") == ["1.slurm24.11.5.2.el9"]
    assert query("--conflicts") == ["slurm-cons-avail"]
    files = {file.removesuffix(".gz") for file in query("--list")}
    assert {file for file in files if "/select_" in file} \
        == {f"{SITE.slurm_plugin_dir}/select_cons_tres_avail.so"}
    assert FILES <= files

    succeed("rpm", "--install", "--justdb", "--nodeps", rpm)
    succeed("rpm", "--upgrade", "--justdb", slurm("24.11.6"))
    assert re.search(
        r"slurm\S* < 24.12 is needed by \(installed\) slurm-cons-tres-avail",
        rpm_tool("rpm", "--upgrade", "--justdb", slurm("25.05.0")).stdout)

    (tmp_path / "root").mkdir()
    assert_runs_the_exclusive_job(rpm, "cons_tres_avail", tmp_path / "root")


def spec_with(rpm_tool, *options):
    """The spec as rpmbuild reads it, with single spaces."""
    result = rpm_tool("rpmspec", "--parse", *options,
                      SITE.top_srcdir / "cons_avail.spec")
    assert result.returncode == 0, result.stdout
    return re.sub(" +", " ", result.stdout)


def test_the_rpm_follows_renamed_slurm_packages(rpm_tool):
    spec = spec_with(rpm_tool, "--define=slurm_suffix -ohpc",
                     "--define=slurm_version 23.02.8-1")
    assert re.findall(r"^(\w*Requires): (slurm[\w-]*)\S* (.*)", spec, re.M) \
        == [("BuildRequires", "slurm-ohpc", "= 23.02.8-1"),
            ("BuildRequires", "slurm-devel-ohpc", "= 23.02.8-1"),
            ("Requires", "slurm-ohpc", ">= 23.02"),
            ("Requires", "slurm-ohpc", "< 23.03")]


def test_the_rpm_follows_the_epoch_of_slurms_package(rpm_tool, tmp_path):
    (tmp_path / "slurm.spec").write_text(f"Epoch: 1{EMPTY_SLURM_SPEC}")
    rpm_tool("rpmbuild", "-bb", "slurm.spec", "--define=wanted 24.11.5")
    rpm_tool("rpm", "--install", "--justdb", *tmp_path.glob("RPMS/*/*.rpm"))
    spec = spec_with(rpm_tool)
    assert "Release: 1.slurm24.11.5.2.el9\n" in spec
    assert re.findall(r"^\w*Requires: slurm\S* (.*)", spec, re.M) == [
        "= 1:24.11.5-2.el9", "= 1:24.11.5-2.el9", ">= 1:24.11", "< 1:24.12"]


def test_the_rpm_can_be_for_a_slurm_that_is_no_package(rpm_tool):
    spec = spec_with(rpm_tool, "--without=slurm_rpm",
                     "--define=slurm_prefix /opt/slurm",
                     f"--define=slurm_source {SITE.slurm_source}")
    assert "--with-slurm='/opt/slurm'" in spec
    assert "Release: 1.slurm{}.{:02}.".format(*SITE.version) in spec
    assert "Requires: slurm" not in spec


def test_the_rpm_needs_a_slurm_version(tarball, rpm_tool):
    result = rpm_tool("rpmbuild", "-tb", "--nodeps", tarball)
    assert result.returncode != 0
    assert "no slurm package is installed" in result.stdout
