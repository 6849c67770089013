/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slow calls against fast ones, as one tree sorted by the difference per call. */
#include "ui/views/views.h"
#include "ui/widgets/meter.h"

#include <math.h>

/* At first a call is unfolded if it holds at least this part of the whole difference. */
#define OPEN_SHARE 0.3

enum { TAG_SLOW = TAG_EXTRA + 1, TAG_FAST, TAG_SLOW_CALLS, TAG_FAST_CALLS, TAG_ONLY };

static const struct field fields[] = {
	NAME_FIELD(N_("Function"), 40),
	{ N_("Extra"), TAG_EXTRA, UNIT_TIME_CHANGE, 0 },
	{ N_("Slow"), TAG_SLOW, UNIT_TIME, 2 },
	{ N_("Fast"), TAG_FAST, UNIT_TIME, 2 },
	{ N_("Calls slow"), TAG_SLOW_CALLS, UNIT_RATE, 3 },
	{ N_("Calls fast"), TAG_FAST_CALLS, UNIT_RATE, 3 },
	{ "", TAG_ONLY, UNIT_PAINTED, 1, .width = 12, .stretch = 6 },
};

static double extra_time(const struct contrast *contrast, const struct contrast_node *node)
{
	return contrast_per_call(contrast, node, PACE_SLOW) -
	       contrast_per_call(contrast, node, PACE_FAST);
}

static double node_number(const void *context, const struct row *row, int tag)
{
	const struct contrast *contrast = ((const struct ui *)context)->calls.contrast;
	const struct contrast_node *node = row->item;
	enum pace pace = tag == TAG_SLOW || tag == TAG_SLOW_CALLS ? PACE_SLOW : PACE_FAST;

	if (tag == TAG_EXTRA)
		return extra_time(contrast, node);
	if (!node->count[pace])
		return NAN;
	if (tag == TAG_SLOW || tag == TAG_FAST)
		return contrast_per_call(contrast, node, pace);
	return ratio(node->count[pace], contrast->calls[pace]);
}

static void paint_only(G_GNUC_UNUSED const void *context, const struct row *row,
		       G_GNUC_UNUSED int tag, struct area area)
{
	const struct contrast_node *node = row->item;
	bool roomy = area.width >= text_columns(_("only in slow calls"));

	if (node->count[PACE_SLOW] && !node->count[PACE_FAST])
		area_write(&area, ROLE_WARNING,
			   roomy ? _("only in slow calls") : _("only in slow"));
	else if (node->count[PACE_FAST] && !node->count[PACE_SLOW])
		area_write(&area, ROLE_FAINT, _("only in fast"));
}

/* Reading every line of every kept call is worth doing only when the calls are others. */
static void refresh(struct ui *ui)
{
	const GPtrArray *calls = calls_kept(ui);
	uint64_t signature = 1;

	for (unsigned int i = 0; calls && i < calls->len; i++) {
		const struct call *call = calls->pdata[i];

		signature = row_id_below(row_id_below(signature, call->time), call->duration);
	}
	if (signature == ui->calls.contrasted)
		return;
	ui->calls.contrasted = signature;
	g_clear_pointer(&ui->calls.contrast, contrast_free);
	ui->calls.contrast = calls ? contrast_new(calls, 0) : NULL;
}

static void add_nodes(struct sheet *sheet, const struct contrast *contrast)
{
	const struct contrast_node *nodes = (const struct contrast_node *)contrast->nodes->data;
	g_autofree uint32_t *rows = g_new(uint32_t, contrast->nodes->len);
	double whole = 0;

	for (unsigned int i = 0; i < contrast->nodes->len; i++) {
		const struct contrast_node *node = &nodes[i];
		bool is_root = node->parent == CONTRAST_ROOT;
		uint32_t parent =
			is_root || nodes[node->parent].cut ? ROW_NONE : rows[node->parent];
		struct row *row;

		rows[i] = is_root || parent != ROW_NONE ? sheet->rows->len : ROW_NONE;
		if (rows[i] == ROW_NONE)
			continue;
		if (is_root)
			whole = fmax(whole, extra_time(contrast, node));
		row = sheet_add(sheet,
				row_id(is_root ? 0 : sheet_row(sheet, parent)->id, node->function),
				node->function, node);
		row->parent = parent;
		row->open = is_root || extra_time(contrast, node) >= OPEN_SHARE * whole;
	}
}

static void mark_cut(G_GNUC_UNUSED const void *context, const struct row *row, struct area area)
{
	if (((const struct contrast_node *)row->item)->cut)
		area_write(&area, ROLE_FAINT, _(" (g goes deeper)"));
}

static void build(struct ui *ui, struct sheet *sheet)
{
	static const struct sheet_ops ops = { node_number, paint_only, mark_cut };

	sheet_begin(sheet, &ops);
	add_fields(sheet, fields);
	refresh(ui);
	if (ui->calls.contrast)
		add_nodes(sheet, ui->calls.contrast);
	sheet_arrange(sheet);
}

static void draw(struct ui *ui, struct area area)
{
	struct sheet *sheet = ui_sheet(ui, VIEW_CONTRAST);
	const struct contrast *contrast = ui->calls.contrast;
	g_autofree char *title = NULL;
	struct area footer;

	if (!contrast) {
		view_heading(&area, _("Slow calls against fast ones"), NULL);
		view_hint(area, _("This needs the trees of a slow call and of a fast one. They are "
				  "kept from now on, as calls end."));
		return;
	}
	title = g_strdup_printf(_("%u slow calls, from %s up, against %u fast ones"),
				(unsigned int)contrast->calls[PACE_SLOW],
				text_time(contrast->boundary).text,
				(unsigned int)contrast->calls[PACE_FAST]);
	view_heading(&area, title, _("figures are per call"));
	footer = area_bottom(&area, area.height > 8);
	sheet_draw(sheet, area, true);
	sheet_draw_dropped(sheet, footer);
}

void contrast_toggle(struct ui *ui)
{
	if (ui->view == VIEW_CONTRAST)
		calls_return(ui);
	else if (calls_have_trees(ui) || calls_request_trees(ui))
		ui_show(ui, VIEW_CONTRAST);
}

static void back(struct ui *ui)
{
	const GArray *descents = ui->profile.descents;

	if (descents->len &&
	    g_array_index(descents, struct descent, descents->len - 1).from == VIEW_CONTRAST)
		ui_ascend(ui);
	else
		calls_return(ui);
}

const struct view contrast_view = { UI_CALLS, TAG_EXTRA, build, draw, back };
