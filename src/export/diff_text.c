/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The text of `fntop diff`. */
#include <inttypes.h>

#include "export/export.h"
#include "model/diff.h"

#define BAR_COLUMNS 40

static struct figure time_or_dash(const struct amount *amount, uint64_t ns)
{
	return amount->count ? text_time(ns) : (struct figure){ "-" };
}

static void write_table(GString *out, const GArray *changes, const char *title)
{
	if (!changes->len)
		return;
	g_string_append_printf(out, "%s# %8s %8s %9s %9s  %9s %8s %8s %8s  %10s %10s   %s\n",
			       out->len ? "\n" : "", "Change", "%", "Old total", "New total",
			       "Per call", "%", "Old avg", "New avg", "Old count", "New count",
			       title);
	for (unsigned int i = 0; i < changes->len; i++) {
		const struct change *change = &g_array_index(changes, struct change, i);
		const struct amount *old = &change->old, *new = &change->new;
		bool both = old->count && new->count;

		g_string_append_printf(
			out, "%10s %8s %9s %9s  %9s %8s %8s %8s  %10" PRIu64 " %10" PRIu64 "   ",
			diff_time(change->total).text, diff_percent(old->total, new->total).text,
			time_or_dash(old, old->total).text, time_or_dash(new, new->total).text,
			both ? diff_time(change->mean).text : "-",
			both ? diff_percent(old->mean, new->mean).text : "-",
			time_or_dash(old, old->mean).text, time_or_dash(new, new->mean).text,
			old->count, new->count);
		text_append_printable(out, change->name);
		g_string_append_c(out, '\n');
	}
}

/* A bar is a share of its own side, so that runs of different lengths compare. */
static void write_bar(GString *out, const char *range, const char *side, uint64_t count,
		      uint64_t all, char fill)
{
	int length = count ? MAX(1, (int)((double)BAR_COLUMNS * count / all)) : 0;

	g_string_append_printf(out, "%19s %s %10" PRIu64 " |%s", range, side, count,
			       length ? " " : "");
	while (length--)
		g_string_append_c(out, fill);
	g_string_append_c(out, '\n');
}

static void write_percentile(GString *out, const char *name, const struct histogram *old,
			     const struct histogram *new, double percent)
{
	g_string_append_printf(out, "  %s %s -> %s", name,
			       text_time(histogram_percentile(old, percent)).text,
			       text_time(histogram_percentile(new, percent)).text);
}

static void write_histograms(GString *out, const struct change *change)
{
	/* Both sides regroup their fine buckets, so their rows have the same edges. */
	const struct layout layout = { .max = NS_PER_US << 30, .unit = 125 };
	const struct histogram *old = &change->old_watch->total, *new = &change->new_watch->total;
	g_autoptr(GArray) old_bars = histogram_bars(old, &layout);
	g_autoptr(GArray) new_bars = histogram_bars(new, &layout);
	uint64_t seen = 0;

	text_append_printable(g_string_append(out, "\n# "), change->name);
	write_percentile(out, "p50", old, new, 50);
	write_percentile(out, "p99", old, new, 99);
	g_string_append_c(out, '\n');
	for (unsigned int i = 0; i < old_bars->len && seen < old->count + new->count; i++) {
		const struct bar *before = &g_array_index(old_bars, struct bar, i);
		const struct bar *after = &g_array_index(new_bars, struct bar, i);
		g_autofree char *range = g_strdup_printf(
			"%s - %7s", text_time(before->low).text,
			before->high == UINT64_MAX ? "..." : text_time(before->high).text);

		seen += before->count + after->count;
		if (!seen)
			continue;
		write_bar(out, range, "old", before->count, old->count, '-');
		write_bar(out, "", "new", after->count, new->count, '#');
	}
}

void diff_text_write(GString *out, const struct snapshot *old, const struct snapshot *new)
{
	g_autoptr(GArray) watches = diff_watches(old, new);
	g_autoptr(GArray) functions = diff_functions(old, new);

	if (!watches->len && !functions->len)
		g_string_append(out, "No data found\n");
	write_table(out, watches, "Watch");
	for (unsigned int i = 0; i < watches->len; i++) {
		const struct change *change = &g_array_index(watches, struct change, i);

		if (change->old.count && change->new.count)
			write_histograms(out, change);
	}
	write_table(out, functions, "Function");
}
