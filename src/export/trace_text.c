/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "export/trace_text.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "export/append.h"
#include "export/writers.h"

#define BUFFER_SIZE 65536
#define TASK_WIDTH 14

struct trace_text {
	FILE *file; /* NULL if the lines stay in `out` */
	struct spec *spec;
	GString *out;
	GArray *tasks; /* struct seen, for each CPU */
	unsigned int cpus, cpu_width;
	bool begun;
	int failure; /* an errno */
};

/* The last task that wrote a line on a CPU. */
struct seen {
	bool known;
	int32_t tid;
	char name[32];
};

static void *stream_begin(GString *out, const struct spec *spec)
{
	struct trace_text *text = g_new0(struct trace_text, 1);

	text->spec = spec_copy(spec);
	text->out = out;
	text->tasks = g_array_new(false, true, sizeof(struct seen));
	text->cpus = MAX(sysconf(_SC_NPROCESSORS_CONF), 1);
	text->cpu_width = snprintf(NULL, 0, "%u", text->cpus - 1);
	return text;
}

static void put_outside_text(GString *out, const char *text)
{
	size_t length = 0;

	while (text[length] >= ' ' && text[length] <= '~')
		length++;
	if (text[length])
		text_append_printable(out, text);
	else
		append_bytes(out, text, length);
}

static void put_time(GString *out, uint64_t time)
{
	append_number(out, time / NS_PER_S, 5, ' ');
	append_text(out, ".");
	append_number(out, time % NS_PER_S / NS_PER_US, 6, '0');
}

/* A mark for each power of ten from 10 us, and then seven digits at most. */
static void put_duration(GString *out, uint64_t duration)
{
	const char *mark = " +!#*@$";
	size_t start, length;

	for (uint64_t limit = 10 * NS_PER_US; mark[1] && duration > limit; limit *= 10)
		mark++;
	append_bytes(out, (char[]){ *mark, ' ' }, 2);
	start = out->len;
	append_number(out, duration / NS_PER_US, 0, 0);
	if (out->len - start < 7) {
		append_text(out, ".");
		append_number(out, duration % NS_PER_US, 3, '0');
		out->len = MIN(out->len, start + 8);
	}
	length = out->len - start;
	append_text(out, " us ");
	append_spaces(out, 8 - MIN(length, 8));
	append_text(out, "|  ");
}

/* Interrupts off, need to reschedule, context, preemption depth, migration off. */
static void put_flags(GString *out, const struct line *line)
{
	unsigned int flags = line->context;
	bool hard = flags & CONTEXT_HARDIRQ, soft = flags & CONTEXT_SOFTIRQ;
	char *field = append_room(out, 5);

	field[0] = ".dbD"[(flags & 0x01) | (flags & 0x80) >> 6];
	field[1] = ".lnbpLNB"[(flags & 0x06) >> 1 | (flags & 0x20) >> 3];
	field[2] = flags & CONTEXT_NMI ? "zZ"[hard] : ".shH"[hard << 1 | soft];
	field[3] = ".123456789abcdef"[line->preempt_count & 0xf];
	field[4] = ".123456789abcdef"[line->preempt_count >> 4];
}

static const char *task_of(const struct line *line)
{
	return line->task ? line->task : line->tid ? "<...>" : "<idle>";
}

static void put_centred_task(GString *out, const char *name, int32_t tid)
{
	size_t start = out->len, spare;
	char cut[8];

	g_strlcpy(cut, name, sizeof(cut));
	put_outside_text(out, cut);
	append_text(out, "-");
	append_number(out, tid, 0, 0);
	spare = TASK_WIDTH - MIN(out->len - start, TASK_WIDTH);
	g_string_insert_len(out, start, "       ", spare / 2);
	append_spaces(out, spare - spare / 2);
}

static void put_cpu(struct trace_text *text, unsigned int cpu)
{
	append_number(text->out, cpu, text->cpu_width + 1, ' ');
	append_text(text->out, ") ");
}

