# SPDX-License-Identifier: GPL-2.0-or-later
# Where is Slurm installed?
#
# Sets SLURM_PREFIX (an absolute path).

AC_DEFUN([X_AC_SLURM_PREFIX], [
AC_ARG_WITH([slurm],
	[AS_HELP_STRING([--with-slurm=PREFIX],
		[where Slurm is installed @<:@/usr@:>@])],
	[], [with_slurm=/usr])

AC_MSG_CHECKING([where Slurm is installed])
AS_CASE([$with_slurm], [""|yes|no],
	[AC_MSG_ERROR([--with-slurm needs a folder: --with-slurm=PREFIX])])
SLURM_PREFIX=$(CDPATH= cd -- "$with_slurm" 2>/dev/null && pwd) ||
	AC_MSG_ERROR([--with-slurm: $with_slurm is not a folder])
AC_MSG_RESULT([$SLURM_PREFIX])

AC_SUBST([SLURM_PREFIX])
])
