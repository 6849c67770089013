/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "model/contrast.h"

#include <math.h>

struct builder {
	struct contrast *contrast;
	GHashTable *paths; /* a parent and the number of a name to their node */
	GHashTable *names; /* to their numbers */
	GArray *open; /* struct open_call, of which the first `depth` count */
	GArray *followers; /* uint32_t, for each node: the one that was last opened right after it */
	unsigned int depth;
	uint32_t latest; /* the node that was last opened */
};

struct open_call {
	uint32_t node;
	uint16_t depth;
};

static int shortest_first(const void *a, const void *b)
{
	uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;

	return (first > second) - (first < second);
}

/* Otsu's method on the logarithms: the cut with the most variance between its two sides. */
static uint64_t best_boundary(const GPtrArray *calls)
{
	g_autofree uint64_t *durations = g_new(uint64_t, calls->len + 1);
	double all = 0, below = 0, best = 0;
	uint64_t boundary = 0;
	unsigned int count = 0;

	for (unsigned int i = 0; i < calls->len; i++) {
		const struct call *call = calls->pdata[i];

		if (call->trace) {
			durations[count++] = call->duration;
			all += log1p(call->duration);
		}
	}
	qsort(durations, count, sizeof(*durations), shortest_first);
	for (unsigned int fast = 1; fast < count; fast++) {
		double gap, variance;

		below += log1p(durations[fast - 1]);
		gap = (all - below) / (count - fast) - below / fast;
		variance = gap * gap * fast * (count - fast);
		if (durations[fast] > durations[fast - 1] && variance > best) {
			best = variance;
			boundary = durations[fast];
		}
	}
	return boundary;
}

static struct open_call *innermost(const struct builder *builder)
{
	return &g_array_index(builder->open, struct open_call, builder->depth - 1);
}

static void close_from(struct builder *builder, unsigned int depth)
{
	while (builder->depth && innermost(builder)->depth >= depth)
		builder->depth--;
}

static void *path_key(struct builder *builder, uint32_t parent, const char *function)
{
	size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(builder->names, function));

	if (!number) {
		number = g_hash_table_size(builder->names) + 1;
		g_hash_table_insert(builder->names, (char *)function, GSIZE_TO_POINTER(number));
	}
	/* GLib hashes the low half alone. */
	return GSIZE_TO_POINTER(number << 32 | (uint32_t)(parent + number * 0x9e3779b1));
}

static uint32_t look_up_node(struct builder *builder, uint32_t parent, const char *function)
{
	GArray *nodes = builder->contrast->nodes;
	struct contrast_node node = { parent };
	void *path = path_key(builder, parent, function), *known;

	if (g_hash_table_lookup_extended(builder->paths, path, NULL, &known))
		return GPOINTER_TO_UINT(known);
	g_hash_table_insert(builder->paths, path, GUINT_TO_POINTER(nodes->len));
	node.function = g_strdup(function);
	g_array_append_val(nodes, node);
	g_array_set_size(builder->followers, nodes->len);
	return nodes->len - 1;
}

/* Most calls go the way of the one before, which spares the tables. */
static uint32_t find_node(struct builder *builder, uint32_t parent, const char *function)
{
	const GArray *nodes = builder->contrast->nodes;
	uint32_t found =
		nodes->len ? g_array_index(builder->followers, uint32_t, builder->latest) : 0;
	const struct contrast_node *guess =
		nodes->len ? &g_array_index(nodes, struct contrast_node, found) : NULL;

	if (!guess || guess->parent != parent || strcmp(guess->function, function) != 0)
		found = look_up_node(builder, parent, function);
	g_array_index(builder->followers, uint32_t, builder->latest) = found;
	return builder->latest = found;
}

static void open_call(struct builder *builder, const struct line *line)
{
	uint32_t node;

	close_from(builder, line->depth);
	node = find_node(builder, builder->depth ? innermost(builder)->node : CONTRAST_ROOT,
			 line->function);
	if (builder->depth == builder->open->len)
		g_array_set_size(builder->open, builder->depth + 1);
	g_array_index(builder->open, struct open_call, builder->depth++) =
		(struct open_call){ node, line->depth };
}

/* `hollow`: its braces hold nothing, which a call without callees would not have. */
static void end_call(struct builder *builder, const struct line *line, enum pace pace, bool hollow)
{
	struct contrast_node *node;

	close_from(builder, line->depth + 1);
	if (!builder->depth || innermost(builder)->depth != line->depth)
		return;
	node = &g_array_index(builder->contrast->nodes, struct contrast_node,
			      innermost(builder)->node);
	node->cut |= hollow;
	node->count[pace]++;
	node->time[pace] += line->duration;
	close_from(builder, line->depth);
}

static void add_call(struct builder *builder, const struct call *call)
{
	enum pace pace = call->duration >= builder->contrast->boundary ? PACE_SLOW : PACE_FAST;

	builder->contrast->calls[pace]++;
	close_from(builder, 0);
	for (unsigned int i = 0; i < call->trace->lines->len; i++) {
		const struct line *line = &g_array_index(call->trace->lines, struct line, i);

		if (line->function && (line->kind == LINE_ENTRY || line->kind == LINE_LEAF))
			open_call(builder, line);
		if (line->kind == LINE_EXIT || line->kind == LINE_LEAF)
			end_call(builder, line, pace,
				 line->kind == LINE_EXIT && i && line[-1].kind == LINE_ENTRY);
	}
}

static void clear_node(void *node)
{
	g_free(((struct contrast_node *)node)->function);
}

struct contrast *contrast_new(const GPtrArray *calls, uint64_t boundary)
{
	g_autoptr(GHashTable) paths = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(struct open_call));
	g_autoptr(GArray) followers = g_array_new(FALSE, TRUE, sizeof(uint32_t));
	struct contrast *contrast = g_new0(struct contrast, 1);
	struct builder builder = { contrast, paths, names, open, followers };

	contrast->boundary = boundary ? boundary : best_boundary(calls);
	contrast->nodes = g_array_new(FALSE, FALSE, sizeof(struct contrast_node));
	g_array_set_clear_func(contrast->nodes, clear_node);
	for (unsigned int i = 0; i < calls->len; i++)
		if (((const struct call *)calls->pdata[i])->trace)
			add_call(&builder, calls->pdata[i]);
	if (!contrast->calls[PACE_FAST] || !contrast->calls[PACE_SLOW])
		g_clear_pointer(&contrast, contrast_free);
	return contrast;
}

void contrast_free(struct contrast *contrast)
{
	g_array_unref(contrast->nodes);
	g_free(contrast);
}

double contrast_per_call(const struct contrast *contrast, const struct contrast_node *node,
			 enum pace pace)
{
	return (double)node->time[pace] / contrast->calls[pace];
}
