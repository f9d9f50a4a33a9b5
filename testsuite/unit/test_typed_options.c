/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An option counts only where it is certain to be the job's own. */

#include "typed_options.h"
#include "unit.h"

static const struct {
	const char *line;
	bool has_tasks;
} lines[] = {
	{ "sbatch -n1 job.sh", true },
	{ "sbatch -p debug  --exclusive -n 4 job.sh", true },
	{ "/usr/bin/salloc --ntasks=4", true },
	{ "sbatch --ntasks 4 job.sh", true },
	{ "sbatch --ntasks-per-core=1 job.sh", false },
	{ "sbatch --exclusive job.sh -n 1", false },
	{ "sbatch -H job.sh -n 1", false },
	{ "sbatch --wrap head -n 1 file", false },
	{ "sbatch --wrap=head -n 1 file", false },
	{ "sbatch -J -n job.sh", false },
	{ "salloc -- -n", false },
	{ "sbatch --time 10 -n1 job.sh", false }, /* 10 could be the script */
	{ "sbatch -p", false },
	{ "sbatch -", false },
	{ "", false },
	{ NULL, false },
};

START_TEST(a_task_count_is_found_among_the_options)
{
	ck_assert_int_eq(typed_option(lines[_i].line, "--ntasks", "-n"),
			 lines[_i].has_tasks);
}
END_TEST

START_TEST(the_command_is_the_first_word_without_its_folder)
{
	ck_assert(typed_command("srun -n1 true", "srun"));
	ck_assert(typed_command("/usr/bin/srun", "srun"));
	ck_assert(!typed_command("salloc srun true", "srun"));
	ck_assert(!typed_command("mysrun true", "srun"));
	ck_assert(!typed_command("run", "srun"));
	ck_assert(!typed_command(NULL, "srun"));
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, the_command_is_the_first_word_without_its_folder);
	add_table(tests, a_task_count_is_found_among_the_options, lines);
}
