/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The histogram of the selected watch. Zooming regroups what is already counted. */
#include "ui/views/views.h"
#include "ui/widgets/meter.h"

#include <math.h>

#define ZOOM_ROWS 16
#define COUNT_WIDTH 9
#define MARKS_WIDTH 10

/* 125 ns doubles to 1 us, so these rows are perf's and also part the calls below a microsecond. */
#define FINEST_ROW 125

static const struct {
	const char *name;
	double percent;
} marks[GAUGE_MARKS] = { { "p50", 50 }, { "p90", 90 }, { "p99", 99 }, { "p99.9", 99.9 } };

struct layout histogram_layout(const struct ui *ui, const struct histogram *histogram)
{
	struct layout layout = spec_layout(ui->spec);

	if (!layout.range && layout.unit == NS_PER_US && histogram->min < NS_PER_US)
		layout.unit = FINEST_ROW;
	return layout;
}

/* The rows from the first that has calls to the last. */
GArray *histogram_rows(const struct ui *ui, const struct histogram *histogram,
		       const struct layout *layout)
{
	GArray *bars = histogram_bars(histogram, layout);
	unsigned int kept = 0, used = 0;

	for (unsigned int i = 0; i < bars->len; i++) {
		struct bar bar = g_array_index(bars, struct bar, i);

		if (bar.count || (kept && !ui->spec->hide_empty))
			g_array_index(bars, struct bar, kept++) = bar;
		if (bar.count)
			used = kept;
	}
	return g_array_set_size(bars, used);
}

/* Where the rows outnumber the lines, each run of empty ones becomes one. */
static void squeeze(GArray *rows, int lines)
{
	struct bar *bars = (struct bar *)rows->data;
	unsigned int kept = 0;

	if ((int)rows->len <= lines)
		return;
	for (unsigned int i = 0; i < rows->len; i++) {
		if (kept && !bars[i].count && !bars[kept - 1].count)
			bars[kept - 1].high = bars[i].high;
		else
			bars[kept++] = bars[i];
	}
	g_array_set_size(rows, kept);
}

void histogram_fit(GArray *rows, int lines)
{
	struct bar *bars = (struct bar *)rows->data;
	unsigned int group, kept = 0;

	squeeze(rows, lines);
	group = (rows->len + MAX(lines, 1) - 1) / MAX(lines, 1);
	for (unsigned int i = 0; i < rows->len; i++) {
		if (i % group == 0) {
			bars[kept++] = bars[i];
		} else {
			bars[kept - 1].high = bars[i].high;
			bars[kept - 1].count += bars[i].count;
		}
	}
	g_array_set_size(rows, kept);
}

/* Linear edges get as many digits as it takes to tell one from the next. */
static struct figure edge_text(uint64_t ns, const struct layout *layout)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	struct figure figure;
	uint64_t unit = 1;
	size_t index = 0;
	int decimals = 0;

	if (!layout->range)
		return text_time(ns);
	while (layout->unit > 1 && index + 1 < G_N_ELEMENTS(units) && layout->max >= unit * 1000) {
		unit *= 1000;
		index++;
	}
	for (uint64_t step = unit; step > 1 && ns % step && step * 100 > layout->range; step /= 10)
		decimals++;
	g_snprintf(figure.text, sizeof(figure), "%.*f%s", decimals, (double)ns / unit,
		   units[index]);
	return figure;
}

char *bar_label(const struct bar *bar, const struct layout *layout)
{
	int width = layout->range ? 8 : 6;

	return g_strdup_printf("%*s - %-*s", width, edge_text(bar->low, layout).text, width,
			       bar->high == UINT64_MAX ? "..." : edge_text(bar->high, layout).text);
}

static bool holds(const struct bar *bar, uint64_t ns)
{
	return ns >= bar->low && ns < bar->high;
}

