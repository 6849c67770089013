/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "export/latency_text.h"

#include <inttypes.h>

#define BAR "##############################################"
#define BAR_WIDTH ((int)sizeof(BAR) - 1)
#define DOUBLINGS 20
#define BLOCKAGES_SHOWN 5

static const char *const units[] = { "ns", "us", "ms", "s" };

static void append_fixed(GString *out, const char *format, double value)
{
	char digits[G_ASCII_DTOSTR_BUF_SIZE];

	g_string_append(out, g_ascii_formatd(digits, sizeof(digits), format, value));
}

/* In perf's doubling rows the next unit stands for 1024 of the last. */
static void append_doubling_label(GString *out, const struct bar *bar, unsigned int unit,
				  uint64_t base)
{
	uint64_t low = bar->low / base, high = bar->high / base;

	for (; low >= 1024; low >>= 10, high >>= 10)
		unit++;
	if (bar->high == UINT64_MAX)
		g_string_append_printf(out, "  %4" PRIu64 " - %-4s %-2s", low, "...", units[unit]);
	else
		g_string_append_printf(out, "  %4" PRIu64 " - %4" PRIu64 " %s", low, high,
				       units[unit]);
}

/* As many decimals as the edge needs, but no fewer than `least`. */
static void append_edge(GString *out, uint64_t ns, uint64_t divisor, unsigned int least)
{
	unsigned int decimals = 0;
	char format[16];

	for (uint64_t step = divisor; ns % step; step /= 10)
		decimals++;
	g_snprintf(format, sizeof(format), "%%4.%uf", MAX(decimals, least));
	append_fixed(out, format, (double)ns / (double)divisor);
}

static void append_linear_label(GString *out, const struct bar *bar, unsigned int unit,
				uint64_t base)
{
	unsigned int least = 0;

	if (bar->low >= 1000 * base) {
		base *= 1000;
		unit++;
		least = 2;
	}
	g_string_append(out, "  ");
	append_edge(out, bar->low, base, least);
	g_string_append(out, " - ");
	if (bar->high == UINT64_MAX)
		g_string_append(out, least ? "... " : " ...");
	else
		append_edge(out, bar->high, base, least);
	g_string_append_printf(out, " %s", units[unit]);
}

static void append_statistic(GString *out, const char *name, uint64_t value)
{
	g_string_append_printf(out, "%12s: %20" PRIu64 "\n", name, value);
}

static void append_histogram(GString *out, const struct histogram *histogram,
			     const struct spec *spec)
{
	struct layout layout = spec_layout(spec);
	bool perf_doubling = !layout.range && !layout.min && !layout.max;
	g_autoptr(GArray) bars = NULL;

	if (perf_doubling)
		layout.max = layout.unit << DOUBLINGS;
	bars = histogram_bars(histogram, &layout);
	g_string_append_printf(out, "# %14s | %10s | %-*s |\n", "  DURATION    ", "COUNT",
			       BAR_WIDTH, "GRAPH");
	for (unsigned int i = 0; i < bars->len; i++) {
		const struct bar *bar = &g_array_index(bars, struct bar, i);
		int length = (unsigned __int128)bar->count * BAR_WIDTH / histogram->count;

		if (!bar->count && spec->hide_empty)
			continue;
		(perf_doubling ? append_doubling_label : append_linear_label)(out, bar, !spec->nsec,
									      layout.unit);
		g_string_append_printf(out, " | %10" PRIu64 " | %-*.*s |\n", bar->count, BAR_WIDTH,
				       length, BAR);
	}
	g_string_append_printf(out, "\n# statistics  (in %s)\n", spec->nsec ? "nsec" : "usec");
	append_statistic(out, "total time", histogram->sum / layout.unit);
	append_statistic(out, "avg time", histogram_mean(histogram) / layout.unit);
	append_statistic(out, "max time", histogram->max / layout.unit);
	append_statistic(out, "min time", histogram->min / layout.unit);
	append_statistic(out, "count", histogram->count);
}

static void append_line(GString *out, const char *indent, const char *text)
{
	g_string_append(out, indent);
	text_append_printable(out, text);
	g_string_append_c(out, '\n');
}

static void append_stack(GString *out, GStrv stack)
{
	for (; stack && *stack; stack++)
		append_line(out, "        ", *stack);
}

