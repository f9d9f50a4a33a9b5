# SPDX-License-Identifier: GPL-2.0-or-later
# Which library has dladdr1? Before glibc 2.34 it is libdl.
#
# Sets DL_LIBS.

AC_DEFUN([X_AC_LIBDL], [
x_saved_libs=$LIBS
LIBS=
AC_SEARCH_LIBS([dladdr1], [dl], [],
	[AC_MSG_ERROR([found no dladdr1: the plugin needs the GNU C library])])
AC_SUBST([DL_LIBS], [$LIBS])
LIBS=$x_saved_libs
])
