/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A profile as trees: from the roots down, and from one function up through its callers. */
#include "ui/views/views.h"

/* At first a call is unfolded if it holds at least this part of all the time. */
#define OPEN_SHARE 0.25

static const struct graph_node *node_at(const struct graph *graph, uint32_t index)
{
	return &g_array_index(graph->nodes, struct graph_node, index);
}

static const char *function_name(const struct graph *graph, uint32_t function)
{
	return g_array_index(graph->functions, struct graph_function, function).name;
}

static void mark_interrupt(G_GNUC_UNUSED const void *context, const struct row *row,
			   struct area area)
{
	const struct graph_node *node =
		(const void *)((const char *)row->item - offsetof(struct graph_node, tally));

	if (node->interrupt)
		area_write(&area, ROLE_WARNING, _(" (interrupt)"));
}

static uint64_t *function_ids(const struct graph *graph)
{
	uint64_t *ids = g_new(uint64_t, graph->functions->len);

	for (uint32_t i = 0; i < graph->functions->len; i++)
		ids[i] = row_id(0, function_name(graph, i));
	return ids;
}

void tree_build(struct ui *ui, struct sheet *sheet)
{
	static const struct sheet_ops ops = { tally_number, tally_paint, mark_interrupt };
	const struct graph *graph = profile_begin(ui, sheet, &ops);
	g_autofree uint64_t *ids = graph ? function_ids(graph) : NULL;
	struct row *rows = sheet_resize(sheet, graph ? graph->nodes->len : 0);
	uint64_t weighty = OPEN_SHARE * ui->profile.scale.whole;

	for (uint32_t i = 0; graph && i < graph->nodes->len; i++) {
		const struct graph_node *node = node_at(graph, i);
		uint64_t above = node->parent == NODE_NONE ? 0 : rows[node->parent].id;

		rows[i] = (struct row){ row_id_below(above, ids[node->function] + node->interrupt),
					function_name(graph, node->function), &node->tally,
					node->parent,
					!node->tally.count || node->tally.total >= weighty };
	}
	sheet_arrange(sheet);
}

static void draw_tree(struct ui *ui, struct area area)
{
	profile_draw_sheet(ui, area, VIEW_TREE, _("Call tree"));
}

void tree_longest(struct ui *ui)
{
	sheet_descend(ui_sheet(ui, ui->view),
		      ui->view == VIEW_CONTRAST ? TAG_EXTRA : profile_weight(ui));
}

const struct view tree_view = { UI_PROFILE, SORT_NONE, tree_build, draw_tree, profile_back };

static bool is_recursive(const struct graph *graph, const struct graph_node *node)
{
	for (uint32_t i = node->parent; i != NODE_NONE; i = node_at(graph, i)->parent)
		if (node_at(graph, i)->function == node->function)
			return true;
	return false;
}

/* Adds the calls of one node to the row of each of its callers, from the nearest outwards. */
static void add_callers(struct ui *ui, struct sheet *sheet, GHashTable *known, const uint64_t *ids,
			uint32_t index)
{
	const struct graph *graph = ui->snapshot->graph;
	const struct graph_node *callee = node_at(graph, index);
	bool nested = is_recursive(graph, callee);
	uint32_t parent = ROW_NONE;
	uint64_t id = 0;

	for (; index != NODE_NONE; index = node_at(graph, index)->parent) {
		uint32_t function = node_at(graph, index)->function;
		void *place;

		id = row_id_below(id, ids[function]);
		if (!g_hash_table_lookup_extended(known, GSIZE_TO_POINTER(id), NULL, &place)) {
			place = GUINT_TO_POINTER(sheet->rows->len);
			g_hash_table_insert(known, GSIZE_TO_POINTER(id), place);
			sheet_add(sheet, id, function_name(graph, function), NULL)->parent = parent;
			g_array_set_size(ui->profile.tallies, sheet->rows->len);
		}
		parent = GPOINTER_TO_UINT(place);
		(nested ? tally_merge_nested : tally_merge)(
			&g_array_index(ui->profile.tallies, struct tally, parent), &callee->tally);
	}
}

static void build_callers(struct ui *ui, struct sheet *sheet)
{
	const struct graph *graph = profile_begin(ui, sheet, &tally_ops);
	g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
	g_autofree uint64_t *ids = graph ? function_ids(graph) : NULL;
	uint64_t callee = row_id(0, ui->profile.callee);

	g_array_set_size(ui->profile.tallies, 0);
	for (uint32_t i = 0; graph && i < graph->nodes->len; i++)
		if (ids[node_at(graph, i)->function] == callee)
			add_callers(ui, sheet, known, ids, i);
	for (uint32_t i = 0; i < sheet->rows->len; i++) {
		const struct tally *tallies = (const struct tally *)ui->profile.tallies->data;

		sheet_row(sheet, i)->item = &tallies[i];
		sheet_row(sheet, i)->open = tallies[i].sum >= OPEN_SHARE * tallies[0].sum;
	}
	sheet_arrange(sheet);
}

static void draw_callers(struct ui *ui, struct area area)
{
	g_autofree char *title = g_strdup_printf(_("Callers of %s"), ui->profile.callee);

	profile_draw_sheet(ui, area, VIEW_CALLERS, title);
}

void callers_open(struct ui *ui)
{
	const struct row *row = sheet_current(ui_sheet(ui, ui->view));

	if (!row) {
		if (ui->spec->graph == GRAPH_OFF)
			profile_start(ui, GRAPH_PROFILE);
		return;
	}
	set_text(&ui->profile.callee, row->name);
	ui->profile.callers_from = ui->view;
	sheet_rewind(&ui->sheets[VIEW_CALLERS]);
	ui_show(ui, VIEW_CALLERS);
}

static void close_callers(struct ui *ui)
{
	ui_show(ui, ui->profile.callers_from);
}

const struct view callers_view = { UI_PROFILE, SORT_NONE, build_callers, draw_callers,
				   close_callers };
