# SPDX-License-Identifier: GPL-2.0-or-later
# Has the plugin been tested on this release series of Slurm?
#
# Sets SLURM_SERIES (such as 22.05).

AC_DEFUN([X_AC_SLURM_SERIES], [
AC_REQUIRE([X_AC_SLURM_SOURCE])

SLURM_SERIES=${SLURM_VERSION%.*}
x_tested="22.05 23.02 23.11 24.05 24.11 25.05 25.11 26.05"
AS_CASE([" $x_tested "], [*" $SLURM_SERIES "*], [],
	[AC_MSG_WARN([cons_avail is untested on Slurm $SLURM_SERIES (tested: $x_tested).
Run scripts/test on it before you use it.])])
])
