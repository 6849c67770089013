/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The assembler's work for each record. Entries and exits are the hot path of every graph. */
#include "model/assembly.h"
#include "model/stride.h"

#define FIRST_FRAMES 8
#define CACHE_LINE 64
#define COLD static G_GNUC_NO_INLINE

COLD bool grow_stack(struct assembler *assembler, struct thread *thread)
{
	size_t used = thread->frames ? thread->top - thread->frames : 0;
	size_t size = thread->frames ? (used + 1) * 2 : FIRST_FRAMES;

	if (size > THREAD_MAX_FRAMES)
		return false;
	thread->frames = g_renew(struct frame, thread->frames, size);
	thread->top = thread->frames + used;
	thread->last = thread->frames + size - 1;
	if (!used)
		*thread->top =
			(struct frame){ .step = { .node = &assembler->tree->outside,
						  .inner_tag = assembler->tree->outside.tag },
					.depth = -1 };
	return true;
}

void assembler_unwind(struct assembler *assembler, struct thread *thread, int32_t depth)
{
	for (; thread->frames && thread->top->depth >= depth; thread->top--) {
		struct frame *frame = thread->top;

		assembler->unmatched += (frame->step.flags & STEP_COUNTED) != 0;
		if (assembler->meter && frame->step.callee)
			meter_add_unmatched(assembler->meter, frame->step.callee);
		if (assembler->scribe)
			scribe_abandon(assembler->scribe, thread);
		frame_hand_up(frame);
	}
}

/* The step of a call that is not even looked at: it stays on its caller's node. */
static struct step ignoring_step(const struct frame *top, uint64_t function, uint8_t context)
{
	return (struct step){ function, top->step.node, .level = top->step.level,
			      .inner_tag = calltree_tag(top->step.node, context) };
}

static bool is_open(const struct frame *top, const struct callee *callee)
{
	for (; top->step.level; top--)
		if (top->step.callee == callee && top->step.flags & STEP_COUNTED)
			return true;
	return false;
}

const struct step *frame_find_step(struct calltree *tree, const struct frame *top,
				   uint64_t function, uint8_t context)
{
	struct origin origin = { top->step.node, top->step.level,
				 calltree_tag_context(top->step.inner_tag), context };
	struct step *step = &tree->found;

	*step = function ? calltree_step(tree, function, &origin) :
			   ignoring_step(top, function, context);
	if (step->flags & STEP_COUNTED && calltree_is_spilled(step->node) &&
	    is_open(top, step->callee))
		step->node = calltree_spill_nested(step->callee);
	return step;
}

/*
 * Some kernels lower the depth before they record an exit. An interrupt that comes just then has
 * the depth of the call that it interrupts.
 */
static bool cuts_in(const struct frame *top, const struct record *entry)
{
	return top->depth == entry->depth && entry->context & (CONTEXT_MASKED | CONTEXT_NMI) &&
	       top->step.function != entry->function;
}

ALWAYS_INLINE void enter(struct assembler *assembler, struct thread *thread,
			 const struct record *entry, bool counts)
{
	const struct step *step;
	struct step ignored;

	if (thread->top->depth >= entry->depth && !cuts_in(thread->top, entry))
		assembler_unwind(assembler, thread, entry->depth);
	if (thread->top == thread->last && !grow_stack(assembler, thread))
		return;
	/* A root call that has begun is followed to its end, whatever becomes of its thread. */
	if (counts || thread->top->step.level) {
		step = frame_step(assembler->tree, thread->top, entry);
	} else {
		ignored = ignoring_step(thread->top, entry->function, entry->context);
		step = &ignored;
	}
	frame_open(++thread->top, entry, step, ++thread->calls);
	if (assembler->scribe)
		scribe_enter(assembler->scribe, thread, entry);
}

ALWAYS_INLINE void pop(struct assembler *assembler, struct thread *thread,
		       const struct record *exit)
{
	struct frame *frame = thread->top;
	uint64_t duration = exit->duration - MIN(exit->duration, frame->slept);

	if (duration < assembler->spec->thresh)
		frame->step.flags &= ~STEP_COUNTED;
	if (assembler->meter && frame->step.callee)
		meter_add_call(assembler->meter, frame->step.callee, thread, exit,
			       assembler->origin);
	if (assembler->scribe)
		scribe_leave(assembler->scribe, thread, exit, duration, assembler->origin);
	frame_close(frame, duration, thread->calls);
	thread->top--;
}

