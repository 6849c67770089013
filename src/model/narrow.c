/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "model/narrow.h"

#include "model/calltree.h"

/* Where a call of the old graph stands in the new one. */
struct place {
	uint32_t node; /* its own if it is kept, or else its nearest kept caller's */
	uint32_t level; /* kept calls down to it */
	bool pruned, kept, interrupt;
};

bool narrow_applies(const struct setting *setting)
{
	static const char *const names[] = {
		"graph-funcs", "nograph-funcs", "trace-funcs", "notrace-funcs", "depth", NULL,
	};

	return g_strv_contains(names, setting->name);
}

static struct place step_down(const struct spec *spec, const struct place *caller, struct role role)
{
	struct place place = caller ? *caller : (struct place){ NODE_NONE };

	place.pruned |= role.pruned;
	place.interrupt &= !place.kept;
	place.kept = (place.level || role.root) && role.traced && !place.pruned &&
		     (!spec->depth || place.level < spec->depth);
	place.level += place.kept;
	return place;
}

static void narrow_nodes(struct graph *into, const struct graph *from, const struct spec *spec)
{
	g_autofree struct place *places = g_new(struct place, from->nodes->len);
	g_autofree struct role *roles = g_new(struct role, from->functions->len);

	for (uint32_t i = 0; i < from->functions->len; i++) {
		struct graph_function function = { g_strdup(
			g_array_index(from->functions, struct graph_function, i).name) };

		roles[i] = role_of(spec, function.name);
		g_array_append_val(into->functions, function);
	}
	for (uint32_t i = 0; i < from->nodes->len; i++) {
		struct graph_node node = g_array_index(from->nodes, struct graph_node, i);
		struct place *place = &places[i];
		struct tally unused = {}, *caller = &unused;

		*place = step_down(spec, node.parent == NODE_NONE ? NULL : &places[node.parent],
				   roles[node.function]);
		place->interrupt |= node.interrupt;
		if (place->node != NODE_NONE)
			caller = &g_array_index(into->nodes, struct graph_node, place->node).tally;
		if (!place->kept) {
			caller->self += caller->count && !place->interrupt ? node.tally.self : 0;
			caller->hidden += node.tally.count + node.tally.hidden;
			continue;
		}
		caller->children += node.tally.count;
		node.tally.children = 0;
		node.parent = place->node;
		node.interrupt = place->interrupt && node.parent != NODE_NONE;
		place->node = into->nodes->len;
		g_array_append_val(into->nodes, node);
	}
	graph_sum_nodes(into);
}

struct opening {
	uint16_t depth;
	struct place place;
};

/* Where a line stands among the open calls of its thread, which it updates. */
static struct place place_line(GArray *openings, const struct line *line, const struct spec *spec)
{
	const struct opening *caller = NULL;
	struct opening own = { line->depth };

	while (openings->len) {
		caller = &g_array_index(openings, struct opening, openings->len - 1);
		if (caller->depth < line->depth)
			break;
		caller = NULL;
		g_array_set_size(openings, openings->len - 1);
	}
	own.place =
		step_down(spec, caller ? &caller->place : NULL,
			  line->function ? role_of(spec, line->function) :
					   (struct role){ .root = !spec->roots, .traced = true });
	if (line->kind == LINE_ENTRY)
		g_array_append_val(openings, own);
	return own.place;
}

static void narrow_lines(struct trace *into, const struct trace *from, const struct spec *spec)
{
	g_autoptr(GHashTable) threads =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);

	for (unsigned int i = 0; i < from->lines->len; i++) {
		struct line line = g_array_index(from->lines, struct line, i);
		void *key = GINT_TO_POINTER(thread_identity(line.tid, line.cpu));
		struct place place;

		if (line.kind == LINE_LOSS) {
			g_hash_table_remove_all(threads);
			trace_append(into, &line);
			continue;
		}
		if (!g_hash_table_contains(threads, key))
			g_hash_table_insert(threads, key,
					    g_array_new(false, false, sizeof(struct opening)));
		place = place_line(g_hash_table_lookup(threads, key), &line, spec);
		line.depth = place.level - 1;
		if (place.kept)
			trace_append(into, &line);
	}
}

struct graph *narrow_graph(const struct graph *graph, const struct spec *spec)
{
	g_autoptr(graph_t) narrowed = graph_new();
	struct graph *joined = graph_new();

	narrowed->elapsed = graph->elapsed;
	narrowed->subset = graph->subset;
	health_merge(&narrowed->health, &graph->health);
	narrow_nodes(narrowed, graph, spec);
	narrow_lines(narrowed->trace, graph->trace, spec);
	for (unsigned int i = 0; i < graph->calls->len; i++) {
		struct call *call = graph->calls->pdata[i];

		if (call->function && step_down(spec, NULL, role_of(spec, call->function)).kept)
			g_ptr_array_add(narrowed->calls, call_ref(call));
	}
	/* Paths that differed only in what is left out are now the same. */
	graph_merge(joined, narrowed);
	return joined;
}
