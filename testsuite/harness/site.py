# SPDX-License-Identifier: GPL-2.0-or-later
"""Where Slurm and the plugin are, as recorded by the build."""

import os
from dataclasses import dataclass
from pathlib import Path

from .errors import ClusterError


@dataclass(frozen=True)
class Site:
    build: Path
    bindir: Path
    sbindir: Path
    slurm_plugin_dir: Path
    slurm_source: Path
    build_plugin_dir: Path
    top_srcdir: Path
    version: tuple[int, ...]

    @property
    def plugin(self) -> Path:
        return self.build_plugin_dir / "select_cons_avail.so"

    @property
    def cli_filter(self) -> Path:
        return (self.build / "src/plugins/cli_filter/cons_avail/.libs" /
                "cli_filter_cons_avail.so")

    @classmethod
    def load(cls) -> "Site":
        """Read testsuite/site.env in the folder CONS_AVAIL_BUILD."""
        build = Path(os.environ.get("CONS_AVAIL_BUILD", ".")).resolve()
        path = build / "testsuite" / "site.env"
        if not path.is_file():
            raise ClusterError(f"{path} is missing: set CONS_AVAIL_BUILD to "
                               "the folder in which cons_avail was built")
        pairs = (line.partition("=") for line in path.read_text().splitlines())
        env = {key: value.strip("'\"") for key, _, value in pairs}
        major, minor = env["SLURM_VERSION"].split(".")[:2]
        return cls(build=build,
                   bindir=Path(env["SLURM_BINDIR"]),
                   sbindir=Path(env["SLURM_SBINDIR"]),
                   slurm_plugin_dir=Path(env["SLURM_PLUGIN_DIR"]),
                   slurm_source=Path(env["SLURM_SOURCE"]),
                   build_plugin_dir=Path(env["BUILD_PLUGIN_DIR"]),
                   top_srcdir=Path(env["TOP_SRCDIR"]),
                   version=(int(major), int(minor)))
