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

uint32_t tree_node(const struct ui *ui, const struct row *row)
{
	const struct graph_node *node =
		(const void *)((const char *)row->item - offsetof(struct graph_node, tally));

	return node - node_at(ui->snapshot->graph, 0);
}

static void mark_interrupt(const void *context, const struct row *row, struct area area)
{
	const struct ui *ui = context;

	if (node_at(ui->snapshot->graph, tree_node(ui, row))->interrupt)
		area_write(&area, ROLE_WARNING, _(" (interrupt)"));
}

static const uint64_t *identify_functions(struct profile *profile, const struct graph *graph)
{
	uint64_t *ids = (uint64_t *)g_array_set_size(profile->ids, graph->functions->len)->data;

	for (uint32_t i = 0; i < graph->functions->len; i++)
		ids[i] = row_id(0, function_name(graph, i));
	return ids;
}

/* Returns the way down to the roots. */
static struct fork find_forks(struct profile *profile, const struct graph *graph)
{
	struct fork *forks =
		(struct fork *)g_array_set_size(profile->forks, graph->nodes->len)->data;
	struct fork top = { NODE_NONE };

	for (uint32_t i = 0; i < graph->nodes->len; i++) {
		uint32_t parent = node_at(graph, i)->parent;
		struct fork *above = parent == NODE_NONE ? &top : &forks[parent];

		forks[i] = (struct fork){ NODE_NONE, above->last_child };
		above->last_child = i;
		above->children++;
	}
	return top;
}

static void add_children(const struct ui *ui, struct sheet *sheet, uint32_t parent,
			 struct fork fork)
{
	const struct graph *graph = ui->snapshot->graph;
	const struct fork *forks = (const struct fork *)ui->profile.forks->data;
	const uint64_t *ids = (const uint64_t *)ui->profile.ids->data;
	uint64_t above = parent == ROW_NONE ? 0 : sheet_row(sheet, parent)->id;
	uint64_t weighty = OPEN_SHARE * ui->profile.scale.whole;
	uint32_t end = sheet->rows->len + fork.children;
	struct row *rows = sheet_resize(sheet, end);

	for (uint32_t i = fork.last_child; i != NODE_NONE; i = forks[i].earlier_sibling) {
		const struct graph_node *node = node_at(graph, i);

		rows[--end] =
			(struct row){ row_id_below(above, ids[node->function] + node->interrupt),
				      function_name(graph, node->function),
				      &node->tally,
				      parent,
				      .open = !node->tally.count || node->tally.total >= weighty,
				      .more = forks[i].children };
	}
}

static void branch(const void *context, struct sheet *sheet, uint32_t parent)
{
	const struct ui *ui = context;
	uint32_t node = tree_node(ui, sheet_row(sheet, parent));

	add_children(ui, sheet, parent, g_array_index(ui->profile.forks, struct fork, node));
}

