/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whom a pending job may preempt, and how. */

#ifndef SAVAIL_PREEMPTION_H
#define SAVAIL_PREEMPTION_H

#include "model/job_request.h"
#include "slurm/node_jobs.h"

/* Under preempt/qos, add the QOS records to the cluster in one request. */
void preemption_load(struct cluster_state *cluster);

/* False if that was refused, as it may be under PrivateData. */
bool preemption_is_known(const struct cluster_state *cluster);

/* GraceTime and PreemptExemptTime only delay it, and are left aside. */
enum avail_preemption preemption_of(const struct cluster_state *cluster,
				    const struct job_request *request,
				    const struct occupant *occupant);

/* The GraceTime of the occupant's QOS, or of its partition. */
uint32_t preemption_grace_seconds(const struct cluster_state *cluster,
				  const struct occupant *occupant);

/* Whether its partition would have it suspended, had the cluster GANG. */
bool preemption_lacks_gang(const struct cluster_state *cluster,
			   const struct job_request *request,
			   const struct occupant *occupant);

#endif
