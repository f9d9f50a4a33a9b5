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
	horizon.c horizon.h \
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
	shortlist.c shortlist.h \
	steps.c steps.h \
	whole_node.c whole_node.h

# Installed by the rule below, as libtool's would add a .la file.
noinst_LTLIBRARIES = select_cons_avail.la

AM_CPPFLAGS += $(SLURM_CPPFLAGS)

select_cons_avail_la_LIBADD = $(top_builddir)/src/common/libavail.la $(DL_LIBS)
select_cons_avail_la_LDFLAGS = -module -avoid-version -shared \
	-rpath '$(plugindir)' -Wl,--version-script=$(srcdir)/exports.map
EXTRA_select_cons_avail_la_DEPENDENCIES = exports.map
EXTRA_DIST = exports.map

# Client commands load the plugin too, and lack slurmctld's functions, so
# binding must be lazy. These come last, to outvote any hardening flags.
override CFLAGS += -fplt
override LDFLAGS += -Wl,-z,lazy

installed_file = select_$(PLUGIN_NAME).so
rival_file = $(filter-out $(installed_file), \
	select_cons_avail.so select_cons_tres_avail.so)

install-exec-local: select_cons_avail.la
if SLURM_LOADS_EVERY_SELECT
	@for folder in '$(DESTDIR)$(plugindir)' '$(DESTDIR)$(SLURM_PLUGIN_DIR)'; do \
		test ! -e "$$folder/$(rival_file)" || { printf '%s\n' >&2 \
		"Cannot install $(installed_file) beside $$folder/$(rival_file):" \
		"Slurm $(SLURM_VERSION) loads both, and their equal ids are fatal to it." \
		"To change names, stop Slurm's daemons and remove that file first."; \
		exit 1; }; \
	done
endif
	$(MKDIR_P) '$(DESTDIR)$(plugindir)'
	$(INSTALL_PROGRAM) .libs/select_cons_avail.so \
		'$(DESTDIR)$(plugindir)/$(installed_file)'

uninstall-local:
	rm -f '$(DESTDIR)$(plugindir)/$(installed_file)'
