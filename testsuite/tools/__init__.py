# SPDX-License-Identifier: GPL-2.0-or-later
"""The long runs and the demo. Each has a script of its name in scripts/."""
