/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Trace Event JSON. A call is one complete event, written when it ends, so a missing half spoils
 * nothing else. Viewers need calls to nest, while text has times to the microsecond or none at all;
 * so a call never begins before the last thing on its track has ended.
 */
#include "export/append.h"
#include "export/quote.h"
#include "export/writers.h"
#include "model/record.h"

#define MICROSECOND_DECIMALS 3
#define TRACK_OF_CPU_0 (1 << 30) /* for records of no known thread; above every thread id */

enum process { PROCESS_TRACE = 1, PROCESS_KEPT };

struct opening {
	uint64_t start;
	uint16_t depth;
	char *arguments;
};

struct track {
	uint32_t id;
	uint64_t reached;
	char *name;
	GArray *openings;
};

struct stream {
	GString *out;
	GHashTable *tracks;
	enum process process;
	bool any;
};

static void opening_clear(void *data)
{
	g_free(((struct opening *)data)->arguments);
}

static void track_free(void *data)
{
	struct track *track = data;

	g_array_unref(track->openings);
	g_free(track->name);
	g_free(track);
}

static GString *event_begin(struct stream *stream, char phase, uint32_t track, const char *name)
{
	GString *out = stream->out;

	append_text(out, stream->any ? ",\n{\"ph\":\"" : "\n{\"ph\":\"");
	stream->any = true;
	g_string_append_c(out, phase);
	quote_number(append_text(out, "\",\"pid\":"), stream->process);
	quote_number(append_text(out, ",\"tid\":"), track);
	quote_json(append_text(out, ",\"name\":"), name ? name : "");
	return out;
}

static inline void write_time(GString *out, const char *key, uint64_t ns)
{
	quote_decimal(append_text(out, key), ns, MICROSECOND_DECIMALS);
}

static void write_name(struct stream *stream, uint32_t track, const char *kind, const char *name)
{
	quote_json(append_text(event_begin(stream, 'M', track, kind), ",\"args\":{\"name\":"),
		   name);
	append_text(stream->out, "}}");
}

static inline void write_detail(GString *out, const char *key, const char *text)
{
	if (text && *text)
		quote_json(append_text(out, key), text);
}

static struct track *track_of(struct stream *stream, const struct line *line)
{
	uint32_t id = line->tid > 0 ? line->tid : TRACK_OF_CPU_0 + line->cpu;
	struct track *track = g_hash_table_lookup(stream->tracks, GUINT_TO_POINTER(id));

	if (!track) {
		track = g_new0(struct track, 1);
		track->id = id;
		track->openings = g_array_new(FALSE, FALSE, sizeof(struct opening));
		g_array_set_clear_func(track->openings, opening_clear);
		g_hash_table_insert(stream->tracks, GUINT_TO_POINTER(id), track);
	}
	if (line->tid <= 0 && !track->name) {
		track->name = g_strdup_printf("CPU %u", line->cpu);
		write_name(stream, id, "thread_name", track->name);
	} else if (line->tid > 0 && line->task && g_strcmp0(track->name, line->task) != 0) {
		g_free(track->name);
		track->name = g_strdup(line->task);
		write_name(stream, id, "thread_name", track->name);
	}
	return track;
}

/* Forgets the open calls from `depth` down, whose ends were lost. */
static void track_unwind(struct track *track, unsigned int depth)
{
	GArray *openings = track->openings;

	while (openings->len &&
	       g_array_index(openings, struct opening, openings->len - 1).depth >= depth)
		g_array_remove_index(openings, openings->len - 1);
}

static void write_call(struct stream *stream, struct track *track, const struct line *line,
		       uint64_t start, const char *arguments)
{
	GString *out = event_begin(stream, 'X', track->id, line->function);

	if (line->duration != DURATION_UNKNOWN)
		track->reached = MAX(track->reached, start + line->duration);
	write_time(out, ",\"ts\":", start);
	write_time(out, ",\"dur\":", track->reached - start);
	quote_number(append_text(out, ",\"args\":{\"cpu\":"), line->cpu);
	write_detail(out, ",\"arguments\":", arguments);
	write_detail(out, ",\"result\":", line->result_text);
	write_detail(out, ",\"caller\":", line->caller);
	append_text(out, "}}");
}

