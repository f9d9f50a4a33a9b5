/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The survey in Prometheus's text format. Every metric is a gauge. */

#include "cmd/status/metrics.h"

#include "avail_math.h"
#include "util/text.h"

#define BYTES(mb) avail_mul(mb, UINT64_C(1) << 20)

static const char *metric; /* the one whose samples are being printed */

static void _begin(const char *name, const char *help)
{
	metric = name;
	printf("# HELP savail_%s %s\n# TYPE savail_%s gauge\n", name, help,
	       name);
}

/* labels has a name and a value in turn, and then NULL. */
static void _sample(const char *const *labels, uint64_t value)
{
	printf("savail_%s", metric);
	for (size_t i = 0; labels[i]; i += 2) {
		char *text = text_escape(xstrdup(labels[i + 1]));

		printf("%s%s=\"", i ? "," : "{", labels[i]);
		for (const char *c = text; *c; c++)
			printf("%s%c", strchr("\\\"", *c) ? "\\" : "", *c);
		printf("\"%s", labels[i + 2] ? "" : "}");
		xfree(text);
	}
	printf(" %" PRIu64 "\n", value);
}

#define SAMPLE(value, ...) _sample((const char *[]){ __VA_ARGS__, NULL }, value)

static void _single(const char *name, const char *help, uint64_t value)
{
	_begin(name, help);
	SAMPLE(value, NULL);
}

#define for_each_row(row, nodes)                                          \
	for (const struct node_row *const *(row) = (nodes)->rows; *(row); \
	     (row)++)

static void _print_nodes(const struct survey *survey)
{
	const struct faulty_nodes *over = &survey->nodes[NODE_OVER_MEMORY];
	const struct faulty_nodes *lossy = &survey->nodes[NODE_HAS_LOST_MEMORY];
	const struct faulty_nodes *old = &survey->nodes[NODE_READING_OLD];

	_single("nodes_over_memory",
		"Nodes that hand out more memory than they have.", over->count);
	_begin("node_over_memory_bytes",
	       "What such a node hands out beyond its memory.");
	for_each_row(row, over)
		SAMPLE(BYTES((*row)->allocated_mb - (*row)->usable_mb), "node",
		       (*row)->node->name);

	_single("lost_bytes", "Memory that all nodes together have lost.",
		BYTES(survey->lost_mb));
	_begin("node_lost_bytes", "Memory that a node has lost, if any.");
	for_each_row(row, lossy)
		SAMPLE(BYTES((*row)->lost_mb), "node", (*row)->node->name);

	_single("nodes_with_old_reading",
		"Nodes that have published no reading for a day.", old->count);
	_begin("node_reading_old", "1 for each such node.");
	for_each_row(row, old)
		SAMPLE(1, "node", (*row)->node->name);
}

void metrics_print(const struct survey *survey)
{
	const partition_info_msg_t *partitions = survey->cluster.partitions;

	_begin("mode", "1 for the mode that the plugin is in.");
	for (enum mode mode = 0; mode < MODE_COUNT; mode++)
		SAMPLE(mode == survey->mode.mode, "mode", mode_name(mode));
	_single("mode_proved",
		"0 if the mode is known only from the configuration.",
		survey->mode.proved);
	_begin("partition_policy",
	       "1 for the memory policy in force in a partition.");
	for (uint32_t i = 0; i < partitions->record_count; i++) {
		const partition_info_t *partition =
			&partitions->partition_array[i];

		SAMPLE(1, "partition", partition->name, "policy",
		       avail_policy_name(
			       cluster_policy(&survey->cluster, partition)));
	}
	_begin("running_jobs",
	       "Running jobs, by the memory that they hold compared with cons_tres.");
	SAMPLE(survey->hold_less, "holds", "less");
	SAMPLE(survey->running - survey->hold_less - survey->hold_more, "holds",
	       "same");
	SAMPLE(survey->hold_more, "holds", "more");
	_single("exclusive_jobs_sharing",
		"Exclusive jobs that run beside another job.",
		survey->sharing_count);
	_print_nodes(survey);
	_single("held_jobs_that_fit",
		"Jobs that are held with BadConstraints, and would fit if released.",
		survey->held.count);
	_single("needs_attention", "1 if savail status exits with 1.",
		survey_needs_attention(survey));
}
