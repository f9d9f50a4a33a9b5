# SPDX-License-Identifier: GPL-2.0-or-later
# Are compiler warnings errors?
#
# Sets AM_CFLAGS for every Makefile.

AC_DEFUN([X_AC_WARNINGS], [
AC_ARG_ENABLE([werror],
	[AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])

AM_CFLAGS="-Wall -Wextra"
AS_IF([test "$enable_werror" = yes], [AM_CFLAGS="$AM_CFLAGS -Werror"])
AC_SUBST([AM_CFLAGS])
])
