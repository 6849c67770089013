/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "model/call.h"

#include <string.h>

#include "model/spares.h"

struct trace *trace_new(void)
{
	struct trace *trace = g_atomic_rc_box_new0(struct trace);

	trace->lines = g_array_new(false, false, sizeof(struct line));
	trace->strings = g_string_chunk_new(4096);
	return trace;
}

void trace_append(struct trace *trace, const struct line *line)
{
	struct line copy = *line;

	copy.function = trace_intern(trace, line->function);
	copy.task = trace_intern(trace, line->task);
	copy.text = trace_intern(trace, line->text);
	copy.result_text = trace_intern(trace, line->result_text);
	copy.caller = trace_intern(trace, line->caller);
	g_array_append_val(trace->lines, copy);
}

struct trace *trace_ref(struct trace *trace)
{
	return g_atomic_rc_box_acquire(trace);
}

static void trace_clear(void *data)
{
	struct trace *trace = data;

	spares_give_back(trace->spares, trace->lines);
	g_string_chunk_free(trace->strings);
}

void trace_unref(struct trace *trace)
{
	if (trace)
		g_atomic_rc_box_release_full(trace, trace_clear);
}

struct call *call_new(void)
{
	return g_atomic_rc_box_new0(struct call);
}

struct call *call_ref(struct call *call)
{
	return g_atomic_rc_box_acquire(call);
}

static void call_clear(void *data)
{
	struct call *call = data;

	g_free(call->function);
	g_free(call->task);
	g_free(call->arguments);
	g_free(call->result);
	g_strfreev(call->stack);
	trace_unref(call->trace);
}

void call_unref(struct call *call)
{
	if (call)
		g_atomic_rc_box_release_full(call, call_clear);
}

struct keeper {
	GPtrArray *samples; /* kept for good, for their octave or their failure */
	GPtrArray *slowest; /* slowest first */
	uint8_t octaves[65];
	unsigned int failed;
};

struct keeper *keeper_new(void)
{
	struct keeper *keeper = g_new0(struct keeper, 1);

	keeper->samples = g_ptr_array_new_with_free_func((GDestroyNotify)call_unref);
	keeper->slowest = g_ptr_array_new_with_free_func((GDestroyNotify)call_unref);
	return keeper;
}

void keeper_free(struct keeper *keeper)
{
	if (!keeper)
		return;
	g_ptr_array_unref(keeper->samples);
	g_ptr_array_unref(keeper->slowest);
	g_free(keeper);
}

/* The duration that a call must pass to be among the slowest. */
static uint64_t keeper_bar(const struct keeper *keeper)
{
	if (keeper->slowest->len < KEEPER_SLOWEST)
		return 0;
	return ((struct call *)keeper->slowest->pdata[KEEPER_SLOWEST - 1])->duration;
}

/* Octaves have the edges of the rows in microseconds, so that each row has calls of its own. */
static unsigned int octave_of(uint64_t duration)
{
	return g_bit_storage(duration * 128 / 125);
}

static bool wants_sample(const struct keeper *keeper, uint64_t duration, bool failed)
{
	return keeper->octaves[octave_of(duration)] < KEEPER_PER_OCTAVE ||
	       (failed && keeper->failed < KEEPER_FAILED);
}

bool keeper_wants(const struct keeper *keeper, uint64_t duration, bool failed)
{
	return duration > keeper_bar(keeper) || wants_sample(keeper, duration, failed);
}

int call_compare(const void *left, const void *right)
{
	const struct call *a = *(struct call *const *)left, *b = *(struct call *const *)right;

	return (a->duration < b->duration) - (a->duration > b->duration);
}

void keeper_offer(struct keeper *keeper, struct call *call)
{
	if (wants_sample(keeper, call->duration, call->failed)) {
		keeper->octaves[octave_of(call->duration)]++;
		keeper->failed += call->failed;
		g_ptr_array_add(keeper->samples, call_ref(call));
	}
	if (call->duration <= keeper_bar(keeper))
		return;
	g_ptr_array_add(keeper->slowest, call_ref(call));
	g_ptr_array_sort(keeper->slowest, call_compare);
	if (keeper->slowest->len > KEEPER_SLOWEST)
		g_ptr_array_set_size(keeper->slowest, KEEPER_SLOWEST);
}

void keeper_list(const struct keeper *keeper, GPtrArray *calls)
{
	for (unsigned int i = 0; i < keeper->slowest->len; i++)
		g_ptr_array_add(calls, call_ref(keeper->slowest->pdata[i]));
	for (unsigned int i = 0; i < keeper->samples->len; i++)
		if (!g_ptr_array_find(keeper->slowest, keeper->samples->pdata[i], NULL))
			g_ptr_array_add(calls, call_ref(keeper->samples->pdata[i]));
	g_ptr_array_sort(calls, call_compare);
}
