/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The list of watches, and the frame of the pane that shows the selected one. */
#include "model/pattern.h"
#include "ui/views/views.h"
#include "ui/widgets/meter.h"

#include <math.h>

enum { TAG_RATE = TAG_OWN, TAG_HISTORY };

static const struct field fields[] = {
	NAME_FIELD(N_("Watch"), 22),
	{ N_("Calls/s"), TAG_RATE, UNIT_RATE, 2 },
	{ N_("Calls"), TAG_CALLS, UNIT_COUNT, 0 },
	{ N_("Min"), TAG_MIN, UNIT_TIME, 8 },
	{ N_("Mean"), TAG_MEAN, UNIT_TIME, 7 },
	{ "p50", TAG_P50, UNIT_TIME, 1 },
	{ "p90", TAG_P90, UNIT_TIME, 5 },
	{ "p99", TAG_P99, UNIT_TIME, 1 },
	{ "p99.9", TAG_P999, UNIT_TIME, 6 },
	{ N_("Max"), TAG_MAX, UNIT_TIME, 3 },
	{ N_("Total"), TAG_TOTAL, UNIT_TIME, 9 },
	{ N_("p99 history"), TAG_HISTORY, UNIT_PAINTED, 4, .width = 12, .stretch = 48 },
};

static const struct {
	enum view_id view;
	void (*draw)(struct ui *ui, struct area area);
} panes[] = {
	{ VIEW_HISTOGRAM, histogram_draw },
	{ VIEW_HEAT, heat_draw },
	{ VIEW_PARTS, parts_draw },
	{ VIEW_WAITS, waits_draw },
};

void latency_init(struct latency *latency, const struct spec *spec)
{
	latency->pane = spec->by ? VIEW_PARTS : spec->off_cpu ? VIEW_WAITS : VIEW_HISTOGRAM;
	latency->zooms = g_array_new(FALSE, FALSE, sizeof(struct layout));
	latency->narrowings = g_ptr_array_new_with_free_func(g_free);
}

void latency_clear(struct latency *latency)
{
	g_clear_pointer(&latency->bars, g_array_unref);
	g_array_unref(latency->zooms);
	g_ptr_array_unref(latency->narrowings);
}

const struct histogram *latency_histogram(const struct ui *ui, const struct watch *watch)
{
	return ui->preferences.choice[PREFER_RECENT] ? &watch->recent : &watch->total;
}

double latency_number(const struct histogram *histogram, int tag)
{
	static const double percents[] = {
		[TAG_P50] = 50, [TAG_P90] = 90, [TAG_P99] = 99, [TAG_P999] = 99.9
	};

	if (tag == TAG_CALLS)
		return histogram->count;
	if (!histogram->count)
		return NAN;
	switch (tag) {
	case TAG_TOTAL:
		return histogram->sum;
	case TAG_MEAN:
		return histogram_mean(histogram);
	case TAG_MIN:
		return histogram->min;
	case TAG_MAX:
		return histogram->max;
	default:
		return histogram_percentile(histogram, percents[tag]);
	}
}

static double watch_number(const void *context, const struct row *row, int tag)
{
	const struct ui *ui = context;
	const struct watch *watch = row->item;
	const struct moment *moment;

	if (!watch)
		return NAN;
	if (tag != TAG_RATE)
		return latency_number(latency_histogram(ui, watch), tag);
	if (!ui->snapshot->live || !watch->history->len)
		return watch->elapsed ? ratio(watch->total.count, watch->elapsed) * NS_PER_S : NAN;
	moment = &g_array_index(watch->history, struct moment, watch->history->len - 1);
	return ratio(moment->count, moment->length) * NS_PER_S;
}

static void paint_history(G_GNUC_UNUSED const void *context, const struct row *row,
			  G_GNUC_UNUSED int tag, struct area area)
{
	const struct watch *watch = row->item;
	unsigned int count = watch ? MIN(watch->history->len, (unsigned int)area.width) : 0;
	const struct moment *moments;
	uint64_t highest = 0;

	if (!count)
		return;
	moments = &g_array_index(watch->history, struct moment, watch->history->len - count);
	for (unsigned int i = 0; i < count; i++)
		highest = MAX(highest, moments[i].p99);
	for (unsigned int i = 0; i < count; i++)
		meter_spark(&area, moments[i].count ? ratio(moments[i].p99 + 1, highest + 1) : 0);
	area_put(&area, ROLE_BAR, ' ', area.width);
}

/* A watch has its row from the moment that it is asked for. */
static void add_awaited(struct ui *ui, struct sheet *sheet)
{
	g_autoptr(GHashTable) present = g_hash_table_new(g_str_hash, g_str_equal);
	const GStrv lists[] = { ui->spec->functions, ui->spec->pairs };

	for (uint32_t i = 0; i < sheet->rows->len; i++)
		g_hash_table_add(present, (char *)sheet_row(sheet, i)->name);
	for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
		for (GStrv name = lists[i]; name && *name; name++)
			if (!g_hash_table_contains(present, *name))
				sheet_add(sheet, row_id(0, *name), ui_keep(ui, sheet, *name), NULL);
}

