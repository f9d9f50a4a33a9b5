/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The controller's associations and QOS, with the use that it counts. */

#include "slurm/assoc_mgr.h"

#include <pwd.h>

/* A user's association. With no account, the default one. */
struct assoc_key {
	uint32_t uid;
	const char *account;
	const char *partition;
};

/* The accounts' own associations come with those of the user. */
static const assoc_mgr_info_msg_t *_load(uint32_t uid)
{
	static assoc_mgr_info_msg_t *info;
	static uint32_t loaded_uid = NO_VAL;
	assoc_mgr_info_request_msg_t request = {
		.flags = ASSOC_MGR_INFO_FLAG_ASSOC | ASSOC_MGR_INFO_FLAG_QOS
	};
	struct passwd *user;

	if (uid == loaded_uid)
		return info;
	loaded_uid = uid;
	request.user_list = slurm_list_create(NULL);
	if ((user = getpwuid(uid)))
		slurm_list_append(request.user_list, user->pw_name);
	if (slurm_load_assoc_mgr_info(&request, &info))
		info = NULL;
	slurm_list_destroy(request.user_list);
	return info;
}

static void *_find(void *list, int (*matches)(void *, void *), const void *key)
{
	return list ? slurm_list_find_first(list, matches, (void *) key) : NULL;
}

static int _assoc_has_id(void *x, void *id)
{
	return ((slurmdb_assoc_rec_t *) x)->id == *(uint32_t *) id;
}

static int _assoc_is_account(void *x, void *account)
{
	const slurmdb_assoc_rec_t *assoc = x;

	return !assoc->user && !xstrcasecmp(assoc->acct, account);
}

static int _assoc_is_default(void *x, void *uid)
{
	const slurmdb_assoc_rec_t *assoc = x;

	return assoc->user && (assoc->uid == *(uint32_t *) uid) &&
	       (assoc->is_def == 1);
}

static int _assoc_has_key(void *x, void *arg)
{
	const slurmdb_assoc_rec_t *assoc = x;
	const struct assoc_key *key = arg;

	return assoc->user && (assoc->uid == key->uid) &&
	       !xstrcasecmp(assoc->acct, key->account) &&
	       !xstrcasecmp(assoc->partition, key->partition);
}

static int _qos_has_id(void *x, void *id)
{
	return ((slurmdb_qos_rec_t *) x)->id == *(uint32_t *) id;
}

/* A pending job may list several QOS; the first stands for them. */
static int _qos_is_first_of(void *x, void *names)
{
	const slurmdb_qos_rec_t *qos = x;
	size_t length = strcspn(names, ",");

	return !xstrncasecmp(qos->name, names, length) && !qos->name[length];
}

static const slurmdb_assoc_rec_t *_assoc(const assoc_mgr_info_msg_t *info,
					 const job_info_t *job,
					 const partition_info_t *partition)
{
	struct assoc_key key = { job->user_id, job->account, partition->name };
	const slurmdb_assoc_rec_t *assoc;

	if (job->assoc_id)
		return _find(info->assoc_list, _assoc_has_id, &job->assoc_id);
	if (!key.account &&
	    (assoc = _find(info->assoc_list, _assoc_is_default, &key.uid)))
		key.account = assoc->acct;
	if ((assoc = _find(info->assoc_list, _assoc_has_key, &key)))
		return assoc;
	key.partition = NULL;
	return _find(info->assoc_list, _assoc_has_key, &key);
}

static const slurmdb_qos_rec_t *_qos(const struct job_accounting *accounting,
				     const job_info_t *job)
{
	void *list = accounting->info->qos_list;
	const slurmdb_assoc_rec_t *assoc = accounting->assoc;
	bitstr_t *valid = assoc ? assoc->usage->valid_qos : NULL;
	uint32_t id = assoc ? assoc->def_qos_id : 0;

	if (job->qos)
		return _find(list, _qos_is_first_of, job->qos);
	if ((!id || (id >= NO_VAL)) && valid && (bit_set_count(valid) == 1))
		id = bit_ffs(valid);
	if (id && (id < NO_VAL))
		return _find(list, _qos_has_id, &id);
	return _find(list, _qos_is_first_of, "normal");
}

struct job_accounting job_accounting_load(const job_info_t *job,
					  const partition_info_t *partition)
{
	struct job_accounting accounting = { .info = _load(job->user_id) };

	if (!accounting.info)
		return accounting;
	accounting.assoc = _assoc(accounting.info, job, partition);
	accounting.qos = _qos(&accounting, job);
	if (partition->qos_char)
		accounting.partition_qos =
			_find(accounting.info->qos_list, _qos_is_first_of,
			      partition->qos_char);
	return accounting;
}

const slurmdb_assoc_rec_t *
job_accounting_parent(const struct job_accounting *accounting,
		      const slurmdb_assoc_rec_t *assoc)
{
	if (!assoc->parent_id || (assoc->parent_id == assoc->id))
		return NULL;
	return _find(accounting->info->assoc_list, _assoc_has_id,
		     &assoc->parent_id);
}

bool job_accounting_is_below(const struct job_accounting *accounting,
			     const char *account,
			     const slurmdb_assoc_rec_t *above)
{
	const slurmdb_assoc_rec_t *assoc =
		_find(accounting->info->assoc_list, _assoc_is_account, account);

	while (assoc && (assoc != above))
		assoc = job_accounting_parent(accounting, assoc);
	return assoc;
}

static int _use_is_by_user(void *x, void *uid)
{
	return ((slurmdb_used_limits_t *) x)->uid == *(uint32_t *) uid;
}

static int _use_is_by_account(void *x, void *account)
{
	return !xstrcasecmp(((slurmdb_used_limits_t *) x)->acct, account);
}

const slurmdb_used_limits_t *qos_use_by_user(const slurmdb_qos_rec_t *qos,
					     uint32_t uid)
{
	return _find(qos->usage->user_limit_list, _use_is_by_user, &uid);
}

const slurmdb_used_limits_t *qos_use_by_account(const slurmdb_qos_rec_t *qos,
						const char *account)
{
	return _find(qos->usage->acct_limit_list, _use_is_by_account, account);
}
