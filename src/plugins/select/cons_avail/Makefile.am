# SPDX-License-Identifier: GPL-2.0-or-later
# The select/cons_avail plugin.

select_cons_avail_la_SOURCES = \
	abi.c abi.h \
	acct_limits.c acct_limits.h \
	allocation.c allocation.h \
	capacity.c capacity.h \
	compat.h \
	cons_tres.c cons_tres.h \
	entry_points.h \
	exclusivity.c exclusivity.h \
	forward.c \
	gang_clash.c gang_clash.h \
	gpus.c gpus.h \
	job_test.c job_test.h \
	memory.c memory.h \
	node_memory.c node_memory.h \
	nodes.h \
	observe.c observe.h \
	obstacles.c obstacles.h \
	placement.c placement.h \
	request.c request.h \
	select_cons_avail.c \
	settings.c settings.h \
	shape.c shape.h \
	shared_gpus.c shared_gpus.h \
	steps.c steps.h \
	whole_node.c whole_node.h

# Installed by the rule below, as libtool's would add a .la file.
noinst_LTLIBRARIES = select_cons_avail.la

AM_CPPFLAGS += $(SLURM_CPPFLAGS)

select_cons_avail_la_LIBADD = $(top_builddir)/src/common/libavail.la
select_cons_avail_la_LDFLAGS = -module -avoid-version -shared \
	-rpath '$(plugindir)' -Wl,--version-script=$(srcdir)/exports.map
EXTRA_select_cons_avail_la_DEPENDENCIES = exports.map
EXTRA_DIST = exports.map

# Client commands load the plugin too, and lack slurmctld's functions, so
# binding must be lazy. These come last, to outvote any hardening flags.
override CFLAGS += -fplt
override LDFLAGS += -Wl,-z,lazy

install-exec-local: select_cons_avail.la
	$(MKDIR_P) '$(DESTDIR)$(plugindir)'
	$(INSTALL_PROGRAM) .libs/select_cons_avail.so '$(DESTDIR)$(plugindir)'

uninstall-local:
	rm -f '$(DESTDIR)$(plugindir)/select_cons_avail.so'
