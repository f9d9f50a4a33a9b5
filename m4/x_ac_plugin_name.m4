# SPDX-License-Identifier: GPL-2.0-or-later
# Under which name is the plugin installed?
#
# Slurm allows MaxNodeCount and dynamic nodes only if SelectType has
# "cons_tres" in it. Sets PLUGIN_NAME; the binary is the same for both names.

AC_DEFUN([X_AC_PLUGIN_NAME], [
AC_REQUIRE([X_AC_SLURM_SERIES])
AC_ARG_WITH([plugin-name],
	[AS_HELP_STRING([--with-plugin-name=NAME],
		[cons_avail, or cons_tres_avail for a site with dynamic nodes
		 @<:@cons_avail@:>@])],
	[], [with_plugin_name=cons_avail])

AS_CASE([$with_plugin_name], [cons_avail|cons_tres_avail], [],
	[AC_MSG_ERROR([--with-plugin-name takes cons_avail or cons_tres_avail, not "$with_plugin_name"])])

AC_SUBST([PLUGIN_NAME], [$with_plugin_name])
AM_CONDITIONAL([SLURM_LOADS_EVERY_SELECT], [test "${SLURM_SERIES%.*}" -lt 25])
])