static struct gauge gauge_of(const struct histogram *histogram, const GArray *bars,
			     bool without_outliers)
{
	struct gauge gauge = { histogram->count, 1 };

	for (unsigned int i = 0; i < bars->len; i++) {
		const struct bar *bar = &g_array_index(bars, struct bar, i);

		if (!without_outliers || (bar->low && bar->high != UINT64_MAX))
			gauge.tallest = MAX(gauge.tallest, bar->count);
	}
	for (size_t i = 0; i < GAUGE_MARKS; i++)
		gauge.marks[i] = histogram_percentile(histogram, marks[i].percent);
	return gauge;
}

static void draw_bar(const struct gauge *gauge, const struct bar *bar, struct area line)
{
	struct area count = area_left(&line, COUNT_WIDTH), share = area_left(&line, 7);
	struct figure figure;
	int width;

	if (g_snprintf(figure.text, sizeof(figure), "%" G_GUINT64_FORMAT, bar->count) >=
	    COUNT_WIDTH)
		figure = text_count(bar->count);
	area_write_right(&count, bar->count ? ROLE_PLAIN : ROLE_FAINT, figure.text);
	if (!bar->count)
		return;
	area_write_right(&share, ROLE_FAINT,
			 unit_format(UNIT_SHARE, ratio(bar->count, gauge->count)).text);
	area_left(&line, 1);
	width = line.width > 2 * MARKS_WIDTH ? line.width - MARKS_WIDTH : line.width;
	meter_bar(&line, ROLE_BAR, ratio(bar->count, gauge->tallest), width);
	area_put(&line, ROLE_BAR, bar->count > gauge->tallest ? '>' : ' ', 1);
	for (size_t i = 0, shown = 0; i < GAUGE_MARKS; i++) {
		bool next = i + 1 < GAUGE_MARKS && holds(bar, gauge->marks[i + 1]);

		if (holds(bar, gauge->marks[i]) && !(shown && next))
			area_printf(&line, ROLE_BAR, "%s%s", shown++ ? "-" : "", marks[i].name);
	}
	area_put(&line, ROLE_BAR, ' ', line.width);
}

void histogram_sketch(const struct ui *ui, const struct histogram *histogram, struct area area)
{
	struct layout layout = histogram_layout(ui, histogram);
	g_autoptr(GArray) bars = histogram_rows(ui, histogram, &layout);
	struct gauge gauge;

	histogram_fit(bars, area.height);
	gauge = gauge_of(histogram, bars, false);
	area_left(&area, 1);
	area_right(&area, 1);
	for (unsigned int i = 0; i < bars->len; i++) {
		const struct bar *bar = &g_array_index(bars, struct bar, i);
		g_autofree char *label = bar_label(bar, &layout);
		struct area line = area_top(&area, 1);

		area_write(&line, ROLE_PLAIN, label);
		draw_bar(&gauge, bar, line);
	}
}

static void paint(const void *context, const struct row *row, G_GNUC_UNUSED int tag,
		  struct area line)
{
	const struct ui *ui = context;

	area_write(&line, ROLE_PLAIN, row->name);
	draw_bar(&ui->latency.gauge, row->item, line);
}

static void add_bars(struct ui *ui, struct sheet *sheet, const struct histogram *histogram)
{
	struct latency *latency = &ui->latency;
	GArray *zooms = latency->zooms;
	struct layout layout = zooms->len ? g_array_index(zooms, struct layout, zooms->len - 1) :
					    histogram_layout(ui, histogram);

	latency->bars = histogram_rows(ui, histogram, &layout);
	squeeze(latency->bars, latency->lines);
	latency->gauge = gauge_of(histogram, latency->bars,
				  zooms->len || ui->preferences.choice[PREFER_OUTLIERS]);
	for (unsigned int i = 0; i < latency->bars->len; i++) {
		const struct bar *bar = &g_array_index(latency->bars, struct bar, i);
		g_autofree char *label = bar_label(bar, &layout);

		sheet_add(sheet, bar->low, ui_keep(ui, sheet, label), bar);
	}
}

