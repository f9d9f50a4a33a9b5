# SPDX-License-Identifier: GPL-2.0-or-later
"""One drawn job, and the variants of it that a check may ask to launch."""

from collections.abc import Iterable, Mapping

from .clusters import DrawnCluster
from .jobs import DrawnJob
from .launcher import Launcher, Outcome


class Case:
    """Launches each variant once, and only when it is first needed."""

    def __init__(self, cluster: DrawnCluster, job: DrawnJob, tested: Launcher,
                 stock: Launcher) -> None:
        self.cluster = cluster
        self.job = job
        self._launchers = {"here": tested, "cons_tres": stock}
        self._outcomes: dict[str, Outcome] = {}

    def launch(self, where: str, job: DrawnJob,
               use: Mapping[str, int] | None = None) -> Outcome:
        """`where` is "here", under the plugin being tested, or "cons_tres"."""
        label = f"{where}, {'the job' if job == self.job else job}" + \
            (f", using {use}" if use else "")
        if label not in self._outcomes:
            self._outcomes[label] = self._launchers[where].launch(job, use)
        return self._outcomes[label]

    def kept_to(self, job: DrawnJob, names: Iterable[str]) -> DrawnJob:
        return job.excluding([node.name for node in self.cluster.nodes
                              if node.name not in set(names)])

    @property
    def here(self) -> Outcome:
        return self.launch("here", self.job)

    @property
    def sharing(self) -> Outcome:
        return self.launch("here", self.job.sharing())

    @property
    def stock(self) -> Outcome:
        return self.launch("cons_tres", self.job)

    @property
    def stock_on_healthy(self) -> Outcome:
        """cons_tres knows nothing of losses, so it is kept off them."""
        return self.launch("cons_tres",
                           self.job.excluding(list(self.cluster.lost)))

    @property
    def stock_tiny(self) -> Outcome:
        """What whole nodes do to the job when memory plays no part."""
        return self.launch("cons_tres", self.job.with_tiny_memory())

    @property
    def stock_tiny_there(self) -> Outcome:
        """The same, kept to the nodes that the job has here."""
        return self.launch("cons_tres", self.kept_to(
            self.job.with_tiny_memory(), self.here.held))

    @property
    def stock_tiny_on_large(self) -> Outcome:
        """The same, kept off nodes too small for any part of the job."""
        least = min(self.sharing.held.values())
        return self.launch("cons_tres", self.kept_to(
            self.job.with_tiny_memory(),
            [node.name for node in self.cluster.nodes
             if self.cluster.left(node) >= least]))

    def within_usable(self, outcome: Outcome) -> bool:
        """cons_tres can give more than a node has."""
        return all(outcome.held.get(node.name, 0) <= node.usable
                   for node in self.cluster.nodes)

    def describe(self) -> list[str]:
        return [*self.cluster.describe(), f"job: {self.job}",
                *(f"{label}: {outcome}"
                  for label, outcome in self._outcomes.items())]
