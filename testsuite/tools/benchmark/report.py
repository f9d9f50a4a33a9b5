# SPDX-License-Identifier: GPL-2.0-or-later
"""The results as a table, as JSON and as a plot."""

import subprocess
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import median

from harness import ClusterError, Unavailable

from .rig import PLUGINS, Sample

ROW = "{:<17}{:>6}{:>6}{:>11}{:>11}  {:<22}{:>10}{:>11}"
HEADING = ROW.format("workload", "nodes", "jobs", *PLUGINS,
                     "ratio (least-most)", "RSS tres", "RSS avail")


@dataclass(frozen=True)
class Result:
    workload: str
    nodes: int
    samples: dict[str, list[Sample]]  # by plugin, one for each repeat

    @property
    def jobs(self) -> int:
        return self.samples["cons_tres"][0].jobs

    def verify(self) -> None:
        """Runs compare only if they did the same work from the same state."""
        runs = [run for own in self.samples.values() for run in own]
        for when in ("before", "after"):
            if len({getattr(run, when) for run in runs}) > 1:
                digests = {plugin: [getattr(run, when) for run in own]
                           for plugin, own in self.samples.items()}
                raise ClusterError(
                    f"{self.workload} on {self.nodes} nodes: the running jobs "
                    f"differ {when} the work: {digests}")

    def cost(self, plugin: str) -> float:
        return median(sample.cost for sample in self.samples[plugin])

    def rss_mb(self, plugin: str) -> float:
        return median(sample.rss_mb for sample in self.samples[plugin])

    def ratios(self) -> list[float]:
        """Of neighbouring runs; above 1, cons_avail is the cheaper."""
        return [stock.cost / ours.cost for stock, ours in
                zip(self.samples["cons_tres"], self.samples["cons_avail"])]

    def row(self) -> str:
        ratios = self.ratios()
        return ROW.format(
            self.workload, self.nodes, self.jobs,
            *(f"{self.cost(plugin):.3f}" for plugin in PLUGINS),
            f"{median(ratios):.3f} ({min(ratios):.3f}-{max(ratios):.3f})",
            *(f"{self.rss_mb(plugin):.1f}" for plugin in PLUGINS))

    def record(self) -> dict[str, object]:
        return {**asdict(self), "ratios": self.ratios()}


def plot(results: Sequence[Result], unit: str, path: Path) -> None:
    """One panel for each workload: its cost against the cluster's size."""
    names = list(dict.fromkeys(result.workload for result in results))
    columns = min(len(names), 3)
    rows = -(-len(names) // columns)
    sizes = sorted({result.nodes for result in results})
    script = [
        f"set terminal svg size {300 * columns},{240 * rows} "
        "font 'sans,11' noenhanced background 'white'",
        f"set multiplot layout {rows},{columns}",
        f"set xlabel 'nodes'; set ylabel '{unit}'; set key left top Left "
        "reverse; set border 3; set tics nomirror; set yrange [0:*]",
        f"set xrange [0:{sizes[-1] * 1.05}]",
        f"set xtics ({','.join(map(str, sizes))})"]
    for name in names:
        script += [f"set title '{name}'", "plot " + ", ".join(
            f"'-' with linespoints lw 2 pt 7 ps 0.5 lc '{colour}' "
            f"title '{plugin}'"
            for plugin, colour in zip(PLUGINS, ("#999999", "#0072b2")))]
        for plugin in PLUGINS:
            script += [f"{result.nodes} {result.cost(plugin)}"
                       for result in results if result.workload == name]
            script.append("e")
    gnuplot = subprocess.run(
        ["gnuplot"], input="\n".join([*script, "unset multiplot", ""]),
        capture_output=True, text=True, check=False)
    if gnuplot.returncode:
        raise Unavailable(f"gnuplot failed:\n{gnuplot.stderr}")
    path.write_text(gnuplot.stdout)
