/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The controller's associations and QOS, with the use that it counts. */

#ifndef SAVAIL_ASSOC_MGR_H
#define SAVAIL_ASSOC_MGR_H

#include "util/compat.h"

/* The records that govern one job in one partition. Any may be NULL. */
struct job_accounting {
	const assoc_mgr_info_msg_t *info;
	const slurmdb_assoc_rec_t *assoc;
	const slurmdb_qos_rec_t *qos;
	const slurmdb_qos_rec_t *partition_qos;
};

/*
 * Makes one request for each user that it is asked about, and leaves the reply
 * to the exit. A job that names no account or QOS gets its user's defaults.
 */
struct job_accounting job_accounting_load(const job_info_t *job,
					  const partition_info_t *partition);

/* NULL for the root, and where PrivateData hides the parent. */
const slurmdb_assoc_rec_t *
job_accounting_parent(const struct job_accounting *accounting,
		      const slurmdb_assoc_rec_t *assoc);

/* Whether an account is that of an association, or lies below it. */
bool job_accounting_is_below(const struct job_accounting *accounting,
			     const char *account,
			     const slurmdb_assoc_rec_t *above);

/* What a user, or an account, has in use under a QOS. NULL if nothing. */
const slurmdb_used_limits_t *qos_use_by_user(const slurmdb_qos_rec_t *qos,
					     uint32_t uid);
const slurmdb_used_limits_t *qos_use_by_account(const slurmdb_qos_rec_t *qos,
						const char *account);

#endif
