/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collect/probe_sums.h"

#include "model/calltree.h"

/* What is known of one of the kernel's nodes. */
struct path {
	uint64_t count, time; /* as last read */
	uint64_t count_before, time_before;
	uint32_t parent; /* GRAPH_NODES if it has none */
	uint8_t context;
	struct step step; /* its `node` is NULL until the path is known */
	uint64_t inner, children, hidden, descendants; /* gathered from callees during a report */
};

struct probe_sums {
	struct probes *probes;
	struct calltree *tree;
	uint64_t some_code;
	GArray *order; /* uint32_t: the known paths, callers first */
	struct path *paths;
};

struct probe_sums *probe_sums_new(struct probes *probes, const struct spec *spec,
				  struct lookup *lookup)
{
	struct probe_sums *sums = g_new0(struct probe_sums, 1);
	struct labeller labeller = lookup_labeller(lookup);

	sums->probes = probes;
	sums->tree = calltree_new(spec, &labeller);
	sums->some_code = lookup_some_code(lookup);
	sums->order = g_array_new(false, false, sizeof(uint32_t));
	sums->paths = g_new0(struct path, GRAPH_NODES);
	return sums;
}

void probe_sums_free(struct probe_sums *sums)
{
	calltree_free(sums->tree);
	g_array_unref(sums->order);
	g_free(sums->paths);
	g_free(sums);
}

static struct graph_sum *row_of(const struct probes *probes, uint32_t row, uint32_t node)
{
	return &probes->sums[(size_t)row * GRAPH_NODES + node];
}

struct graph_sum probe_sums_read(const struct probes *probes, uint32_t node)
{
	struct graph_sum total = { 0 };

	for (uint32_t row = 0; row <= probes->config.row_mask; row++) {
		const volatile struct graph_sum *sum = row_of(probes, row, node);

		total.count += sum->count;
		total.time += sum->time;
		total.inverted_min = MAX(total.inverted_min, sum->inverted_min);
		total.max = MAX(total.max, sum->max);
	}
	return total;
}

static const struct path *learn_path(struct probe_sums *sums, uint32_t index)
{
	uint64_t node = sums->probes->state->nodes[index];
	uint64_t function = sums->some_code + (int32_t)(node - sums->some_code);
	uint16_t parent = node >> NODE_PARENT_SHIFT;
	struct origin origin = { &sums->tree->outside, .context = node >> NODE_CONTEXT_SHIFT };
	struct path *path = &sums->paths[index];

	if (path->step.node)
		return path;
	path->parent = MIN(parent, GRAPH_NODES);
	if (parent < GRAPH_NODES) {
		const struct path *caller = learn_path(sums, parent);

		origin.node = caller->step.node;
		origin.level = caller->step.level;
		origin.caller_context = caller->context;
	}
	if (parent == PARENT_SPILLED)
		path->step = calltree_spill(sums->tree, function);
	else
		path->step = calltree_step(sums->tree, function, &origin);
	path->context = origin.context;
	g_array_append_val(sums->order, index);
	return path;
}

/* The same sums as the assembler makes call by call. */
static void fold_path(struct probe_sums *sums, uint32_t index)
{
	struct graph_sum sum = probe_sums_read(sums->probes, index);
	struct path *path = &sums->paths[index];
	uint64_t count = sum.count - path->count_before, time = sum.time - path->time_before;

	path->count = sum.count;
	path->time = sum.time;
	if (path->step.flags & STEP_COUNTED && count) {
		struct tally *tally = &path->step.node->tally;

		tally->count += count;
		tally->sum += time;
		tally->self += time - MIN(time, path->inner);
		tally->min = MIN(tally->min, ~sum.inverted_min);
		tally->max = MAX(tally->max, sum.max);
		tally->children += path->children;
		tally->hidden += path->hidden;
		tally->descendants += path->descendants;
	}
	if (path->parent < GRAPH_NODES) {
		struct path *caller = &sums->paths[path->parent];

		caller->inner += path->step.flags ? time : path->inner;
		caller->children += path->step.flags ? count : path->children;
		caller->hidden += path->step.flags ? 0 : count + path->hidden;
		caller->descendants += count + path->descendants;
	}
	path->inner = path->children = path->hidden = path->descendants = 0;
}

void probe_sums_report(struct probe_sums *sums, struct graph *graph)
{
	const struct graph_state *state = sums->probes->state;

	if (sums->order->len != state->node_count)
		for (uint32_t i = 0; i < GRAPH_NODES; i++)
			if (state->nodes[i])
				learn_path(sums, i);
	calltree_reset(sums->tree);
	for (unsigned int i = sums->order->len; i-- > 0;)
		fold_path(sums, g_array_index(sums->order, uint32_t, i));
	calltree_report(sums->tree, graph);
	for (const struct graph_slot *slot = state->slots; slot < state->slots + GRAPH_SLOTS;
	     slot++) {
		uint32_t position =
			slot->owner ? *(volatile uint16_t *)&slot->position : GRAPH_NODES;

		if (position < GRAPH_NODES)
			graph->health.in_flight += sums->paths[position].step.level;
	}
}

void probe_sums_forget(struct probe_sums *sums)
{
	for (unsigned int i = 0; i < sums->order->len; i++) {
		uint32_t index = g_array_index(sums->order, uint32_t, i);

		sums->paths[index].count_before = sums->paths[index].count;
		sums->paths[index].time_before = sums->paths[index].time;
		for (uint32_t row = 0; row <= sums->probes->config.row_mask; row++)
			row_of(sums->probes, row, index)->inverted_min =
				row_of(sums->probes, row, index)->max = 0;
	}
}
