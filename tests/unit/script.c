/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "tests/unit/script.h"

#define THREADS 16

struct player {
	struct record now;
	struct record open[THREADS][64];
	unsigned int depth[THREADS];
};

static char *label(G_GNUC_UNUSED void *data, uint64_t function)
{
	return function <= 26 ? g_strdup_printf("%c", (int)('a' + function - 1)) :
				g_strdup_printf("f%" G_GUINT64_FORMAT, function);
}

const struct labeller script_labeller = { label };

struct spec *script_spec(const char *text)
{
	g_auto(GStrv) words = g_strsplit(text, " ", -1);
	struct spec *spec = spec_new();

	spec->graph = GRAPH_TRACE;
	for (char **word = words; *word; word++) {
		g_auto(GStrv) sides = g_strsplit(*word, "=", 2);

		g_assert_nonnull(setting_find(sides[0]));
		g_assert_true(
			spec_set(spec, setting_find(sides[0]), sides[1] ? sides[1] : "yes", NULL));
	}
	return spec;
}

/* Returns whether the word makes a record. */
static bool read_word(struct player *player, const char *word, struct record *record)
{
	unsigned int *depth = &player->depth[player->now.tid];

	*record = player->now;
	if (g_ascii_isalpha(*word)) {
		record->function = *word - 'a' + 1;
		record->depth = *depth;
		player->open[record->tid][(*depth)++] = *record;
	} else if (*word == ')') {
		const struct record *entry = &player->open[record->tid][--*depth];

		record->kind = RECORD_EXIT;
		record->function = entry->function;
		record->depth = *depth;
		record->duration = record->time - entry->time;
	} else if (*word == '!') {
		record->kind = RECORD_LOSS;
		record->duration = 3;
	} else if (*word == '>' || *word == '@') {
		record->kind = RECORD_SWITCH;
		record->function = player->now.tid = atoi(word + 1);
		return *word == '>';
	} else {
		player->now.time += g_ascii_strtoull(word, NULL, 10);
		if (!g_ascii_isdigit(*word))
			player->now.context = *word == '^' ? CONTEXT_HARDIRQ : 0;
		return false;
	}
	return true;
}

void script_play(struct assembler *assembler, const char *script)
{
	g_autofree struct player *player = g_new0(struct player, 1);
	g_auto(GStrv) words = g_strsplit(script, " ", -1);

	player->now = (struct record){ .tid = 1, .time = NS_PER_S };
	for (char **word = words; *word; word++) {
		bool lost = **word == '~';
		struct record_detail detail = { .result_text = *word + 1 };
		struct record record;

		if (!read_word(player, *word + lost, &record) || lost)
			continue;
		if (record.kind == RECORD_EXIT && *detail.result_text) {
			detail.result = (uint32_t)atoi(detail.result_text);
			detail.marks = MARK_RESULT | (*detail.result_text == '-' ? MARK_FAILED : 0);
			if (strchr("?v", (*word)[1]))
				detail = (struct record_detail){ .marks = (*word)[1] == '?' ?
										  MARK_UNREAD :
										  MARK_VOID };
			record.detail = &detail;
		}
		assembler_feed(assembler, &record, 1);
	}
}

struct snapshot *script_report(struct assembler *assembler)
{
	g_autoptr(spec_t) spec = spec_new();
	struct snapshot *snapshot = snapshot_new(spec);

	assembler_report(assembler, snapshot, NS_PER_S, &(struct health){ 0 });
	return snapshot;
}

struct graph *script_graph(const char *text, const char *script)
{
	g_autoptr(spec_t) spec = script_spec(text);
	g_autoptr(assembler_t) assembler =
		assembler_new(&(struct assembler_setup){ spec, .labeller = script_labeller });
	g_autoptr(snapshot_t) snapshot = NULL;

	script_play(assembler, script);
	snapshot = script_report(assembler);
	return graph_ref(snapshot->graph);
}

struct tally script_tally(const struct graph *graph, const char *name)
{
	for (unsigned int i = 0; i < graph->functions->len; i++)
		if (g_str_equal(g_array_index(graph->functions, struct graph_function, i).name,
				name))
			return g_array_index(graph->functions, struct graph_function, i).tally;
	return (struct tally){ 0 };
}

static int by_text(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

char *script_paths(const struct graph *graph)
{
	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GPtrArray) counted = g_ptr_array_new_with_free_func(g_free);

	for (unsigned int i = 0; i < graph->nodes->len; i++) {
		const struct graph_node *node = &g_array_index(graph->nodes, struct graph_node, i);
		const char *above = node->parent == NODE_NONE ? "" : paths->pdata[node->parent];
		char *path = g_strconcat(
			above, *above ? "/" : "", node->interrupt ? "^" : "",
			g_array_index(graph->functions, struct graph_function, node->function).name,
			NULL);

		g_ptr_array_add(paths, path);
		if (node->tally.count)
			g_ptr_array_add(counted, g_strdup_printf("%s %" G_GUINT64_FORMAT, path,
								 node->tally.count));
	}
	g_ptr_array_sort(counted, by_text);
	for (unsigned int i = 0; i < counted->len; i++)
		g_strdelimit(counted->pdata[i], " ", ':');
	g_ptr_array_add(counted, NULL);
	return g_strjoinv(" ", (GStrv)counted->pdata);
}
