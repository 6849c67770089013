/* SPDX-License-Identifier: GPL-2.0-or-later */
/* "root;caller;function NS": one line for each path of calls, weighted by its self time. */
#include "export/quote.h"
#include "export/writers.h"

static void write_path(GString *out, const struct graph *graph, uint32_t index)
{
	const struct graph_node *node = &g_array_index(graph->nodes, struct graph_node, index);
	size_t start;

	if (node->parent != NODE_NONE) {
		write_path(out, graph, node->parent);
		g_string_append_c(out, ';');
	}
	start = out->len;
	text_append_printable(
		out, g_array_index(graph->functions, struct graph_function, node->function).name);
	g_strdelimit(out->str + start, ";", ':');
}

bool folded_write(GString *out, const struct snapshot *snapshot, GError **error G_GNUC_UNUSED)
{
	const struct graph *graph = snapshot->graph;

	for (uint32_t i = 0; i < graph->nodes->len; i++) {
		uint64_t self = g_array_index(graph->nodes, struct graph_node, i).tally.self;

		if (!self)
			continue;
		write_path(out, graph, i);
		quote_number(g_string_append_c(out, ' '), self);
		g_string_append_c(out, '\n');
	}
	return true;
}
