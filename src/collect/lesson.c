/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collect/lesson.h"

#include "collect/probe_events.h"
#include "model/pattern.h"

static const struct graph_node *node_at(const struct graph *graph, uint32_t index)
{
	return &g_array_index(graph->nodes, struct graph_node, index);
}

static struct graph_function *function_at(const struct graph *graph, uint32_t index)
{
	return &g_array_index(graph->functions, struct graph_function, index);
}

uint64_t lesson_count_roots(const struct graph *graph)
{
	uint64_t count = 0;

	for (uint32_t i = 0; i < graph->nodes->len; i++)
		if (node_at(graph, i)->parent == NODE_NONE)
			count += node_at(graph, i)->tally.count;
	return count;
}

/* Such a function takes less time than its hook would, and may well be hot in other tasks too. */
static bool is_tiny_hot_leaf(const struct graph *graph, const struct tally *tally, uint64_t roots)
{
	return tally->count * 4 >= roots && tally->descendants * 8 <= tally->count &&
	       tally->min < graph->health.floor + graph->health.cost;
}

/* What turns interrupts off is mostly the scheduler, and hooks there would tax every task. */
static bool is_foreign(const struct graph *graph, const struct graph_node *node)
{
	return node->interrupt || (node->masked && !node_at(graph, node->parent)->masked) ||
	       probe_events_is_machinery(function_at(graph, node->function)->name);
}

GPtrArray *lesson_choose(const struct graph *learnt, const struct spec *spec,
			 const struct selection *selection)
{
	g_autoptr(GHashTable) labels = g_hash_table_new(g_str_hash, g_str_equal);
	g_autofree bool *foreign = g_new(bool, learnt->nodes->len);
	uint64_t roots = lesson_count_roots(learnt);
	GPtrArray *chosen;

	for (uint32_t i = 0; i < learnt->nodes->len; i++) {
		const struct graph_node *node = node_at(learnt, i);
		const struct graph_function *function = function_at(learnt, node->function);

		foreign[i] = node->parent != NODE_NONE &&
			     (foreign[node->parent] || is_foreign(learnt, node));
		if (!foreign[i] && !patterns_match_label(spec->roots, function->name) &&
		    !is_tiny_hot_leaf(learnt, &function->tally, roots))
			g_hash_table_add(labels, function->name);
	}
	chosen = selection_find(selection, labels);
	g_ptr_array_extend(chosen, selection->pruned, NULL, NULL);
	return chosen;
}

static uint64_t less(uint64_t value, uint64_t part)
{
	return value - MIN(value, part);
}

/*
 * These calls ran while the tracer was changing, so what it cost them is unknown. They are given as
 * many hidden callees as make their estimate that of the calls in `shown`.
 */
static void match_estimate(struct tally *tally, const struct graph *graph,
			   const struct tally *shown)
{
	const struct health *health = &graph->health;
	double part = shown->outermost ? (double)tally->outermost / shown->outermost : 0;
	uint64_t bare = less(tally->total, tally->outermost * health->floor);

	tally->self = tally->total;
	tally->children = tally->hidden = tally->descendants = 0;
	if (part > 0 && health->cost) {
		tally->descendants =
			less(bare, part * graph_net_total(graph, shown)) / health->cost;
		tally->hidden = less(bare, part * graph_net_self(graph, shown)) / health->cost;
	}
}

static struct tally tally_of(const struct graph *graph, const char *name)
{
	for (uint32_t i = 0; i < graph->functions->len; i++)
		if (g_str_equal(function_at(graph, i)->name, name))
			return function_at(graph, i)->tally;
	return (struct tally){ 0 };
}

static void add_root(struct graph *into, const struct graph *shown,
		     const struct graph_function *root, bool overlap)
{
	struct graph_function function = { g_strdup(root->name), root->tally };
	struct graph_node node = { .parent = NODE_NONE, .function = into->functions->len };
	struct tally known = tally_of(shown, root->name), *tally = &function.tally;

	if (overlap) {
		tally->count = less(tally->count, known.count);
		tally->outermost = less(tally->outermost, known.outermost);
		tally->sum = tally->count ? less(tally->sum, known.sum) : 0;
		tally->total = tally->outermost ? less(tally->total, known.total) : 0;
	}
	match_estimate(tally, shown, &known);
	node.tally = *tally;
	node.tally.count = tally->outermost;
	node.tally.sum = tally->total;
	g_array_append_val(into->functions, function);
	g_array_append_val(into->nodes, node);
}

struct graph *lesson_add_roots(const struct graph *shown, const struct graph *other,
			       const struct spec *spec, bool overlap)
{
	struct graph *graph = graph_new();

	for (uint32_t i = 0; i < other->functions->len; i++)
		if (patterns_match_label(spec->roots, function_at(other, i)->name))
			add_root(graph, shown, function_at(other, i), overlap);
	trace_unref(graph->trace);
	graph->trace = trace_ref(other->trace);
	for (unsigned int i = 0; i < other->calls->len; i++)
		g_ptr_array_add(graph->calls, call_ref(other->calls->pdata[i]));
	graph_merge(graph, shown);
	graph->elapsed = overlap ? other->elapsed : shown->elapsed + other->elapsed;
	graph->health.lost += other->health.lost;
	graph->health.unmatched += other->health.unmatched;
	return graph;
}