static void build(struct ui *ui, struct sheet *sheet)
{
	static const struct sheet_ops ops = { watch_number, paint_history };

	sheet_begin(sheet, &ops);
	add_fields(sheet, fields);
	for (unsigned int i = 0; i < ui->snapshot->watches->len; i++) {
		const struct watch *watch = ui->snapshot->watches->pdata[i];

		sheet_add(sheet, row_id(0, watch->name), watch->name, watch);
	}
	if (!ui_reads_files(ui) || ui->pending.length)
		add_awaited(ui, sheet);
	sheet_arrange(sheet);
}

const char *latency_name(struct ui *ui)
{
	const struct row *row = sheet_current(ui_sheet(ui, VIEW_WATCHES));

	return row ? row->name : NULL;
}

const struct watch *latency_watch(struct ui *ui)
{
	const struct row *row = sheet_current(ui_sheet(ui, VIEW_WATCHES));

	return row ? row->item : NULL;
}

static bool has_pane(struct ui *ui, enum view_id pane)
{
	const struct watch *watch = latency_watch(ui);
	bool focused = latency_name(ui) && spec_focuses(ui->spec, latency_name(ui));

	if (pane == VIEW_PARTS)
		return (watch && watch->by) || (focused && ui->spec->by);
	if (pane == VIEW_WAITS)
		return (watch && watch->has_waits) || (focused && ui->spec->off_cpu);
	return true;
}

static enum view_id current_pane(struct ui *ui)
{
	return has_pane(ui, ui->latency.pane) ? ui->latency.pane : VIEW_HISTOGRAM;
}

static size_t pane_index(enum view_id pane)
{
	size_t i = 0;

	while (panes[i].view != pane)
		i++;
	return i;
}

void latency_settle(struct ui *ui)
{
	const struct sheet *list;

	if (views[ui->view]->draw != latency_draw)
		return;
	list = ui_sheet(ui, VIEW_WATCHES);
	if (!sheet_current(list))
		ui->view = VIEW_WATCHES;
	else if (ui->view != VIEW_WATCHES || (list->rows->len == 1 && !list->filter))
		ui->view = current_pane(ui);
	ui->last[UI_LATENCY] = ui->view;
}

void latency_show(struct ui *ui, enum view_id pane)
{
	ui->latency.pane = pane;
	ui_show(ui, pane);
}

void latency_select(struct ui *ui, const char *name)
{
	g_clear_pointer(&ui->sheets[VIEW_WATCHES].filter, g_free);
	ui_show(ui, VIEW_WATCHES);
	sheet_select(ui_sheet(ui, VIEW_WATCHES), row_id(0, name));
}

static char *describe_watch(const struct ui *ui, const struct watch *watch)
{
	const struct spec *spec = ui->snapshot->spec;
	unsigned int members = list_length(watch->members);
	GString *text = g_string_new(watch->name);

	if (members == 1 && !watch->is_pair && !pattern_is_user(watch->name))
		g_string_assign(text, watch->members[0]);
	else if (members > 1 && !watch->is_pair)
		g_string_append_printf(text, _(" (%u functions)"), members);
	if (!spec_focuses(spec, watch->name))
		return g_string_free(text, FALSE);
	for (GStrv where = spec->where; where && *where; where++)
		g_string_append_printf(text, where == spec->where ? _(" where %s") : _(" and %s"),
				       *where);
	return g_string_free(text, FALSE);
}

static char *describe_pane(struct ui *ui, const struct watch *watch, enum view_id pane)
{
	bool recent = ui->preferences.choice[PREFER_RECENT];
	uint64_t ended = watch->total.count, halves = watch->health.unmatched;
	g_autofree char *matched =
		watch->is_pair && ended + halves ?
			g_strdup_printf(_("%.1f%% matched, "),
					floor(ratio(ended, ended + halves) * 1000) / 10) :
			g_strdup("");

	if (pane == VIEW_HEAT)
		return g_strconcat(matched, _("calls over time"), NULL);
	if (pane == VIEW_PARTS)
		return g_strconcat(matched, _("breakdown"), NULL);
	if (pane == VIEW_WAITS)
		return g_strconcat(matched, _("where the time went"), NULL);
	return g_strconcat(matched, ui->latency.zooms->len ? _("zoomed, ") : "",
			   recent ? _("last interval") : _("since the start"), NULL);
}

static void explain_silence(const struct ui *ui, const struct watch *watch, struct area area)
{
	g_autofree char *target = spec_describe_target(ui->snapshot->spec);
	g_autofree char *text = g_strdup_printf(
		watch->is_pair ?
			_("No pair has ended yet (%s).\n\n"
			  "If the count of unmatched halves rises, the two events run in different "
			  "threads: match them by a field, as in begin.FIELD,end.FIELD.") :
			_("No call has ended yet (%s).\n\n"
			  "If you expected some: the compiler may have inlined the function into its "
			  "callers, or they may call a clone of it, or the calls may come from tasks "
			  "outside the target. i lists what is hooked, o changes the target, and "
			  "Ctrl-R in the picker finds functions that are busy."),
		target);

	view_hint(area, text);
}

