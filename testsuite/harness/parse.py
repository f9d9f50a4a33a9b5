# SPDX-License-Identifier: GPL-2.0-or-later
"""Tolerant readers for what Slurm's commands print."""

import re

MB_PER_UNIT = {"": 1, "M": 1, "G": 1 << 10, "T": 1 << 20, "P": 1 << 30}


def fields(text: str) -> dict[str, str]:
    """The Key=value words of an scontrol record; the first of each wins."""
    return dict(reversed(re.findall(r"(?<!\S)([^\s=]+)=(\S*)", text)))


def hostlist(text: str) -> list[str]:
    """Expand "n[1-2,05],big" to its names."""
    names = []
    for item in re.findall(r"(?:[^,\[]|\[[^\]]*\])+", text):
        match = re.fullmatch(r"(.*?)\[(.*?)\](.*)", item)
        if not match:
            names.append(item)
            continue
        head, spans, tail = match.groups()
        for span in spans.split(","):
            first, _, last = span.partition("-")
            for number in range(int(first), int(last or first) + 1):
                names += hostlist(f"{head}{number:0{len(first)}}{tail}")
    return names


def counts(text: str) -> list[int]:
    """Expand "2(x3),1", as in SLURM_TASKS_PER_NODE."""
    return [int(count)
            for count, repeat in re.findall(r"(\d+)(?:\(x(\d+)\))?", text)
            for _ in range(int(repeat or 1))]


def tres_memory(tres: str) -> int:
    """The MB in a list such as "cpu=16,mem=2.50G", or 0 if it has none."""
    match = re.search(r"(?<![\w/])mem=([\d.]+)([MGTP]?)", tres)
    return round(float(match[1]) * MB_PER_UNIT[match[2]]) if match else 0


def scheduler_cycles(sdiag: str) -> list[int]:
    """Finished cycles of the main scheduler and of backfill."""
    return [int(n) for n in re.findall(r"Total cycles:\s*(\d+)", sdiag)]
