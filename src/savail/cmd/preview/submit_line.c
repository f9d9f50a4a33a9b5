/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a job's recorded command line says of its request. */

#include "cmd/preview/submit_line.h"

#include <stdlib.h>

#include "util/compat.h"
#include "words.h"

/* The options after which the next word is not a value. */
#define LONG_FLAGS                                                            \
	"contiguous,exact,exclusive,hold,immediate,label,no-kill,no-requeue," \
	"no-shell,overcommit,overlap,oversubscribe,parsable,pty,quiet,"       \
	"requeue,spread-job,unbuffered,verbose,wait,x11"
#define SHORT_FLAGS "EHIKOQXZklsuv"

static uint32_t _count(const char *value)
{
	return value ? MIN(strtoul(value, NULL, 10), NO_VAL - 1) : 0;
}

static void _take(struct submit_line *line, const char *name, const char *value)
{
	if (words_have("n,ntasks", name))
		line->ntasks = _count(value);
	else if (words_have("ntasks-per-node,tasks-per-node", name))
		line->ntasks_per_node = _count(value);
	else if (words_have("c,cpus-per-task", name))
		line->cpus_per_task = _count(value);
	else if (words_have("O,overcommit", name))
		line->overcommit = true;
	else if (!strcmp(name, "exclusive"))
		line->exclusive = !value;
	else if (!strcmp(name, "wrap"))
		line->complete = true;

	if (words_have("mem,mem-per-cpu,mem-per-gpu", name)) {
		line->has_memory = true;
		line->mem_zero = !strcmp(name, "mem") && !_count(value);
		line->mem_per_gpu = !strcmp(name, "mem-per-gpu");
	}
}

static void _read_option(struct submit_line *line, char *word, char **rest)
{
	char letter[] = { word[1], '\0' }, *name = letter, *value;
	bool is_flag;

	if (word[1] == '-') {
		value = word + 2;
		name = strsep(&value, "=");
		is_flag = words_have(LONG_FLAGS, name);
	} else {
		value = (word[1] && word[2]) ? (word + 2) : NULL;
		is_flag = strchr(SHORT_FLAGS, word[1]);
	}
	if (!value && !is_flag && *rest && (**rest != '-'))
		value = strsep(rest, " ");
	_take(line, name, value);
}

struct submit_line submit_line_read(const char *text)
{
	char *copy = xstrdup(text), *rest = copy;
	const char *program = strsep(&rest, " ");
	struct submit_line line = {
		.complete =
			xstrstr(program, "srun") || xstrstr(program, "salloc"),
	};

	line.batch = !line.complete;
	/* The words of --wrap's command are not the job's options. */
	while (rest && (*rest == '-'))
		_read_option(&line, strsep(&rest, " "), &rest);
	if (line.batch && xstrstr(rest, " -"))
		line.complete = false;
	xfree(copy);
	return line;
}
