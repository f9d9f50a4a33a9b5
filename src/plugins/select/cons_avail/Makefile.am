# SPDX-License-Identifier: GPL-2.0-or-later
# The select/cons_avail plugin.

select_cons_avail_la_SOURCES = \
	forward.c \
	observe.c observe.h \
	promises.c promises.h \
	select_cons_avail.c \
	started.c started.h \
	slurm/abi.c slurm/abi.h \
	slurm/allocation.c slurm/allocation.h \
	slurm/anywhere.c slurm/anywhere.h \
	slurm/compat.h \
	slurm/cons_tres.c slurm/cons_tres.h \
	slurm/entry_points.h \
	slurm/env_sup.c slurm/env_sup.h \
	slurm/gpus.c slurm/gpus.h \
	slurm/job_fields.c slurm/job_fields.h \
	slurm/job_test.c slurm/job_test.h \
	slurm/nodes.c slurm/nodes.h \
	slurm/readings.c slurm/readings.h \
	slurm/record_check.c slurm/record_check.h \
	slurm/request.c slurm/request.h \
	slurm/saved_state.c slurm/saved_state.h \
	slurm/settings.c slurm/settings.h \
	slurm/shrink.c slurm/shrink.h \
	slurm/upkeep.c slurm/upkeep.h \
	slurm/version.c slurm/version.h \
	memory/acct_limits.c memory/acct_limits.h \
	memory/defaults.c memory/defaults.h \
	memory/deferral.c memory/deferral.h \
	memory/demand.c memory/demand.h \
	memory/environment.c memory/environment.h \
	memory/healthy.c memory/healthy.h \
	memory/lost.c memory/lost.h \
	memory/max_mem.c memory/max_mem.h \
	memory/mem_per_gpu.c memory/mem_per_gpu.h \
	memory/mem_zero.c memory/mem_zero.h \
	memory/memory.c memory/memory.h \
	memory/overalloc.c memory/overalloc.h \
	memory/steps.c memory/steps.h \
	memory/whole_node.c memory/whole_node.h \
	exclusive/choices.c exclusive/choices.h \
	exclusive/conflicts.c exclusive/conflicts.h \
	exclusive/exclusivity.c exclusive/exclusivity.h \
	exclusive/gang.c exclusive/gang.h \
	exclusive/sparing.c exclusive/sparing.h \
	fastpath/answer.c fastpath/answer.h \
	fastpath/busy_cores.c fastpath/busy_cores.h \
	fastpath/closed_nodes.c fastpath/closed_nodes.h \
	fastpath/fastpath.c fastpath/fastpath.h \
	fastpath/few_nodes.c fastpath/few_nodes.h \
	fastpath/idle_nodes.c fastpath/idle_nodes.h \
	fastpath/node_need.c fastpath/node_need.h \
	fastpath/open_nodes.c fastpath/open_nodes.h \
	fastpath/preempt_few.c fastpath/preempt_few.h \
	fastpath/repeat.c fastpath/repeat.h \
	fastpath/will_run_window.c fastpath/will_run_window.h

# Installed by the rule below, as libtool's would add a .la file.
noinst_LTLIBRARIES = select_cons_avail.la

AM_CPPFLAGS += -iquote $(srcdir) $(SLURM_CPPFLAGS) -pthread

select_cons_avail_la_LIBADD = $(top_builddir)/src/common/libavail.la $(DL_LIBS)
select_cons_avail_la_LDFLAGS = -module -avoid-version -shared -pthread \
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
