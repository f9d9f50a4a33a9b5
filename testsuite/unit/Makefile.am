# SPDX-License-Identifier: GPL-2.0-or-later
# The unit tests: each NAME is built from NAME.c and main.c.

unit_tests = \
	test_job_spec \
	test_layout \
	test_loss \
	test_math \
	test_node_figures \
	test_options \
	test_consec_nodes \
	test_constraint \
	test_sharing \
	test_sizing \
	test_sizing_properties \
	test_typed_options \
	test_words

savail_tests = \
	test_job_id \
	test_shortage \
	test_socket_room \
	test_text \
	test_tres

if HAVE_CHECK
check_PROGRAMS = $(unit_tests) $(savail_tests)
check_LTLIBRARIES = libmain.la
if HAVE_SANITIZERS
sanitized_tests = $(check_PROGRAMS:=_sanitized)
endif
endif

libmain_la_SOURCES = main.c unit.h

AM_CPPFLAGS += -iquote $(top_srcdir)/src/savail $(SLURM_CPPFLAGS)
AM_CFLAGS += $(CHECK_CFLAGS)
# libtool does not pass on the run path of a convenience library.
test_libs = $(LIBSLURMFULL_LIBS) $(LIBSLURM_LIBS) $(CHECK_LIBS)
LDADD = libmain.la $(top_builddir)/src/savail/libparts.la \
	$(top_builddir)/src/common/libavail.la $(test_libs)

# Depending on the plain program brings in its dependencies on headers.
sanitized_libs = $(top_builddir)/src/savail/libparts_sanitized.la \
	$(top_builddir)/src/common/libavail_sanitized.la
%_sanitized: %.c main.c % $(sanitized_libs)
	$(AM_V_CCLD)$(LIBTOOL) $(AM_V_lt) --tag=CC --mode=link $(COMPILE) \
		$(SANITIZER_FLAGS) $(LDFLAGS) -o $@ $(filter %.c %.la,$^) \
		$(test_libs)

check_SCRIPTS = $(sanitized_tests)
CLEANFILES = $(sanitized_tests)
TESTS = $(check_PROGRAMS) $(sanitized_tests)

# Report each test case, not just each program.
AM_TESTS_ENVIRONMENT = CK_TAP_LOG_FILE_NAME=-; export CK_TAP_LOG_FILE_NAME;
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) \
	$(top_srcdir)/build-aux/tap-driver.sh
