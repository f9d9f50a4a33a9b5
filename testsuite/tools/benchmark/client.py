# SPDX-License-Identifier: GPL-2.0-or-later
"""Builds the C programs against the site's libslurm; feeds client.c jobs."""

import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from harness import Cluster, Site, Unavailable


@dataclass(frozen=True)
class Request:
    nodes: int
    tasks: int = 0
    exclusive: bool = True
    mem_per_cpu: int = 0
    minutes: int = 600
    qos: str = "-"
    partition: str = "-"
    tasks_per_node: int = 0
    mem_per_node: int = 0
    gpus: int = 0  # on each node
    required: tuple[int, ...] = ()  # nodes, by number
    excluded: tuple[int, ...] = ()

    def line(self) -> str:
        required, excluded = (",".join(f"n{node}" for node in nodes) or "-"
                              for nodes in (self.required, self.excluded))
        gres = f"gpu:{self.gpus}" if self.gpus else "-"
        return (f"{self.qos} {self.nodes} {self.tasks} {self.exclusive:d} "
                f"{self.mem_per_cpu} {self.minutes} {self.tasks_per_node} "
                f"{self.mem_per_node} {self.partition} {gres} {required} "
                f"{excluded}\n")


def build(site: Site, folder: Path, name: str = "client") -> Path:
    program = folder / name
    libdir = site.slurm_plugin_dir.parent
    compiler = subprocess.run(
        ["cc", "-O", "-o", program, Path(__file__).with_name(f"{name}.c"),
         f"-I{site.bindir.parent}/include", f"-L{libdir}",
         f"-Wl,-rpath,{libdir}", "-lslurm"],
        capture_output=True, text=True, check=False)
    if compiler.returncode:
        raise Unavailable(f"cannot build {name}.c:\n{compiler.stderr}")
    return program


def send(cluster: Cluster, program: Path, verb: str,
         requests: Iterable[Request]) -> None:
    jobs = cluster.write("jobs", "".join(map(Request.line, requests)))
    cluster.run([str(program), verb, str(jobs)])
