/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "model/graph.h"

#include "model/spares.h"

static void clear_function(void *data)
{
	g_free(((struct graph_function *)data)->name);
}

struct graph *graph_new(void)
{
	struct graph *graph = g_atomic_rc_box_new0(struct graph);

	graph->functions = g_array_new(false, true, sizeof(struct graph_function));
	g_array_set_clear_func(graph->functions, clear_function);
	graph->nodes = g_array_new(false, false, sizeof(struct graph_node));
	graph->trace = trace_new();
	graph->calls = g_ptr_array_new_with_free_func((GDestroyNotify)call_unref);
	return graph;
}

struct graph *graph_ref(struct graph *graph)
{
	return g_atomic_rc_box_acquire(graph);
}

static void clear_graph(void *data)
{
	struct graph *graph = data;

	g_array_unref(graph->functions);
	spares_give_back(graph->spares, graph->nodes);
	trace_unref(graph->trace);
	g_ptr_array_unref(graph->calls);
	health_clear(&graph->health);
}

void graph_unref(struct graph *graph)
{
	if (graph)
		g_atomic_rc_box_release_full(graph, clear_graph);
}

void tally_merge_nested(struct tally *into, const struct tally *from)
{
	if (!from->count)
		return;
	into->min = into->count ? MIN(into->min, from->min) : from->min;
	into->max = MAX(into->max, from->max);
	into->count += from->count;
	into->sum += from->sum;
	into->self += from->self;
	into->children += from->children;
	into->hidden += from->hidden;
}

void tally_merge(struct tally *into, const struct tally *from)
{
	tally_merge_nested(into, from);
	into->total += from->total;
	into->descendants += from->descendants;
	into->outermost += from->outermost;
}

static struct graph_node *node_at(const struct graph *graph, uint32_t index)
{
	return &g_array_index(graph->nodes, struct graph_node, index);
}

static struct graph_function *function_at(const struct graph *graph, uint32_t index)
{
	return &g_array_index(graph->functions, struct graph_function, index);
}

/* A caller of which no call has ended holds no time, so it cannot stand for this node's. */
static bool is_nested(const struct graph *graph, const struct graph_node *node)
{
	for (uint32_t i = node->parent; i != NODE_NONE; i = node_at(graph, i)->parent)
		if (node_at(graph, i)->function == node->function && node_at(graph, i)->tally.count)
			return true;
	return false;
}

void graph_sum_node(struct graph *graph, uint32_t index, bool may_recurse)
{
	const struct graph_node *node = node_at(graph, index);
	struct tally *tally = &function_at(graph, node->function)->tally;

	if (may_recurse && is_nested(graph, node))
		tally_merge_nested(tally, &node->tally);
	else
		tally_merge(tally, &node->tally);
}

void graph_sum_nodes(struct graph *graph)
{
	for (uint32_t i = 0; i < graph->nodes->len; i++)
		graph_sum_node(graph, i, true);
}

/* Returns the index in `into` of each function of `from`. */
static uint32_t *merge_functions(struct graph *into, const struct graph *from)
{
	g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
	uint32_t *places = g_new(uint32_t, from->functions->len);

	for (uint32_t i = 0; i < into->functions->len; i++)
		g_hash_table_insert(known, function_at(into, i)->name, GUINT_TO_POINTER(i));
	for (uint32_t i = 0; i < from->functions->len; i++) {
		const struct graph_function *function = function_at(from, i);
		void *place;

		if (!g_hash_table_lookup_extended(known, function->name, NULL, &place)) {
			struct graph_function added = { .name = g_strdup(function->name) };

			place = GUINT_TO_POINTER(into->functions->len);
			g_array_append_val(into->functions, added);
			g_hash_table_insert(known, added.name, place);
		}
		places[i] = GPOINTER_TO_UINT(place);
		tally_merge(&function_at(into, places[i])->tally, &function->tally);
	}
	return places;
}

/* A key for g_direct_hash() that is equal for two nodes of one graph if their paths are. */
static void *path_key(const struct graph_node *node)
{
	/* The multiplier is odd, so keys stay distinct, and their low half makes a good hash. */
	uint64_t key = (uint64_t)node->parent << 32 | node->function << 1 | node->interrupt;

	key *= UINT64_C(0x9e3779b97f4a7c15);
	return GSIZE_TO_POINTER(key ^ key >> 32);
}

static void merge_nodes(struct graph *into, const struct graph *from, const uint32_t *functions)
{
	g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
	g_autofree uint32_t *places = g_new(uint32_t, from->nodes->len);

	for (uint32_t i = 0; i < into->nodes->len; i++)
		g_hash_table_insert(known, path_key(node_at(into, i)), GUINT_TO_POINTER(i));
	for (uint32_t i = 0; i < from->nodes->len; i++) {
		const struct graph_node *node = node_at(from, i);
		struct graph_node path = {
			.parent = node->parent == NODE_NONE ? NODE_NONE : places[node->parent],
			.function = functions[node->function],
			.interrupt = node->interrupt,
		};
		void *place;

		if (!g_hash_table_lookup_extended(known, path_key(&path), NULL, &place)) {
			place = GUINT_TO_POINTER(into->nodes->len);
			g_array_append_val(into->nodes, path);
			g_hash_table_insert(known, path_key(&path), place);
		}
		places[i] = GPOINTER_TO_UINT(place);
		tally_merge(&node_at(into, places[i])->tally, &node->tally);
	}
}

/* The first trace may be shared, so the two go into a new one. */
static void merge_traces(struct graph *into, const struct graph *from)
{
	const GArray *both[] = { into->trace->lines, from->trace->lines };
	struct trace *merged = trace_new();
	uint64_t next = 0;

	for (size_t side = 0; side < G_N_ELEMENTS(both); side++) {
		for (unsigned int i = 0; i < both[side]->len; i++) {
			struct line line = g_array_index(both[side], struct line, i);

			line.serial = MAX(line.serial, next);
			next = line.serial + 1;
			trace_append(merged, &line);
		}
	}
	trace_unref(into->trace);
	into->trace = merged;
}

void graph_merge(struct graph *into, const struct graph *from)
{
	g_autofree uint32_t *functions = merge_functions(into, from);

	merge_nodes(into, from, functions);
	merge_traces(into, from);
	for (unsigned int i = 0; i < from->calls->len; i++)
		g_ptr_array_add(into->calls, call_ref(from->calls->pdata[i]));
	g_ptr_array_sort(into->calls, call_compare);
	into->elapsed = MAX(into->elapsed, from->elapsed);
	into->subset |= from->subset;
	health_merge(&into->health, &from->health);
}

static uint64_t less(uint64_t time, uint64_t overhead)
{
	return time > overhead ? time - overhead : 0;
}

uint64_t graph_net_total(const struct graph *graph, const struct tally *tally)
{
	const struct health *health = &graph->health;

	return less(tally->total,
		    tally->outermost * health->floor + tally->descendants * health->cost);
}

uint64_t graph_net_self(const struct graph *graph, const struct tally *tally)
{
	const struct health *health = &graph->health;

	return less(tally->self, tally->count * health->floor + tally->hidden * health->cost +
					 tally->children * less(health->cost, health->floor));
}
