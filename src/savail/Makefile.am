# SPDX-License-Identifier: GPL-2.0-or-later
# savail, the plugin's command-line companion.

bin_PROGRAMS = savail

savail_SOURCES = \
	main.c \
	util/command.c util/command.h \
	util/compat.h \
	util/exit_status.c util/exit_status.h \
	util/findings.c util/findings.h \
	util/folding.c util/folding.h \
	util/hosts.c util/hosts.h \
	util/jsonout.c util/jsonout.h \
	util/node_names.c util/node_names.h \
	util/table.c util/table.h \
	util/text.c util/text.h \
	slurm/accounting.c slurm/accounting.h \
	slurm/assoc_mgr.c slurm/assoc_mgr.h \
	slurm/billing.c slurm/billing.h \
	slurm/cluster_state.c slurm/cluster_state.h \
	slurm/conf_guard.c slurm/conf_guard.h \
	slurm/controller.c slurm/controller.h \
	slurm/drain.c slurm/drain.h \
	slurm/implied.c slurm/implied.h \
	slurm/job_id.c slurm/job_id.h \
	slurm/libc_overrides.c slurm/libc_overrides.h \
	slurm/live_peaks.c slurm/live_peaks.h \
	slurm/lost_memory.c slurm/lost_memory.h \
	slurm/node.h \
	slurm/node_extra.c slurm/node_extra.h \
	slurm/node_jobs.c slurm/node_jobs.h \
	slurm/peak.c slurm/peak.h \
	slurm/script.c slurm/script.h \
	slurm/site.c slurm/site.h \
	slurm/stale.c slurm/stale.h \
	slurm/steps.c slurm/steps.h \
	slurm/submission.c slurm/submission.h \
	slurm/topology.c slurm/topology.h \
	slurm/tres.c slurm/tres.h \
	slurm/will_run.c slurm/will_run.h \
	model/cause.c model/cause.h \
	model/fit_test.h \
	model/grouping.c model/grouping.h \
	model/holdings.c model/holdings.h \
	model/job_memory.c model/job_memory.h \
	model/job_request.c model/job_request.h \
	model/node_fit.c model/node_fit.h \
	model/node_rows.c model/node_rows.h \
	model/node_types.c model/node_types.h \
	model/node_usage.c model/node_usage.h \
	model/partition_bar.c model/partition_bar.h \
	model/partition_fit.c model/partition_fit.h \
	model/placement.c model/placement.h \
	model/preemption.c model/preemption.h \
	model/reservations.c model/reservations.h \
	model/socket_room.c model/socket_room.h \
	model/sockets.c model/sockets.h \
	model/wide_job.c model/wide_job.h \
	limits/accounting.c \
	limits/check.c \
	limits/derivation.c \
	limits/limits.h \
	limits/need.c limits/need.h \
	limits/owners.h \
	limits/partition.c \
	limits/report.c \
	limits/words.c \
	diagnosis/access.c diagnosis/access.h \
	diagnosis/dealing.c diagnosis/dealing.h \
	diagnosis/diagnosis.c diagnosis/diagnosis.h \
	diagnosis/held_jobs.c diagnosis/held_jobs.h \
	diagnosis/job_names.c diagnosis/job_names.h \
	diagnosis/licenses.c diagnosis/licenses.h \
	diagnosis/nodes.c diagnosis/nodes.h \
	diagnosis/order.c diagnosis/order.h \
	diagnosis/shortage.c diagnosis/shortage.h \
	diagnosis/victims.c diagnosis/victims.h \
	cmd/why/answer.c cmd/why/answer.h \
	cmd/why/ended.c cmd/why/ended.h \
	cmd/why/pending.c cmd/why/pending.h \
	cmd/why/queue.c cmd/why/queue.h \
	cmd/why/sentence.c cmd/why/sentence.h \
	cmd/why/started.c cmd/why/started.h \
	cmd/why/steps.c cmd/why/steps.h \
	cmd/why/why.c \
	cmd/fit/adjustments.c cmd/fit/adjustments.h \
	cmd/fit/components.c cmd/fit/components.h \
	cmd/fit/culprit.c cmd/fit/culprit.h \
	cmd/fit/figures.c cmd/fit/figures.h \
	cmd/fit/fit.c \
	cmd/fit/job_record.c cmd/fit/job_record.h \
	cmd/fit/lineup.c cmd/fit/lineup.h \
	cmd/fit/node_choice.c cmd/fit/node_choice.h \
	cmd/fit/rehearsal.c cmd/fit/rehearsal.h \
	cmd/fit/sentence.c cmd/fit/sentence.h \
	cmd/fit/start_checks.c cmd/fit/start_checks.h \
	cmd/fit/trials.c cmd/fit/trials.h \
	cmd/fit/verdict.c cmd/fit/verdict.h \
	cmd/nodes/nodes.c \
	cmd/nodes/table.c cmd/nodes/table.h \
	cmd/probe/cgroups.c cmd/probe/cgroups.h \
	cmd/probe/hardware.c cmd/probe/hardware.h \
	cmd/probe/job_files.c cmd/probe/job_files.h \
	cmd/probe/judge.c cmd/probe/judge.h \
	cmd/probe/loss.c cmd/probe/loss.h \
	cmd/probe/meminfo.c cmd/probe/meminfo.h \
	cmd/probe/print.c cmd/probe/print.h \
	cmd/probe/probe.c \
	cmd/probe/report.h \
	cmd/check/cgroup_conf.c cmd/check/cgroup_conf.h \
	cmd/check/check.c \
	cmd/check/conf_file.c cmd/check/conf_file.h \
	cmd/check/copied_tree.c cmd/check/copied_tree.h \
	cmd/check/enforcement.c \
	cmd/check/held.c \
	cmd/check/live_memory.c \
	cmd/check/memory.c \
	cmd/check/model.c cmd/check/model.h \
	cmd/check/plugin.c \
	cmd/check/records.c cmd/check/records.h \
	cmd/check/rules.h \
	cmd/check/sharing.c \
	cmd/check/upgrade.c \
	cmd/preview/columns.c cmd/preview/columns.h \
	cmd/preview/history.c cmd/preview/history.h \
	cmd/preview/history_report.c \
	cmd/preview/past_job.c cmd/preview/past_job.h \
	cmd/preview/past_options.c cmd/preview/past_options.h \
	cmd/preview/preview.c \
	cmd/preview/totals.c cmd/preview/totals.h \
	cmd/status/metrics.c cmd/status/metrics.h \
	cmd/status/mode.c cmd/status/mode.h \
	cmd/status/status.c \
	cmd/status/survey.c cmd/status/survey.h

AM_CPPFLAGS += -iquote $(srcdir) $(SLURM_CPPFLAGS) $(SAVAIL_CPPFLAGS) \
	-DPKGLIBEXECDIR='"$(pkglibexecdir)"'

savail_LDADD = $(top_builddir)/src/common/libavail.la \
	$(LIBSLURMFULL_LIBS) $(LIBSLURM_LIBS) \
	$(JSON_C_LIBS) $(HWLOC_LIBS) $(SMARTCOLS_LIBS)

# The parts that need no controller, for the unit tests.
check_LTLIBRARIES = libparts.la
libparts_la_SOURCES = diagnosis/shortage.c model/socket_room.c \
	slurm/job_id.c slurm/tres.c \
	util/jsonout.c util/exit_status.c util/text.c
libparts_la_LIBADD = $(LIBSLURMFULL_LIBS) $(LIBSLURM_LIBS) $(JSON_C_LIBS)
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
