/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reading our tokens among Slurm's. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "avail_options.h"
#include "unit.h"

#define STRICT "cons_avail_memory=strict"
#define CAPPED "cons_avail_memory=capped"

static const struct {
	const char *parameters;
	struct avail_options options;
} good[] = {
	{ NULL, { 0 } },
	{ "", { 0 } },
	{ ",, ,", { 0 } },
	{ "defer,bf_interval=30", { 0 } },
	{ "not_" STRICT, { 0 } },
	{ STRICT, { .policy = AVAIL_POLICY_STRICT } },
	{ "defer, " CAPPED "\t,bf_continue",
	  { .policy = AVAIL_POLICY_CAPPED } },
	{ "CONS_AVAIL_Memory=Capped", { .policy = AVAIL_POLICY_CAPPED } },
	{ STRICT ",cons_avail_memory=requested", { 0 } },
	{ "cons_avail_observe", { .observe = true } },
	{ "cons_avail_no_shortlist", { .no_shortlist = true } },
	{ "cons_avail_shortlist", { .shortlist = true } },
	{ "cons_avail_check_shortlist", { .check_shortlist = true } },
	{ "cons_avail_live_memory", { .live_memory = AVAIL_LIVE_ON } },
	{ "cons_avail_live_memory=on", { .live_memory = AVAIL_LIVE_ON } },
	{ "cons_avail_live_memory,Cons_Avail_Live_Memory=OFF",
	  { .live_memory = AVAIL_LIVE_OFF } },
};

static const char *const bad[] = {
	"cons_avail",
	"cons_avail_live_memory=no",
	"cons_avail_memory",
	"cons_avail_memory=",
	"cons_avail_memory=cap",
	"cons_avail_memory=cons_tres",
	"cons_avail_memory=cappedx",
	"cons_avail_memory=%s%n",
	"cons_avail_observe=no",
	"cons_avail_observe@debug",
	"cons_avail_memory=capped@",
	"cons_avail_memory=@debug",
	"cons_avail_memory=cap@debug",
	"cons_avail_memory=capped@bf_interval=1",
	"CONS_AVAIL_MEMROY=capped",
};

static void _note(const char *token, size_t length, void *stream)
{
	ck_assert_uint_eq(fwrite(token, 1, length, stream), length);
}

/* Also checks that the reported tokens, joined, are the rejected text. */
static struct avail_options _parse(const char *parameters, const char *rejected)
{
	char reported[256] = "";
	FILE *stream = fmemopen(reported, sizeof(reported), "w");
	struct avail_options options;

	ck_assert_ptr_nonnull(stream);
	options = avail_options_parse(parameters, _note, stream);
	ck_assert_int_eq(fclose(stream), 0);
	ck_assert_str_eq(reported, rejected);
	return options;
}

START_TEST(good_parameters)
{
	struct avail_options options = _parse(good[_i].parameters, "");

	ck_assert_int_eq(options.policy, good[_i].options.policy);
	ck_assert_int_eq(options.observe, good[_i].options.observe);
	ck_assert_int_eq(options.no_shortlist, good[_i].options.no_shortlist);
	ck_assert_int_eq(options.shortlist, good[_i].options.shortlist);
	ck_assert_int_eq(options.check_shortlist,
			 good[_i].options.check_shortlist);
	ck_assert_int_eq(options.live_memory, good[_i].options.live_memory);
}
END_TEST

START_TEST(bad_token_is_reported_and_changes_nothing)
{
	struct avail_options options;
	char *parameters;

	ck_assert_int_gt(asprintf(&parameters, STRICT ",%s,defer", bad[_i]), 0);
	options = _parse(parameters, bad[_i]);
	free(parameters);
	ck_assert_int_eq(options.policy, AVAIL_POLICY_STRICT);
	ck_assert(!options.observe && !options.no_shortlist);
}
END_TEST

START_TEST(advertised_tokens_are_valid)
{
	_parse(avail_valid_tokens, "");
	ck_assert_ptr_nonnull(strstr(avail_valid_tokens, CAPPED));
}
END_TEST

START_TEST(policies_have_names)
{
	ck_assert_str_eq(avail_policy_name(AVAIL_POLICY_REQUESTED),
			 "requested");
	ck_assert_str_eq(avail_policy_name(AVAIL_POLICY_STRICT), "strict");
	ck_assert_str_eq(avail_policy_name(AVAIL_POLICY_CAPPED), "capped");
}
END_TEST

