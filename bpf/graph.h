/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The graph's stack logic, for every kind of hook.
 *
 * A thread inside a root call owns a slot, which holds its position. All else of an open call fits
 * in the 8 bytes that a hook carries from entry to exit: the position and the time. So a call
 * whose hooks were skipped disturbs no other.
 */
#pragma once

#include "bpf/gate.h"
#include "bpf/graph_values.h"

#define TIME_BITS 48
#define TIME_MASK ((1ULL << TIME_BITS) - 1)
#define NODE_PROBES 24
#define NODE_LIMIT (GRAPH_NODES * 5 / 8) /* the rest is kept for spilled calls */
#define number_of(pointer) distance(pointer, &state)
#define NO_NODE GRAPH_NODES
#define CARGO_CALLEE (2ULL << TIME_BITS) /* of any call under a root, when annotating */

enum hook { HOOK_TRAMPOLINE, HOOK_PROBE };

const volatile struct graph_config config SEC(".rodata.config");
struct graph_state state;

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, 1); /* GRAPH_NODES for each row, when summing */
	__type(key, __u32);
	__type(value, struct graph_sum);
} sums SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 1 << 16);
} events SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 16384);
	__type(key, __u32);
	__type(value, struct graph_role);
} roles SEC(".maps");

/* For fentry and fexit, which carry nothing but share the address of their context. */
struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 32768);
	__type(key, __u64);
	__type(value, __u64);
} carried SEC(".maps");

static __always_inline __u64 spread(__u64 value)
{
	return value * 0x9e3779b97f4a7c15 >> 40;
}

static __always_inline struct graph_slot *slots_of(__u64 owner)
{
	return &state.slots[spread(owner) & (GRAPH_SLOTS - GRAPH_WAYS)];
}

static __always_inline struct graph_slot *find_slot(__u64 owner)
{
	struct graph_slot *slot = slots_of(owner);

#pragma unroll
	for (int way = 0; way < GRAPH_WAYS; way++, slot++)
		if (likely(slot->owner == owner))
			return slot;
	return NULL;
}

static __always_inline struct graph_slot *claim_slot(__u64 owner, __u32 frame, __u32 position)
{
	struct graph_slot *slot = slots_of(owner);

#pragma unroll
	for (int way = 0; way < GRAPH_WAYS; way++, slot++) {
		if (!slot->owner && !__sync_val_compare_and_swap(&slot->owner, 0, owner)) {
			slot->root_frame = frame;
			slot->position = position;
			return slot;
		}
	}
	__sync_fetch_and_add(&state.lost, 1);
	return NULL;
}

static __always_inline void release_slot(struct graph_slot *slot)
{
	slot->position = PARENT_OUTSIDE;
	slot->root_frame = 0;
	asm volatile("" ::: "memory");
	slot->owner = 0;
}

static __always_inline __u64 path_of(__u32 function, __u64 parent, __u64 context)
{
	return function | parent << NODE_PARENT_SHIFT | context << NODE_CONTEXT_SHIFT | NODE_USED;
}

static __always_inline __u32 find_node(__u64 path, __u64 limit)
{
	__u64 index = spread(path);

	if (likely(state.nodes[index % GRAPH_NODES] == path))
		return index % GRAPH_NODES;
#pragma nounroll
	for (int probe = 0; probe < NODE_PROBES; probe++, index++) {
		__u64 *node = &state.nodes[index % GRAPH_NODES], found = *node;

		if (!found && state.node_count >= limit)
			break;
		if (!found && !(found = __sync_val_compare_and_swap(node, 0, path)))
			__sync_fetch_and_add(&state.node_count, 1);
		if (!found || found == path)
			return index % GRAPH_NODES;
	}
	return NO_NODE;
}

static __always_inline bool is_root(__u32 function)
{
	struct graph_role *role;

	if (config.anywhere)
		return true;
	role = bpf_map_lookup_elem(&roles, &function);
	return role && role->root;
}

static __always_inline void *reserve(__u64 size, enum graph_event_kind kind, __u32 tid)
{
	struct graph_event *event = bpf_ringbuf_reserve(&events, size, 0);

	if (!event) {
		__sync_fetch_and_add(&state.lost, 1);
		return NULL;
	}
	event->kind = kind;
	event->tid = tid;
	event->cpu = bpf_get_smp_processor_id();
	return event;
}

/* The reader also looks on a timer, so it is woken only now and then, when the ring fills. */
static __always_inline void submit(void *event)
{
	__u64 waiting = bpf_ringbuf_query(&events, BPF_RB_AVAIL_DATA);
	bool wake = waiting % config.wake_at < sizeof(struct graph_long_event) + 16 &&
		    waiting >= config.wake_at;

	bpf_ringbuf_submit(event, wake ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP);
}

