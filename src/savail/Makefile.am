# SPDX-License-Identifier: GPL-2.0-or-later
# savail, the plugin's command-line companion.

bin_PROGRAMS = savail

savail_SOURCES = \
	command.c command.h \
	compat.h \
	controller.c controller.h \
	hosts.c hosts.h \
	jsonout.c jsonout.h \
	main.c \
	node.h \
	status.c status.h \
	text.c text.h

AM_CPPFLAGS += $(SLURM_CPPFLAGS) $(SAVAIL_CPPFLAGS)

savail_LDADD = $(top_builddir)/src/common/libavail.la \
	$(LIBSLURM_LIBS) $(JSON_C_LIBS) $(HWLOC_LIBS)
