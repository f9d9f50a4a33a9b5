# SPDX-License-Identifier: GPL-2.0-or-later
# Is the installed Slurm the same version as the source?
#
# Slurm loads only plugins built for its own major.minor.micro version.

# Set x_installed from the first Slurm program that tells its version.
AC_DEFUN([_X_AC_SLURM_VERSION_FROM_PROGRAMS], [
dnl Without a slurm.conf, a client asks DNS for one before it looks at -V.
cat >conftest.conf <<EOF
ClusterName=conftest
SlurmctldHost=localhost(127.0.0.1)
EOF
for x_program in sbin/slurmctld sbin/slurmd bin/sinfo; do
	test -x "$SLURM_PREFIX/$x_program" || continue
	x_installed=$(SLURM_CONF=$PWD/conftest.conf \
		"$SLURM_PREFIX/$x_program" -V 2>&AS_MESSAGE_LOG_FD |
		$SED -n -E ['s/^slurm[^ ]* ([0-9]+\.[0-9]+\.[0-9]+).*/\1/p'])
	test -n "$x_installed" && break
done
rm -f conftest.conf
])

# Set x_installed from the development header, all that a build host may have.
AC_DEFUN([_X_AC_SLURM_VERSION_FROM_HEADER], [
x_number=$($SED -n -E \
	['s/^.define SLURM_VERSION_NUMBER (0x[0-9a-fA-F]+).*/\1/p'] \
	"$SLURM_PREFIX/include/slurm/slurm_version.h" 2>&AS_MESSAGE_LOG_FD)
AS_IF([test -n "$x_number"],
	[x_installed=$(printf '%d.%02d.%d' $((x_number >> 16)) \
		$((x_number >> 8 & 255)) $((x_number & 255)))])
])

AC_DEFUN([X_AC_SLURM_VERSION], [
AC_REQUIRE([X_AC_SLURM_SOURCE])
AC_REQUIRE([X_AC_SLURM_PREFIX])

AC_MSG_CHECKING([for the version of the installed Slurm])
x_installed=
_X_AC_SLURM_VERSION_FROM_PROGRAMS
AS_IF([test -z "$x_installed"], [_X_AC_SLURM_VERSION_FROM_HEADER])
test -n "$x_installed" ||
	AC_MSG_ERROR([no Slurm is installed in $SLURM_PREFIX.
Install it, or say where it is with --with-slurm=PREFIX.])
AC_MSG_RESULT([$x_installed])

test "$x_installed" = "$SLURM_VERSION" ||
	AC_MSG_ERROR([the source in $SLURM_SOURCE is Slurm $SLURM_VERSION,
but Slurm $x_installed is installed in $SLURM_PREFIX and would refuse the plugin.
Give the source of $x_installed with --with-slurm-source=DIR,
or another installation with --with-slurm=PREFIX.])
])
