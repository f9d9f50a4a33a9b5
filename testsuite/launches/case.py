# SPDX-License-Identifier: GPL-2.0-or-later
"""One drawn job, and the variants of it that a check may ask to launch."""

from .clusters import DrawnCluster
from .jobs import DrawnJob
from .launcher import Launcher, Outcome


class Case:
    """Launches each variant once, and only when it is first needed."""

    def __init__(self, cluster: DrawnCluster, job: DrawnJob, tested: Launcher,
                 stock: Launcher) -> None:
        self.cluster = cluster
        self.job = job
        self._tested = tested
        self._stock = stock
        self._outcomes: dict[str, Outcome] = {}

    def _launch(self, label: str, launcher: Launcher,
                job: DrawnJob) -> Outcome:
        if label not in self._outcomes:
            self._outcomes[label] = launcher.launch(job)
        return self._outcomes[label]

    @property
    def here(self) -> Outcome:
        return self._launch("here", self._tested, self.job)

    @property
    def sharing(self) -> Outcome:
        return self._launch("here, not exclusive", self._tested,
                            self.job.sharing())

    @property
    def stock(self) -> Outcome:
        return self._launch("cons_tres", self._stock, self.job)

    @property
    def stock_tiny(self) -> Outcome:
        """What whole nodes do to the job when memory plays no part."""
        return self._launch("cons_tres, --mem=1", self._stock,
                            self.job.with_tiny_memory())

    def _stock_tiny_without(self, names: list[str]) -> Outcome:
        if not names:
            return self.stock_tiny
        job = self.job.with_tiny_memory().excluding(names)
        return self._launch(f"cons_tres, --mem=1, not on {','.join(names)}",
                            self._stock, job)

    @property
    def stock_tiny_there(self) -> Outcome:
        """The same, kept to the nodes that the job has here."""
        return self._stock_tiny_without(
            [node.name for node in self.cluster.nodes
             if node.name not in self.here.held])

    @property
    def stock_tiny_on_large(self) -> Outcome:
        """The same, kept off nodes too small for any part of the job."""
        least = min(self.sharing.held.values())
        return self._stock_tiny_without(
            [node.name for node in self.cluster.nodes if node.usable < least])

    def describe(self) -> list[str]:
        return [*self.cluster.describe(), f"job: {self.job}",
                *(f"{label}: {outcome}"
                  for label, outcome in self._outcomes.items())]