static __always_inline void read_values(void *context, enum hook hook, __u32 function,
					struct graph_long_event *event)
{
	struct graph_role *role;

	event->began = bpf_ktime_get_ns();
	role = bpf_map_lookup_elem(&roles, &function);
	if (config.callers) {
		__u64 address = 0;

		/* Through memory, because the verifier allows no sum of the context and a variable. */
		bpf_probe_read_kernel(&address, sizeof(address), &(void *){ context });
		bpf_probe_read_kernel(event->returns, sizeof(event->returns),
				      hook == HOOK_PROBE ? probe_returns(context) :
							   trampoline_returns(address, context));
	}
	if (config.callers && config.unwinds)
		bpf_get_stack(context, event->frames, sizeof(event->frames), 0);
	if (!config.arguments)
		return;
	if (hook == HOOK_PROBE)
		probe_arguments(context, event->arguments);
#pragma unroll
	for (int i = 0; hook == HOOK_TRAMPOLINE && i < GRAPH_ARGUMENTS; i++)
		bpf_get_func_arg(context, i, &event->arguments[i]);
#pragma unroll
	for (int i = 0; i < GRAPH_STRINGS; i++) {
		__u64 which = role ? role->strings[i].argument : GRAPH_ARGUMENTS;

		event->has_string[i] = which < GRAPH_ARGUMENTS && role->strings[i].kind &&
				       read_string(event->strings[i], role->strings[i].kind,
						   event->arguments[which]);
	}
}

/* Returns the time of the entry, or 0 if there was no room for it. */
static __always_inline __u64 write_entry(void *context, enum hook hook, struct task_struct *task,
					 __u64 function, __u32 depth)
{
	struct graph_event *event;
	__u64 now;

	if (config.arguments || config.callers) {
		event = reserve(sizeof(struct graph_long_event), EVENT_ENTRY, task->pid);
		if (!event)
			return 0;
		read_values(context, hook, function, (struct graph_long_event *)event);
	} else if (!(event = reserve(sizeof(*event), EVENT_ENTRY, task->pid))) {
		return 0;
	}
	event->function = function;
	event->depth = depth;
	event->context = current_context(task);
	task_name(task, event->name);
	now = event->time = bpf_ktime_get_ns();
	submit(event);
	return now;
}

static __always_inline struct graph_slot *begin_root(struct task_struct *task, __u32 function,
						     __u32 frame)
{
	if (unlikely(!state.open)) {
		if (state.calibrating && (__u32)task->tgid == gate.self)
			claim_slot(number_of(task), 0, 0);
		return NULL;
	}
	if (!gate_admits(task) || !is_root(function))
		return NULL;
	return claim_slot(number_of(task), frame, PARENT_OUTSIDE);
}

/* Returns what to carry to the exit, or 0 if the call does not count. */
static __always_inline __u64 graph_enter(void *context, enum hook hook)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct graph_slot *slot = find_slot(number_of(task));
	__u64 function = bpf_get_func_ip(context), now = 0, position, parent, flags;
	/* To a probe, a function that the root jumps to has the root's own stack address. */
	__u32 frame = hook == HOOK_PROBE ? probe_frame(context) ^ function : number_of(context);

	/* A call in the place of the root's own shows that the root's exit was skipped. */
	if (slot && unlikely(slot->root_frame == frame)) {
		__sync_fetch_and_add(&state.unmatched, 1);
		release_slot(slot);
		slot = NULL;
	}
	/* This call has interrupted the hook that is taking the slot or giving it back. */
	if (slot && unlikely(slot->position == PARENT_OUTSIDE))
		return 0;
	if (!slot && !(slot = begin_root(task, function, frame)))
		return 0;
	parent = slot->position;
	if (config.annotates && parent == PARENT_OUTSIDE)
		slot->root_context = current_context(task);
	else if (config.annotates)
		return slot->root_context == current_context(task) &&
				       write_entry(context, hook, task, function, 1) ?
			       CARGO_CALLEE :
			       0;
	if (config.events) {
		position = (parent + 1) & PARENT_OUTSIDE;
		if (position < GRAPH_NODES)
			now = write_entry(context, hook, task, function, position);
		if (now)
			slot->position = position;
	} else {
		flags = current_context(task);
		position = find_node(path_of(function, parent, flags), NODE_LIMIT);
		if (likely(position != NO_NODE))
			slot->position = position;
		else
			position = find_node(path_of(function, PARENT_SPILLED, flags), GRAPH_NODES);
		if (likely(position != NO_NODE))
			now = bpf_ktime_get_ns();
		else
			__sync_fetch_and_add(&state.lost, 1);
	}
	if (unlikely(slot->position == PARENT_OUTSIDE))
		release_slot(slot);
	return now ? (position + 1) << TIME_BITS | (now & TIME_MASK) : 0;
}

