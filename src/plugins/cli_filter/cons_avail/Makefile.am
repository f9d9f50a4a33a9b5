# SPDX-License-Identifier: GPL-2.0-or-later
# The cli_filter/cons_avail plugin.

cli_filter_cons_avail_la_SOURCES = cli_filter_cons_avail.c

# Installed by the rule below, as libtool's would add a .la file.
noinst_LTLIBRARIES = cli_filter_cons_avail.la

AM_CPPFLAGS += $(SLURM_CPPFLAGS)

cli_filter_cons_avail_la_LIBADD = \
	$(top_builddir)/src/common/libfigures.la $(DL_LIBS)
cli_filter_cons_avail_la_LDFLAGS = -module -avoid-version -shared \
	-rpath '$(plugindir)' -Wl,--version-script=$(srcdir)/exports.map
EXTRA_cli_filter_cons_avail_la_DEPENDENCIES = exports.map
EXTRA_DIST = exports.map

install-exec-local: cli_filter_cons_avail.la
	$(MKDIR_P) '$(DESTDIR)$(plugindir)'
	$(INSTALL_PROGRAM) .libs/cli_filter_cons_avail.so '$(DESTDIR)$(plugindir)'

uninstall-local:
	rm -f '$(DESTDIR)$(plugindir)/cli_filter_cons_avail.so'
