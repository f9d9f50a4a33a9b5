# SPDX-License-Identifier: GPL-2.0-or-later
# savail, the plugin's command-line companion.

bin_PROGRAMS = savail

savail_SOURCES = \
	check.c check_defaults.c check_file.c check_findings.c \
	check_findings.h check_limit.c check_live.c check_memory.c \
	check_memory.h check_model.c check_model.h check_parser.c \
	check_parser.h check_sharing.c \
	command.c command.h \
	compat.h \
	conf_guard.c conf_guard.h \
	controller.c controller.h \
	drain.c drain.h \
	hardware.c hardware.h \
	hosts.c hosts.h \
	jsonout.c jsonout.h \
	main.c \
	meminfo.c meminfo.h \
	node.h \
	nodes.c nodes.h nodes_table.c \
	probe.c probe.h probe_judge.c probe_print.c \
	reading.c reading.h \
	status.c status.h \
	text.c text.h \
	words.h

# why and preview, and what they read from the jobs.
savail_SOURCES += \
	assessment.c assessment.h catalogue.c catalogue.h cause.c cause.h \
	constraint.c constraint.h demand.c demand.h folding.c folding.h \
	forecast.c forecast.h holding.c holding.h job_id.c job_id.h \
	jsonlazy.c jsonlazy.h load.c load.h occupancy.c occupancy.h \
	preemption.c preemption.h preview.c reserved.c reserved.h survey.c \
	survey.h tally.c tally.h tres.c tres.h verdict.c verdict.h why.c why.h \
	why_pending.c why_sentence.c why_started.c

AM_CPPFLAGS += $(SLURM_CPPFLAGS) $(SAVAIL_CPPFLAGS)

savail_LDADD = $(top_builddir)/src/common/libavail.la \
	$(LIBSLURM_LIBS) $(JSON_C_LIBS) $(HWLOC_LIBS)

# For HealthCheckProgram.
pkglibexec_SCRIPTS = savail-healthcheck
EXTRA_DIST = .clang-format savail-healthcheck.in
CLEANFILES = savail-healthcheck

savail-healthcheck: savail-healthcheck.in Makefile
	$(AM_V_GEN)$(SED) 's|[@]bindir@|$(bindir)|' $< >$@ && chmod +x $@
