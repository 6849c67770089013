/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * OpenMetrics that is also valid in Prometheus's older text format, which the node exporter reads.
 * The two disagree on how a counter is named, so losses are gauges. Anyone may read the file, so
 * whatever could hold an address or an argument stays out of it.
 */
#include "export/quote.h"
#include "export/writers.h"
#include "model/columns.h"

#define SECOND_DECIMALS 9
#define FIRST_EDGE 125 /* ns; doubling it meets the edges of the rows in microseconds */
#define LAST_EDGE (NS_PER_US << 26)

static const struct gauge {
	const char *name, *help;
	size_t offset;
} gauges[] = {
	{ "fntop_lost", "Calls or records that the kernel dropped.",
	  offsetof(struct health, lost) },
	{ "fntop_unmatched", "Halves of calls that have no partner.",
	  offsetof(struct health, unmatched) },
	{ "fntop_in_flight", "Calls that have begun and not ended.",
	  offsetof(struct health, in_flight) },
};

static const char *const public_keys[] = { "function", "comm", "pid", "cgroup", "cpu", NULL };

static bool is_address(const char *name)
{
	return g_str_has_prefix(name, "0x") || g_str_has_prefix(name, "ffff");
}

static void write_family(GString *out, const char *name, const char *type, const char *help)
{
	g_string_append_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void add_label(GString *labels, const char *name, const char *value)
{
	g_string_append_printf(labels, "%s%s=", labels->len ? "," : "", name);
	quote_label(labels, value);
}

static void write_sample(GString *out, const char *name, const char *suffix, const GString *labels,
			 uint64_t value, unsigned int decimals)
{
	g_string_append_printf(out, "%s%s{%s} ", name, suffix, labels->str);
	quote_decimal(out, value, decimals);
	g_string_append_c(out, '\n');
}

static void write_bucket(GString *out, const char *name, GString *labels, uint64_t high,
			 uint64_t count)
{
	size_t length = labels->len;

	g_string_append(labels, ",le=\"");
	if (high == UINT64_MAX)
		g_string_append(labels, "+Inf");
	else
		quote_decimal(labels, high, SECOND_DECIMALS);
	write_sample(out, name, "_bucket", g_string_append_c(labels, '"'), count, 0);
	g_string_truncate(labels, length);
}

/* The edges never depend on the samples, so that a fleet's histograms can be added. */
static void write_histogram(GString *out, const char *name, GString *labels,
			    const struct histogram *histogram, const struct spec *spec)
{
	struct layout layout = spec->bucket_range ?
				       spec_layout(spec) :
				       (struct layout){ 0, FIRST_EDGE, LAST_EDGE, FIRST_EDGE };
	g_autoptr(GArray) bars = histogram_bars(histogram, &layout);
	uint64_t count = 0;

	for (unsigned int i = 0; i < bars->len; i++) {
		const struct bar *bar = &g_array_index(bars, struct bar, i);

		count += bar->count;
		if (bar->high > bar->low)
			write_bucket(out, name, labels, bar->high, count);
	}
	write_sample(out, name, "_sum", labels, histogram->sum, SECOND_DECIMALS);
	write_sample(out, name, "_count", labels, histogram->count, 0);
}

static void write_totals(GString *out, const GPtrArray *watches, const struct spec *spec)
{
	const char *name = "fntop_latency_seconds";
	g_autoptr(GString) labels = g_string_new(NULL);

	if (watches->len)
		write_family(out, name, "histogram", "Duration of a function or an event pair.");
	for (unsigned int i = 0; i < watches->len; i++) {
		const struct watch *watch = watches->pdata[i];

		add_label(g_string_truncate(labels, 0), "watch", watch->name);
		write_histogram(out, name, labels, &watch->total, spec);
	}
}

static void write_parts(GString *out, const GPtrArray *watches, const struct spec *spec)
{
	const char *name = "fntop_part_latency_seconds";
	g_autoptr(GString) labels = g_string_new(NULL);

	for (unsigned int i = 0; i < watches->len; i++) {
		const struct watch *watch = watches->pdata[i];

		if (!watch->by || !g_strv_contains(public_keys, watch->by))
			continue;
		for (unsigned int j = 0; j < watch->parts->len; j++) {
			const struct part *part = watch->parts->pdata[j];

			if (is_address(part->label))
				continue;
			if (!labels->len)
				write_family(out, name, "histogram", "Duration in a breakdown.");
			add_label(g_string_truncate(labels, 0), "watch", watch->name);
			add_label(labels, "key", watch->by);
			add_label(labels, "part", part->label);
			write_histogram(out, name, labels, &part->histogram, spec);
		}
	}
}

static void write_functions(GString *out, const struct graph *graph, bool self)
{
	const char *name = self ? "fntop_function_self_seconds" : "fntop_function_seconds";
	g_autoptr(GPtrArray) functions = columns_sort(graph, column_find("name", NULL));
	g_autoptr(GString) labels = g_string_new(NULL);

	write_family(out, name, "summary",
		     self ? "Time in a function, less that of traced callees." :
			    "Duration of a function in a profile.");
	for (unsigned int i = 0; i < functions->len; i++) {
		const struct graph_function *function = functions->pdata[i];
		const struct tally *tally = &function->tally;

		if (is_address(function->name))
			continue;
		add_label(g_string_truncate(labels, 0), "function", function->name);
		write_sample(out, name, "_sum", labels, self ? tally->self : tally->sum,
			     SECOND_DECIMALS);
		write_sample(out, name, "_count", labels, tally->count, 0);
	}
}

static void write_gauge_sample(GString *out, const struct gauge *gauge, const char *watch,
			       const struct health *health)
{
	g_autoptr(GString) labels = g_string_new(NULL);

	add_label(labels, "watch", watch);
	write_sample(out, gauge->name, "", labels, G_STRUCT_MEMBER(uint64_t, health, gauge->offset),
		     0);
}

bool metrics_write(GString *out, const struct snapshot *snapshot, GError **error G_GNUC_UNUSED)
{
	g_autoptr(GPtrArray) watches = g_ptr_array_new();

	for (unsigned int i = 0; i < snapshot->watches->len; i++)
		if (!is_address(((struct watch *)snapshot->watches->pdata[i])->name))
			g_ptr_array_add(watches, snapshot->watches->pdata[i]);
	write_totals(out, watches, snapshot->spec);
	write_parts(out, watches, snapshot->spec);
	if (snapshot->graph) {
		write_functions(out, snapshot->graph, false);
		write_functions(out, snapshot->graph, true);
	}
	for (const struct gauge *gauge = gauges; gauge < gauges + G_N_ELEMENTS(gauges); gauge++) {
		write_family(out, gauge->name, "gauge", gauge->help);
		for (unsigned int i = 0; i < watches->len; i++) {
			const struct watch *watch = watches->pdata[i];

			write_gauge_sample(out, gauge, watch->name, &watch->health);
		}
		if (snapshot->graph)
			write_gauge_sample(out, gauge, "(profile)", &snapshot->graph->health);
	}
	g_string_append(out, "# EOF\n");
	return true;
}
