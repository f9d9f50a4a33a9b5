# SPDX-License-Identifier: GPL-2.0-or-later
"""Types of the tools' command-line arguments."""

import argparse


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive number")
    return int(text)
