/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One page that needs nothing else. Its policy forbids it to load anything. */
#include <inttypes.h>

#include "export/quote.h"
#include "export/writers.h"
#include "model/columns.h"

static const char head[] =
	"<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
	"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
	"style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
	"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	"<title>fntop</title>\n<style>\n"
	":root { color-scheme: light dark; font: 14px/1.5 system-ui, sans-serif }\n"
	"body { max-width: 90em; margin: 2em auto; padding: 0 1em }\n"
	"h2 { margin: 1.5em 0 0; overflow-wrap: anywhere }\n"
	"p { margin: .3em 0; overflow-wrap: anywhere }\n"
	"table { border-collapse: collapse; margin: .8em 0; font-variant-numeric: tabular-nums }\n"
	"td, th { padding: 0 .7em; text-align: right; white-space: nowrap }\n"
	"th { border-bottom: 1px solid gray }\n"
	"tr:hover td { background: #8882 }\n"
	".name { text-align: left; white-space: normal }\n"
	".bar { width: 40em }\n"
	".bar div { height: 1em; min-width: 2px; background: #3b82c4 }\n"
	"#flame { position: relative; overflow: hidden; margin: .8em 0 }\n"
	"#flame div { position: absolute; height: 17px; overflow: hidden; white-space: nowrap;\n"
	" font: 12px/17px monospace; text-indent: 2px; color: #000; cursor: pointer;\n"
	" box-shadow: inset -1px 0 #0004 }\n"
	"#flame div:hover { filter: brightness(1.1) }\n"
	"</style>\n</head>\n<body>\n<h1>fntop</h1>\n";

static void write_element(GString *out, const char *open, const char *text, const char *close)
{
	quote_html(g_string_append(out, open), text);
	g_string_append(out, close);
}

static void write_fact(GString *out, const char *label, const char *text)
{
	if (!text || !*text)
		return;
	g_string_append_printf(out, "<p><b>%s:</b> ", label);
	write_element(out, "", text, "</p>\n");
}

static void write_facts(GString *out, const struct snapshot *snapshot)
{
	g_autoptr(GDateTime) started =
		g_date_time_new_from_unix_utc(snapshot->started / G_USEC_PER_SEC);
	g_autofree char *date =
		started && snapshot->started ? g_date_time_format_iso8601(started) : NULL;
	g_autofree char *command =
		snapshot->spec->command ? g_strjoinv(" ", snapshot->spec->command) : NULL;

	write_fact(out, "Host", snapshot->host);
	write_fact(out, "Kernel", snapshot->kernel);
	write_fact(out, "Command", command);
	write_fact(out, "Started", date);
	write_fact(out, "Lasted", snapshot->elapsed ? text_time(snapshot->elapsed).text : NULL);
}

static void write_health(GString *out, const struct health *health)
{
	g_string_append_printf(
		out, "<p>%" PRIu64 " lost, %" PRIu64 " unmatched, %" PRIu64 " in flight</p>\n",
		health->lost, health->unmatched, health->in_flight);
	write_fact(out, "Engine", health->engine);
	for (GStrv note = health->notes; note && *note; note++)
		write_fact(out, "Note", *note);
}

static void write_time(GString *out, uint64_t ns)
{
	g_string_append_printf(out, "<td>%s</td>", text_time(ns).text);
}

static void write_summary(GString *out, const char *label, const struct histogram *histogram)
{
	write_element(out, "<tr><td class=\"name\">", label, "</td>");
	g_string_append_printf(out, "<td>%" PRIu64 "</td>", histogram->count);
	write_time(out, histogram->sum);
	write_time(out, histogram_mean(histogram));
	write_time(out, histogram_percentile(histogram, 50));
	write_time(out, histogram_percentile(histogram, 99));
	write_time(out, histogram->max);
	g_string_append(out, "</tr>\n");
}

