# SPDX-License-Identifier: GPL-2.0-or-later
"""What the real slurmctld spends under cons_avail, against cons_tres."""
