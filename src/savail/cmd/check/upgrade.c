/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The findings about what an upgrade of Slurm has left behind. */

#include "cmd/check/rules.h"
#include "slurm/stale.h"

#define REBUILD "./configure --with-slurm-source=<DIR> && make && make install"

void check_upgrade(struct findings *findings, const struct model *model)
{
	const char *plugin = stale_plugin(model->conf);

	if (plugin)
		finding_cure(
			findings_add(findings, "stale-plugin", SEVERITY_ERROR,
				     NULL,
				     "slurmctld's %s was %s. It only forwards "
				     "to cons_tres, so none of its rules on "
				     "memory and exclusivity is in force.",
				     model->conf->select_type, plugin),
			"Install a package built for this Slurm, or build from "
			"this Slurm's source, and then restart slurmctld",
			REBUILD);
	if (stale_savail())
		finding_cure(
			findings_add(findings, "stale-savail", SEVERITY_WARNING,
				     NULL,
				     "This %s. It may misread Slurm's records, "
				     "so \"savail fit\" does not run and "
				     "accounting is not read.",
				     stale_savail()),
			"Install a package built for this Slurm, or build from "
			"this Slurm's source",
			REBUILD);
}
