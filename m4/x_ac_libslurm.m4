# SPDX-License-Identifier: GPL-2.0-or-later
# Where is the libslurm of the Slurm that was given?
#
# Sets LIBSLURM_LIBS, with a run path unless that Slurm is the system's.

AC_DEFUN([X_AC_LIBSLURM], [
AC_REQUIRE([X_AC_SLURM_PREFIX])

AC_MSG_CHECKING([for libslurm])
x_libdir=
for x_dir in "$SLURM_PREFIX"/lib64 "$SLURM_PREFIX"/lib "$SLURM_PREFIX"/lib/*; do
	AS_IF([test -f "$x_dir/libslurm.so"], [x_libdir=$x_dir; break])
done
AC_MSG_RESULT([${x_libdir:-not found}])
test -n "$x_libdir" ||
	AC_MSG_ERROR([found no libslurm.so under $SLURM_PREFIX, which savail needs.
Install Slurm's development package (libslurm-dev or slurm-devel).])

AS_IF([test "$SLURM_PREFIX" = /usr],
	[LIBSLURM_LIBS=-lslurm],
	[LIBSLURM_LIBS="-L$x_libdir -Wl,-rpath,$x_libdir -lslurm"])
AC_SUBST([LIBSLURM_LIBS])
])
