# SPDX-License-Identifier: GPL-2.0-or-later
# Where is Slurm's source, and which version is it?
#
# Sets SLURM_SOURCE (an absolute path) and SLURM_VERSION (such as 22.05.8).

AC_DEFUN([X_AC_SLURM_SOURCE], [
AC_ARG_WITH([slurm-source],
	[AS_HELP_STRING([--with-slurm-source=DIR],
		[unpacked source of the installed Slurm (required)])])

AC_MSG_CHECKING([for Slurm's source])
AS_CASE([$with_slurm_source], [""|yes|no],
	[AC_MSG_ERROR([--with-slurm-source=DIR is required.
DIR is the unpacked source of the installed Slurm, configured or not.
On Debian, "apt-get source slurm-wlm" fetches it.])])
SLURM_SOURCE=$(CDPATH= cd -- "$with_slurm_source" 2>/dev/null && pwd) ||
	AC_MSG_ERROR([--with-slurm-source: $with_slurm_source is not a folder])
AS_CASE([$SLURM_SOURCE], [*[[!A-Za-z0-9_./+~@,=-]]*],
	[AC_MSG_ERROR([--with-slurm-source: make cannot use "$SLURM_SOURCE".
Name a symbolic link to it whose path has no spaces or special characters.])])
for x_file in META slurm/slurm_version.h.in src/slurmctld/slurmctld.h; do
	test -r "$SLURM_SOURCE/$x_file" ||
		AC_MSG_ERROR([$SLURM_SOURCE is not a Slurm source tree: it has no $x_file])
done
AC_MSG_RESULT([$SLURM_SOURCE])

AC_MSG_CHECKING([for the version of Slurm's source])
SLURM_VERSION=$($SED -n -E \
	['s/^[[:space:]]*Version:[[:space:]]*([0-9]+\.[0-9]+\.[0-9]+).*/\1/p'] \
	"$SLURM_SOURCE/META")
test -n "$SLURM_VERSION" ||
	AC_MSG_ERROR([$SLURM_SOURCE/META names no version])
AC_MSG_RESULT([$SLURM_VERSION])

AC_SUBST([SLURM_SOURCE])
AC_SUBST([SLURM_VERSION])
])