/* Whether the figures are still of a breakdown, filter or target that has been given up. */
static bool is_outdated(const struct ui *ui, const struct watch *watch, enum view_id pane)
{
	if ((pane == VIEW_PARTS && !watch->by) || (pane == VIEW_WAITS && !watch->has_waits))
		return true;
	return !ui_reads_files(ui) && !ui->paused && ui->snapshot->live &&
	       specs_differ(ui->spec, ui->snapshot->spec, RESTARTS_WATCHES | RESTARTS_FOCUS);
}

static void draw_pane(struct ui *ui, const struct watch *watch, struct area area)
{
	enum view_id pane = current_pane(ui);
	g_autofree char *title = describe_watch(ui, watch), *remark = NULL;
	struct area heading;

	/* This also drops a zoom that belongs to another watch. */
	ui_sheet(ui, VIEW_HISTOGRAM);
	remark = describe_pane(ui, watch, pane);
	heading = view_heading(&area, title, remark);
	if (ui->snapshot->graph && !ui_reads_files(ui))
		area_write(&heading, ROLE_WARNING, _("a graph lengthens calls"));
	if (watch->total.count)
		panes[pane_index(pane)].draw(ui, area);
	else
		explain_silence(ui, watch, area);
}

void latency_draw(struct ui *ui, struct area area)
{
	struct sheet *list = ui_sheet(ui, VIEW_WATCHES);
	const struct watch *watch = latency_watch(ui);
	int rows = CLAMP((int)list->order->len, 1, MAX(1, area.height / 3));

	if (!list->rows->len) {
		view_hint(area,
			  _("Nothing is watched.\n\nPress a to pick a kernel function, a system "
			    "call or a pair of events, and see how long it takes."));
		return;
	}
	sheet_draw(list, area_top(&area, 1 + rows), ui->view == VIEW_WATCHES);
	if (area.height > 6) {
		struct area line = area_top(&area, 1);

		area_left(&line, 2);
		if (watch && watch->total.count)
			sheet_draw_dropped(list, line);
	}
	area_top(&area, area.height > 12);
	if (watch && !is_outdated(ui, watch, current_pane(ui)))
		draw_pane(ui, watch, area);
	else if (latency_name(ui))
		view_hint(area,
			  ui->paused ? _("The display is paused. Z resumes.") : _("Attaching..."));
}

void latency_click(struct ui *ui, int x, int y)
{
	enum view_id other;

	if (views[ui->view]->draw != latency_draw)
		return;
	other = ui->view == VIEW_WATCHES ? current_pane(ui) : VIEW_WATCHES;
	if (sheet_click(ui_sheet(ui, other), x, y))
		ui_show(ui, other);
}

void latency_enter(struct ui *ui)
{
	if (ui_sheet(ui, VIEW_WATCHES)->rows->len)
		ui_show(ui, current_pane(ui));
	else
		picker_open(ui);
}

void latency_leave(struct ui *ui)
{
	ui_show(ui, VIEW_WATCHES);
}

void latency_back(struct ui *ui)
{
	if (current_pane(ui) == VIEW_HISTOGRAM && ui->latency.zooms->len)
		histogram_zoom_out(ui);
	else if (parts_widen(ui))
		return;
	else if (current_pane(ui) != VIEW_HISTOGRAM)
		ui->latency.pane = VIEW_HISTOGRAM;
	else
		latency_leave(ui);
}

void latency_next_pane(struct ui *ui)
{
	size_t index = pane_index(current_pane(ui));

	do
		index = (index + 1) % G_N_ELEMENTS(panes);
	while (!has_pane(ui, panes[index].view));
	ui->latency.pane = panes[index].view;
}

void latency_profile(struct ui *ui)
{
	g_autoptr(spec_t) spec = spec_copy(ui->spec);

	if (latency_name(ui) && ui_set_root(ui, spec, latency_name(ui)))
		ui_descend(ui, spec, VIEW_PROFILE);
}

void latency_remove(struct ui *ui)
{
	g_autoptr(spec_t) spec = spec_copy(ui->spec);
	const char *name = latency_name(ui);

	if (!name)
		return;
	if (!list_has(spec->functions, name) && !list_has(spec->pairs, name)) {
		/* In a live run it has been removed already, and shows on only while paused. */
		if (ui_reads_files(ui))
			ui_complain(ui, _("this row is part of the file; \\ filters the rows"));
		return;
	}
	list_remove(&spec->functions, name);
	list_remove(&spec->pairs, name);
	if (!g_strcmp0(spec->focus, name))
		ui_focus(ui, spec, NULL);
	ui_request(ui, spec);
}

const struct view watches_view = { UI_LATENCY, SORT_NONE, build, latency_draw, latency_back };
