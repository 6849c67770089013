/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "export/output.h"
#include "export/writers.h"

#define NEEDS_ANY (NEEDS_WATCHES | NEEDS_GRAPH)

const struct format formats[] = {
	{ "snapshot", ".json", N_("everything, to open again with -i"), snapshot_json_write },
	{ "text", ".txt", N_("the text of perf ftrace"), perf_text_write, &trace_text_stream,
	  NEEDS_ANY },
	{ "csv", ".csv", N_("one table of watches, histogram rows and profile rows"), csv_write,
	  NULL, NEEDS_ANY },
	{ "folded", ".folded", N_("folded stacks for flame graphs, in nanoseconds"), folded_write,
	  NULL, NEEDS_GRAPH },
	{ "trace-event", ".trace.json", N_("the trace and the kept calls, for Perfetto"),
	  trace_event_write, &trace_event_stream, NEEDS_ANY },
	{ "html", ".html", N_("one page with histograms and a flame graph"), html_write, NULL,
	  NEEDS_ANY },
	{ "openmetrics", ".prom", N_("histograms and totals for Prometheus"), metrics_write, NULL,
	  NEEDS_ANY, .public = true },
	{},
};

static char *list_formats(void)
{
	GString *list = g_string_new(NULL);

	for (const struct format *format = formats; format->name; format++)
		g_string_append_printf(list, "%s%s (%s)", list->len ? ", " : "", format->name,
				       format->extension);
	return g_string_free(list, FALSE);
}

const struct format *format_choose(const char *name, const char *path, GError **error)
{
	g_autofree char *base = g_path_get_basename(path ? path : "-");
	g_autofree char *lower = g_ascii_strdown(base, -1);
	g_autofree char *known = list_formats();
	const struct format *best = NULL;

	for (const struct format *format = formats; format->name; format++)
		if (name ? g_str_equal(name, format->name) :
			   g_str_has_suffix(lower, format->extension) &&
				    (!best || strlen(format->extension) > strlen(best->extension)))
			best = format;
	if (best)
		return best;
	if (name)
		return fail_null(error, ERROR_USAGE, _("there is no format \"%s\"; there are %s"),
				 name, known);
	if (strchr(base + 1, '.'))
		return fail_null(error, ERROR_USAGE,
				 _("the extension of %s names no format; there are %s"), path,
				 known);
	return formats;
}

bool format_check(const struct format *format, unsigned int has, GError **error)
{
	if (!format->needs || format->needs & has)
		return true;
	if (format->needs == NEEDS_GRAPH)
		return fail(error, ERROR_USAGE, _("the format %s needs a profile or a trace"),
			    format->name);
	return fail(error, ERROR_USAGE,
		    _("nothing is being measured, so there is nothing to export"));
}

unsigned int format_output_flags(const struct format *format, bool replace)
{
	return (replace ? OUTPUT_REPLACE : 0) | (format->public ? OUTPUT_PUBLIC : 0);
}

bool export_write(GString *out, const struct format *format, const struct snapshot *snapshot,
		  GError **error)
{
	unsigned int has =
		(snapshot->watches->len ? NEEDS_WATCHES : 0) | (snapshot->graph ? NEEDS_GRAPH : 0);

	return format_check(format, has, error) && format->write(out, snapshot, error);
}

bool export_save(const struct snapshot *snapshot, const char *path, const char *format,
		 bool replace, GError **error)
{
	const struct format *chosen = format_choose(format, path, error);
	g_autoptr(GString) out = g_string_new(NULL);

	return chosen && export_write(out, chosen, snapshot, error) &&
	       output_save(path, out->str, out->len, format_output_flags(chosen, replace), error);
}