static void write_bars(GString *out, const struct histogram *histogram, const struct spec *spec)
{
	struct layout layout =
		spec->bucket_range ? spec_layout(spec) : (struct layout){ .unit = 125 };
	g_autoptr(GArray) bars = histogram_bars(histogram, &layout);
	uint64_t tallest = 0, seen = 0;

	for (unsigned int i = 0; i < bars->len; i++)
		tallest = MAX(tallest, g_array_index(bars, struct bar, i).count);
	g_string_append(out, "<table class=\"histogram\">\n"
			     "<tr><th>From</th><th>Below</th><th>Calls</th><th></th></tr>\n");
	for (unsigned int i = 0; i < bars->len && seen < histogram->count; i++) {
		const struct bar *bar = &g_array_index(bars, struct bar, i);

		seen += bar->count;
		if (!seen)
			continue;
		write_time(g_string_append(out, "<tr>"), bar->low);
		g_string_append_printf(out, "<td>%s</td><td>%" PRIu64 "</td><td class=\"bar\">",
				       bar->high == UINT64_MAX ? "" : text_time(bar->high).text,
				       bar->count);
		if (bar->count)
			g_string_append_printf(out, "<div style=\"width:%d%%\"></div>",
					       (int)(100.0 * bar->count / tallest));
		g_string_append(out, "</td></tr>\n");
	}
	g_string_append(out, "</table>\n");
}

static void write_watch(GString *out, const struct watch *watch, const struct spec *spec)
{
	write_element(out, "<h2>", watch->name, "</h2>\n");
	write_health(out, &watch->health);
	write_element(out, "<table>\n<tr><th class=\"name\">", watch->by ? watch->by : "",
		      "</th><th>Calls</th><th>Total</th><th>Avg</th><th>p50</th><th>p99</th>"
		      "<th>Max</th></tr>\n");
	write_summary(out, "all", &watch->total);
	for (unsigned int i = 0; i < watch->parts->len; i++) {
		const struct part *part = watch->parts->pdata[i];

		write_summary(out, part->label, &part->histogram);
	}
	g_string_append(out, "</table>\n");
	if (watch->total.count)
		write_bars(out, &watch->total, spec);
	for (enum wait_state state = 0; watch->has_waits && state < WAIT_STATES; state++)
		write_fact(out, wait_state_name(state), text_time(watch->waits[state]).text);
}

static void write_profile(GString *out, const struct graph *graph)
{
	g_autoptr(GPtrArray) functions = columns_sort(graph, column_find(NULL, NULL));

	g_string_append(out, "<h2>Profile</h2>\n");
	write_health(out, &graph->health);
	html_flame_write(out, graph);
	g_string_append(out, "<table id=\"profile\">\n<tr><th>Total</th><th>Self</th><th>Avg</th>"
			     "<th>Max</th><th>Calls</th><th class=\"name\">Function</th></tr>\n");
	for (unsigned int i = 0; i < functions->len; i++) {
		const struct graph_function *function = functions->pdata[i];
		const struct tally *tally = &function->tally;

		write_time(g_string_append(out, "<tr>"), tally->total);
		write_time(out, tally->self);
		write_time(out, tally->sum / tally->count);
		write_time(out, tally->max);
		g_string_append_printf(out, "<td>%" PRIu64 "</td>", tally->count);
		write_element(out, "<td class=\"name\">", function->name, "</td></tr>\n");
	}
	g_string_append(out, "</table>\n");
}

bool html_write(GString *out, const struct snapshot *snapshot, GError **error G_GNUC_UNUSED)
{
	write_facts(g_string_append(out, head), snapshot);
	for (unsigned int i = 0; i < snapshot->watches->len; i++)
		write_watch(out, snapshot->watches->pdata[i], snapshot->spec);
	if (snapshot->graph)
		write_profile(out, snapshot->graph);
	g_string_append(out, "</body>\n</html>\n");
	return true;
}
