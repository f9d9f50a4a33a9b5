/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Puts a script, the environment and a command line to Slurm's own parser. */

#include "slurm/submission.h"

#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>
#include <unistd.h>

#include "slurm/conf_guard.h"
#include "slurm/controller.h"
#include "slurm/implied.h"
#include "slurm/stale.h"
#include "util/exit_status.h"
#include "words.h"

#include COMPAT_SPANK_HEADER

#define WEIGHED                                                               \
	"account,begin,constraint,core-spec,cpus-per-gpu,cpus-per-task,"      \
	"dependency,distribution,exclude,exclusive,gpus,gpus-per-node,"       \
	"gpus-per-socket,gpus-per-task,gres,hint,hold,licenses,mem,"          \
	"mem-per-cpu,"                                                        \
	"mem-per-gpu,mincpus,nodefile,nodelist,nodes,ntasks,ntasks-per-core," \
	"ntasks-per-gpu,ntasks-per-node,ntasks-per-tres,overcommit,"          \
	"oversubscribe,partition,prefer,qos,reservation,tasks-per-node,"      \
	"test-only,"                                                          \
	"thread-spec,threads-per-core,time,time-min,tmp,tres-per-task,uid,wrap"
#define LEFT_TO_SLURM                                                      \
	"batch,contiguous,cores-per-socket,extra-node-info,gres-flags,"    \
	"mcs-label,ntasks-per-socket,segment,sockets-per-node,spread-job," \
	"switches,use-min-nodes,wckey"

/* Each of these is read from SBATCH_ and its name, in capitals. */
#define PLAIN_VARIABLES                                                        \
	"account,acctg-freq,batch,cluster-constraint,clusters,"                \
	"consolidate-segments,constraint,container,container-id,"              \
	"container-type,core-spec,cpus-per-gpu,delay-boot,distribution,error," \
	"exclusive,export,get-user-env,gpu-bind,gpu-freq,gpus,gpus-per-node,"  \
	"gpus-per-socket,gpus-per-task,gres,gres-flags,hint,input,job-name,"   \
	"mem-bind,mem-per-cpu,mem-per-gpu,network,no-kill,no-requeue,"         \
	"open-mode,output,overcommit,partition,power,profile,qos,requeue,"     \
	"reservation,signal,spread-job,spread-segments,thread-spec,"           \
	"threads-per-core,tres-bind,tres-per-task,use-min-nodes,wait,"         \
	"wait-all-nodes,wckey"

static const struct {
	const char *variable, *option;
} other_variables[] = {
	{ "SBATCH_ARRAY_INX", "array" },
	{ "SBATCH_BURST_BUFFER", "bb" },
	{ "SBATCH_CPU_FREQ_REQ", "cpu-freq" },
	{ "SBATCH_MEM_PER_NODE", "mem" },
	{ "SBATCH_REQ_SWITCH", "switches" },
	{ "SBATCH_SEGMENT_SIZE", "segment" },
	{ "SBATCH_TIMELIMIT", "time" },
	{ "SLURM_CLUSTERS", "clusters" },
	{ "SLURM_HINT", "hint" },
};

/* As for getopt, the first is skipped. */
struct words {
	char **all;
	int count;
};

struct reader {
	struct submission *submission;
	slurm_opt_t *opt;
	struct option *longs;
	char *letters;
	bool as_variables;
	bool wraps;
};

static void _list(char **names, const char *name)
{
	if (!words_have(*names, name))
		xstrfmtcat(*names, "%s%s", *names ? "," : "", name);
}

static void _apply(struct reader *reader, const struct option *option,
		   const char *value, const char *origin, bool from_variable)
{
	char *refusal =
		xstrdup_printf("sbatch refuses --%s%s%s (%s)", option->name,
			       value ? "=" : "", value ? value : "", origin);

	if (words_have("help,usage,version", option->name))
		die("--%s asks for no job; see \"savail fit --help\"",
		    option->name);
	conf_guard_begin(refusal, false);
	slurm_process_option_or_exit(reader->opt, option->val, value,
				     from_variable, false);
	conf_guard_end();
	xfree(refusal);

	reader->wraps |= !strcmp(option->name, "wrap");
	if (words_have(LEFT_TO_SLURM, option->name))
		_list(&reader->submission->left_to_slurm, option->name);
	else if (!words_have(WEIGHED, option->name))
		_list(&reader->submission->unweighed, option->name);
}

static const struct option *_find(const struct reader *reader, int code)
{
	const struct option *option = reader->longs;

	while (option->name && (option->val != code))
		option++;
	return option->name ? option : NULL;
}

/* Returns the index of the first word that is no option. */
static int _read_words(struct reader *reader, int count, char **words,
		       const char *origin)
{
	int code;

	optind = opterr = 0;
	while ((code = getopt_long(count, words, reader->letters, reader->longs,
				   NULL)) != -1) {
		const struct option *option =
			_find(reader, (code == '?') ? optopt : code);

		if (!option && optopt)
			die("unknown option -%c (%s)", optopt, origin);
		if (!option)
			die("unknown or ambiguous option %s (%s)",
			    words[optind - 1], origin);
		if (code == '?')
			die("--%s %s value (%s)", option->name,
			    option->has_arg ? "needs a" : "takes no", origin);
		if (reader->opt)
			_apply(reader, option, optarg, origin,
			       reader->as_variables);
	}
	return optind;
}

static bool _is_separator(const struct words *words)
{
	return (words->count > 0) &&
	       words_have(":,hetjob,packjob", words->all[0]);
}

/*
 * Read one component's options. Its separator, if any, is then the first word.
 */
