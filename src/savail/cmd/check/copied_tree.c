/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finding the files that another cluster's configuration names by absolute
 * path. chroot() would need privileges, so stat() and fopen() are redirected.
 */

#include "util/compat.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/check/copied_tree.h"
#include "slurm/libc_overrides.h"
#include "util/exit_status.h"

static char *root; /* with its links resolved */
static const char *root_as_given;
static const char *checked; /* the file that the parser was given */

void copied_tree_set_root(const char *folder)
{
	struct stat status;

	root_as_given = folder;
	if (!(root = realpath(folder, NULL)) || stat(root, &status))
		die("cannot use --root %s: %s", folder, strerror(errno));
	if (!S_ISDIR(status.st_mode))
		die("cannot use --root %s: %s", folder, strerror(ENOTDIR));
}

static bool _is_inside(const char *path, const char *folder)
{
	size_t length = strlen(folder);

	return !strncmp(path, folder, length) &&
	       ((path[length] == '/') || (folder[length - 1] == '/'));
}

char *copied_tree_path(const char *path)
{
	if ((*path != '/') || _is_inside(path, root) ||
	    _is_inside(path, root_as_given))
		return xstrdup(path);
	return xstrdup_printf("%s%s", root, path);
}

/* What to open in place of path, or NULL. xfree() the result. */
static char *_substitute(const char *path, bool opening)
{
	struct stat status;
	const char *slash;
	bool is_here;

	if (*path != '/')
		return NULL;
	is_here = !fstatat(AT_FDCWD, path, &status, 0);
	if (is_here && S_ISDIR(status.st_mode)) /* the default PluginDir */
		return NULL;
	if (root)
		return copied_tree_path(path);
	if (is_here || (errno != ENOENT))
		return NULL;

	slash = strrchr(checked, '/');
	/* The longest tail, so that conf.d/a.conf goes before a.conf. */
	for (const char *tail = path; tail; tail = strchr(tail + 1, '/')) {
		char *beside = xstrdup_printf(
			"%.*s%s", slash ? (int) (slash + 1 - checked) : 0,
			checked, tail + 1);

		if (access(beside, F_OK)) {
			xfree(beside);
			continue;
		}
		/* conf_guard collects this with Slurm's own messages. */
		if (opening)
			(void) fprintf(
				stderr,
				"%s is not on this machine; read %s instead\n",
				path, beside);
		return beside;
	}
	return NULL;
}

void copied_tree_begin(const char *checked_file)
{
	checked = checked_file;
	libc_substitute_files(_substitute);
}

void copied_tree_end(void)
{
	libc_substitute_files(NULL);
}
