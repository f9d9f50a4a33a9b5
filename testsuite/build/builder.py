# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs configure and make in a folder of a test's own."""

import os
import subprocess

PLUGIN = "select_cons_avail.so"


def run(*argv, env=(), **options):
    return subprocess.run(argv, text=True, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, timeout=900,
                          env={**os.environ, "LC_ALL": "C", **dict(env)},
                          **options)


def output_of(*argv, **options):
    result = run(*argv, **options)
    assert result.returncode == 0, result.stdout
    return result.stdout


def files_under(folder):
    return {path for path in folder.rglob("*") if not path.is_dir()}


class Builder:
    def __init__(self, site, folder):
        self.folder = folder
        folder.mkdir(exist_ok=True)
        # A later option overrides an earlier one.
        self._configure = [site.top_srcdir / "configure",
                           f"--with-slurm={site.bindir.parent}",
                           f"--with-slurm-source={site.slurm_source}"]

    def configure(self, *options):
        return output_of(*self._configure, *options, cwd=self.folder)

    def attempt(self, *options):
        return run(*self._configure, *options, cwd=self.folder)

    def refusal(self, *options):
        """The message with which configure stops, on one line."""
        result = self.attempt(*options)
        assert result.returncode != 0, result.stdout
        assert not (self.folder / "Makefile").exists()
        message = result.stdout.partition("configure: error: ")[2]
        return " ".join(message.split())

    def make(self, *words):
        return output_of("make", *words, cwd=self.folder)
