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
	"oversubscribe,partition,qos,reservation,tasks-per-node,test-only,"   \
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

struct reader {
	struct submission *submission;
	slurm_opt_t *opt;
	struct option *longs;
	char *letters;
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
			_apply(reader, option, optarg, origin, false);
	}
	if ((optind < count) && words_have(":,hetjob,packjob", words[optind]))
		die("cannot weigh a heterogeneous job (%s); ask about each component alone",
		    origin);
	return optind;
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

static void _read_script(struct reader *reader, char **operands)
{
	struct submission *submission = reader->submission;
	struct script *script = &submission->script;
	int end;

	*script = script_read(operands[0]);
	end = _read_words(reader, script->word_count, script->words,
			  operands[0]);
	if (end < script->word_count)
		die("sbatch refuses %s: \"%s\" in an #SBATCH line is no option",
		    operands[0], script->words[end]);
	while (*++operands && !submission->script_argument)
		if (**operands == '-')
			submission->script_argument = *operands;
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
	/* The controller plans no start for these, or looks at other clusters.
	 */
	if (!desc->priority)
		desc->priority = NO_VAL;
	xfree(desc->clusters);
	return desc;
}

struct submission submission_read(int count, char **words)
{
	static sbatch_opt_t sbatch_opt;
	static slurm_opt_t opt = { .sbatch_opt = &sbatch_opt };
	struct submission submission = { 0 };
	struct reader reader = { .submission = &submission };
	int script;

	if (stale_savail())
		die("until then, it cannot use sbatch's option parser");
	controller_read_conf();
	/* The table of options needs the site's SPANK plugins, which add to it.
	 */
	conf_guard_begin("cannot load the SPANK plugins", false);
	if (spank_init_allocator() < 0)
		exit(EXIT_FAILED);
	conf_guard_end();
	reader.longs = slurm_option_table_create(&opt, &reader.letters);
	slurm_reset_all_options(&opt, true);

	/* Without opt, this only finds where the options end. */
	script = _read_words(&reader, count, words, "command line");
	reader.opt = &opt;
	if (script < count)
		_read_script(&reader, words + script);
	_read_variables(&reader);
	_read_words(&reader, count, words, "command line");
	if (reader.wraps && (script < count))
		die("sbatch takes either --wrap or a script");
	slurm_option_table_destroy(reader.longs);
	xfree(reader.letters);
	spank_fini(NULL);

	implied_settle(&opt);
	if ((opt.distribution & SLURM_DIST_STATE_BASE) == SLURM_DIST_ARBITRARY)
		_list(&submission.left_to_slurm, "distribution");
	submission.held = opt.hold;
	submission.user = slurm_option_isset(&opt, "uid") ? opt.uid : getuid();
	submission.desc = _describe(&opt, submission.script.body);
	submission.desc->submit_line = xstrdup("sbatch");
	for (int i = 1; i < count; i++)
		xstrfmtcat(submission.desc->submit_line, " %s", words[i]);
	return submission;
}
