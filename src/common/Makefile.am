# SPDX-License-Identifier: GPL-2.0-or-later
# The rules that the plugin decides with: plain C, without Slurm's headers.

noinst_LTLIBRARIES = libavail.la libfigures.la

# All that cli_filter/cons_avail needs, so that it does not link json-c.
libfigures_la_SOURCES = node_figures.c node_figures.h

libavail_la_SOURCES = \
	avail_layout.c avail_layout.h \
	avail_loss.c avail_loss.h \
	avail_math.h \
	avail_max_mem.c avail_max_mem.h \
	avail_options.c avail_options.h \
	avail_request.c avail_request.h \
	avail_sharing.c avail_sharing.h \
	avail_sizing.c avail_sizing.h \
	consec_nodes.c consec_nodes.h \
	constraint.c constraint.h \
	job_spec.c job_spec.h \
	$(libfigures_la_SOURCES) \
	slurm_release.h \
	srun_layout.c srun_layout.h \
	typed_options.c typed_options.h \
	words.h
libavail_la_LIBADD = $(JSON_C_LIBS)

AM_CPPFLAGS += $(JSON_C_CPPFLAGS)

if HAVE_SANITIZERS
check_LTLIBRARIES = libavail_sanitized.la
libavail_sanitized_la_SOURCES = $(libavail_la_SOURCES)
libavail_sanitized_la_LIBADD = $(libavail_la_LIBADD)
libavail_sanitized_la_CFLAGS = $(AM_CFLAGS) $(SANITIZER_FLAGS)
endif
