/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The groups, accounts and QOS that a partition admits. */

#include "diagnosis/access.h"

#include <grp.h>
#include <pwd.h>

#include "slurm/assoc_mgr.h"
#include "words.h"

enum membership {
	NOT_LISTED,
	LISTED,
	NOT_KNOWN
};

/* A partition's list of those allowed, which overrides that of those denied. */
struct rule {
	const char *kind, *setting, *list;
	bool allows;
};

static bool _restricts(const char *allowed)
{
	return allowed && *allowed && (xstrcasecmp(allowed, "ALL") != 0);
}

static struct rule _account_rule(const partition_info_t *partition)
{
	if (_restricts(partition->allow_accounts))
		return (struct rule){ "account", "AllowAccounts",
				      partition->allow_accounts, true };
	return (struct rule){ "account", "DenyAccounts",
			      partition->deny_accounts, false };
}

static struct rule _qos_rule(const partition_info_t *partition)
{
	if (_restricts(partition->allow_qos))
		return (struct rule){ "QOS", "AllowQos", partition->allow_qos,
				      true };
	return (struct rule){ "QOS", "DenyQos", partition->deny_qos, false };
}

/* Accounting keeps names in lower case, and matches them in any. */
static bool _lists(const char *list, const char *name)
{
	char *lower = xstrdup(list);
	bool found;

	xstrtolower(lower);
	found = words_have(lower, name);
	xfree(lower);
	return found;
}

static enum membership _find_in_tree(const struct job_accounting *accounting,
				     const char *list)
{
	const slurmdb_assoc_rec_t *top = NULL;

	for (const slurmdb_assoc_rec_t *assoc = accounting->assoc; assoc;
	     assoc = job_accounting_parent(accounting, assoc)) {
		if (_lists(list, assoc->acct))
			return LISTED;
		top = assoc;
	}
	return (!top || top->parent_id) ? NOT_KNOWN : NOT_LISTED;
}

static void _judge(struct access *access, const partition_info_t *partition,
		   struct rule rule, const char *name, enum membership found)
{
	if (found == NOT_KNOWN)
		access->unseen = rule.setting;
	else if (!access->bar && ((found == LISTED) != rule.allows))
		access->bar = xstrdup_printf(
			"its %s is %s, and partition \"%s\" has %s=%s. Choose another %s or partition",
			rule.kind, name ? name : "unset", partition->name,
			rule.setting, rule.list, rule.kind);
}

static void _check_account(struct access *access, const slurm_conf_t *config,
			   const struct job_request *request)
{
	struct rule rule = _account_rule(request->partition);
	bool enforced =
		config->accounting_storage_enforce & ACCOUNTING_ENFORCE_ASSOCS;
	struct job_accounting accounting;
	const char *name;
	enum membership found;

	if (!rule.list || (COMPAT_ADMITS_BY_ASSOCIATION && !enforced))
		return;
	accounting = job_accounting_load(request->job, request->partition);
	name = accounting.assoc ? accounting.assoc->acct :
				  request->job->account;
	if (COMPAT_ADMITS_BY_ASSOCIATION)
		found = _find_in_tree(&accounting, rule.list);
	else if (!name && (enforced || !accounting.info))
		found = NOT_KNOWN;
	else
		found = words_have(rule.list, name) ? LISTED : NOT_LISTED;
	_judge(access, request->partition, rule, name, found);
}

static void _check_qos(struct access *access, const struct job_request *request)
{
	struct rule rule = _qos_rule(request->partition);
	const slurmdb_qos_rec_t *qos;

	if (!rule.list)
		return;
	qos = job_accounting_load(request->job, request->partition).qos;
	if (!qos || xstrchr(request->job->qos, ','))
		access->unseen = rule.setting;
	else
		_judge(access, request->partition, rule, qos->name,
		       _lists(rule.list, qos->name) ? LISTED : NOT_LISTED);
}

static bool _is_in_group(const struct passwd *user, const struct group *group)
{
	for (char *const *name = group->gr_mem; *name; name++)
		if (!strcmp(*name, user->pw_name))
			return true;
	return user->pw_gid == group->gr_gid;
}

static void _check_groups(struct access *access, const slurm_conf_t *config,
			  const struct job_request *request)
{
	const partition_info_t *partition = request->partition;
	uid_t uid = request->job->user_id;
	const struct passwd *user;
	char *list, *rest, *name;
	bool allowed = false, all_known;

	if (!_restricts(partition->allow_groups) || !uid ||
	    (uid == config->slurm_user_id))
		return;
	all_known = (user = getpwuid(uid));
	rest = list = xstrdup(partition->allow_groups);
	while (user && !allowed && (name = strsep(&rest, ","))) {
		const struct group *group = getgrnam(name);

		all_known &= (group != NULL);
		allowed = group && _is_in_group(user, group);
	}
	xfree(list);
	if (!allowed && !all_known)
		access->unseen = "AllowGroups";
	else if (!allowed)
		access->bar = xstrdup_printf(
			"partition \"%s\" has AllowGroups=%s, and user %s is in none of those. Choose another partition",
			partition->name, partition->allow_groups,
			user->pw_name);
}

struct access access_check(const slurm_conf_t *config,
			   const struct job_request *request)
{
	struct access access = { 0 };

	_check_groups(&access, config, request);
	_check_account(&access, config, request);
	_check_qos(&access, request);
	return access;
}
