/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The baseline against what has been counted since, for the watches and for the profile. */
#include "model/diff.h"
#include "ui/views/views.h"
#include "ui/widgets/meter.h"

#include <math.h>

enum { TAG_OLD_CALLS, TAG_NEW_CALLS, TAG_OLD, TAG_NEW, TAG_EACH, TAG_PERCENT, TAG_SUM };

static const struct field fields[] = {
	NAME_FIELD(N_("Name"), 17),
	{ N_("Calls were"), TAG_OLD_CALLS, UNIT_COUNT, 4 },
	{ N_("now"), TAG_NEW_CALLS, UNIT_COUNT, 3 },
	{ N_("Mean was"), TAG_OLD, UNIT_TIME, 2 },
	{ N_("now"), TAG_NEW, UNIT_TIME, 1 },
	{ N_("A call"), TAG_EACH, UNIT_TIME_CHANGE, 0 },
	{ N_("Change"), TAG_PERCENT, UNIT_SHARE_CHANGE, 2 },
	{ N_("In all"), TAG_SUM, UNIT_TIME_CHANGE, 0 },
};

static double change_number(G_GNUC_UNUSED const void *context, const struct row *row, int tag)
{
	const struct change *change = row->item;
	bool both = change->old.count && change->new.count;

	switch (tag) {
	case TAG_OLD_CALLS:
		return change->old.count;
	case TAG_NEW_CALLS:
		return change->new.count;
	case TAG_OLD:
		return change->old.count ? (double)change->old.mean : NAN;
	case TAG_NEW:
		return change->new.count ? (double)change->new.mean : NAN;
	case TAG_EACH:
		return both ? (double)change->mean : NAN;
	case TAG_PERCENT:
		return both ? ratio(change->mean, change->old.mean) : NAN;
	default:
		return change->total;
	}
}

void changes_forget(struct ui *ui)
{
	g_clear_pointer(&ui->comparison.watches, g_array_unref);
	g_clear_pointer(&ui->comparison.functions, g_array_unref);
	g_clear_pointer(&ui->comparison.since, snapshot_unref);
	ui->stale |= IN(WATCH_CHANGES) | IN(PROFILE_CHANGES);
}

static void build(struct ui *ui, struct sheet *sheet)
{
	static const struct sheet_ops ops = { change_number };
	struct comparison *comparison = &ui->comparison;
	bool watches = sheet == &ui->sheets[VIEW_WATCH_CHANGES];
	GArray **changes = watches ? &comparison->watches : &comparison->functions;

	sheet_begin(sheet, &ops);
	add_fields(sheet, fields);
	if (!comparison->since)
		comparison->since = diff_since(ui->baseline, ui->snapshot);
	if (!*changes)
		*changes =
			(watches ? diff_watches : diff_functions)(ui->baseline, comparison->since);
	for (unsigned int i = 0; i < (*changes)->len; i++) {
		const struct change *change = &g_array_index(*changes, struct change, i);

		sheet_add(sheet, row_id(0, change->name), change->name, change);
	}
	sheet_arrange(sheet);
}

static uint64_t count_within(const GArray *bars, const struct bar *range)
{
	uint64_t count = 0;

	for (unsigned int i = 0; i < bars->len; i++) {
		const struct bar *bar = &g_array_index(bars, struct bar, i);

		if (bar->low >= range->low && bar->low < range->high)
			count += bar->count;
	}
	return count;
}

static void draw_share(struct area line, const char *label, bool old, double share)
{
	area_printf(&line, ROLE_PLAIN, " %s ", label);
	area_printf(&line, old ? ROLE_FAINT : ROLE_PLAIN, "%-5s%6s ", old ? _("was") : _("now"),
		    unit_format(UNIT_SHARE, share).text);
	if (old)
		area_put(&line, ROLE_FAINT, u'░', ceil(share * (line.width - 1)));
	else
		meter_bar(&line, ROLE_BAR, share, line.width - 1);
}

/* Each row has two bars, in shares of its own side. Rows merge until they fit. */
static void draw_histograms(const struct ui *ui, const struct change *change, struct area area)
{
	const struct histogram none = { 0 };
	const struct histogram *old = change->old_watch ? &change->old_watch->total : &none;
	const struct histogram *new = change->new_watch ? &change->new_watch->total : &none;
	g_autoptr(GArray) rows = NULL, old_rows = NULL;
	auto_histogram both = { 0 };
	struct layout layout;

	histogram_merge(&both, old);
	histogram_merge(&both, new);
	layout = histogram_layout(ui, &both);
	rows = histogram_rows(ui, &both, &layout);
	if (area.height < 2 || !rows->len)
		return;
	/* Both sides must have the same edges, so the old one is cut as the sum was. */
	histogram_subtract(&both, new);
	old_rows = histogram_bars(&both, &layout);
	histogram_fit(rows, area.height / 2);
	for (unsigned int i = 0; i < rows->len; i++) {
		struct bar bar = g_array_index(rows, struct bar, i);
		g_autofree char *label = bar_label(&bar, &layout);
		uint64_t before = count_within(old_rows, &bar);

		draw_share(area_top(&area, 1), label, true, ratio(before, old->count));
		memset(label, ' ', strlen(label));
		draw_share(area_top(&area, 1), label, false, ratio(bar.count - before, new->count));
	}
}

static void draw(struct ui *ui, struct area area)
{
	struct sheet *sheet = ui_sheet(ui, ui->view);
	const struct row *row = sheet_current(sheet);
	g_autofree char *remark =
		g_strdup_printf(_("baseline: the first %s"), text_time(ui->baseline->elapsed).text);
	int rows = CLAMP((int)sheet->order->len, 1, MAX(1, area.height / 4));

	view_heading(&area, _("Change since the mark"), remark);
	if (ui->baseline == ui->snapshot) {
		view_hint(area, _("Nothing has been counted since the mark."));
		return;
	}
	if (ui->view == VIEW_PROFILE_CHANGES) {
		sheet_draw(sheet, area, true);
		return;
	}
	sheet_draw(sheet, area_top(&area, rows + 1), true);
	area_top(&area, 1);
	if (row)
		draw_histograms(ui, row->item, area);
}

void changes_mark(struct ui *ui)
{
	changes_forget(ui);
	g_clear_pointer(&ui->baseline, snapshot_unref);
	ui->baseline = snapshot_ref(ui->snapshot);
	ui_say(ui, _("Marked. d compares what is counted from now on with this baseline."));
}

void changes_toggle(struct ui *ui)
{
	if (ui->view == VIEW_WATCH_CHANGES)
		ui_show(ui, VIEW_WATCHES);
	else if (ui->view == VIEW_PROFILE_CHANGES)
		ui_show(ui, VIEW_PROFILE);
	else if (ui->baseline)
		ui_show(ui,
			ui_screen(ui) == UI_LATENCY ? VIEW_WATCH_CHANGES : VIEW_PROFILE_CHANGES);
	else
		ui_say(ui,
		       _("m marks a baseline first. On the Calls screen, d compares slow with fast."));
}

const struct view watch_changes_view = { UI_LATENCY, TAG_SUM, build, draw, changes_toggle };
const struct view profile_changes_view = { UI_PROFILE, TAG_SUM, build, draw, changes_toggle };
