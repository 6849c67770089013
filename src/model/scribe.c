/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "model/scribe.h"

#include "model/blame.h"
#include "model/sieve.h"
#include "model/spares.h"

#define LABEL_BITS 9

/* A line of the recent trace. The name of its function belongs to the call tree. */
struct slot {
	struct line line;
	char task[THREAD_NAME_SIZE];
	char *strings[4];
};

struct scribe {
	const struct spec *spec;
	const struct line_sink *sink;
	struct sieve *sieve; /* NULL unless calls are kept */
	bool selective; /* only the chosen root calls are written */
	size_t drafted;
	struct slot *recent;
	uint64_t first, next; /* serials */
	struct trace *shown; /* the recent trace as last reported, while it is current */
	GAsyncQueue *spares; /* for its lines */
};

struct scribe *scribe_new(const struct spec *spec, const struct line_sink *sink)
{
	bool recent = !(spec->graph == GRAPH_PROFILE && spec->stdio);
	struct scribe *scribe;

	if (spec->graph == GRAPH_OFF || (!recent && !sink && !spec_keeps_calls(spec)))
		return NULL;
	scribe = g_new0(struct scribe, 1);
	scribe->spec = spec;
	scribe->sink = sink;
	scribe->recent = g_new0(struct slot, TRACE_RECENT_LINES);
	scribe->spares = spares_new();
	if (spec_keeps_calls(spec) && spec->tracer == TRACER_GRAPH) {
		scribe->sieve = sieve_new(spec);
		scribe->selective = spec->errors || spec->slow.ns || spec->slow.percentile > 0;
	}
	return scribe;
}

static void clear_slot(struct slot *slot)
{
	for (size_t i = 0; i < G_N_ELEMENTS(slot->strings); i++)
		g_clear_pointer(&slot->strings[i], g_free);
}

void scribe_free(struct scribe *scribe)
{
	for (size_t i = 0; i < TRACE_RECENT_LINES; i++)
		clear_slot(&scribe->recent[i]);
	g_clear_pointer(&scribe->sieve, sieve_free);
	g_clear_pointer(&scribe->shown, trace_unref);
	g_async_queue_unref(scribe->spares);
	g_free(scribe->recent);
	g_free(scribe);
}

void scribe_reset(struct scribe *scribe)
{
	scribe->first = scribe->next;
	g_clear_pointer(&scribe->shown, trace_unref);
	if (scribe->sieve) {
		sieve_free(scribe->sieve);
		scribe->sieve = sieve_new(scribe->spec);
	}
}

/*
 * `author` is the thread that has just made the line, whose function then has a name that outlives
 * the scribe; or NULL.
 */
static void publish(struct scribe *scribe, const struct line *line, const struct thread *author)
{
	struct slot *slot = &scribe->recent[scribe->next % TRACE_RECENT_LINES];
	const char **strings[] = { &slot->line.text, &slot->line.result_text, &slot->line.caller,
				   &slot->line.function };

	clear_slot(slot);
	slot->line = *line;
	slot->line.serial = scribe->next++;
	for (size_t i = 0; i < G_N_ELEMENTS(strings) - (author != NULL); i++)
		if (*strings[i])
			*strings[i] = slot->strings[i] = g_strdup(*strings[i]);
	if (line->task && author)
		slot->line.task = memcpy(slot->task, author->name, sizeof(slot->task));
	else if (line->task)
		slot->line.task = strncpy(slot->task, line->task, sizeof(slot->task) - 1);
	g_clear_pointer(&scribe->shown, trace_unref);
	if (scribe->sink)
		scribe->sink->write(scribe->sink->data, &slot->line);
}

/* A full draft gives up its deepest level, so that the levels that remain are whole. */
static void shed_level(struct scribe *scribe, struct thread *thread)
{
	GArray *all = thread->draft->lines;
	struct line *lines = (struct line *)all->data;
	unsigned int kept = 0;

	thread->draft_depth = 1;
	for (unsigned int i = 0; i < all->len; i++)
		thread->draft_depth = MAX(thread->draft_depth, lines[i].depth);
	for (unsigned int i = 0; i < all->len; i++) {
		if (lines[i].depth < thread->draft_depth) {
			lines[kept] = lines[i];
			lines[kept].serial = kept;
			kept++;
		}
	}
	scribe->drafted -= all->len - kept;
	g_array_set_size(all, kept);
}

static void write_line(struct scribe *scribe, struct thread *thread, struct line *line)
{
	line->tid = thread->tid;
	line->task = thread_name(thread);
	if (!scribe->selective)
		publish(scribe, line, thread);
	if (!scribe->sieve || !thread->top->step.level)
		return;
	if (!thread->draft) {
		thread->draft = trace_new();
		thread->draft_depth = UINT16_MAX;
	}
	if (line->depth && line->depth < thread->draft_depth &&
	    (thread->draft->lines->len >= SCRIBE_CALL_LINES ||
	     scribe->drafted >= SCRIBE_DRAFT_LINES))
		shed_level(scribe, thread);
	if (line->depth < thread->draft_depth) {
		line->serial = thread->draft->lines->len;
		trace_append(thread->draft, line);
		scribe->drafted++;
	}
}

static struct line opening_line(const struct frame *frame)
{
	return (struct line){
		.kind = LINE_ENTRY,
		.time = frame->time,
		.function = frame->step.callee->label,
		.text = frame->arguments,
		.caller = frame->caller,
		.cpu = frame->cpu,
		.depth = frame->step.level - 1,
		.context = frame->context,
		.preempt_count = frame->preempt_count,
	};
}