/* Until it is moved, the cursor points at the tail, or in a zoom at the fullest row. */
static void rest_cursor(const struct ui *ui, struct sheet *sheet, const struct histogram *histogram)
{
	uint64_t tail = histogram_percentile(histogram, 99);

	for (int i = 0; sheet_at(sheet, i); i++) {
		const struct bar *bar = sheet_at(sheet, i)->item;

		if (ui->latency.zooms->len ? bar->count == ui->latency.gauge.tallest :
					     holds(bar, tail))
			sheet->cursor = i;
	}
	sheet->top = 0;
}

static void build(struct ui *ui, struct sheet *sheet)
{
	static const struct sheet_ops ops = { .paint = paint };
	const struct watch *watch = latency_watch(ui);
	uint64_t id = watch ? row_id(0, watch->name) : 0;

	if (id != ui->latency.zoomed) {
		g_array_set_size(ui->latency.zooms, 0);
		sheet_rewind(sheet);
	}
	ui->latency.zoomed = id;
	sheet_begin(sheet, &ops);
	g_clear_pointer(&ui->latency.bars, g_array_unref);
	if (watch)
		add_bars(ui, sheet, latency_histogram(ui, watch));
	sheet_arrange(sheet);
	sheet->touched &= sheet_find(sheet, sheet->selected) != NULL;
	if (watch && !sheet->touched)
		rest_cursor(ui, sheet, latency_histogram(ui, watch));
}

void histogram_draw(struct ui *ui, struct area area)
{
	struct sheet *sheet;

	if (ui->latency.lines != area.height)
		ui->stale |= IN(HISTOGRAM);
	ui->latency.lines = area.height;
	sheet = ui_sheet(ui, VIEW_HISTOGRAM);
	if (sheet->rows->len)
		sheet_draw(sheet, area, ui->view == VIEW_HISTOGRAM);
	else
		view_hint(area,
			  _("No call ended in the last interval. v shows all since the start."));
}

void histogram_zoom_in(struct ui *ui)
{
	const struct row *row = sheet_current(ui_sheet(ui, VIEW_HISTOGRAM));
	const struct histogram *histogram;
	const struct bar *bar;
	struct layout layout;
	uint64_t step;
	uint32_t last;

	if (!row)
		return;
	bar = row->item;
	histogram = latency_histogram(ui, latency_watch(ui));
	layout = (struct layout){ .min = bar->low, .unit = spec_layout(ui->spec).unit };
	layout.max = bar->high == UINT64_MAX ? MIN(histogram->max, BUCKET_CLAMP) + 1 : bar->high;
	if (layout.max <= layout.min || bucket_of(layout.max - 1) == bucket_of(layout.min)) {
		ui_say(ui,
		       _("This row is one stored bucket. For finer rows, set bucket-range (o)."));
		return;
	}
	/* Each row is a whole number of stored buckets, so that the rows are equally wide. */
	last = bucket_of(layout.max - 1);
	step = bucket_low(last + 1) - bucket_low(last);
	layout.range = ((layout.max - layout.min - 1) / (ZOOM_ROWS * step) + 1) * step;
	g_array_append_val(ui->latency.zooms, layout);
	sheet_rewind(&ui->sheets[VIEW_HISTOGRAM]);
	ui->latency.pane = VIEW_HISTOGRAM;
}

void histogram_zoom_out(struct ui *ui)
{
	GArray *zooms = ui->latency.zooms;

	if (!zooms->len)
		return;
	ui->sheets[VIEW_HISTOGRAM].selected =
		g_array_index(zooms, struct layout, zooms->len - 1).min;
	ui->sheets[VIEW_HISTOGRAM].touched = true;
	g_array_set_size(zooms, zooms->len - 1);
}

void histogram_open_bucket(struct ui *ui)
{
	const struct row *row = sheet_current(ui_sheet(ui, VIEW_HISTOGRAM));

	calls_keep(ui, row ? row->item : &(struct bar){ 0 });
}

const struct view histogram_view = { UI_LATENCY, SORT_NONE, build, latency_draw, latency_back };
