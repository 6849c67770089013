/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The ways to attach a watch. Each supplies a key, and leaves the rest to begin() and end(). */
#include "bpf/watch_core.h"

#define BEGIN(hook, plain, key) \
	begin(&(struct point){ context, hook, true, plain, bpf_get_current_task_btf() }, key)
#define END(hook, plain, key) end(&(struct point){ context, hook, false, plain, NULL }, key)

/* A key of two parts. With 64 well-mixed bits, two calls in flight never share one in practice. */
static __always_inline __u64 combine(__u64 first, __u64 second)
{
	first = (first + 1) * 0xff51afd7ed558ccdULL;
	return (first ^ first >> 32) + second * 0xc4ceb9fe1a85ec53ULL;
}

/* Both ends of a call get one context, on the stack, where no other call in flight can have it. */
SEC("?fentry")
int trampoline_begin(__u64 *context)
{
	BEGIN(HOOK_TRAMPOLINE, false, number_of(context));
	return 0;
}

SEC("?fexit")
int trampoline_end(__u64 *context)
{
	END(HOOK_TRAMPOLINE, false, number_of(context));
	return 0;
}

SEC("?fentry")
int plain_begin(__u64 *context)
{
	BEGIN(HOOK_TRAMPOLINE, true, number_of(context));
	return 0;
}

SEC("?fexit")
int plain_end(__u64 *context)
{
	END(HOOK_TRAMPOLINE, true, number_of(context));
	return 0;
}

SEC("?multi_begin")
int multi_begin(__u64 *context)
{
	BEGIN(HOOK_MULTI, false, number_of(context));
	return 0;
}

SEC("?multi_end")
int multi_end(__u64 *context)
{
	END(HOOK_MULTI, false, number_of(context));
	return 0;
}

/* A function that ends by jumping to another shares its stack pointer; so do user stacks. */
static __always_inline __u64 probe_key(__u64 *context, __u64 popped)
{
	return combine(CONTEXT_WORD(context, REG_SP) - popped,
		       bpf_get_current_pid_tgid() << 32 | bpf_get_attach_cookie(context));
}

/* A program behind a perf event returns 1, or other users of that event would not see it. */
SEC("?kprobe")
int probe_begin(void *context)
{
	BEGIN(HOOK_PROBE, false, probe_key(context, 0));
	return 1;
}

SEC("?kretprobe")
int probe_end(void *context)
{
	END(HOOK_PROBE, false, probe_key(context, POPPED));
	return 1;
}

/*
 * A session runs one program at both ends. The kernel's own test for which end it is has changed its
 * prototype, but no call can return to a function's hook. Returning 1 spares a call its second run.
 */
SEC("?kprobe")
int session(void *context)
{
	if (CONTEXT_WORD(context, REG_IP) - bpf_get_func_ip(context) <= HOOK_END)
		return BEGIN(HOOK_PROBE, false, probe_key(context, 0)) ? 0 : 1;
	END(HOOK_PROBE, false, probe_key(context, POPPED));
	return 0;
}

/* The task rather than its id, because every CPU's idle task has the id 0. */
static __always_inline __u64 event_key(const struct point *point, int side)
{
	__u64 value[2];

	if (!FEATURE(site.match[side].kind))
		return number_of(point->task);
	read_operand(point, &site.match[side], value);
	return combine(value[0], config.per_thread ? number_of(point->task) : value[1]);
}

static __always_inline int on_event(__u64 *context, enum hook hook, bool plain, int side)
{
	struct point point = { context, hook, true, plain, bpf_get_current_task_btf() };

	if (side)
		end(&point, event_key(&point, side));
	else
		begin(&point, event_key(&point, side));
	return 1;
}

SEC("?raw_tp")
int raw_event_begin(void *context)
{
	return on_event(context, HOOK_RAW_EVENT, false, 0);
}

SEC("?raw_tp")
int raw_event_end(void *context)
{
	return on_event(context, HOOK_RAW_EVENT, false, 1);
}

SEC("?raw_tp")
int plain_event_begin(void *context)
{
	return on_event(context, HOOK_RAW_EVENT, true, 0);
}

SEC("?raw_tp")
int plain_event_end(void *context)
{
	return on_event(context, HOOK_RAW_EVENT, true, 1);
}

SEC("?tracepoint")
int event_begin(void *context)
{
	return on_event(context, HOOK_EVENT, false, 0);
}

SEC("?tracepoint")
int event_end(void *context)
{
	return on_event(context, HOOK_EVENT, false, 1);
}

/* A new task may get a dead one's memory. A task can still begin things after it has exited. */
static __always_inline int on_task_gone(struct task_struct *task)
{
	forget(number_of(task), true);
	if (config.waits)
		waiter_forget(task);
	return 0;
}

SEC("?tp_btf/sched_process_exit")
int task_exit(__u64 *context)
{
	return on_task_gone((struct task_struct *)context[0]);
}

SEC("?tp_btf/sched_process_free")
int task_free(__u64 *context)
{
	return on_task_gone((struct task_struct *)context[0]);
}

/* A wait for a CPU belongs to the task that waits, and not to the one that happens to run. */
static __always_inline int enqueue(__u64 *context, struct task_struct *task)
{
	if (task->pid)
		begin(&(struct point){ context, HOOK_SCHEDULER, true, false, task },
		      number_of(task));
	return 0;
}

SEC("?tp_btf/sched_wakeup")
int queue_wakeup(__u64 *context)
{
	return enqueue(context, (struct task_struct *)context[0]);
}

SEC("?tp_btf/sched_wakeup_new")
int queue_wakeup_new(__u64 *context)
{
	return enqueue(context, (struct task_struct *)context[0]);
}

SEC("?tp_btf/sched_switch")
int queue_leave(__u64 *context)
{
	struct task_struct *task = (struct task_struct *)context[1];

	if (stays_runnable(context))
		return enqueue(context, task);
	forget(number_of(task), false);
	return 0;
}

SEC("?tp_btf/sched_switch")
int queue_run(__u64 *context)
{
	struct task_struct *task = (struct task_struct *)context[2];

	end(&(struct point){ context, HOOK_SCHEDULER, true, false, task }, number_of(task));
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