static __always_inline void add_call(__u32 node, __u64 duration)
{
	__u32 index = (bpf_get_smp_processor_id() & config.row_mask) * GRAPH_NODES + node;
	struct graph_sum *sum = bpf_map_lookup_elem(&sums, &index);

	if (!sum)
		return;
	__sync_fetch_and_add(&sum->count, 1);
	__sync_fetch_and_add(&sum->time, duration);
	if (unlikely(~duration > sum->inverted_min))
		sum->inverted_min = ~duration;
	if (unlikely(duration > sum->max))
		sum->max = duration;
}

static __always_inline void write_exit(void *context, enum hook hook, struct task_struct *task,
				       __u32 depth, __u64 now, __u64 duration)
{
	struct graph_event *event = reserve(sizeof(*event), EVENT_EXIT, task->pid);

	if (!event)
		return;
	event->time = now;
	event->duration = duration;
	event->function = bpf_get_func_ip(context);
	event->depth = depth;
	event->context = current_context(task);
	if (config.results && hook == HOOK_PROBE)
		event->result = probe_result(context);
	else if (config.results)
		bpf_get_func_ret(context, &event->result);
	submit(event);
}

static __always_inline void graph_leave(void *context, enum hook hook, __u64 cargo)
{
	__u64 now = bpf_ktime_get_ns(), duration = (now - cargo) & TIME_MASK;
	__u64 position = ((cargo >> TIME_BITS) - 1) % GRAPH_NODES, parent;
	struct task_struct *task = bpf_get_current_task_btf();
	struct graph_slot *slot;

	if (config.events) {
		write_exit(context, hook, task, position, now, duration);
		parent = (position - 1) & PARENT_OUTSIDE;
	} else {
		add_call(position, duration);
		parent = state.nodes[position] >> NODE_PARENT_SHIFT & PARENT_OUTSIDE;
	}
	slot = find_slot(number_of(task));
	if (likely(slot && parent < PARENT_SPILLED))
		slot->position = parent;
	else if (slot && parent == PARENT_OUTSIDE)
		release_slot(slot);
}

/* The includer declares the kernel's two functions for sessions, which differ between kernels. */
static __always_inline int graph_session(void *context, enum hook hook)
{
	__u64 cargo;

	if (session_is_return(context)) {
		cargo = *session_cookie(context);
		if (cargo)
			graph_leave(context, hook, cargo);
		return 0;
	}
	cargo = graph_enter(context, hook);
	*session_cookie(context) = cargo;
	return hook == HOOK_PROBE && !cargo; /* 1 spares the return probe */
}

SEC("fsession.multi")
int graph_multi(void *context)
{
	return graph_session(context, HOOK_TRAMPOLINE);
}

SEC("kprobe.multi")
int graph_probe(void *context)
{
	return graph_session(context, HOOK_PROBE);
}

SEC("fentry")
int graph_entry(void *context)
{
	__u64 key = number_of(context), cargo = graph_enter(context, HOOK_TRAMPOLINE);

	if (cargo && !(config.annotates && cargo == CARGO_CALLEE))
		bpf_map_update_elem(&carried, &key, &cargo, BPF_ANY);
	return 0;
}

SEC("fexit")
int graph_exit(void *context)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct graph_slot *slot = find_slot(number_of(task));
	__u64 key = number_of(context), *cargo;

	if (!slot)
		return 0;
	cargo = bpf_map_lookup_elem(&carried, &key);
	if (cargo) {
		graph_leave(context, HOOK_TRAMPOLINE, *cargo);
		bpf_map_delete_elem(&carried, &key);
	} else if (config.annotates && slot->root_context == current_context(task)) {
		/* Its function may have this hook alone. */
		write_exit(context, HOOK_TRAMPOLINE, task, 1, bpf_ktime_get_ns(), 0);
	}
	return 0;
}

SEC("tp_btf/sched_switch")
int graph_switch(__u64 *context)
{
	struct task_struct *from = (void *)context[1], *to = (void *)context[2];
	struct graph_event *event;

	if (!find_slot(number_of(from)) && !find_slot(number_of(to)))
		return 0;
	event = reserve(sizeof(*event), EVENT_SWITCH, from->pid);
	if (event) {
		event->time = bpf_ktime_get_ns();
		event->function = to->pid;
		event->context = 0;
		task_name(to, event->name);
		submit(event);
	}
	return 0;
}

/* A task that dies inside a root call would keep its slot for good. */
SEC("tp_btf/sched_process_free")
int graph_free(__u64 *context)
{
	struct graph_slot *slot = find_slot(number_of((void *)context[0]));

	if (slot) {
		release_slot(slot);
		__sync_fetch_and_add(&state.unmatched, 1);
	}
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
