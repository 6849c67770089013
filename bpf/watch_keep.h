/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Hands over single calls. The choice is made here, so that a flood cannot crowd out a slow one. */
#pragma once

#include "bpf/watch_point.h"

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 1 << 16); /* larger when it is in use */
} kept_calls SEC(".maps");

static __always_inline void keep_begin(const struct point *point, struct slot *slot)
{
	__u64 value[2];

	for (int i = 0; i < WATCH_ARGUMENTS; i++) {
		read_operand(point, &site.arguments[i], value);
		slot->arguments[i] = value[0];
	}
	task_name(point->task, slot->comm);
	slot->function = point_function(point);
}

/* CPUs may race here, which can only leave the bar too low. */
static __always_inline bool among_slowest(__u64 duration)
{
	__u64 carry = duration;

	if (duration <= state.slow_bar)
		return false;
	/* An insertion without branches, which the verifier would have to follow one by one. */
	for (int i = 0; i < WATCH_SLOWEST; i++) {
		__u64 here = state.slowest[i], swap = (__s64)(here - carry) >> 63;

		barrier_var(swap);
		swap &= here ^ carry;
		state.slowest[i] = here ^ swap;
		carry ^= swap;
	}
	state.slow_bar = state.slowest[WATCH_SLOWEST - 1];
	return true;
}

static __always_inline bool takes_turn(__u32 *taken, __u32 limit)
{
	if (*taken >= limit)
		return false;
	++*taken;
	return true;
}

static __always_inline void keep_end(const struct point *point, const struct slot *slot,
				     __u64 began, __u64 duration)
{
	/* These octaves have the edges of the rows in microseconds. */
	__u64 octave = bucket_of(duration * 128 / 125) / BUCKET_STEPS, result[2];
	struct kept *kept;
	bool failed, wanted;

	read_operand(point, &site.result, result);
	failed = errno_of(result[0]);
	if (duration < config.keep_from && !(failed && config.keeps_failed))
		return;
	wanted = among_slowest(duration);
	wanted |= takes_turn(&state.kept_by_octave[octave & 63], WATCH_PER_OCTAVE);
	wanted |= failed && takes_turn(&state.kept_failed, WATCH_FAILED);
	if (!wanted)
		return;
	kept = bpf_ringbuf_reserve(&kept_calls, sizeof(*kept), 0);
	if (!kept) {
		__sync_fetch_and_add(&state.kept_dropped, 1);
		return;
	}
	kept->start = began;
	kept->duration = duration;
	kept->result = result[0];
	kept->failed = failed;
	kept->function = slot->function;
	kept->tid =
		config.pid_level && !config.crosses ? read_id(point_task(point), false) : slot->tid;
	kept->cpu = bpf_get_smp_processor_id();
	__builtin_memcpy(kept->arguments, slot->arguments, sizeof(kept->arguments));
	__builtin_memcpy(kept->comm, slot->comm, sizeof(kept->comm));
	bpf_get_stack(point->context, kept->stack, sizeof(kept->stack), 0);
	/* Waking the reader from inside the scheduler or a lock is not worth it; it comes by anyway. */
	bpf_ringbuf_submit(kept, BPF_RB_NO_WAKEUP);
}
