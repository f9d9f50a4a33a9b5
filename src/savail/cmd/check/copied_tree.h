/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finding the files that another cluster's configuration names by absolute
 * path: under --root, or else beside the file that is checked.
 */

#ifndef SAVAIL_CHECK_COPIED_TREE_H
#define SAVAIL_CHECK_COPIED_TREE_H

/* Dies unless it is a folder. */
void copied_tree_set_root(const char *folder);

/* Where a path leads under the root. xfree() the result. */
char *copied_tree_path(const char *path);

/* Between these, the files that libslurm opens are looked up that way. */
void copied_tree_begin(const char *checked_file);
void copied_tree_end(void);

#endif
