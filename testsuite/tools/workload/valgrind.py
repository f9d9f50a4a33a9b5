# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs slurmctld under valgrind, and picks out the findings in our code."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from harness import Cluster

# From 23.11 the controller executes itself anew, and valgrind with it. That
# would truncate a log file, so the report goes through a pipe that stays.
COLLECT = """
if [ ! -p "$0.pipe" ]; then
    mkfifo "$0.pipe"
    setsid --fork cat <>"$0.pipe" >"$0.log"
fi
exec valgrind --log-file="$0.pipe" "$@"
"""
PREFIX = ("sh", "-c", COLLECT, "{folder}/valgrind",
          "--error-markers=FINDING,END", "--error-limit=no",
          "--leak-check=full", "--show-leak-kinds=definite",
          "--errors-for-leak-kinds=definite", "--num-callers=64",
          "--keep-debuginfo=yes", "--fullpath-after=", "--trace-children=yes",
          "--fair-sched=yes", "--max-threads=1000", "--vgdb=no")
LAST_LINE = "That is all.\n"
OURS = re.compile(r"select_cons_avail\.so|select/cons_avail/|/avail_\w+\.[ch]")
FRAME = re.compile(r"\s+(?:at|by) 0x\w+: (\S+)")


@dataclass(frozen=True)
class Finding:
    text: str

    @property
    def in_our_code(self) -> bool:
        return bool(OURS.search(self.text))

    @property
    def signature(self) -> tuple[str, ...]:
        """What it would look like with the layer taken out of its stacks."""
        title, *lines = self.text.splitlines()
        kind = "leak" if "definitely lost" in title else title
        return (kind, *(frame[1] for line in lines
                        if (frame := FRAME.match(line))
                        and not OURS.search(line)))


def watching(description: dict[str, Any]) -> dict[str, Any]:
    """The arguments of Cluster, changed for a controller under valgrind."""
    return {**description, "controller_prefix": PREFIX, "timeout": 180,
            "settings": {**description["settings"], "MessageTimeout": 90}}


def findings(cluster: Cluster) -> list[Finding]:
    """Those of every controller so far; leaks show after a clean exit."""
    log = cluster.folder / "valgrind.log"
    (cluster.folder / "valgrind.pipe").write_text(LAST_LINE)
    cluster.wait_for(lambda: LAST_LINE in log.read_text(), "valgrind's report")
    output = log.read_text()
    by_process: dict[str, list[str]] = {}
    for pid, line in re.findall(r"==(\d+)== (.*)", output):
        if not line.startswith("Thread "):
            by_process.setdefault(pid, []).append(line)
    return [Finding(text) for lines in by_process.values()
            for text in re.findall(r"^FINDING\n(.*?)^END$", "\n".join(lines),
                                   re.MULTILINE | re.DOTALL)]


def ours(found: Iterable[Finding],
         under_cons_tres: Iterable[Finding] = ()) -> list[Finding]:
    # Up to 24.11 our plugin is loaded even when it is not selected.
    slurms_own = {finding.signature for finding in under_cons_tres
                  if not finding.in_our_code}
    return list({finding.signature: finding for finding in found
                 if finding.in_our_code
                 and finding.signature not in slurms_own}.values())
