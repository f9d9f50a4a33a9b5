# SPDX-License-Identifier: GPL-2.0-or-later
"""What a cluster is made of, and the files that say so."""

import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from . import cgroups, config, parse, versions
from .site import Site

ONE_PARTITION = ("PartitionName=main Nodes=ALL Default=YES",)


@dataclass(eq=False, repr=False)
class Description:
    nodes: Sequence[str]  # slurm.conf lines; State=CLOUD gets no slurmd
    partitions: Sequence[str] = ONE_PARTITION
    settings: config.Settings = field(default_factory=dict)
    select: str = "cons_avail"
    cgroups: bool = False  # the kernel enforces memory
    accounting: bool = False
    accounts: Sequence[str] = ()  # sacctmgr commands, run before slurmctld
    # Written beside slurm.conf, with "{folder}" replaced by that folder.
    files: Mapping[str, str] = field(default_factory=dict)
    gres: Sequence[str] = ()  # gres.conf lines; File=gpu[0-3] makes the files
    controller_prefix: Sequence[str] = ()
    controller_options: Sequence[str] = ()
    controller_env: Mapping[str, str] = field(default_factory=dict)
    plugin_dir: str | None = None
    plugin: Path | None = None  # another build of the plugin
    plugin_name: str = "cons_avail"  # it is installed as select_NAME.so
    cli_filter: bool = True  # as the README has it, unless under cons_tres
    backup: bool = False  # see Daemons.start_backup
    timeout: float = 60  # seconds, for any one command or wait
    site: Site = field(default_factory=Site.load)
    folder: Path = field(init=False)  # exists while the cluster is up

    def __post_init__(self) -> None:
        self.accounting |= versions.needs_slurmdbd(self.site.version)

    @property
    def plugin_file(self) -> Path:
        return self.folder / "plugins" / f"select_{self.plugin_name}.so"

    @property
    def cli_filter_file(self) -> Path:
        return self.folder / "plugins" / self.site.cli_filter.name

    def write(self, name: str, text: str) -> Path:
        """Write a file beside slurm.conf; a script is made executable."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(self._expand(text))
        path.chmod(0o755 if text.startswith("#!") else 0o644)
        return path

    def _expand(self, text: str) -> str:
        return text.replace("{folder}", str(self.folder))

    def _write_files(self) -> None:
        # A copy, because an ordinary user may not be able to read the build.
        (self.folder / "plugins").mkdir()
        if (plugin := self.plugin or self.site.plugin).exists():
            shutil.copy(plugin, self.plugin_file)
        if self.site.cli_filter.exists():
            shutil.copy(self.site.cli_filter, self.cli_filter_file)
        self.write("cgroup.conf", config.key_lines({
            "CgroupPlugin": cgroups.PLUGIN if self.cgroups
            else versions.no_cgroup_plugin(self.site.version),
            "ConstrainRAMSpace": "yes" if self.cgroups else "no",
            "ConstrainSwapSpace": "yes" if self.cgroups else "no"}))
        if self.gres:
            text = "\n".join([*self.gres, ""])
            for names in re.findall(r"File=(\S+)", text):
                for name in parse.hostlist(names):
                    self.write(f"dev/{name}", "")
            self.write("gres.conf",
                       text.replace("File=", "File={folder}/dev/"))
        for name, text in self.files.items():
            self.write(name, text)

    def _write_slurm_conf(self) -> None:
        has_cloud = any(map(config.is_cloud, self.nodes))
        filters = (self.cli_filter and self.select != "cons_tres" and
                   self.cli_filter_file.exists() and not self.plugin_dir)
        self.write("slurm.conf", config.slurm_conf({
            **config.BASE, **config.paths(self.folder),
            **(config.CGROUPS if self.cgroups else {}),
            **(config.CLOUD if has_cloud else {}),
            **(config.BACKUP if self.backup else {}),
            **(config.ACCOUNTING if self.accounting else {}),
            "GresTypes": "gpu" if self.gres else None,
            "SelectType": f"select/{self.select}",
            "CliFilterPlugins": "cons_avail" if filters else None,
            "PluginDir": self.plugin_dir or
            f"{self.folder}/plugins:{self.site.slurm_plugin_dir}",
            **self.settings}, self.nodes, self.partitions))