static void _try_last_valid_token_wins(void)
{
	enum avail_policy policy = AVAIL_POLICY_REQUESTED;
	char parameters[512] = "", *end = parameters;

	for (uint32_t left = draw(0, 8); left; left--) {
		if (draw(0, 1)) {
			end = stpcpy(end, bad[draw(0, COUNT(bad) - 1)]);
		} else {
			policy = draw(0, AVAIL_POLICY_CAPPED);
			end = stpcpy(end, "cons_avail_memory=");
			end = stpcpy(end, avail_policy_name(policy));
		}
		end = stpcpy(end, draw(0, 1) ? "," : ", defer,");
	}
	require(avail_options_parse(parameters, NULL, NULL).policy == policy);
}

START_TEST(last_valid_token_wins)
{
	for_many_seeds(_try_last_valid_token_wins);
}
END_TEST

static const struct {
	const char *parameters;
	const char *partition;
	enum avail_policy policy;
} by_partition[] = {
	{ CAPPED "," STRICT "@a", "a", AVAIL_POLICY_STRICT },
	{ STRICT "@a," CAPPED, "a", AVAIL_POLICY_STRICT },
	{ STRICT "@a," CAPPED, "ab", AVAIL_POLICY_CAPPED },
	{ STRICT "@ab," CAPPED, "a", AVAIL_POLICY_CAPPED },
	{ STRICT "@a", "A", AVAIL_POLICY_REQUESTED },
	{ STRICT "@a, defer," CAPPED "@a", "a", AVAIL_POLICY_CAPPED },
	{ STRICT "@a," CAPPED "@b", "a", AVAIL_POLICY_STRICT },
	{ STRICT "@a,not_" CAPPED "@a", "a", AVAIL_POLICY_STRICT },
	{ STRICT "@a@b", "a@b", AVAIL_POLICY_STRICT },
	{ STRICT "@a%3db%25", "a=b%", AVAIL_POLICY_STRICT },
	{ STRICT "@a%4", "a%4", AVAIL_POLICY_STRICT },
	{ STRICT "@a%00", "a", AVAIL_POLICY_REQUESTED },
};

START_TEST(partition_has_its_policy)
{
	struct avail_options options = _parse(by_partition[_i].parameters, "");

	ck_assert_int_eq(
		avail_options_policy(&options, by_partition[_i].partition),
		by_partition[_i].policy);
}
END_TEST

static struct avail_override _only_override(const char *parameters)
{
	struct avail_options options = _parse(parameters, "");
	struct avail_override override = { 0 };

	ck_assert(avail_override_next(&options, &override));
	ck_assert(!avail_override_next(&options, &override));
	return override;
}

static const struct {
	const char *token;
	const char *option;
} clashes[] = {
	{ STRICT "@defer", "defer" },
	{ STRICT "@DEFERRED", "defer" },
	{ STRICT "@defer_batch", "defer_batch" },
	{ STRICT "@my_bf_continue_defer", "bf_continue" },
};

START_TEST(clash_is_found_and_avoided)
{
	struct avail_override override = _only_override(clashes[_i].token);
	const char *partition = override.name;
	char *respelt = avail_override_respell(&override);

	ck_assert_pstr_eq(avail_override_clash(&override), clashes[_i].option);
	override = _only_override(respelt);
	ck_assert_ptr_null(avail_override_clash(&override));
	ck_assert(avail_override_names(&override, partition));
	free(respelt);
}
END_TEST

START_TEST(slurms_own_token_is_no_clash)
{
	struct avail_override override = _only_override(STRICT "@de,defer");

	ck_assert_ptr_null(avail_override_clash(&override));
}
END_TEST

void add_tests(TCase *tests)
{
	add_table(tests, good_parameters, good);
	add_table(tests, bad_token_is_reported_and_changes_nothing, bad);
	add_table(tests, partition_has_its_policy, by_partition);
	add_table(tests, clash_is_found_and_avoided, clashes);
	tcase_add_test(tests, slurms_own_token_is_no_clash);
	tcase_add_test(tests, advertised_tokens_are_valid);
	tcase_add_test(tests, policies_have_names);
	tcase_add_test(tests, last_valid_token_wins);
}