static void _read_component(struct reader *reader, struct words *words,
			    const char *origin)
{
	int end = words->count ? _read_words(reader, words->count, words->all,
					     origin) :
				 0;

	words->all += end;
	words->count -= end;
}

static void _read_variable(struct reader *reader, const struct option *option,
			   const char *variable)
{
	if (getenv(variable))
		_apply(reader, option, getenv(variable), variable, true);
}

static void _read_variables(struct reader *reader)
{
	for (struct option *option = reader->longs; option->name; option++) {
		char *variable = xstrdup_printf("SBATCH_%s", option->name);

		for (char *c = variable; *c; c++)
			*c = (char) ((*c == '-') ? '_' : toupper(*c));
		for (size_t i = 0; i < ARRAY_SIZE(other_variables); i++)
			if (!strcmp(other_variables[i].option, option->name))
				_read_variable(reader, option,
					       other_variables[i].variable);
		if (words_have(PLAIN_VARIABLES, option->name))
			_read_variable(reader, option, variable);
		xfree(variable);
	}
}

/* Returns how many components it has. Any script is then the first word. */
static int _read_command_line(struct reader *reader, struct words *line)
{
	int count = 0;

	do {
		_read_component(reader, line, "command line");
		count++;
	} while (_is_separator(line));
	return count;
}

/*
 * sbatch first reads the options of all components as if they were variables.
 * So one that lasts, such as --mem, also reaches the components before its own.
 */
static void _read_first_pass(struct reader *reader, struct words line)
{
	reader->as_variables = true;
	_read_command_line(reader, &line);
	reader->as_variables = false;
}

/* Read the script, if the rest of the command line has one. */
static void _find_script(struct submission *submission, struct words line)
{
	if (!line.count)
		return;
	submission->script = script_read(line.all[0]);
	while (*++line.all && !submission->script_argument)
		if (**line.all == '-')
			submission->script_argument = *line.all;
}

static job_desc_msg_t *_describe(slurm_opt_t *opt, const char *body)
{
	job_desc_msg_t *desc;

	conf_guard_begin("sbatch refuses these options together", false);
	if (!(desc = slurm_opt_create_job_desc(opt, true)))
		exit(EXIT_FAILED); /* as fatal() does in some releases */
	conf_guard_end();

	if (!desc->name)
		desc->name = xstrdup("sbatch");
	desc->array_inx = opt->sbatch_opt->array_inx;
	desc->batch_features = opt->sbatch_opt->batch_features;
	desc->script = xstrdup(body ? body : "#!/bin/sh\n");
	desc->environment = environ;
	while (environ[desc->env_size])
		desc->env_size++;
	/*
	 * The controller plans no start for these, or looks at other clusters.
	 */
	if (!desc->priority)
		desc->priority = NO_VAL;
	xfree(desc->clusters);
	return desc;
}

static void _finish(struct submission *submission, slurm_opt_t *opt, int count,
		    char **words)
{
	implied_settle(opt);
	if ((opt->distribution & SLURM_DIST_STATE_BASE) == SLURM_DIST_ARBITRARY)
		_list(&submission->left_to_slurm, "distribution");
	submission->held = opt->hold;
	submission->user = slurm_option_isset(opt, "uid") ? opt->uid : getuid();
	submission->desc = _describe(opt, submission->script.body);
	submission->desc->submit_line = xstrdup("sbatch");
	for (int i = 1; i < count; i++)
		xstrfmtcat(submission->desc->submit_line, " %s", words[i]);
}

void submission_load_parser(void)
{
	if (stale_savail())
		die("until then, it cannot use sbatch's option parser");
	controller_read_conf();
	/* The site's SPANK plugins add to the table of options. */
	conf_guard_begin("cannot load the SPANK plugins", false);
	if (spank_init_allocator() < 0)
		exit(EXIT_FAILED);
	conf_guard_end();
}

struct submission *submission_read(int count, char **words)
{
	static sbatch_opt_t sbatch_opt;
	static slurm_opt_t opt = { .sbatch_opt = &sbatch_opt };
	struct submission *first = xmalloc(sizeof(*first));
	struct reader reader = { .submission = first };
	struct words line = { words, count }, rest = line, script;
	bool is_heterogeneous;

	submission_load_parser();
	reader.longs = slurm_option_table_create(&opt, &reader.letters);

	is_heterogeneous = (_read_command_line(&reader, &rest) > 1);
	_find_script(first, rest);
	script =
		(struct words){ first->script.words, first->script.word_count };
	reader.opt = &opt;
	slurm_reset_all_options(&opt, true);
	if (is_heterogeneous)
		_read_first_pass(&reader, line);
	while (reader.submission) {
		struct submission *component = reader.submission;

		/*
		 * Some options, such as --account, last for later components.
		 */
		slurm_reset_all_options(&opt, false);
		if (script.count)
			_read_component(&reader, &script,
					first->script.words[0]);
		if (script.count && !_is_separator(&script))
			die("sbatch refuses %s: \"%s\" in an #SBATCH line is no option",
			    first->script.words[0], script.all[0]);
		_read_variables(&reader);
		_read_component(&reader, &line, "command line");
		if (!_is_separator(&line))
			line.count = 0;
		component->script = first->script;
		component->script_argument = first->script_argument;
		_finish(component, &opt, count, words);
		if (script.count || line.count)
			component->next = xmalloc(sizeof(*component));
		reader.submission = component->next;
	}
	if (reader.wraps && first->script.body)
		die("sbatch takes either --wrap or a script");
	slurm_option_table_destroy(reader.longs);
	xfree(reader.letters);
	spank_fini(NULL);
	return first;
}
