# SPDX-License-Identifier: GPL-2.0-or-later
# Can the compiler build programs with ASan and UBSan?
#
# Sets SANITIZER_FLAGS and the conditional HAVE_SANITIZERS.

AC_DEFUN([X_AC_SANITIZERS], [
SANITIZER_FLAGS="-fsanitize=address,undefined -fno-sanitize-recover=all"

AC_CACHE_CHECK([whether $CC has ASan and UBSan], [x_cv_sanitizers], [
	x_saved_cflags=$CFLAGS
	CFLAGS="$CFLAGS $SANITIZER_FLAGS"
	AC_LINK_IFELSE([AC_LANG_PROGRAM()],
		[x_cv_sanitizers=yes], [x_cv_sanitizers=no])
	CFLAGS=$x_saved_cflags
])

AC_SUBST([SANITIZER_FLAGS])
AM_CONDITIONAL([HAVE_SANITIZERS], [test "$x_cv_sanitizers" = yes])
])
