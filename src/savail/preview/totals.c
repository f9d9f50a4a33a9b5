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

enum change totals_change(const struct forecast *forecast,
			  enum avail_policy policy)
{
	uint64_t mb = forecast->mb[policy];

	if (mb == forecast->now_mb)
		return CHANGE_SAME;
	if (mb == FORECAST_NO_FIT)
		return CHANGE_NO_FIT;
	return (mb > _held(forecast->now_mb)) ? CHANGE_MORE : CHANGE_LESS;
}

static void _add(struct total *total, const struct forecast *forecast,
		 uint32_t jobs)
{
	struct forecast *sum = &total->sum;

	total->jobs += jobs;
	sum->now_mb = avail_add(sum->now_mb,
				avail_mul(_held(forecast->now_mb), jobs));
	for (enum avail_policy policy = 0; policy < AVAIL_POLICY_COUNT;
	     policy++) {
		sum->mb[policy] =
			avail_add(sum->mb[policy],
				  avail_mul(_held(forecast->mb[policy]), jobs));
		total->changes[policy][totals_change(forecast, policy)] += jobs;
	}
}

static struct total *_new_user(uint32_t uid)
{
	const struct passwd *account = getpwuid(uid);
	struct total *total = xmalloc(sizeof(*total));

	total->uid = uid;
	total->user =
		account ? xstrdup(account->pw_name) : xstrdup_printf("%u", uid);
	return total;
}

static struct total *_user(struct totals *totals, uint32_t uid)
{
	uint32_t low = 0, high = totals->count;

	while (low < high) {
		uint32_t middle = (low + high) / 2;

		if (totals->users[middle]->uid == uid)
			return totals->users[middle];
		if (totals->users[middle]->uid < uid)
			low = middle + 1;
		else
			high = middle;
	}

	xrecalloc(totals->users, totals->count + 1, sizeof(struct total *));
	memmove(&totals->users[low + 1], &totals->users[low],
		(totals->count++ - low) * sizeof(struct total *));
	return totals->users[low] = _new_user(uid);
}

const struct total *totals_add(struct totals *totals, const job_info_t *job,
			       const struct forecast *forecast)
{
	struct total *user = _user(totals, job->user_id);
	uint32_t jobs = job_id_count(job);

	_add(user, forecast, jobs);
	_add(&totals->all, forecast, jobs);
	return user;
}
