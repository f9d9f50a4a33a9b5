# SPDX-License-Identifier: GPL-2.0-or-later
# Where are Slurm's plugins, and where does ours go?
#
# Sets SLURM_PLUGIN_DIR (the folder with cons_tres) and plugindir.

AC_DEFUN([X_AC_SLURM_PLUGIN_DIR], [
AC_REQUIRE([X_AC_SLURM_PREFIX])
AC_ARG_WITH([plugin-dir],
	[AS_HELP_STRING([--with-plugin-dir=DIR],
		[where to install the plugin @<:@beside select_cons_tres.so@:>@])])

AC_MSG_CHECKING([for Slurm's plugin folder])
SLURM_PLUGIN_DIR=
for x_dir in "$SLURM_PREFIX"/lib64/slurm* "$SLURM_PREFIX"/lib/slurm* \
	     "$SLURM_PREFIX"/lib/*/slurm*; do
	AS_IF([test -f "$x_dir/select_cons_tres.so"],
		[SLURM_PLUGIN_DIR=$x_dir; break])
done
AC_MSG_RESULT([${SLURM_PLUGIN_DIR:-not found}])

plugindir=${with_plugin_dir:-$SLURM_PLUGIN_DIR}
AS_CASE([$plugindir],
	[/*|'$'*], [],
	[""], [AC_MSG_ERROR([found no select_cons_tres.so under $SLURM_PREFIX.
Name Slurm's PluginDir with --with-plugin-dir=DIR.])],
	[AC_MSG_ERROR([--with-plugin-dir needs an absolute path, not "$plugindir"])])

AC_SUBST([SLURM_PLUGIN_DIR], [${SLURM_PLUGIN_DIR:-$plugindir}])
AC_SUBST([plugindir])
])
