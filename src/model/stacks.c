/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The assembler's work for each record. Entries and exits are the hot path of every graph. */
#include "model/assembly.h"

#define FIRST_FRAMES 8
#define HOT static inline __attribute__((always_inline))
#define COLD static __attribute__((noinline))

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

/* What a call that is not counted has gathered belongs to its caller. */
HOT void hand_up(struct frame *frame)
{
	frame[-1].inner += frame->inner;
	frame[-1].children += frame->children;
	frame[-1].hidden += frame->hidden + 1;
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
		hand_up(frame);
	}
}

COLD struct step find_step(struct assembler *assembler, const struct thread *thread,
			   const struct record *entry, bool counts)
{
	const struct frame *top = thread->top;
	struct origin origin = { top->step.node, top->step.level,
				 top->step.inner_tag >> 7 & CONTEXT_INTERRUPT, entry->context };

	/* A root call that has begun is followed to its end, whatever becomes of its thread. */
	if (!entry->function || (!counts && !top->step.level))
		return (struct step){ entry->function, top->step.node, .level = top->step.level,
				      .inner_tag = calltree_tag(top->step.node, entry->context) };
	if (assembler->tree->full) {
		const struct callee *callee = calltree_callee(assembler->tree, entry->function);

		for (; top->step.level && !origin.nested; top--)
			origin.nested =
				top->step.callee == callee && top->step.flags & STEP_COUNTED;
	}
	return calltree_step(assembler->tree, entry->function, &origin);
}

HOT void push(struct thread *thread, const struct record *entry, const struct step *step)
{
	struct frame *frame = ++thread->top;

	frame->step = *step;
	frame->inner = frame->slept = frame->children = frame->hidden = 0;
	frame->calls_before = ++thread->calls;
	frame->depth = entry->depth;
}

HOT const struct step *cached_step(const struct calltree *tree, const struct frame *top,
				   const struct record *entry)
{
	uint32_t tag = top->step.inner_tag | (entry->context & CONTEXT_INTERRUPT);
	size_t slot = calltree_slot(entry->function, tag);

	return tree->tags[slot] == tag && tree->cache[slot].function == entry->function ?
		       &tree->cache[slot] :
		       NULL;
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

static void enter(struct assembler *assembler, struct thread *thread, const struct record *entry,
		  bool counts)
{
	const struct step *step;
	struct step found;

	if (thread->top->depth >= entry->depth && !cuts_in(thread->top, entry))
		assembler_unwind(assembler, thread, entry->depth);
	if (thread->top == thread->last && !grow_stack(assembler, thread))
		return;
	step = counts ? cached_step(assembler->tree, thread->top, entry) : NULL;
	if (!step)
		found = find_step(assembler, thread, entry, counts);
	push(thread, entry, step ? step : &found);
	if (assembler->scribe)
		scribe_enter(assembler->scribe, thread, entry);
}

HOT void count_time(struct tally *tally, uint64_t duration, uint64_t self)
{
	tally->count++;
	tally->sum += duration;
	tally->self += self;
	if (G_UNLIKELY(duration < tally->min))
		tally->min = duration;
	if (G_UNLIKELY(duration > tally->max))
		tally->max = duration;
}

HOT void count_call(struct frame *frame, uint64_t duration, uint64_t calls)
{
	struct tally *tally = &frame->step.node->tally;

	if (G_LIKELY(frame->step.flags & STEP_COUNTED)) {
		count_time(tally, duration, duration - MIN(duration, frame->inner));
		tally->children += frame->children;
		tally->hidden += frame->hidden;
		tally->descendants += calls - frame->calls_before;
	} else if (!frame->step.flags) {
		hand_up(frame);
		return;
	}
	frame[-1].inner += duration;
	frame[-1].children++;
}

static void pop(struct assembler *assembler, struct thread *thread, const struct record *exit)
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
	count_call(frame, duration, thread->calls);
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

static void leave_alone(struct assembler *assembler, struct thread *thread,
			const struct record *exit, bool counts)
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
	bool shown = assembler->scribe && thread->top->step.level;
	struct thread *next;

	thread->left = record->time;
	if (!shown && !assembler->spec->nosleep_time)
		return;
	next = assembler_thread(assembler, record->function, record->cpu);
	if (shown) {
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
	struct step step = find_step(assembler, thread, record, true);

	if (!(step.flags & STEP_COUNTED))
		return;
	step.node->tally.count++;
	if (assembler->scribe)
		scribe_note(
			assembler->scribe, thread, record,
			(struct line){ .kind = LINE_FUNCTION,
				       .function = step.callee->label,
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

HOT bool is_from(const struct record *record, int32_t tid, uint16_t cpu)
{
	return record->tid == tid && record->cpu == cpu;
}

/*
 * The short way, for a profile with no lines, watches, threshold or sleep time to mind. Takes the
 * records of one thread for as long as they hold no surprise, and returns the next.
 */
COLD const struct record *take_plain_calls(const struct calltree *tree, struct thread *thread,
					   const struct record *record, const struct record *end,
					   bool lone_exits)
{
	struct thread local = { .top = thread->top, .calls = thread->calls };
	const struct frame *last = thread->last, *floor = thread->frames + lone_exits;
	int32_t tid = record->tid;
	uint16_t cpu = record->cpu;

	for (end--; record < end && is_from(record, tid, cpu); record++) {
		struct frame *top = local.top;
		const struct step *step;

		if (record->kind == RECORD_EXIT && closes(top, record) && top > floor &&
		    record->duration != DURATION_UNKNOWN) {
			count_call(local.top--, record->duration, local.calls);
			continue;
		}
		if (record->kind != RECORD_ENTRY || top->depth >= record->depth || top == last ||
		    !(step = cached_step(tree, top, record)))
			break;
		if (record[1].kind == RECORD_EXIT && record[1].function == record->function &&
		    record[1].depth == record->depth && is_from(record + 1, tid, cpu) &&
		    record[1].duration != DURATION_UNKNOWN && step->flags & STEP_COUNTED &&
		    top >= floor) {
			record++;
			count_time(&step->node->tally, record->duration, record->duration);
			top->inner += record->duration;
			top->children++;
			local.calls++;
		} else {
			push(&local, record, step);
		}
	}
	thread->top = local.top;
	thread->calls = local.calls;
	return record;
}

/* Takes the leading records that come from one thread on one CPU, and returns the next. */
static const struct record *feed_run(struct assembler *assembler, const struct record *record,
				     const struct record *end)
{
	int32_t tid = record->tid;
	uint16_t cpu = record->cpu;
	struct thread *thread = assembler_thread(assembler, tid, cpu);
	bool counts = assembler_counts(assembler, thread, cpu);
	bool plain = counts && !assembler->scribe && !assembler->meter &&
		     !assembler->spec->thresh && !assembler->spec->nosleep_time;

	assembler->current = thread;
	if (!thread->frames)
		grow_stack(assembler, thread);
	while (record < end && is_from(record, tid, cpu)) {
		if (record->kind == RECORD_ENTRY)
			enter(assembler, thread, record, counts);
		else if (record->kind == RECORD_EXIT)
			leave(assembler, thread, record, counts);
		else
			see_other(assembler, thread, record, counts);
		if (++record < end && plain && is_from(record, tid, cpu))
			record = take_plain_calls(assembler->tree, thread, record, end,
						  assembler->lone_exits);
	}
	return record;
}

void assembler_feed(struct assembler *assembler, const struct record *records, size_t count)
{
	if (count && !assembler->origin)
		assembler->origin = records->time;
	for (const struct record *end = records + count; records < end;)
		records = feed_run(assembler, records, end);
}