static void put_task_change(struct trace_text *text, const struct line *line)
{
	static const char rule[] = " ------------------------------------------\n";
	struct seen *seen;

	if (line->cpu >= text->tasks->len)
		g_array_set_size(text->tasks, line->cpu + 1);
	seen = &g_array_index(text->tasks, struct seen, line->cpu);
	if (seen->known && seen->tid == line->tid)
		return;
	if (seen->known) {
		append_text(text->out, rule);
		put_cpu(text, line->cpu);
		put_centred_task(text->out, seen->name, seen->tid);
		append_text(text->out, " => ");
		put_centred_task(text->out, task_of(line), line->tid);
		append_text(text->out, "\n");
		append_text(text->out, rule);
		append_text(text->out, "\n");
	}
	seen->known = true;
	seen->tid = line->tid;
	g_strlcpy(seen->name, task_of(line), sizeof(seen->name));
}

static void put_result(GString *out, const struct line *line, const struct spec *spec)
{
	append_text(out, " ret=");
	if (spec->retval_hex || !line->result_text)
		g_string_append_printf(out, "0x%" PRIx64, line->result);
	else
		put_outside_text(out, line->result_text);
	if (spec->errors && line->marks & MARK_ERROR_ORIGIN)
		append_text(out, " <== origin of the error");
	else if (spec->errors && line->marks & MARK_FAILED && !(line->marks & MARK_ERROR_CHAIN))
		append_text(out, " (handled)");
}

static void put_call(GString *out, const struct line *line, const struct spec *spec)
{
	bool results = spec_needs_results(spec);
	bool result = results && line->marks & MARK_RESULT;
	bool caller = spec->retaddr && line->caller;
	bool tail = line->kind == LINE_EXIT && line->function && (spec->tail || results);

	if (line->kind == LINE_EXIT) {
		append_text(out, "}");
	} else {
		put_outside_text(out, line->function ? line->function : "?");
		append_text(out, "(");
		if (spec->args && line->text)
			put_outside_text(out, line->text);
		append_text(out, line->kind == LINE_LEAF ? ");" : ") {");
	}
	if (!result && !caller && !tail)
		return;
	append_text(out, " /*");
	if (tail) {
		append_text(out, " ");
		put_outside_text(out, line->function);
	}
	if (caller) {
		append_text(out, " <-");
		put_outside_text(out, line->caller);
	}
	if (result)
		put_result(out, line, spec);
	append_text(out, " */");
}

static void write_graph_line(struct trace_text *text, const struct line *line)
{
	GString *out = text->out;

	put_task_change(text, line);
	if (text->spec->verbose) {
		put_time(out, line->time);
		append_text(out, " |  ");
	}
	put_cpu(text, line->cpu);
	if (text->spec->verbose) {
		put_centred_task(out, task_of(line), line->tid);
		append_text(out, " |  ");
		put_flags(out, line);
		append_text(out, " | ");
	}
	if (line->kind == LINE_EXIT || line->kind == LINE_LEAF)
		put_duration(out, line->duration);
	else
		append_text(out, "              |  ");
	append_spaces(out, 2 * line->depth);
	if (line->kind == LINE_EVENT) {
		append_text(out, "/* ");
		put_outside_text(out, line->text);
		append_text(out, " */");
	} else {
		put_call(out, line, text->spec);
	}
	append_text(out, "\n");
}

static void write_function_line(struct trace_text *text, const struct line *line)
{
	g_autofree char *task = text_printable(task_of(line));
	GString *out = text->out;

	g_string_append_printf(out, "%16s-%-7d [%03u] ", task, line->tid, line->cpu);
	if (text->spec->irq_info) {
		put_flags(out, line);
		append_text(out, " ");
	}
	put_time(out, line->time);
	append_text(out, ": ");
	if (line->kind == LINE_STACK) {
		g_auto(GStrv) frames = g_strsplit(line->text, "\n", -1);

		append_text(out, "<stack trace>");
		for (char **frame = frames; *frame && **frame; frame++) {
			append_text(out, "\n => ");
			put_outside_text(out, *frame);
		}
	} else {
		put_outside_text(out, line->kind == LINE_EVENT ? line->text : line->function);
		if (line->caller) {
			append_text(out, " <-");
			put_outside_text(out, line->caller);
		}
	}
	append_text(out, "\n");
}

