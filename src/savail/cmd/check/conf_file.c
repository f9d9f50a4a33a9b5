/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Running Slurm's own parser on a slurm.conf that may be another cluster's. */

#include <stdlib.h>
#include <sys/resource.h>

#include "cmd/check/conf_file.h"
#include "cmd/check/copied_tree.h"
#include "slurm/conf_guard.h"
#include "slurm/stale.h"
#include "util/exit_status.h"
#include "words.h"

#define INTERCEPTED_KEYS \
	"PluginDir,SelectType,SelectTypeParameters,SlurmUser,SlurmdUser"

/* The parser keeps a file open for each level of Include, without a limit. */
#define MAX_OPEN_FILES 128

/* The parser's table of keys, which libslurm exports but does not declare. */
extern s_p_options_t slurm_conf_options[];

static char *select_type; /* as the file has it */
static bool has_select_parameters;

/* Give the parser a value that it accepts here in place of the file's. */
static int _on_value(void **data, slurm_parser_enum_t type, const char *key,
		     const char *value, const char *line, char **leftover)
{
	(void) type, (void) line, (void) leftover;

	if (!xstrcasecmp(key, "SelectTypeParameters")) {
		has_select_parameters = true;
	} else if (!xstrcasecmp(key, "SelectType")) {
		xfree(select_type);
		select_type = xstrdup(value);
		if (strstr(value, "cons_avail"))
			value = "select/cons_tres";
	} else if (!xstrcasecmp(key, "PluginDir")) {
		value = "/"; /* any folder will do, as no plugin is loaded */
	} else { /* the daemons' accounts need not exist on this machine */
		value = "root";
	}
	*data = xstrdup(value);
	return 1;
}

static void _restore_select_type(void)
{
	if (!select_type || !xstrcmp(select_type, slurm_conf.select_type))
		return;
	xfree(slurm_conf.select_type);
	slurm_conf.select_type = select_type;
	/* The default of SelectTypeParameters goes with the name, too. */
	if (!has_select_parameters)
		slurm_conf.select_type_param = 0;
}

/* Make a file that includes itself fail before the stack does. */
static void _limit_open_files(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	limit.rlim_cur = MIN(limit.rlim_cur, MAX_OPEN_FILES);
	(void) setrlimit(RLIMIT_NOFILE, &limit);
}

void conf_file_begin(const char *path)
{
	static char *rejected;

	xfree(rejected);
	rejected = xstrdup_printf("Slurm %s rejects %s; if it is for another "
				  "release, use a savail built for that one",
				  savail_series(), path);
	conf_guard_begin(rejected, true);
	copied_tree_begin(path);
}

void conf_file_end(void)
{
	copied_tree_end();
	conf_guard_end();
}

void conf_file_parse(const char *path)
{
	char *with_folder = NULL;

	conf_guard_require(path, "");
	for (s_p_options_t *option = slurm_conf_options; option->key;
	     option++) {
		if (words_have(INTERCEPTED_KEYS, option->key))
			option->handler = _on_value;
	}
	_limit_open_files();

	/* Some releases find an Include only if the path has a slash. */
	xstrfmtcat(with_folder, "%s%s", strchr(path, '/') ? "" : "./", path);
	conf_file_begin(path);
	if (compat_parse_conf(with_folder))
		exit(EXIT_FAILED); /* as fatal() does in most releases */
	conf_file_end();
	xfree(with_folder);

	_restore_select_type();
}
