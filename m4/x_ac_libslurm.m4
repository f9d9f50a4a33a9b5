# SPDX-License-Identifier: GPL-2.0-or-later
# Where is the libslurm of the Slurm that was given?
#
# Sets LIBSLURM_LIBS, with a run path unless that Slurm is the system's.
# Sets LIBSLURMFULL_LIBS for the library that Slurm's own commands use, which
# alone has all of sbatch's option parser. Its name has no version, so libslurm
# stays linked behind it, and keeps savail from running on another series.

AC_DEFUN([X_AC_LIBSLURM], [
AC_REQUIRE([X_AC_SLURM_PREFIX])
AC_REQUIRE([X_AC_SLURM_PLUGIN_DIR])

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
AC_SUBST([LIBSLURMFULL_LIBS],
	["-L$SLURM_PLUGIN_DIR -Wl,-rpath,$SLURM_PLUGIN_DIR -Wl,--no-as-needed -lslurmfull"])
])
