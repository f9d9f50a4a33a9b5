# SPDX-License-Identifier: GPL-2.0-or-later
# What do Slurm's private headers need in order to compile?
#
# Two files that Slurm's own configure would generate. They go into
# slurm-include/ in the build folder, which SLURM_CPPFLAGS puts ahead of the
# source: the source stays unchanged, and its own copies are never read.

AC_DEFUN([X_AC_SLURM_HEADERS], [
AC_REQUIRE([X_AC_SLURM_SOURCE])

dnl NDEBUG: assertions call helpers that a --disable-debug Slurm lacks.
dnl USE_ALIAS: client commands export only the slurm_ names.
x_slurm_defines="NDEBUG USE_ALIAS"
AC_CHECK_FUNC([strlcpy], [x_slurm_defines="$x_slurm_defines HAVE_STRLCPY"])
AC_C_BIGENDIAN([x_slurm_defines="$x_slurm_defines SLURM_BIGENDIAN"], [:], [], [:])

x_slurm_number=$(echo "$SLURM_VERSION" |
	$AWK -F. '{ printf "0x%02x%02x%02x", $[]1, $[]2, $[]3 }')

AC_CONFIG_COMMANDS([slurm-include], [
	mkdir -p slurm-include/slurm &&
	printf '#define %s 1\n' $x_slurm_defines >slurm-include/config.h &&
	sed "s/^#undef \(SLURM_VERSION_NUMBER\)/#define \1 $x_slurm_number/" \
		"$x_slurm_source/slurm/slurm_version.h.in" \
		>slurm-include/slurm/slurm_version.h ||
		AC_MSG_ERROR([cannot write the headers in slurm-include])
], [
	x_slurm_defines='$x_slurm_defines'
	x_slurm_number='$x_slurm_number'
	x_slurm_source='$SLURM_SOURCE'
])

AC_SUBST([SLURM_CPPFLAGS],
	['-isystem $(abs_top_builddir)/slurm-include -isystem $(SLURM_SOURCE)'])
])
