/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Job ids as Slurm writes them. */

#include "slurm/job_id.h"
#include "unit.h"
#include "util/exit_status.h"

static const job_info_t plain = { .job_id = 7, .array_task_id = NO_VAL };
static const job_info_t task = { .job_id = 9,
				 .array_job_id = 7,
				 .array_task_id = 3 };
static const job_info_t component = { .job_id = 8,
				      .array_task_id = NO_VAL,
				      .het_job_id = 7,
				      .het_job_offset = 1 };

static const struct {
	const char *id;
	const job_info_t *job;
	bool named;
} cases[] = {
	{ "7.0", &plain, true },	{ "7_3.batch", &task, true },
	{ "7", &plain, true },		{ "8", &plain, false },
	{ "7_3", &plain, false },	{ "7+0", &plain, false },
	{ "7", &task, true },		{ "9", &task, true },
	{ "7_3", &task, true },		{ "7_4", &task, false },
	{ "7_[0,2-4%2]", &task, true }, { "7_[1-9:2]", &task, true },
	{ "7_[0-9:2]", &task, false },	{ "7", &component, true },
	{ "7+1", &component, true },	{ "7+0", &component, false },
};

static const struct {
	const job_info_t *job;
	const char *id;
} written[] = { { &plain, "7" }, { &task, "7_3" }, { &component, "7+1" } };

static const char *const bad[] = {
	"",	  "0",		"-7",
	" 7",	  "7x",		"7.x",
	"7_",	  "7+",		"7+1_2",
	"7_1-2",  "7_[]",	"7_[1",
	"7_[1,]", "7_[4-1]",	"7_[1-4:0]",
	"7_[1%]", "4294967294", "7_99999999999999999999",
};

START_TEST(an_id_names_its_jobs)
{
	struct job_id id = job_id_parse(cases[_i].id);

	ck_assert_int_eq(job_id_names(&id, cases[_i].job), cases[_i].named);
}
END_TEST

START_TEST(a_job_is_written_as_squeue_does)
{
	char *id = job_id_format(written[_i].job);

	ck_assert_str_eq(id, written[_i].id);
	ck_assert_uint_eq(job_id_count(written[_i].job), 1);
	xfree(id);
}
END_TEST

START_TEST(pending_tasks_share_a_record)
{
	bitstr_t *tasks = slurm_bit_alloc(8);
	job_info_t job = { .job_id = 7,
			   .array_job_id = 7,
			   .array_task_id = NO_VAL,
			   .array_bitmap = (void *) tasks };
	struct job_id within = job_id_parse("7_[4-4000000000]");
	struct job_id outside = job_id_parse("7_[1,5-4000000000]");

	slurm_bit_nset(tasks, 2, 4);
	ck_assert_uint_eq(job_id_count(&job), 3);
	ck_assert(job_id_names(&within, &job));
	ck_assert(!job_id_names(&outside, &job));
	FREE_NULL_BITMAP(tasks);
}
END_TEST

START_TEST(a_bad_id_ends_the_program)
{
	job_id_parse(bad[_i]);
}
END_TEST

void add_tests(TCase *tests)
{
	add_table(tests, an_id_names_its_jobs, cases);
	add_table(tests, a_job_is_written_as_squeue_does, written);
	tcase_add_test(tests, pending_tasks_share_a_record);
	tcase_add_loop_exit_test(tests, a_bad_id_ends_the_program, EXIT_FAILED,
				 0, COUNT(bad));
}