/* In a file that starts mid-call, the callees of a lone exit have been counted before it. */
static void adopt_strays(struct thread *thread, const struct record *exit, struct frame *frame)
{
	struct stray own = { exit->depth, exit->duration, 1 };
	GArray *strays = thread->strays;

	if (!strays)
		strays = thread->strays = g_array_new(false, false, sizeof(struct stray));
	while (strays->len) {
		const struct stray *last = &g_array_index(strays, struct stray, strays->len - 1);

		if (last->depth < exit->depth)
			break;
		if (last->depth == exit->depth) {
			own.time += last->time;
			own.calls += last->calls;
		} else if (frame) {
			frame->inner += last->time;
			frame->children += last->calls;
			frame->calls_before -= last->calls;
		}
		g_array_set_size(strays, strays->len - 1);
	}
	g_array_append_val(strays, own);
}

static bool closes(const struct frame *frame, const struct record *exit)
{
	return frame->depth == exit->depth &&
	       (frame->step.function == exit->function || !exit->function);
}

COLD void leave_alone(struct assembler *assembler, struct thread *thread, const struct record *exit,
		      bool counts)
{
	struct record entry = *exit;

	entry.detail = NULL;
	entry.time -= MIN(exit->time, exit->duration);
	if (!exit->function) {
		assembler->unmatched +=
			counts && (thread->top->step.level || !assembler->spec->roots);
		return;
	}
	enter(assembler, thread, &entry, counts);
	if (!closes(thread->top, exit))
		return;
	if (assembler->lone_exits && exit->duration != DURATION_UNKNOWN) {
		if (thread->top == thread->frames + 1)
			adopt_strays(thread, exit, thread->top);
		pop(assembler, thread, exit);
	} else {
		/* Without this it would be written as a call that begins. */
		thread->top->written = true;
		assembler_unwind(assembler, thread, exit->depth);
	}
}

static void leave(struct assembler *assembler, struct thread *thread, const struct record *exit,
		  bool counts)
{
	if (thread->top->depth > exit->depth)
		assembler_unwind(assembler, thread, exit->depth + 1);
	if (!closes(thread->top, exit)) {
		assembler_unwind(assembler, thread, exit->depth);
		leave_alone(assembler, thread, exit, counts);
	} else if (exit->duration == DURATION_UNKNOWN) {
		struct frame *frame = thread->top;

		/* A file may have no durations, but its lines can still be shown. */
		if (assembler->scribe) {
			scribe_leave(assembler->scribe, thread, exit, 0, assembler->origin);
			frame->written = true;
		}
		assembler_unwind(assembler, thread, exit->depth);
	} else {
		if (assembler->lone_exits && exit->depth && thread->top == thread->frames + 1)
			adopt_strays(thread, exit, NULL);
		pop(assembler, thread, exit);
	}
}

static void switch_threads(struct assembler *assembler, struct thread *thread,
			   const struct record *record)
{
	struct thread *next = assembler_thread(assembler, record->function, record->cpu);

	thread->left = record->time;
	/* Among thousands of threads, its stack has long left the processor's cache. */
	for (char *at = (char *)next->frames; at && at < (char *)(next->top + 1); at += CACHE_LINE)
		__builtin_prefetch(at);
	if (assembler->scribe && thread->top->step.level) {
		const char *name = next->tid ? thread_name(next) : "<idle>";
		g_autofree char *text = g_strdup_printf("%s-%d", name ? name : "<...>", next->tid);

		scribe_note(assembler->scribe, thread, record,
			    (struct line){ .kind = LINE_SWITCH, .text = text });
	}
	if (assembler->spec->nosleep_time && next->left && next->left < record->time)
		for (struct frame *frame = next->top; frame > next->frames; frame--)
			frame->slept += record->time - next->left;
	next->left = 0;
}