/* Most of a large tree is folded away, and gets no rows. */
void tree_build(struct ui *ui, struct sheet *sheet)
{
	static const struct sheet_ops ops = { tally_number, tally_paint, mark_interrupt,
					      .branch = branch };
	const struct graph *graph = profile_begin(ui, sheet, &ops);

	if (graph) {
		identify_functions(&ui->profile, graph);
		sheet_reserve(sheet, graph->nodes->len);
		add_children(ui, sheet, ROW_NONE, find_forks(&ui->profile, graph));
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

/* The calls of one node, on their way up through their callers. */
struct climb {
	const struct graph_node *callee, *at;
	bool nested; /* in another call of the same function */
	uint32_t steps;
};

static struct climb climb_from(const struct graph *graph, const struct graph_node *node)
{
	struct climb climb = { node, node, .steps = 1 };

	for (uint32_t i = node->parent; i != NODE_NONE; i = node_at(graph, i)->parent) {
		climb.nested |= node_at(graph, i)->function == node->function;
		climb.steps++;
	}
	return climb;
}

struct callers {
	struct row *rows; /* with room for every step */
	uint32_t count;
	const struct graph *graph;
	const uint64_t *ids;
	GPtrArray *tallies;
	uint64_t weighty;
};

static int by_function(const void *left, const void *right)
{
	uint32_t a = ((const struct climb *)left)->at->function;
	uint32_t b = ((const struct climb *)right)->at->function;

	return (a > b) - (a < b);
}

static const struct tally *sum_climbs(const struct callers *callers, const struct climb *climbs,
				      size_t count)
{
	struct tally *sum;

	if (count == 1 && !climbs->nested)
		return &climbs->callee->tally;
	sum = g_new0(struct tally, 1);
	g_ptr_array_add(callers->tallies, sum);
	for (size_t i = 0; i < count; i++)
		(climbs[i].nested ? tally_merge_nested : tally_merge)(sum,
								      &climbs[i].callee->tally);
	return sum;
}

/* Climbs that have come the same way. */
struct party {
	struct climb *climbs;
	size_t count;
	uint32_t row;
};

/* Adds the row of the function at which a party stands, and returns those who go on from there. */
static struct party add_caller(struct callers *callers, struct party party)
{
	const struct tally *tally = sum_climbs(callers, party.climbs, party.count);
	uint32_t function = party.climbs->at->function;
	uint64_t below = party.row == ROW_NONE ? 0 : callers->rows[party.row].id;
	struct party rest = { party.climbs, 0, callers->count++ };

	if (party.row == ROW_NONE)
		callers->weighty = OPEN_SHARE * tally->sum;
	callers->rows[rest.row] = (struct row){ row_id_below(below, callers->ids[function]),
						function_name(callers->graph, function), tally,
						party.row, tally->sum >= callers->weighty };
	for (size_t i = 0; i < party.count; i++) {
		struct climb climb = party.climbs[i];

		if (climb.at->parent == NODE_NONE)
			continue;
		climb.at = node_at(callers->graph, climb.at->parent);
		rest.climbs[rest.count++] = climb;
	}
	return rest;
}

static void add_callers(struct callers *callers, GArray *climbs)
{
	g_autoptr(GArray) waiting = g_array_new(FALSE, FALSE, sizeof(struct party));
	struct party all = { (struct climb *)climbs->data, climbs->len, ROW_NONE };

	g_array_append_val(waiting, all);
	for (unsigned int next = 0; next < waiting->len; next++) {
		all = g_array_index(waiting, struct party, next);
		qsort(all.climbs, all.count, sizeof(*all.climbs), by_function);
		for (size_t first = 0, end = 1; end <= all.count; end++) {
			struct party party = { all.climbs + first, end - first, all.row };

			if (end < all.count && !by_function(party.climbs, all.climbs + end))
				continue;
			first = end;
			do
				party = add_caller(callers, party);
			while (party.count == 1);
			if (party.count)
				g_array_append_val(waiting, party);
		}
	}
}

static void find_callers(struct ui *ui, struct sheet *sheet, const struct graph *graph)
{
	g_autoptr(GArray) climbs = g_array_new(FALSE, FALSE, sizeof(struct climb));
	const uint64_t *ids = identify_functions(&ui->profile, graph);
	struct callers callers = { .graph = graph, ids, ui->profile.tallies };
	uint64_t callee = row_id(0, ui->profile.callee);
	uint32_t steps = 0;

	for (uint32_t i = 0; i < graph->nodes->len; i++) {
		struct climb climb;

		if (ids[node_at(graph, i)->function] != callee)
			continue;
		climb = climb_from(graph, node_at(graph, i));
		steps += climb.steps;
		g_array_append_val(climbs, climb);
	}
	if (!steps)
		return;
	callers.rows = sheet_resize(sheet, steps);
	add_callers(&callers, climbs);
	sheet_resize(sheet, callers.count);
}

static void build_callers(struct ui *ui, struct sheet *sheet)
{
	const struct graph *graph = profile_begin(ui, sheet, &tally_ops);

	g_ptr_array_set_size(ui->profile.tallies, 0);
	if (graph)
		find_callers(ui, sheet, graph);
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
