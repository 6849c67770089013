/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The call tree as a flame graph that hangs from the top. A box is as wide as its time. */
#include "ui/views/views.h"
#include "ui/widgets/meter.h"

#include <math.h>

struct flame {
	struct ui *ui;
	struct sheet *sheet;
	struct area area;
	int top; /* the depth of the first line */
};

/*
 * A box holds its children: a call that has not ended has no time of its own yet, and estimates
 * need not add up.
 */
static void weigh(struct ui *ui, const struct sheet *sheet, const struct graph *graph)
{
	const struct graph_node *nodes = (const struct graph_node *)graph->nodes->data;
	GArray *all = g_array_set_size(ui->profile.weights, 0);
	uint64_t *weights = (uint64_t *)g_array_set_size(all, graph->nodes->len)->data;
	g_autofree bool *unwanted = sheet->filter ? g_new0(bool, graph->nodes->len) : NULL;

	for (uint32_t i = 0; unwanted && i < sheet->rows->len; i++)
		unwanted[tree_node(ui, sheet_row(sheet, i))] = !sheet_row(sheet, i)->wanted;
	for (uint32_t i = graph->nodes->len; i--;) {
		uint64_t own = graph_net_total(graph, &nodes[i].tally);

		weights[i] = unwanted && unwanted[i] ? 0 : MAX(weights[i], own);
		if (nodes[i].parent != NODE_NONE)
			weights[nodes[i].parent] += weights[i];
	}
}

static void build(struct ui *ui, struct sheet *sheet)
{
	tree_build(ui, sheet);
	if (ui->snapshot->graph)
		weigh(ui, sheet, ui->snapshot->graph);
}

static double weight_of(const struct flame *flame, uint32_t row)
{
	return g_array_index(flame->ui->profile.weights, uint64_t,
			     tree_node(flame->ui, sheet_row(flame->sheet, row)));
}

static void draw_box(const struct flame *flame, const struct row *row, int x, int width)
{
	static const enum role colours[] = { ROLE_GOOD, ROLE_ACCENT, ROLE_WARNING };
	const struct sheet *sheet = flame->sheet;
	struct area area = flame->area, text;
	bool selected = row == sheet_current(sheet),
	     found = sheet_matches(sheet, row, sheet->search);
	enum role role = found ? ROLE_BAD : colours[row_id(0, row->name) % G_N_ELEMENTS(colours)];
	struct flame_box box = { .id = row->id };

	if (row->depth < flame->top)
		return;
	area_top(&area, row->depth - flame->top);
	area_left(&area, x);
	area = area_top(&area, 1);
	text = box.area = area_left(&area, width);
	g_array_append_val(flame->ui->profile.boxes, box);
	if (selected)
		role = ROLE_STRONG;
	area_put(&text, role, selected ? '>' : found ? '*' : u'│', 1);
	if (text.width > 1)
		area_write(&text, role, row->name);
	area_put(&text, role, selected ? u'─' : ' ', text.width);
	if (!selected)
		area_reverse(box.area);
}

struct span {
	uint32_t row;
	double left;
};

static void push_spans(const struct flame *flame, GArray *stack, struct span span, double scale)
{
	for (; span.row != ROW_NONE; span.row = sheet_row(flame->sheet, span.row)->sibling) {
		g_array_append_val(stack, span);
		span.left += weight_of(flame, span.row) * scale;
	}
}

static void draw_boxes(const struct flame *flame, const struct row *root)
{
	const struct sheet *sheet = flame->sheet;
	g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(struct span));
	struct span span = { root ? root - sheet_row(sheet, 0) : sheet->first_root };
	double whole = 0, scale;

	for (uint32_t i = span.row; i != ROW_NONE;
	     i = root ? ROW_NONE : sheet_row(sheet, i)->sibling)
		whole += weight_of(flame, i);
	scale = ratio(flame->area.width, whole);
	if (root)
		g_array_append_val(stack, span);
	else
		push_spans(flame, stack, span, scale);
	while (stack->len) {
		const struct row *row;
		int left, right;

		span = g_array_index(stack, struct span, stack->len - 1);
		g_array_set_size(stack, stack->len - 1);
		row = sheet_row(sheet, span.row);
		left = lround(span.left);
		right = lround(span.left + weight_of(flame, span.row) * scale);
		if (right <= left || row->depth - flame->top >= flame->area.height)
			continue;
		draw_box(flame, row, left, right - left);
		push_spans(flame, stack,
			   (struct span){ sheet_first_child(flame->sheet, row), span.left }, scale);
	}
}