/* The function tracer knows no durations, so its calls are only counted. */
static void see_function(struct assembler *assembler, struct thread *thread,
			 const struct record *record)
{
	const struct step *step = frame_step(assembler->tree, thread->top, record);

	if (!(step->flags & STEP_COUNTED))
		return;
	step->node->tally.count++;
	if (assembler->scribe)
		scribe_note(
			assembler->scribe, thread, record,
			(struct line){ .kind = LINE_FUNCTION,
				       .function = step->callee->label,
				       .caller = record->detail ? record->detail->caller : NULL });
}

/* Any thread may have had records among those lost, so no open call can be trusted. */
static void lose(struct assembler *assembler, const struct record *record)
{
	assembler->lost += MAX(record->duration, 1);
	assembler_break(assembler);
	if (assembler->scribe)
		scribe_note(assembler->scribe, NULL, record,
			    (struct line){ .kind = LINE_LOSS, .duration = record->duration });
}

COLD void see_other(struct assembler *assembler, struct thread *thread, const struct record *record,
		    bool counts)
{
	struct line line = { .kind = record->kind == RECORD_STACK ? LINE_STACK : LINE_EVENT };

	switch (record->kind) {
	case RECORD_SWITCH:
		switch_threads(assembler, thread, record);
		break;
	case RECORD_LOSS:
		lose(assembler, record);
		break;
	case RECORD_BEGIN:
	case RECORD_END:
		if (assembler->meter)
			meter_add_half(assembler->meter, thread, record, counts, assembler->origin);
		break;
	case RECORD_FUNCTION:
		if (counts)
			see_function(assembler, thread, record);
		break;
	default:
		line.text = record->detail ? record->detail->text : NULL;
		if (assembler->scribe && line.text &&
		    (thread->top->step.level || (counts && !assembler->spec->roots)))
			scribe_note(assembler->scribe, thread, record, line);
	}
}

ALWAYS_INLINE struct thread *resume_thread(struct assembler *assembler, int32_t tid, uint16_t cpu)
{
	struct thread *thread = assembler->current = assembler_thread(assembler, tid, cpu);

	if (!thread->frames)
		grow_stack(assembler, thread);
	return thread;
}

ALWAYS_INLINE bool thread_counts(const struct assembler *assembler, const struct thread *thread,
				 uint16_t cpu)
{
	bool admitted = thread->admission == ADMISSION_DEFAULT ? assembler->admit_others :
								 thread->admission == ADMISSION_YES;

	return admitted && (!assembler->selective || assembler_selects(assembler, thread, cpu));
}

bool assembler_allows_strides(const struct assembler *assembler)
{
	return !assembler->scribe && !assembler->meter && !assembler->lone_exits &&
	       !assembler->spec->thresh && !assembler->spec->nosleep_time;
}

struct thread *assembler_lend_thread(struct assembler *assembler, int32_t tid, uint16_t cpu)
{
	struct thread *thread = resume_thread(assembler, tid, cpu);

	return thread_counts(assembler, thread, cpu) ? thread : NULL;
}

struct calltree *assembler_tree(const struct assembler *assembler)
{
	return assembler->tree;
}

/* Takes the leading records that come from one thread on one CPU, and returns the next. */
static const struct record *feed_run(struct assembler *assembler, const struct record *record,
				     const struct record *end)
{
	int32_t tid = record->tid;
	uint16_t cpu = record->cpu;
	struct thread *thread = resume_thread(assembler, tid, cpu);
	bool counts = thread_counts(assembler, thread, cpu);

	do {
		if (record->kind == RECORD_ENTRY)
			enter(assembler, thread, record, counts);
		else if (record->kind == RECORD_EXIT)
			leave(assembler, thread, record, counts);
		else
			see_other(assembler, thread, record, counts);
	} while (++record < end && record->tid == tid && record->cpu == cpu);
	return record;
}

void assembler_feed(struct assembler *assembler, const struct record *records, size_t count)
{
	if (count && !assembler->origin)
		assembler->origin = records->time;
	for (const struct record *end = records + count; records < end;)
		records = feed_run(assembler, records, end);
}