static void write_exit(struct stream *stream, struct track *track, const struct line *line)
{
	uint64_t end = MAX(line->time, track->reached);
	struct opening opening = { end - MIN(end, line->duration) };
	GArray *openings = track->openings;

	track_unwind(track, line->depth + 1);
	if (openings->len &&
	    g_array_index(openings, struct opening, openings->len - 1).depth == line->depth)
		opening = g_array_index(openings, struct opening, openings->len - 1);
	write_call(stream, track, line, opening.start, opening.arguments);
	track_unwind(track, line->depth);
}

static void write_instant(struct stream *stream, const struct track *track, const char *name,
			  uint64_t time)
{
	write_time(event_begin(stream, 'i', track->id, name), ",\"s\":\"t\",\"ts\":", time);
	g_string_append_c(stream->out, '}');
}

static void stream_line(void *state, const struct line *line)
{
	struct stream *stream = state;
	struct track *track = track_of(stream, line);
	struct opening opening = { MAX(line->time, track->reached), line->depth };

	switch (line->kind) {
	case LINE_ENTRY:
		track_unwind(track, line->depth);
		opening.arguments = g_strdup(line->text);
		g_array_append_val(track->openings, opening);
		track->reached = opening.start;
		break;
	case LINE_LEAF:
		track_unwind(track, line->depth);
		track->reached = opening.start;
		write_call(stream, track, line, opening.start, line->text);
		break;
	case LINE_EXIT:
		write_exit(stream, track, line);
		break;
	case LINE_FUNCTION:
		write_instant(stream, track, line->function, opening.start);
		break;
	case LINE_EVENT:
		write_instant(stream, track, line->text, opening.start);
		break;
	case LINE_LOSS:
		write_instant(stream, track, "records were lost", opening.start);
		break;
	default:
		break;
	}
}

static void *stream_begin(GString *out, const struct spec *spec G_GNUC_UNUSED)
{
	struct stream *stream = g_new0(struct stream, 1);

	stream->out = append_text(out, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
	stream->tracks = g_hash_table_new_full(NULL, NULL, NULL, track_free);
	stream->process = PROCESS_TRACE;
	write_name(stream, 0, "process_name", "Trace");
	return stream;
}

static void stream_end(void *state)
{
	struct stream *stream = state;

	append_text(stream->out, "\n]}\n");
	g_hash_table_unref(stream->tracks);
	g_free(stream);
}

const struct stream_ops trace_event_stream = { stream_begin, stream_line, stream_end };

/* Kept calls count their time from the start of the run, so they are shown apart. */
static void write_kept(struct stream *stream, const GPtrArray *calls, const char *name)
{
	for (unsigned int i = 0; i < calls->len; i++) {
		const struct call *call = calls->pdata[i];
		struct line line = { .duration = call->duration,
				     .function = call->function ? call->function : name,
				     .task = call->task,
				     .result_text = call->result,
				     .tid = call->tid,
				     .cpu = call->cpu };
		struct track *track;

		if (stream->process != PROCESS_KEPT) {
			stream->process = PROCESS_KEPT;
			g_hash_table_remove_all(stream->tracks);
			write_name(stream, 0, "process_name", "Kept calls");
		}
		track = track_of(stream, &line);
		track->reached = call->time;
		write_call(stream, track, &line, call->time, call->arguments);
	}
}

bool trace_event_write(GString *out, const struct snapshot *snapshot, GError **error)
{
	const struct graph *graph = snapshot->graph;
	struct stream *stream = stream_begin(out, snapshot->spec);
	size_t empty = out->len;
	bool any;

	for (unsigned int i = 0; graph && i < graph->trace->lines->len; i++)
		stream_line(stream, &g_array_index(graph->trace->lines, struct line, i));
	if (graph)
		write_kept(stream, graph->calls, NULL);
	for (unsigned int i = 0; i < snapshot->watches->len; i++) {
		const struct watch *watch = snapshot->watches->pdata[i];

		write_kept(stream, watch->calls, watch->name);
	}
	any = out->len > empty;
	stream_end(stream);
	return any ||
	       fail(error, ERROR_FAILED,
		    _("there are no single calls to export; take a trace, or keep calls with --slow"));
}
