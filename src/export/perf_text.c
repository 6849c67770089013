/* SPDX-License-Identifier: GPL-2.0-or-later */
/* perf's three texts as one format: whichever of them the snapshot calls for. */
#include "export/latency_text.h"
#include "export/profile_text.h"
#include "export/trace_text.h"
#include "export/writers.h"

struct stream {
	FILE *file;
	struct trace_text *text;
	struct line_sink sink;
};

static ssize_t append_to_string(void *out, const char *data, size_t size)
{
	g_string_append_len(out, data, (gssize)size);
	return (ssize_t)size;
}

static void *stream_begin(GString *out, const struct spec *spec)
{
	struct stream *stream = g_new0(struct stream, 1);

	stream->file = fopencookie(out, "w", (cookie_io_functions_t){ .write = append_to_string });
	stream->text = trace_text_new(stream->file, spec);
	stream->sink = trace_text_sink(stream->text);
	return stream;
}

static void stream_line(void *state, const struct line *line)
{
	struct stream *stream = state;

	stream->sink.write(stream->sink.data, line);
}

static void stream_end(void *state)
{
	struct stream *stream = state;

	trace_text_finish(stream->text, NULL);
	fclose(stream->file);
	g_free(stream);
}

const struct stream_ops perf_text_stream = { stream_begin, stream_line, stream_end };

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
	stream = stream_begin(out, snapshot->spec);
	for (unsigned int i = 0; i < lines->len; i++)
		stream_line(stream, &g_array_index(lines, struct line, i));
	stream_end(stream);
	return true;
}