static void draw_selection(const struct ui *ui, const struct row *row, struct area line)
{
	const struct tally *tally = row->item;

	area_printf(&line, ROLE_STRONG, " %s  ", row->name);
	area_printf(&line, ROLE_PLAIN, _("%s in %s calls, %.1f%% of all"),
		    text_time(tally->total).text, text_count(tally->count).text,
		    100 * fmin(1, ratio(tally->total, ui->profile.scale.whole)));
	if (ui->snapshot->graph->health.cost)
		area_printf(&line, ROLE_FAINT, _(", net %s"),
			    text_time(graph_net_total(ui->snapshot->graph, tally)).text);
}

static const struct row *zoom_root(struct ui *ui)
{
	uint64_t id = ui->profile.flame_root;

	return id ? sheet_find(ui_sheet(ui, VIEW_FLAME), id) : NULL;
}

static void draw(struct ui *ui, struct area area)
{
	struct sheet *sheet = ui_sheet(ui, VIEW_FLAME);
	const struct row *root = zoom_root(ui), *current = sheet_current(sheet);
	struct flame flame = { ui, sheet };

	g_array_set_size(ui->profile.boxes, 0);
	if (!profile_heading(ui, &area, root ? _("Flame graph (zoomed)") : _("Flame graph")) ||
	    !current)
		return;
	draw_selection(ui, current, area_bottom(&area, area.height > 2));
	flame.area = area;
	flame.top =
		MAX(root ? root->depth : 0, current->depth + 1 + (area.height > 4) - area.height);
	draw_boxes(&flame, root);
}

void flame_zoom(struct ui *ui)
{
	const struct row *row = sheet_current(ui_sheet(ui, VIEW_FLAME));

	if (row)
		ui->profile.flame_root = row->id;
}

void flame_unzoom(struct ui *ui)
{
	ui->profile.flame_root = 0;
}

void flame_up(struct ui *ui)
{
	struct sheet *sheet = ui_sheet(ui, VIEW_FLAME);
	const struct row *row = sheet_current(sheet), *parent;

	if (!row || row->parent == ROW_NONE)
		return;
	parent = sheet_row(sheet, row->parent);
	if (row->id == ui->profile.flame_root)
		ui->profile.flame_root = parent->id;
	sheet_select(sheet, parent->id);
}

void flame_down(struct ui *ui)
{
	sheet_descend(ui_sheet(ui, VIEW_FLAME), profile_weight(ui));
}

void flame_step(struct ui *ui, int step)
{
	const struct row *row = sheet_current(ui_sheet(ui, VIEW_FLAME));
	const struct flame_box *boxes = (const struct flame_box *)ui->profile.boxes->data;
	const struct flame_box *from = NULL, *to = NULL;

	for (unsigned int i = 0; row && i < ui->profile.boxes->len; i++)
		if (boxes[i].id == row->id)
			from = &boxes[i];
	for (unsigned int i = 0; from && i < ui->profile.boxes->len; i++) {
		int distance = (boxes[i].area.x - from->area.x) * step;

		if (boxes[i].area.y == from->area.y && distance > 0 &&
		    (!to || distance < (to->area.x - from->area.x) * step))
			to = &boxes[i];
	}
	if (to)
		sheet_select(ui_sheet(ui, VIEW_FLAME), to->id);
}

void flame_click(struct ui *ui, int x, int y)
{
	for (unsigned int i = 0; i < ui->profile.boxes->len; i++) {
		const struct flame_box *box =
			&g_array_index(ui->profile.boxes, struct flame_box, i);

		if (area_holds(box->area, x, y))
			sheet_select(ui_sheet(ui, VIEW_FLAME), box->id);
	}
}

static void back(struct ui *ui)
{
	if (zoom_root(ui))
		flame_unzoom(ui);
	else
		ui_ascend(ui);
}

const struct view flame_view = { UI_PROFILE, SORT_NONE, build, draw, back };
