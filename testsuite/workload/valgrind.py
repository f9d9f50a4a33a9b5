# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs slurmctld under valgrind, and picks out the findings in our code."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

# The report goes to standard error, which outlasts a controller's re-exec.
PREFIX = ("valgrind", "--error-markers=FINDING,END", "--error-limit=no",
          "--leak-check=full", "--show-leak-kinds=definite",
          "--errors-for-leak-kinds=definite", "--num-callers=64",
          "--keep-debuginfo=yes", "--fullpath-after=", "--trace-children=yes",
          "--fair-sched=yes", "--max-threads=1000", "--vgdb=no")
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


def findings(output: str) -> list[Finding]:
    by_process: dict[str, list[str]] = {}
    for pid, line in re.findall(r"==(\d+)== (.*)", output):
        if not line.startswith("Thread "):
            by_process.setdefault(pid, []).append(line)
    return [Finding(text) for lines in by_process.values()
            for text in re.findall(r"^FINDING\n(.*?)^END$", "\n".join(lines),
                                   re.MULTILINE | re.DOTALL)]


def ours(found: Iterable[Finding],
         under_cons_tres: Iterable[Finding] = ()) -> list[Finding]:
    slurms_own = {finding.signature for finding in under_cons_tres}
    return list({finding.signature: finding for finding in found
                 if finding.in_our_code
                 and finding.signature not in slurms_own}.values())
