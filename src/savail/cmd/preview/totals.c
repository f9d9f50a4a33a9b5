/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Forecasts added up, for each user and for all. */

#include "cmd/preview/totals.h"

#include <pwd.h>
#include <stdlib.h>

#include "avail_math.h"
#include "slurm/job_id.h"

static uint64_t _held(uint64_t mb)
{
	return (mb == HOLDINGS_NO_FIT) ? 0 : mb;
}

enum change totals_change(const struct holdings *holdings,
			  enum avail_policy policy)
{
	uint64_t mb = holdings->mb[policy];

	if (mb == HOLDINGS_NO_FIT)
		return CHANGE_NO_FIT;
	if (mb == holdings->now_mb)
		return CHANGE_SAME;
	return (mb > _held(holdings->now_mb)) ? CHANGE_MORE : CHANGE_LESS;
}

static void _add(struct total *total, const struct holdings *holdings,
		 uint32_t jobs)
{
	struct holdings *sum = &total->sum;

	total->jobs += jobs;
	sum->now_mb = avail_add(sum->now_mb,
				avail_mul(_held(holdings->now_mb), jobs));
	for (enum avail_policy policy = 0; policy < AVAIL_POLICY_COUNT;
	     policy++) {
		sum->mb[policy] =
			avail_add(sum->mb[policy],
				  avail_mul(_held(holdings->mb[policy]), jobs));
		total->changes[policy][totals_change(holdings, policy)] += jobs;
	}
}

static int _by_uid(const void *x, const void *y)
{
	uint32_t a = (*(struct total *const *) x)->uid;
	uint32_t b = (*(struct total *const *) y)->uid;

	return (a > b) - (a < b);
}

char *totals_user_name(uint32_t uid)
{
	const struct passwd *account = getpwuid(uid);

	return account ? xstrdup(account->pw_name) : xstrdup_printf("%u", uid);
}

static struct total *_user(struct totals *totals, uint32_t uid)
{
	const size_t size = sizeof(struct total *);
	struct total *total = &(struct total){ .uid = uid }, **found;

	if (totals->count && (found = bsearch(&total, totals->users,
					      totals->count, size, _by_uid)))
		return *found;

	total = xmalloc(sizeof(*total));
	total->uid = uid;
	total->user = totals_user_name(uid);
	xrecalloc(totals->users, totals->count + 1, size);
	totals->users[totals->count++] = total;
	qsort(totals->users, totals->count, size, _by_uid);
	return total;
}

const struct total *totals_add(struct totals *totals, const job_info_t *job,
			       const struct holdings *holdings)
{
	struct total *user = _user(totals, job->user_id);
	uint32_t jobs = job_id_count(job);

	_add(user, holdings, jobs);
	_add(&totals->all, holdings, jobs);
	for (enum avail_policy policy = 0; policy < AVAIL_POLICY_COUNT;
	     policy++)
		if ((policy != AVAIL_POLICY_CONS_TRES) &&
		    (holdings->now_mb != HOLDINGS_NO_FIT) &&
		    (holdings->mb[policy] == HOLDINGS_NO_FIT))
			totals->stops_fitting = true;
	return user;
}
