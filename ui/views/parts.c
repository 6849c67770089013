/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The breakdown of the selected watch, and the menu that chooses its key. */
#include "ui/views/views.h"
#include "ui/widgets/meter.h"

#define OPERATORS "=<>!~"

enum { TAG_SHARE = TAG_OWN, TAG_BAR };

static const struct field fields[] = {
	NAME_FIELD(N_("Row"), 22),
	{ N_("Calls"), TAG_CALLS, UNIT_COUNT, 0 },
	{ N_("Mean"), TAG_MEAN, UNIT_TIME, 6 },
	{ "p50", TAG_P50, UNIT_TIME, 1 },
	{ "p90", TAG_P90, UNIT_TIME, 7 },
	{ "p99", TAG_P99, UNIT_TIME, 1 },
	{ N_("Max"), TAG_MAX, UNIT_TIME, 2 },
	{ N_("Total"), TAG_TOTAL, UNIT_TIME, 3 },
	{ N_("Share"), TAG_SHARE, UNIT_SHARE, 4 },
	{ "", TAG_BAR, UNIT_PAINTED, 5, .width = 8, .stretch = 40 },
};

static const struct {
	const char *key, *help;
} known_keys[] = {
	{ "comm", N_("The name of the task") },
	{ "pid", N_("The process") },
	{ "tid", N_("The thread") },
	{ "cgroup", N_("The control group: a service or a container") },
	{ "cpu", N_("The CPU") },
	{ "caller", N_("The function that made the call") },
	{ "retval", N_("The result, or its error") },
	{ "errno", N_("The error, with all successes in one row") },
	{ "syscall", N_("The name of the system call") },
	{ "function", N_("Each function that this watch covers") },
};

static double part_number(const void *context, const struct row *row, int tag)
{
	const struct watch *watch =
		sheet_current(&((const struct ui *)context)->sheets[VIEW_WATCHES])->item;
	const struct part *part = row->item;

	if (tag == TAG_SHARE)
		return ratio(part->histogram.sum, watch->total.sum);
	return latency_number(&part->histogram, tag);
}

static void paint_share(const void *context, const struct row *row, G_GNUC_UNUSED int tag,
			struct area area)
{
	meter_bar(&area, ROLE_BAR, part_number(context, row, TAG_SHARE), area.width);
}

static void build_parts(struct ui *ui, struct sheet *sheet)
{
	static const struct sheet_ops ops = { part_number, paint_share };
	const struct watch *watch = latency_watch(ui);

	sheet_begin(sheet, &ops);
	add_fields(sheet, fields);
	if (watch && watch->by) {
		sheet->fields[0].title = ui_keep(ui, sheet, *watch->by ? watch->by : "?");
		for (unsigned int i = 0; i < watch->parts->len; i++) {
			const struct part *part = watch->parts->pdata[i];

			sheet_add(sheet, row_id(!part->where, part->label), part->label, part);
		}
	}
	sheet_arrange(sheet);
}

void parts_draw(struct ui *ui, struct area area)
{
	struct sheet *sheet = ui_sheet(ui, VIEW_PARTS);
	const struct row *row = sheet_current(sheet);
	int rows = MIN(MAX(1, (int)sheet->order->len) + 1, MAX(area.height / 2, 8));

	sheet_draw(sheet, area_top(&area, rows), ui->view == VIEW_PARTS);
	if (!row || area.height < 4)
		return;
	area_top(&area, 1);
	view_heading(&area, row->name, NULL);
	histogram_sketch(ui, &((const struct part *)row->item)->histogram, area);
}

static void narrow(struct ui *ui, const char *where, bool keep_breakdown)
{
	g_autoptr(spec_t) spec = spec_copy(ui->spec);
	g_autofree char *by = NULL;

	ui_focus(ui, spec, latency_name(ui));
	if (list_has(spec->where, where))
		return;
	by = keep_breakdown ? g_strdup(spec->by) : g_steal_pointer(&spec->by);
	list_add(&spec->where, where);
	if (!ui_request(ui, spec))
		return;
	g_ptr_array_add(ui->latency.narrowings, g_steal_pointer(&by));
	latency_show(ui, spec->by ? VIEW_PARTS : VIEW_HISTOGRAM);
}

