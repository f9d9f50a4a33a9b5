# SPDX-License-Identifier: GPL-2.0-or-later
# savail, the plugin's command-line companion.

bin_PROGRAMS = savail

savail_SOURCES = \
	main.c \
	util/command.c util/command.h \
	util/compat.h \
	util/findings.c util/findings.h \
	util/folding.c util/folding.h \
	util/hosts.c util/hosts.h \
	util/jsonout.c util/jsonout.h \
	util/status.c util/status.h \
	util/table.c util/table.h \
	util/text.c util/text.h \
	slurm/assoc_mgr.c slurm/assoc_mgr.h \
	slurm/accounting.c slurm/accounting.h \
	slurm/billing.c slurm/billing.h \
	slurm/cluster_state.c slurm/cluster_state.h \
	slurm/conf_guard.c slurm/conf_guard.h \
	slurm/controller.c slurm/controller.h \
	slurm/drain.c slurm/drain.h \
	slurm/job_id.c slurm/job_id.h \
	slurm/live_peaks.c slurm/live_peaks.h \
	slurm/lost_memory.c slurm/lost_memory.h \
	slurm/node.h \
	slurm/node_extra.c slurm/node_extra.h \
	slurm/node_jobs.c slurm/node_jobs.h \
	slurm/node_names.c slurm/node_names.h \
	slurm/site.c slurm/site.h \
	slurm/stale.c slurm/stale.h \
	slurm/topology.c slurm/topology.h \
	slurm/tres.c slurm/tres.h \
	fit/cause.c fit/cause.h \
	fit/fit_test.h \
	fit/forecast.c fit/forecast.h \
	fit/grouping.c fit/grouping.h \
	fit/job_memory.c fit/job_memory.h \
	fit/job_request.c fit/job_request.h \
	fit/limits.h \
	fit/limits_accounting.c \
	fit/limits_check.c \
	fit/limits_need.c fit/limits_need.h \
	fit/limits_owners.h \
	fit/limits_partition.c \
	fit/limits_report.c \
	fit/limits_steps.c \
	fit/limits_words.c \
	fit/licenses.c fit/licenses.h \
	fit/node_fit.c fit/node_fit.h \
	fit/node_types.c fit/node_types.h \
	fit/node_usage.c fit/node_usage.h \
	fit/order.c fit/order.h \
	fit/partition_bar.c fit/partition_bar.h \
	fit/partition_fit.c fit/partition_fit.h \
	fit/placement.c fit/placement.h \
	fit/preemption.c fit/preemption.h \
	fit/reservations.c fit/reservations.h \
	fit/shortage.c fit/shortage.h \
	fit/wide_job.c fit/wide_job.h \
	why/answer.c why/answer.h \
	why/ended.c why/ended.h \
	why/limits.c why/limits.h \
	why/pending.c \
	why/queue.c why/queue.h \
	why/sentence.c \
	why/started.c \
	why/why.c why/why.h \
	request/access.c request/access.h \
	request/implied.c request/implied.h \
	request/job_record.c request/job_record.h \
	request/request.c \
	request/script.c request/script.h \
	request/sentence.c request/sentence.h \
	request/submission.c request/submission.h \
	request/verdict.c request/verdict.h \
	nodes/nodes.c nodes/nodes.h \
	nodes/rows.c \
	nodes/table.c \
	probe/cgroups.c probe/cgroups.h \
	probe/hardware.c \
	probe/job_files.c probe/job_files.h \
	probe/judge.c \
	probe/loss.c \
	probe/meminfo.c probe/meminfo.h \
	probe/print.c \
	probe/probe.c probe/probe.h \
	check/cgroup_conf.c check/cgroup_conf.h \
	check/check.c \
	check/conf_file.h \
	check/copied_tree.c check/copied_tree.h \
	check/enforcement.c \
	check/held_jobs.c \
	check/live_memory.c \
	check/memory.c \
	check/model.c check/model.h \
	check/parser.c \
	check/plugin.c \
	check/records.c \
	check/rules.h \
	check/sharing.c \
	check/upgrade.c \
	preview/columns.c preview/columns.h \
	preview/history.c preview/history.h \
	preview/history_report.c \
	preview/past_job.c preview/past_job.h \
	preview/preview.c \
	preview/submit_line.c preview/submit_line.h \
	preview/totals.c preview/totals.h

AM_CPPFLAGS += -iquote $(srcdir) $(SLURM_CPPFLAGS) $(SAVAIL_CPPFLAGS) \
	-DPKGLIBEXECDIR='"$(pkglibexecdir)"'

savail_LDADD = $(top_builddir)/src/common/libavail.la \
	$(LIBSLURMFULL_LIBS) $(LIBSLURM_LIBS) \
	$(JSON_C_LIBS) $(HWLOC_LIBS) $(SMARTCOLS_LIBS)

# The parts that need no controller, for the unit tests.
check_LTLIBRARIES = libparts.la
libparts_la_SOURCES = slurm/job_id.c slurm/tres.c \
	util/jsonout.c util/status.c util/text.c
libparts_la_LIBADD = $(LIBSLURM_LIBS) $(JSON_C_LIBS)
libparts_la_CFLAGS = $(AM_CFLAGS)

if HAVE_SANITIZERS
check_LTLIBRARIES += libparts_sanitized.la
libparts_sanitized_la_SOURCES = $(libparts_la_SOURCES)
libparts_sanitized_la_LIBADD = $(libparts_la_LIBADD)
libparts_sanitized_la_CFLAGS = $(AM_CFLAGS) $(SANITIZER_FLAGS)
endif

# For HealthCheckProgram.
pkglibexec_SCRIPTS = savail-healthcheck
EXTRA_DIST = .clang-format savail-healthcheck.in
CLEANFILES = savail-healthcheck

savail-healthcheck: savail-healthcheck.in Makefile
	$(AM_V_GEN)$(SED) 's|[@]bindir@|$(bindir)|' $< >$@ && chmod +x $@
