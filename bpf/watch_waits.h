/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where the time of a call went. Each task with a call in flight has clocks, read at both ends. */
#pragma once

#include "bpf/watch_point.h"

#define ON_CPU AWAY_STATES

struct waiter {
	__u64 away[AWAY_STATES];
	__u64 since, interrupted_at;
	struct blockage_key place; /* its state is ON_CPU while the task runs */
	__u32 calls, interrupts; /* the depth of each */
};

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__uint(max_entries, 1); /* this map and the next two are sized when they are in use */
	__type(key, __u64);
	__type(value, struct waiter);
} waiters SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_STACK_TRACE);
	__uint(max_entries, 1);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, WATCH_FRAMES * sizeof(__u64));
} stacks SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 1);
	__type(key, struct blockage_key);
	__type(value, struct blockage_sum);
} blockages SEC(".maps");

static __always_inline struct waiter *waiter_of(struct task_struct *task)
{
	__u64 key = number_of(task);

	return bpf_map_lookup_elem(&waiters, &key);
}

static __always_inline void waiter_forget(struct task_struct *task)
{
	__u64 key = number_of(task);

	bpf_map_delete_elem(&waiters, &key);
}

static __always_inline void waits_begin(struct task_struct *task, struct slot *slot, bool again)
{
	static const struct waiter running = { .place.state = ON_CPU };
	struct waiter *waiter = waiter_of(task);
	__u64 key = number_of(task);

	if (!waiter) {
		bpf_map_update_elem(&waiters, &key, &running, BPF_NOEXIST);
		waiter = waiter_of(task);
	}
	if (waiter && (!again || !waiter->calls))
		waiter->calls++;
	for (int i = 0; i < AWAY_STATES; i++)
		slot->away[i] = waiter ? waiter->away[i] : 0;
}

/* `row` is NULL for a call that is not counted after all. */
static __always_inline void waits_end(struct task_struct *task, const struct slot *slot,
				      struct row *row, __u64 duration)
{
	struct waiter *waiter = waiter_of(task);

	if (!waiter)
		return;
	for (int i = 0; row && i < AWAY_STATES; i++) {
		__u64 away = waiter->away[i] - slot->away[i];

		away = away < duration ? away : duration;
		duration -= away;
		__sync_fetch_and_add(&row->away[i], away);
	}
	if (--waiter->calls == 0)
		waiter_forget(task);
}

/* Books the time since the last change under the state that ends now. */
static __always_inline void change_state(struct waiter *waiter, __u32 next)
{
	static const struct blockage_sum none;
	struct blockage_key place = waiter->place;
	__u64 now = bpf_ktime_get_ns(), time = now - waiter->since;
	struct blockage_sum *sum;

	waiter->since = now;
	waiter->place.state = next;
	if (place.state >= AWAY_STATES || (__s64)time < 0)
		return;
	waiter->away[place.state & (AWAY_STATES - 1)] += time;
	bpf_map_update_elem(&blockages, &place, &none, BPF_NOEXIST);
	sum = bpf_map_lookup_elem(&blockages, &place);
	if (sum) {
		__sync_fetch_and_add(&sum->count, 1);
		__sync_fetch_and_add(&sum->time, time);
	}
}

/* sched_switch(preempt, prev, next, prev_state) */
static __always_inline bool stays_runnable(__u64 *context)
{
	return (__u8)CONTEXT_WORD(context, 0) || !(__u32)CONTEXT_WORD(context, 3);
}

SEC("?tp_btf/sched_switch")
int waits_switch(__u64 *context)
{
	struct task_struct *previous = (struct task_struct *)context[1];
	struct waiter *waiter = waiter_of((struct task_struct *)context[2]);
	__u32 next = AWAY_RUNNABLE;

	if (waiter)
		change_state(waiter, ON_CPU);
	waiter = waiter_of(previous);
	if (!waiter)
		return 0;
	if (!stays_runnable(context))
		next = BPF_CORE_READ_BITFIELD_PROBED(previous, in_iowait) ? AWAY_IO : AWAY_SLEEPING;
	change_state(waiter, next);
	waiter->place.stack = bpf_get_stackid(context, &stacks, 0);
	return 0;
}

SEC("?tp_btf/sched_wakeup")
int waits_wakeup(__u64 *context)
{
	struct waiter *waiter = waiter_of((struct task_struct *)context[0]);

	if (waiter && waiter->place.state <= AWAY_IO)
		change_state(waiter, AWAY_RUNNABLE);
	return 0;
}

/* These two serve every kind of interrupt, hard and soft. */
SEC("?raw_tp")
int waits_interrupt(void *context)
{
	struct waiter *waiter = waiter_of(bpf_get_current_task_btf());

	if (waiter && waiter->interrupts++ == 0)
		waiter->interrupted_at = bpf_ktime_get_ns();
	return 0;
}

SEC("?raw_tp")
int waits_resume(void *context)
{
	struct waiter *waiter = waiter_of(bpf_get_current_task_btf());

	if (waiter && waiter->interrupts && --waiter->interrupts == 0)
		waiter->away[AWAY_INTERRUPTS] += bpf_ktime_get_ns() - waiter->interrupted_at;
	return 0;
}
