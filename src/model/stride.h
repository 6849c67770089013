/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The steps of a call on its thread's stack. The assembler takes them for each record that it is
 * fed. A stride lets a decoder take them in line and never store a record, for as long as the calls
 * of one thread hold no surprise.
 */
#pragma once

#include "model/assembler.h"
#include "model/thread.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

struct stride {
	struct calltree *tree;
	struct thread *thread;
	struct frame *top;
	uint64_t calls;
};

/* Strides serve a profile with no lines, watches, threshold, sleep time or lone exits to mind. */
bool assembler_allows_strides(const struct assembler *assembler);
/* NULL if the thread does not count. Nothing may be fed until its stride has ended. */
struct thread *assembler_lend_thread(struct assembler *assembler, int32_t tid, uint16_t cpu);
struct calltree *assembler_tree(const struct assembler *assembler);
/* Where a call from `top` leads, if the cache does not know. Lent until the next such call. */
const struct step *frame_find_step(struct calltree *tree, const struct frame *top,
				   uint64_t function, uint8_t context);

ALWAYS_INLINE const struct step *frame_step(struct calltree *tree, const struct frame *top,
					    const struct record *entry)
{
	uint32_t tag = top->step.inner_tag | (entry->context & CONTEXT_INTERRUPT);
	size_t slot = calltree_slot(entry->function, tag);

	if (G_LIKELY(tree->tags[slot] == tag && tree->cache[slot].function == entry->function))
		return &tree->cache[slot];
	return frame_find_step(tree, top, entry->function, entry->context);
}

/* `calls` is the number that the thread has begun, with this one. */
ALWAYS_INLINE void frame_open(struct frame *frame, const struct record *entry,
			      const struct step *step, uint64_t calls)
{
	frame->step = *step;
	frame->inner = frame->slept = frame->children = frame->hidden = 0;
	frame->calls_before = calls;
	frame->depth = entry->depth;
}

/* What a call that is not counted has gathered belongs to its caller. */
ALWAYS_INLINE void frame_hand_up(struct frame *frame)
{
	frame[-1].inner += frame->inner;
	frame[-1].children += frame->children;
	frame[-1].hidden += frame->hidden + 1;
}

ALWAYS_INLINE void frame_add_callee(struct frame *frame, uint64_t duration)
{
	frame->inner += duration;
	frame->children++;
}

ALWAYS_INLINE void tally_add_call(struct tally *tally, uint64_t duration, uint64_t self)
{
	tally->count++;
	tally->sum += duration;
	tally->self += self;
	if (G_UNLIKELY(duration < tally->min))
		tally->min = duration;
	if (G_UNLIKELY(duration > tally->max))
		tally->max = duration;
}

ALWAYS_INLINE void frame_close(struct frame *frame, uint64_t duration, uint64_t calls)
{
	struct tally *tally = &frame->step.node->tally;

	if (G_LIKELY(frame->step.flags & STEP_COUNTED)) {
		tally_add_call(tally, duration, duration - MIN(duration, frame->inner));
		tally->children += frame->children;
		tally->hidden += frame->hidden;
		tally->descendants += calls - frame->calls_before;
	} else if (!frame->step.flags) {
		frame_hand_up(frame);
		return;
	}
	frame_add_callee(frame - 1, duration);
}

ALWAYS_INLINE struct stride stride_begin(struct calltree *tree, struct thread *thread)
{
	return (struct stride){ tree, thread, thread->top, thread->calls };
}

ALWAYS_INLINE void stride_end(const struct stride *stride)
{
	stride->thread->top = stride->top;
	stride->thread->calls = stride->calls;
}

/* Whether the entry is no surprise, so that stride_leaf() or stride_enter() may take it. */
ALWAYS_INLINE bool stride_expects(const struct stride *stride, const struct record *entry)
{
	return stride->top->depth < entry->depth && stride->top != stride->thread->last;
}

ALWAYS_INLINE void stride_enter(struct stride *stride, const struct record *entry,
				const struct step *step)
{
	frame_open(++stride->top, entry, step, ++stride->calls);
}

/* Most calls make none, and need no frame. Returns false, having done nothing, for any other. */
ALWAYS_INLINE bool stride_leaf(struct stride *stride, const struct record *entry,
			       const struct step *step, const struct record *exit)
{
	if (G_UNLIKELY(exit->function != entry->function || exit->depth != entry->depth ||
		       !(step->flags & STEP_COUNTED)))
		return false;
	tally_add_call(&step->node->tally, exit->duration, exit->duration);
	frame_add_callee(stride->top, exit->duration);
	stride->calls++;
	return true;
}

/* Returns false, having done nothing, if the exit is a surprise. Its duration must be known. */
ALWAYS_INLINE bool stride_leave(struct stride *stride, const struct record *exit)
{
	if (G_UNLIKELY(stride->top->depth != exit->depth ||
		       stride->top->step.function != exit->function))
		return false;
	frame_close(stride->top--, exit->duration, stride->calls);
	return true;
}
