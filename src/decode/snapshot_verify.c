/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the screens and writers rely on, and a file therefore has to prove. */
#include "decode/snapshot_json.h"

static bool broken(GError **error, const char *place, const char *rule)
{
	return fail(error, ERROR_FAILED, "%s: %s", place, rule);
}

static bool verify_trace(const struct trace *trace, GError **error)
{
	for (unsigned int i = 0; trace && i < trace->lines->len; i++) {
		const struct line *line = &g_array_index(trace->lines, struct line, i);

		if (line->depth >= SNAPSHOT_MAX_DEPTH)
			return broken(error, "trace", _("calls nest too deeply"));
		if (line->kind <= LINE_FUNCTION && !line->function)
			return broken(error, "trace", _("a call has no function"));
		if (line->kind > LINE_FUNCTION && line->kind != LINE_LOSS && !line->text)
			return broken(error, "trace", _("a line has no text"));
	}
	return true;
}

static bool verify_calls(const GPtrArray *calls, GError **error)
{
	for (unsigned int i = 0; i < calls->len; i++)
		if (!verify_trace(((const struct call *)calls->pdata[i])->trace, error))
			return false;
	return true;
}

static bool verify_nodes(const struct graph *graph, GError **error)
{
	g_autofree uint16_t *depths = g_new0(uint16_t, graph->nodes->len);

	for (unsigned int i = 0; i < graph->nodes->len; i++) {
		const struct graph_node *node = &g_array_index(graph->nodes, struct graph_node, i);

		if (node->function >= graph->functions->len)
			return broken(error, "nodes", _("a call has no function"));
		if (node->parent == NODE_NONE)
			continue;
		if (node->parent >= i)
			return broken(error, "nodes", _("a call comes before its parent"));
		depths[i] = depths[node->parent] + 1;
		if (depths[i] >= SNAPSHOT_MAX_DEPTH)
			return broken(error, "nodes", _("calls nest too deeply"));
	}
	return true;
}

static bool verify_unique(GHashTable *names, const char *name, GError **error)
{
	return g_hash_table_add(names, (char *)name) || broken(error, name, _("it appears twice"));
}

static bool verify_graph(const struct graph *graph, GError **error)
{
	g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);

	for (unsigned int i = 0; i < graph->functions->len; i++)
		if (!verify_unique(names,
				   g_array_index(graph->functions, struct graph_function, i).name,
				   error))
			return false;
	return verify_nodes(graph, error) && verify_trace(graph->trace, error) &&
	       verify_calls(graph->calls, error);
}

bool snapshot_verify(const struct snapshot *snapshot, GError **error)
{
	g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
	struct layout layout = spec_layout(snapshot->spec);

	if (layout.range && !layout_is_sound(&layout))
		return broken(error, "settings", _("the linear rows are impossible"));
	for (unsigned int i = 0; i < snapshot->watches->len; i++) {
		const struct watch *watch = snapshot->watches->pdata[i];

		if (!verify_unique(names, watch->name, error) || !verify_calls(watch->calls, error))
			return false;
	}
	return !snapshot->graph || verify_graph(snapshot->graph, error);
}

bool layout_is_sound(const struct layout *layout)
{
	return layout->range && layout->min < layout->max && layout->max <= INT64_MAX &&
	       layout->range <= INT64_MAX &&
	       (layout->max - layout->min) / layout->range <= LAYOUT_MAX_ROWS;
}
