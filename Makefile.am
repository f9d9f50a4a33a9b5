# SPDX-License-Identifier: GPL-2.0-or-later
# The top of the build: its parts, the man pages and the release tarball.

ACLOCAL_AMFLAGS = -I m4

plugin_subdir = src/plugins/select/cons_avail

SUBDIRS = src/common $(plugin_subdir) src/plugins/cli_filter/cons_avail \
	src/savail testsuite/unit

dist_man_MANS = doc/man/cons_avail.8 doc/man/savail.1

# bash-completion looks here under both /usr and /usr/local.
bashcompletiondir = $(datadir)/bash-completion/completions
dist_bashcompletion_DATA = src/savail/completions/savail

EXTRA_DIST = bootstrap setup.cfg .clang-format .clang-tidy .gitignore \
	cons_avail.spec debian/changelog debian/clean debian/control \
	debian/copyright debian/rules debian/source/format debian/.gitignore

# Shipped whole, less what a build or a test run leaves in them.
dist_trees = README.md CHANGELOG.md slurm.conf.example doc scripts testsuite

dist-hook:
	cd $(srcdir) && find $(dist_trees) \
		\( -path testsuite/unit -o -name __pycache__ -o -name '.*' \
		   -o -name site.env \) -prune -o -type f \
		-exec cp -fp --parents -t '$(abspath $(distdir))' {} +

# The last flag keeps distcheck's trial install out of the real Slurm.
AM_DISTCHECK_CONFIGURE_FLAGS = \
	--with-slurm='$(SLURM_PREFIX)' \
	--with-slurm-source='$(SLURM_SOURCE)' \
	--with-plugin-name=$(PLUGIN_NAME) \
	--with-plugin-dir='$${libdir}/slurm'

# Tells the tests and the demo which Slurm and which plugin to run.
noinst_DATA = testsuite/site.env

testsuite/site.env: Makefile
	$(AM_V_GEN)printf '%s\n' \
		'SLURM_BINDIR=$(SLURM_PREFIX)/bin' \
		'SLURM_SBINDIR=$(SLURM_PREFIX)/sbin' \
		'SLURM_PLUGIN_DIR=$(SLURM_PLUGIN_DIR)' \
		'SLURM_SOURCE=$(SLURM_SOURCE)' \
		'SLURM_VERSION=$(SLURM_VERSION)' \
		'BUILD_PLUGIN_DIR=$(abs_builddir)/$(plugin_subdir)/.libs' \
		'TOP_SRCDIR=$(abspath $(srcdir))' >$@

# For clang-tidy, which has to see the code as the compiler does. The plugin and
# savail have headers of the same name, so scripts/tidy gives PARTS just one.
PARTS = plugin savail
common_includes = $(JSON_C_CPPFLAGS)
filter_includes = $(SLURM_CPPFLAGS)
plugin_includes = $(SLURM_CPPFLAGS) -iquote$(abs_top_srcdir)/$(plugin_subdir)
savail_includes = $(SLURM_CPPFLAGS) $(SAVAIL_CPPFLAGS) \
	-DPKGLIBEXECDIR='"$(pkglibexecdir)"' \
	-iquote$(abs_top_srcdir)/src/savail

.PHONY: print-cppflags
print-cppflags:
	@printf '%s\n' $(DEFS) $(AM_CPPFLAGS) $(CHECK_CFLAGS) \
		$(foreach part,$(PARTS),$($(part)_includes))

CLEANFILES = $(noinst_DATA)
DISTCLEANFILES = slurm-include/config.h slurm-include/slurm/slurm_version.h
