/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One table. Its first column tells watches, parts, histogram rows and profile rows apart. */
#include "export/quote.h"
#include "export/writers.h"
#include "model/columns.h"

enum cell { COUNT, TOTAL, SELF, AVG, MIN, MAX, P50, P90, P99, LOW, HIGH, LOST, UNMATCHED, CELLS };

static const char *const titles[CELLS] = {
	"count",  "total_ns", "self_ns", "avg_ns",  "min_ns", "max_ns",	   "p50_ns",
	"p90_ns", "p99_ns",   "low_ns",	 "high_ns", "lost",   "unmatched",
};

struct row {
	const char *kind, *name, *part;
	uint64_t cells[CELLS];
	unsigned int filled;
};

static void fill(struct row *row, enum cell cell, uint64_t value)
{
	row->cells[cell] = value;
	row->filled |= 1U << cell;
}

static void write_row(GString *out, const struct row *row)
{
	g_string_append(out, row->kind);
	quote_csv(g_string_append_c(out, ','), row->name ? row->name : "");
	quote_csv(g_string_append_c(out, ','), row->part ? row->part : "");
	for (unsigned int cell = 0; cell < CELLS; cell++) {
		g_string_append_c(out, ',');
		if (row->filled & 1U << cell)
			quote_number(out, row->cells[cell]);
	}
	g_string_append_c(out, '\n');
}

static void fill_histogram(struct row *row, const struct histogram *histogram)
{
	fill(row, COUNT, histogram->count);
	fill(row, TOTAL, histogram->sum);
	if (!histogram->count)
		return;
	fill(row, AVG, histogram_mean(histogram));
	fill(row, MIN, histogram->min);
	fill(row, MAX, histogram->max);
	fill(row, P50, histogram_percentile(histogram, 50));
	fill(row, P90, histogram_percentile(histogram, 90));
	fill(row, P99, histogram_percentile(histogram, 99));
}

static void fill_health(struct row *row, const struct health *health)
{
	fill(row, LOST, health->lost);
	fill(row, UNMATCHED, health->unmatched);
}

static void write_watch(GString *out, const struct watch *watch, const struct spec *spec)
{
	struct layout layout = spec_layout(spec);
	g_autoptr(GArray) bars = histogram_bars(&watch->total, &layout);
	struct row row = { "watch", watch->name };

	fill_histogram(&row, &watch->total);
	fill_health(&row, &watch->health);
	write_row(out, &row);
	for (unsigned int i = 0; i < watch->parts->len; i++) {
		const struct part *part = watch->parts->pdata[i];

		row = (struct row){ "part", watch->name, part->label };
		fill_histogram(&row, &part->histogram);
		write_row(out, &row);
	}
	for (unsigned int i = 0; i < bars->len; i++) {
		const struct bar *bar = &g_array_index(bars, struct bar, i);

		row = (struct row){ "bucket", watch->name };
		fill(&row, COUNT, bar->count);
		fill(&row, LOW, bar->low);
		if (bar->high != UINT64_MAX)
			fill(&row, HIGH, bar->high);
		if (bar->count || !spec->hide_empty)
			write_row(out, &row);
	}
}

static bool write_graph(GString *out, const struct graph *graph, const char *sort, GError **error)
{
	const struct column *column = column_find(sort, error);
	g_autoptr(GPtrArray) functions = column ? columns_sort(graph, column) : NULL;
	struct row row = { "profile" };

	if (!column)
		return false;
	fill_health(&row, &graph->health);
	write_row(out, &row);
	for (unsigned int i = 0; i < functions->len; i++) {
		const struct graph_function *function = functions->pdata[i];
		const struct tally *tally = &function->tally;

		row = (struct row){ "function", function->name };
		fill(&row, COUNT, tally->count);
		fill(&row, TOTAL, tally->total);
		fill(&row, SELF, tally->self);
		fill(&row, AVG, tally->sum / tally->count);
		fill(&row, MIN, tally->min);
		fill(&row, MAX, tally->max);
		write_row(out, &row);
	}
	return true;
}

bool csv_write(GString *out, const struct snapshot *snapshot, GError **error)
{
	g_string_append(out, "kind,name,part");
	for (unsigned int cell = 0; cell < CELLS; cell++)
		g_string_append(g_string_append_c(out, ','), titles[cell]);
	g_string_append_c(out, '\n');
	for (unsigned int i = 0; i < snapshot->watches->len; i++)
		write_watch(out, snapshot->watches->pdata[i], snapshot->spec);
	return !snapshot->graph || write_graph(out, snapshot->graph, snapshot->spec->sort, error);
}