/* The frames that are written always lie below those that are not. */
static void open_up_to(struct scribe *scribe, struct thread *thread, struct frame *last)
{
	struct frame *frame = last;

	while (frame > thread->frames && !frame->written)
		frame--;
	for (frame++; frame <= last; frame++) {
		frame->written = true;
		if (frame->step.flags & STEP_COUNTED) {
			struct line line = opening_line(frame);

			write_line(scribe, thread, &line);
		}
	}
}

void scribe_flush(struct scribe *scribe, struct thread *thread)
{
	if (!scribe->spec->thresh && thread->frames)
		open_up_to(scribe, thread, thread->top);
}

void scribe_enter(struct scribe *scribe, struct thread *thread, const struct record *entry)
{
	struct frame *frame = thread->top;
	bool counted = frame->step.flags & STEP_COUNTED;

	frame->time = entry->time;
	frame->cpu = entry->cpu;
	frame->context = entry->context;
	frame->preempt_count = entry->preempt_count;
	frame->written = false;
	frame->arguments = counted && entry->detail ? g_strdup(entry->detail->text) : NULL;
	frame->caller = counted && entry->detail ? g_strdup(entry->detail->caller) : NULL;
	if (counted && !scribe->spec->thresh)
		open_up_to(scribe, thread, frame - 1);
}

static void release_frame(struct scribe *scribe, struct thread *thread)
{
	struct frame *frame = thread->top;

	if (frame->arguments || frame->caller) {
		g_clear_pointer(&frame->arguments, g_free);
		g_clear_pointer(&frame->caller, g_free);
	}
	if (thread->draft && !frame[-1].step.level) {
		scribe->drafted -= thread->draft->lines->len;
		g_clear_pointer(&thread->draft, trace_unref);
	}
}

static void finish_root(struct scribe *scribe, struct thread *thread, const struct line *last,
			uint64_t origin)
{
	const struct frame *frame = thread->top;
	bool failed = last->marks & MARK_FAILED;
	GArray *lines = thread->draft->lines;
	struct call *call;

	if (!sieve_passes(scribe->sieve, last->duration, failed))
		return;
	if (failed)
		blame_mark(lines);
	for (unsigned int i = 0; scribe->selective && i < lines->len; i++)
		publish(scribe, &g_array_index(lines, struct line, i), NULL);
	call = sieve_keep(scribe->sieve, last, frame->time - MIN(origin, frame->time));
	if (call) {
		call->arguments = g_strdup(frame->arguments);
		call->trace = trace_ref(thread->draft);
	}
}

void scribe_leave(struct scribe *scribe, struct thread *thread, const struct record *exit,
		  uint64_t duration, uint64_t origin)
{
	struct frame *frame = thread->top;

	if (frame->step.flags & STEP_COUNTED) {
		struct line line = opening_line(frame);

		open_up_to(scribe, thread, frame - 1);
		line.kind = frame->written ? LINE_EXIT : LINE_LEAF;
		line.duration = duration;
		if (frame->written) {
			line.time = exit->time;
			line.cpu = exit->cpu;
			line.context = exit->context;
			line.preempt_count = exit->preempt_count;
			line.text = line.caller = NULL;
		}
		if (exit->detail) {
			line.result = exit->detail->result;
			line.result_text = exit->detail->result_text;
			line.marks = exit->detail->marks;
		}
		write_line(scribe, thread, &line);
		if (scribe->sieve && frame->step.level == 1)
			finish_root(scribe, thread, &line, origin);
	}
	release_frame(scribe, thread);
}

void scribe_abandon(struct scribe *scribe, struct thread *thread)
{
	scribe_flush(scribe, thread);
	release_frame(scribe, thread);
}

void scribe_note(struct scribe *scribe, struct thread *thread, const struct record *record,
		 struct line line)
{
	line.time = record->time;
	line.cpu = record->cpu;
	line.context = record->context;
	line.preempt_count = record->preempt_count;
	if (!thread) {
		publish(scribe, &line, NULL);
		return;
	}
	scribe_flush(scribe, thread);
	line.depth = thread->top->step.level;
	if (!line.depth || thread->top->written)
		write_line(scribe, thread, &line);
}

/* This runs for each frame of the screens, so it looks up only the names that it has not just met. */
static struct trace *copy_recent(const struct scribe *scribe)
{
	uint64_t count = MIN(scribe->next - scribe->first, TRACE_RECENT_LINES);
	const char *labels[1 << LABEL_BITS][2] = { 0 }; /* the tree's, and its copy */
	struct trace *trace = trace_new();
	const char *task = NULL;

	trace->spares = spares_lend(scribe->spares, &trace->lines);
	g_array_set_size(trace->lines, count);
	for (uint64_t i = 0; i < count; i++) {
		struct line *line = &g_array_index(trace->lines, struct line, i);
		const char **label;

		*line = scribe->recent[(scribe->next - count + i) % TRACE_RECENT_LINES].line;
		label = labels[GPOINTER_TO_UINT(line->function) * 0x9e3779b1 >> (32 - LABEL_BITS)];
		if (label[0] != line->function) {
			label[0] = line->function;
			label[1] = trace_intern(trace, line->function);
		}
		line->function = label[1];
		line->task = task =
			g_strcmp0(task, line->task) ? trace_intern(trace, line->task) : task;
		line->text = trace_intern(trace, line->text);
		line->result_text = trace_intern(trace, line->result_text);
		line->caller = trace_intern(trace, line->caller);
	}
	return trace;
}

void scribe_report(struct scribe *scribe, struct graph *graph)
{
	if (!scribe->shown)
		scribe->shown = copy_recent(scribe);
	trace_unref(graph->trace);
	graph->trace = trace_ref(scribe->shown);
	if (scribe->sieve)
		sieve_list(scribe->sieve, graph->calls);
}