static void write_header(struct trace_text *text)
{
	GString *out = text->out;

	text->begun = true;
	if (text->spec->tracer == TRACER_GRAPH) {
		append_text(out, "# tracer: function_graph\n#\n");
		if (!text->spec->verbose)
			append_text(out, "# CPU  DURATION                  FUNCTION CALLS\n"
					 "# |     |   |                     |   |   |   |\n");
		return;
	}
	g_string_append_printf(
		out, "# tracer: function\n#\n# entries-in-buffer/entries-written: 0/0   #P:%u\n#\n",
		text->cpus);
	if (text->spec->irq_info)
		append_text(out, "#                                _-----=> irqs-off/BH-disabled\n"
				 "#                               / _----=> need-resched\n"
				 "#                              | / _---=> hardirq/softirq\n"
				 "#                              || / _--=> preempt-depth\n"
				 "#                              ||| / _-=> migrate-disable\n"
				 "#                              |||| /     delay\n"
				 "#           TASK-PID     CPU#  |||||  TIMESTAMP  FUNCTION\n"
				 "#              | |         |   |||||     |         |\n");
	else
		append_text(out, "#           TASK-PID     CPU#     TIMESTAMP  FUNCTION\n"
				 "#              | |         |         |         |\n");
}

static void stream_line(void *data, const struct line *line)
{
	struct trace_text *text = data;

	if (line->kind == LINE_SWITCH)
		return;
	if (!text->begun)
		write_header(text);
	if (line->kind == LINE_LOSS && line->duration)
		g_string_append_printf(text->out, "CPU:%u [LOST %" PRIu64 " EVENTS]\n", line->cpu,
				       line->duration);
	else if (line->kind == LINE_LOSS)
		g_string_append_printf(text->out, "CPU:%u [LOST EVENTS]\n", line->cpu);
	else if (line->kind == LINE_FUNCTION || line->kind == LINE_STACK ||
		 (line->kind == LINE_EVENT && text->spec->tracer == TRACER_FUNCTION))
		write_function_line(text, line);
	else
		write_graph_line(text, line);
}

static void stream_end(void *data)
{
	struct trace_text *text = data;

	g_array_unref(text->tasks);
	spec_free(text->spec);
	g_free(text);
}

const struct stream_ops trace_text_stream = { stream_begin, stream_line, stream_end };

struct trace_text *trace_text_new(FILE *file, const struct spec *spec)
{
	struct trace_text *text = stream_begin(g_string_sized_new(BUFFER_SIZE), spec);

	text->file = file;
	return text;
}

static bool flush(void *data)
{
	struct trace_text *text = data;
	GString *out = text->out;

	if (!text->failure && out->len &&
	    (fwrite(out->str, 1, out->len, text->file) < out->len || fflush(text->file) != 0))
		text->failure = errno;
	g_string_truncate(out, 0);
	return !text->failure;
}

static void write_line(void *data, const struct line *line)
{
	struct trace_text *text = data;

	stream_line(text, line);
	if (text->out->len > BUFFER_SIZE - 1024)
		flush(text);
}

struct line_sink trace_text_sink(struct trace_text *text)
{
	return (struct line_sink){ write_line, flush, text };
}

bool trace_text_finish(struct trace_text *text, GError **error)
{
	int failure;

	flush(text);
	failure = text->failure;
	g_string_free(text->out, true);
	stream_end(text);
	if (failure && failure != EPIPE)
		return fail(error, ERROR_FAILED, _("cannot write the trace: %s"),
			    g_strerror(failure));
	return true;
}
