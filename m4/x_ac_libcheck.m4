# SPDX-License-Identifier: GPL-2.0-or-later
# Is libcheck there for the unit tests?
#
# Sets CHECK_CFLAGS, CHECK_LIBS and the conditional HAVE_CHECK.

AC_DEFUN([X_AC_LIBCHECK], [
AC_ARG_WITH([check],
	[AS_HELP_STRING([--with-check],
		[build the unit tests, which need libcheck @<:@if found@:>@])])

x_have_check=no
AS_IF([test "$with_check" != no],
	[PKG_CHECK_MODULES([CHECK], [check >= 0.12], [x_have_check=yes], [:])])
AS_IF([test "$with_check,$x_have_check" = yes,no],
	[AC_MSG_ERROR([--with-check: pkg-config finds no libcheck 0.12 or later])])
AM_CONDITIONAL([HAVE_CHECK], [test "$x_have_check" = yes])
])