static void append_parts(GString *out, const struct watch *sum, const struct spec *spec)
{
	g_string_append_printf(out, "\n# %10s %9s %9s %9s %9s", "Count", "Total", "p50", "p99",
			       "Max");
	append_line(out, "   ", sum->by);
	for (unsigned int i = 0; i < sum->parts->len; i++) {
		const struct part *part = sum->parts->pdata[i];
		const struct histogram *histogram = &part->histogram;

		g_string_append_printf(out, "  %10" PRIu64 " %9s %9s %9s %9s", histogram->count,
				       text_time(histogram->sum).text,
				       text_time(histogram_percentile(histogram, 50)).text,
				       text_time(histogram_percentile(histogram, 99)).text,
				       text_time(histogram->max).text);
		append_line(out, "   ", part->label);
	}
	/* A preset's own breakdown is a table only; one that was asked for has histograms too. */
	for (unsigned int i = 0; spec->by && i < sum->parts->len; i++) {
		const struct part *part = sum->parts->pdata[i];

		if (!part->histogram.count)
			continue;
		append_line(out, "\n# ", part->label);
		append_histogram(out, &part->histogram, spec);
	}
}

static void append_waits(GString *out, const struct watch *sum)
{
	g_string_append(out, "\n# where the time went  (in usec)\n");
	for (enum wait_state state = 0; state < WAIT_STATES; state++) {
		g_string_append_printf(out, "%19s: %13" PRIu64 " ", wait_state_name(state),
				       sum->waits[state] / NS_PER_US);
		append_fixed(out, "%6.1f", 100.0 * sum->waits[state] / MAX(sum->total.sum, 1));
		g_string_append(out, "%\n");
	}
	for (unsigned int i = 0; i < MIN(sum->blockages->len, BLOCKAGES_SHOWN); i++) {
		const struct blockage *blockage = sum->blockages->pdata[i];

		g_string_append_printf(out, "\n# %s for %s, count %" PRIu64 ", at\n",
				       wait_state_name(blockage->state),
				       text_time(blockage->time).text, blockage->count);
		append_stack(out, blockage->stack);
	}
}

static void append_calls(GString *out, const struct watch *sum)
{
	g_string_append(out, "\n# kept calls, slowest first\n");
	for (unsigned int i = 0; i < sum->calls->len; i++) {
		const struct call *call = sum->calls->pdata[i];
		g_autoptr(GString) line = g_string_new(NULL);

		g_string_printf(line, "%8s  at ", text_time(call->duration).text);
		append_fixed(line, "%.6f", (double)call->time / NS_PER_S);
		g_string_append_printf(line, "  %s-%d [%03u]  %s(%s)", call->task ?: "<...>",
				       call->tid, call->cpu, call->function ?: "",
				       call->arguments ?: "");
		if (call->result)
			g_string_append_printf(line, " = %s", call->result);
		append_line(out, "", line->str);
		append_stack(out, call->stack);
	}
}

static void append_watch(GString *out, const struct watch *watch, const struct spec *spec)
{
	if (!watch->total.count) {
		g_string_append(out, "No data found\n");
		return;
	}
	append_histogram(out, &watch->total, spec);
	if (watch->by)
		append_parts(out, watch, spec);
	if (watch->has_waits)
		append_waits(out, watch);
	if (watch->calls->len)
		append_calls(out, watch);
}

/* Whether the watches can be added up: no call is in two, and all are broken down alike. */
static bool can_merge(const struct snapshot *snapshot)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

	for (unsigned int i = 0; i < snapshot->watches->len; i++) {
		const struct watch *watch = snapshot->watches->pdata[i];
		const struct watch *first = snapshot->watches->pdata[0];

		if (g_strcmp0(watch->by, first->by) != 0 || watch->has_waits != first->has_waits ||
		    (i && (watch->is_pair || first->is_pair)))
			return false;
		for (char **member = watch->members; member && *member; member++)
			if (g_hash_table_contains(seen, *member))
				return false;
		for (char **member = watch->members; member && *member; member++)
			g_hash_table_add(seen, *member);
	}
	return true;
}

void latency_text_write(GString *out, const struct snapshot *snapshot, const struct spec *spec)
{
	g_autoptr(watch_t) sum = watch_new("");
	bool merge = can_merge(snapshot);

	for (unsigned int i = 0; i < snapshot->watches->len; i++) {
		const struct watch *watch = snapshot->watches->pdata[i];

		if (merge) {
			watch_merge(sum, watch);
			continue;
		}
		append_line(out, i ? "\n# " : "# ", watch->name);
		append_watch(out, watch, spec);
	}
	if (merge)
		append_watch(out, sum, spec);
}
