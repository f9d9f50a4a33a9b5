# SPDX-License-Identifier: GPL-2.0-or-later
# Configure the build; each question has its own macro in m4/.

AC_PREREQ([2.69])
AC_INIT([cons_avail], [0.2.0], [], [cons_avail])
AC_CONFIG_SRCDIR([m4/x_ac_slurm_source.m4])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.13 foreign no-define nostdinc subdir-objects tar-ustar
		  -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_AWK
AC_PROG_SED

X_AC_SLURM_SOURCE
X_AC_SLURM_PREFIX
X_AC_SLURM_VERSION
X_AC_SLURM_SERIES
X_AC_SLURM_PLUGIN_DIR
X_AC_PLUGIN_NAME

AC_PROG_CC
LT_INIT([disable-static])

X_AC_SLURM_HEADERS
X_AC_WARNINGS
X_AC_LIBDL
X_AC_LIBSLURM
X_AC_SAVAIL_LIBS
X_AC_LIBCHECK
X_AC_SANITIZERS

# The top folder stays off the include path: "src/common/..." is Slurm's.
AC_SUBST([AM_CPPFLAGS], ['-D_GNU_SOURCE -I$(top_srcdir)/src/common'])

AC_CONFIG_FILES([
	Makefile
	src/common/Makefile
	src/plugins/cli_filter/cons_avail/Makefile
	src/plugins/select/cons_avail/Makefile
	src/savail/Makefile
	testsuite/unit/Makefile
])
AC_OUTPUT
