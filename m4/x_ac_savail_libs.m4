# SPDX-License-Identifier: GPL-2.0-or-later
# Are json-c, hwloc and libsmartcols there for savail? The plugin needs json-c.
#
# Sets JSON_C_LIBS, HWLOC_LIBS, SMARTCOLS_LIBS, JSON_C_CPPFLAGS and
# SAVAIL_CPPFLAGS.

AC_DEFUN([X_AC_SAVAIL_LIBS], [
AC_REQUIRE([PKG_PROG_PKG_CONFIG])
PKG_CHECK_MODULES([JSON_C], [json-c >= 0.13], [],
	[AC_MSG_ERROR([pkg-config finds no json-c 0.13 or later, which savail needs.
Install libjson-c-dev or json-c-devel.])])
PKG_CHECK_MODULES([HWLOC], [hwloc >= 2.0], [],
	[AC_MSG_ERROR([pkg-config finds no hwloc 2.0 or later, which savail needs.
Install libhwloc-dev or hwloc-devel.])])
PKG_CHECK_MODULES([SMARTCOLS], [smartcols >= 2.32], [],
	[AC_MSG_ERROR([pkg-config finds no libsmartcols 2.32 or later, which savail needs.
Install libsmartcols-dev or libsmartcols-devel.])])

dnl As system headers, so that their warnings are not taken for ours.
SAVAIL_CPPFLAGS=$(echo " $JSON_C_CFLAGS $HWLOC_CFLAGS $SMARTCOLS_CFLAGS" |
	$SED 's/ -I/ -isystem /g')
JSON_C_CPPFLAGS=$(echo " $JSON_C_CFLAGS" | $SED 's/ -I/ -isystem /g')
AC_SUBST([JSON_C_CPPFLAGS])
AC_SUBST([SAVAIL_CPPFLAGS])
])
