/* SPDX-License-Identifier: GPL-2.0-or-later */
/* perf's three texts as one format: whichever of them the snapshot calls for. */
#include "export/latency_text.h"
#include "export/profile_text.h"
#include "export/writers.h"

bool perf_text_write(GString *out, const struct snapshot *snapshot, GError **error)
{
	const GArray *lines;
	void *stream;

	if (snapshot->watches->len)
		latency_text_write(out, snapshot, snapshot->spec);
	if (!snapshot->graph)
		return true;
	if (snapshot->watches->len)
		g_string_append_c(out, '\n');
	if (snapshot->spec->graph != GRAPH_TRACE)
		return profile_text_write(out, snapshot->graph, snapshot->spec, error);
	lines = snapshot->graph->trace->lines;
	stream = trace_text_stream.begin(out, snapshot->spec);
	for (unsigned int i = 0; i < lines->len; i++)
		trace_text_stream.line(stream, &g_array_index(lines, struct line, i));
	trace_text_stream.end(stream);
	return true;
}
