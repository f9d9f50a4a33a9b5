# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs the benchmark as scripts/benchmark does."""

import subprocess
import sys
from pathlib import Path


def benchmark(options):
    return subprocess.run(
        [sys.executable, "-m", "tools.run_benchmark", *options.split()],
        cwd=Path(__file__).parents[1], capture_output=True, text=True,
        timeout=300)
