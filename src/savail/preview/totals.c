/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Forecasts added up, for each user and for all. */

#include "preview/totals.h"

#include <pwd.h>

#include "avail_math.h"
#include "slurm/job_id.h"

static uint64_t _held(uint64_t mb)
{
	return (mb == FORECAST_NO_FIT) ? 0 : mb;
}

enum change tally_change(const struct forecast *forecast, enum regime regime)
{
	uint64_t mb = forecast->mb[regime];

	if (mb == forecast->now_mb)
		return CHANGE_SAME;
	if (mb == FORECAST_NO_FIT)
		return CHANGE_NO_FIT;
	return (mb > _held(forecast->now_mb)) ? CHANGE_MORE : CHANGE_LESS;
}

static void _add(struct tally *tally, const struct forecast *forecast,
		 uint32_t jobs)
{
	struct forecast *sum = &tally->sum;

	tally->jobs += jobs;
	sum->now_mb = avail_add(sum->now_mb,
				avail_mul(_held(forecast->now_mb), jobs));
	for (enum regime regime = 0; regime < REGIME_COUNT; regime++) {
		sum->mb[regime] =
			avail_add(sum->mb[regime],
				  avail_mul(_held(forecast->mb[regime]), jobs));
		tally->changes[regime][tally_change(forecast, regime)] += jobs;
	}
}

static struct tally *_new_user(uint32_t uid)
{
	const struct passwd *account = getpwuid(uid);
	struct tally *tally = xmalloc(sizeof(*tally));

	tally->uid = uid;
	tally->user =
		account ? xstrdup(account->pw_name) : xstrdup_printf("%u", uid);
	return tally;
}

static struct tally *_user(struct tallies *tallies, uint32_t uid)
{
	uint32_t low = 0, high = tallies->count;

	while (low < high) {
		uint32_t middle = (low + high) / 2;

		if (tallies->users[middle]->uid == uid)
			return tallies->users[middle];
		if (tallies->users[middle]->uid < uid)
			low = middle + 1;
		else
			high = middle;
	}

	xrecalloc(tallies->users, tallies->count + 1, sizeof(struct tally *));
	memmove(&tallies->users[low + 1], &tallies->users[low],
		(tallies->count++ - low) * sizeof(struct tally *));
	return tallies->users[low] = _new_user(uid);
}

const struct tally *tallies_add(struct tallies *tallies, const job_info_t *job,
				const struct forecast *forecast)
{
	struct tally *user = _user(tallies, job->user_id);
	uint32_t jobs = job_id_count(job);

	_add(user, forecast, jobs);
	_add(&tallies->all, forecast, jobs);
	return user;
}