void parts_narrow(struct ui *ui)
{
	const struct row *row = sheet_current(ui_sheet(ui, VIEW_PARTS));
	const struct part *part = row ? row->item : NULL;

	if (part && part->where)
		narrow(ui, part->where, false);
	else if (part)
		ui_complain(
			ui,
			_("this row holds all that had no row of its own, so no filter selects it"));
}

bool parts_widen(struct ui *ui)
{
	GPtrArray *narrowings = ui->latency.narrowings;
	g_autoptr(spec_t) spec = spec_copy(ui->spec);
	g_autofree char *last = NULL;

	if (!narrowings->len || !spec->where || !latency_name(ui) ||
	    !spec_focuses(spec, latency_name(ui)))
		return false;
	last = g_strdup(spec->where[list_length(spec->where) - 1]);
	list_remove(&spec->where, last);
	set_text(&spec->by, narrowings->pdata[narrowings->len - 1]);
	g_ptr_array_set_size(narrowings, narrowings->len - 1);
	if (ui_request(ui, spec) && spec->by)
		latency_show(ui, VIEW_PARTS);
	return true;
}

const struct view parts_view = { UI_LATENCY, TAG_TOTAL, build_parts, latency_draw, latency_back };

/* The rows of the menu have their help as their item. */
static void paint_key(G_GNUC_UNUSED const void *context, const struct row *row,
		      G_GNUC_UNUSED int tag, struct area line)
{
	area_printf(&line, ROLE_PLAIN, "%-16s ", row->name);
	area_write(&line, ROLE_FAINT, row->item);
}

static const char *key_help(const struct watch *watch, const char *key)
{
	for (size_t i = 0; i < G_N_ELEMENTS(known_keys); i++)
		if (g_str_equal(key, known_keys[i].key))
			return _(known_keys[i].help);
	return watch->is_pair ? _("A field of the event") : _("An argument");
}

/* Keys that begin with what was typed come before those that only hold it. */
static void add_keys(struct sheet *sheet, const struct watch *watch, const char *typed)
{
	for (int prefix = 1; watch && prefix >= 0; prefix--)
		for (GStrv key = watch->keys; key && *key; key++)
			if (strstr(*key, typed) && g_str_has_prefix(*key, typed) == prefix &&
			    (list_length(watch->members) > 1 || !g_str_equal(*key, "function")))
				sheet_add(sheet, row_id(0, *key), *key, key_help(watch, *key));
}

static void build_keys(struct ui *ui, struct sheet *sheet)
{
	static const struct sheet_ops ops = { .paint = paint_key };
	const char *typed = ui_keep(ui, sheet, ui->query.text->str);

	sheet_begin(sheet, &ops);
	add_keys(sheet, latency_watch(ui), typed);
	if (*typed && !sheet->rows->len)
		sheet_add(sheet, 1, typed,
			  strpbrk(typed, OPERATORS) ? _("Count only these calls") : _("As typed"));
	else if (!*typed && ui->spec->by)
		sheet_add(sheet, 0, _("(none)"), _("Stop the breakdown"));
	sheet_arrange(sheet);
}

static void draw_keys(struct ui *ui, struct area area)
{
	struct area line = area_top(&area, 1);

	area_printf(&line, ROLE_ACCENT, _(" Break %s down by: "), latency_name(ui) ?: "");
	editor_draw(&ui->query, line);
	area_line(&area, ROLE_FAINT, _(" Choose a key, or type a filter such as: cpu == 1"));
	area_top(&area, area.height > 8);
	sheet_draw(ui_sheet(ui, VIEW_BY), area, true);
}

void by_open(struct ui *ui)
{
	if (!latency_name(ui))
		return;
	editor_set(&ui->query, "", false);
	navigate_over(ui, VIEW_BY);
}

void by_choose(struct ui *ui)
{
	const struct row *row = sheet_current(ui_sheet(ui, VIEW_BY));
	g_autoptr(spec_t) spec = spec_copy(ui->spec);

	if (!row || !latency_name(ui))
		return;
	if (strpbrk(row->name, OPERATORS)) {
		narrow(ui, row->name, true);
		return;
	}
	ui_focus(ui, spec, latency_name(ui));
	set_text(&spec->by, row->id ? row->name : NULL);
	sheet_rewind(&ui->sheets[VIEW_PARTS]);
	if (ui_request(ui, spec))
		latency_show(ui, spec->by ? VIEW_PARTS : VIEW_HISTOGRAM);
}

const struct view by_view = { UI_PICKER, SORT_NONE, build_keys, draw_keys, ui_close_view, true };
