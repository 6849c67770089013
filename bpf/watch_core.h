/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * begin() and end(): the one core of every watch. A key names a call in flight. It hashes to a slot
 * in a plain array, so the usual call needs no helper but the clock. If another call has the slot,
 * the newcomer spills into a hash map.
 */
#pragma once

#include "bpf/watch_keep.h"
#include "bpf/watch_waits.h"

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, 1); /* parts x lanes */
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(struct row)); /* and the linear rows */
} rows SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__uint(max_entries, WATCH_SPILL);
	__type(key, __u64);
	__type(value, struct slot);
} spill SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, WATCH_PARTS);
	__type(key, __u64[2]);
	__type(value, __u32);
} part_numbers SEC(".maps");

static __always_inline __u32 add_part(const struct point *point, __u64 value[2])
{
	struct task_struct *task = point_task(point);
	struct part_name *name;
	__u32 part;

	if (state.part_count + 1 >= config.parts)
		return 0;
	part = __sync_fetch_and_add(&state.part_count, 1) + 1;
	if (part >= config.parts)
		return 0;
	name = &state.parts[part % WATCH_PARTS];
	name->value[0] = value[0];
	name->value[1] = value[1];
	if (site.by.kind == OPERAND_PID)
		task_name(task->group_leader, name->comm);
	else
		task_name(task, name->comm);
	/* If another CPU was first, two rows have one name, and the reader adds them up. */
	bpf_map_update_elem(&part_numbers, value, &part, BPF_NOEXIST);
	return part;
}

static __always_inline __u32 part_of(const struct point *point)
{
	__u64 value[2];
	__u32 *part;

	read_operand(point, &site.by, value);
	if (site.by.in_ranges && (__s64)value[0] > 0) {
		for (int shift = 1; shift < 64; shift *= 2)
			value[0] |= value[0] >> shift;
		value[0] -= value[0] >> 1;
	}
	part = bpf_map_lookup_elem(&part_numbers, value);
	return part ? *part : add_part(point, value);
}

static __always_inline struct slot *home_of(__u64 key)
{
	struct slot *home = &state.slots[slot_index(key)];

	barrier_var(home); /* or the compiler works it out anew at each use */
	return home;
}

static __always_inline bool claim(struct slot *slot, __u64 key)
{
	__u64 found = __sync_val_compare_and_swap(&slot->key, 0, key);

	barrier_var(found);
	return !found;
}

/* The slot of a call in flight, or NULL. */
static __always_inline struct slot *find_spilled(struct slot *home, __u64 key)
{
	__u64 copy = key;

	return home->spilled ? bpf_map_lookup_elem(&spill, &copy) : NULL;
}

static __always_inline void unspill(struct slot *home, __u64 key)
{
	__u64 copy = key;

	if (bpf_map_delete_elem(&spill, &copy) == 0)
		__sync_fetch_and_add(&home->spilled, -1);
}

/* Drops a begin whose end is not coming, so that no later end can be taken for its own. */
static __always_inline void forget(__u64 key, bool counted)
{
	struct slot *home = home_of(key);

	if (unlikely(home->key == key))
		home->key = home->start = home->tid = 0;
	else if (unlikely(find_spilled(home, key)))
		unspill(home, key);
	else
		return;
	if (counted)
		__sync_fetch_and_add(&state.abandoned, 1);
}

static __always_inline void start(const struct point *point, struct slot *slot, bool again)
{
	slot->tid = point->task->pid;
	if (FEATURE(config.parts) > 1)
		slot->part = site.by.kind && !site.by.at_end ? part_of(point) : 0;
	if (FEATURE(config.keeps))
		keep_begin(point, slot);
	if (FEATURE(config.waits))
		waits_begin(point->task, slot, again);
	slot->start = bpf_ktime_get_ns();
}

static __always_inline struct slot *add_spilled(struct slot *home, __u64 key)
{
	static const struct slot empty;
	__u64 copy = key;

	if (bpf_map_update_elem(&spill, &copy, &empty, BPF_NOEXIST) != 0) {
		__sync_fetch_and_add(&state.dropped, 1);
		return NULL;
	}
	__sync_fetch_and_add(&home->spilled, 1);
	return bpf_map_lookup_elem(&spill, &copy);
}

/* Returns whether the call is now in flight. */
static __always_inline bool begin(const struct point *point, __u64 key)
{
	bool counted = point->hook != HOOK_SCHEDULER; /* a task may be woken while it still runs */
	struct slot *home, *slot;

	if (unlikely(!gate_admits(point->task) || !passes_tests(point, false))) {
		if (!FEATURE(config.keep_first))
			forget(key, counted);
		return false;
	}
	home = home_of(key);
	if (likely(!home->spilled && claim(home, key))) {
		start(point, home, false);
		return true;
	}
	slot = home->key == key ? home : find_spilled(home, key);
	if (slot && FEATURE(config.keep_first))
		return true;
	if (slot) {
		if (counted)
			__sync_fetch_and_add(&state.abandoned, 1);
		start(point, slot, true);
		return true;
	}
	slot = claim(home, key) ? home : add_spilled(home, key);
	if (slot)
		start(point, slot, false);
	return slot;
}

static __always_inline void add(const struct point *point, __u64 *cell, __u64 amount)
{
	/* The kernel never runs one program twice at once on a CPU. */
	if (FEATURE(config.shared))
		__sync_fetch_and_add(cell, amount);
	else
		*cell += amount;
}

static __always_inline void raise_to(const struct point *point, __u64 *cell, __u64 value)
{
	__u64 seen = *cell;

	if (likely(value <= seen))
		return;
	if (point->plain) {
		*cell = value;
		return;
	}
	for (int tries = 0; tries < 4; tries++) {
		__u64 found = __sync_val_compare_and_swap(cell, seen, value);

		if (found == seen || found >= value)
			return;
		seen = found;
	}
}

static __always_inline void add_sample(const struct point *point, struct row *row, __u64 duration)
{
	__u64 bucket = bucket_of(duration);

	barrier_var(bucket); /* older verifiers cannot work its bound out */
	raise_to(point, &row->max, duration);
	raise_to(point, &row->inverted_min, ~duration);
	add(point, &row->sum, duration);
	if (FEATURE(config.linear_rows)) {
		__u64 index = linear_row_of(duration, config.linear_range, config.linear_min,
					    config.linear_max);

		barrier_var(index);
		if (index < config.linear_rows)
			add(point, &row->linear[index], 1);
	}
	if (likely(bucket < BUCKET_COUNT))
		add(point, &row->buckets[bucket], 1);
}

static __always_inline struct row *row_of(const struct point *point, const struct slot *slot)
{
	__u32 index = bpf_get_smp_processor_id();

	if (FEATURE(config.lanes_wrap))
		index %= config.lanes;
	if (FEATURE(config.parts) > 1)
		index += config.lanes * (site.by.at_end ? part_of(point) : slot->part);
	return bpf_map_lookup_elem(&rows, &index);
}

static __always_inline void finish(const struct point *point, struct slot *slot)
{
	__u64 duration = bpf_ktime_get_ns(), began = slot->start;
	struct row *row = NULL;

	/* Of ends that race, one gets the start; and none does if the begin is still writing it. */
	if (FEATURE(config.crosses) &&
	    (!began || __sync_val_compare_and_swap(&slot->start, began, 0) != began)) {
		__sync_fetch_and_add(&state.strays, 1);
		return;
	}
	/* The fast clock may step back a little while the kernel adjusts it. */
	duration -= began;
	if (unlikely((__s64)duration < 0)) {
		barrier();
		duration = 0;
	}
	if (passes_tests(point, true))
		row = row_of(point, slot);
	if (FEATURE(config.waits))
		waits_end(point_task(point), slot, row, duration);
	if (!row)
		return;
	if (FEATURE(config.keeps))
		keep_end(point, slot, began, duration);
	add_sample(point, row, duration);
}

static __always_inline void end(const struct point *point, __u64 key)
{
	struct slot *home = home_of(key), *slot;

	if (likely(home->key == key)) {
		finish(point, home);
		home->tid = 0;
		/* Another CPU may take the slot at once. */
		barrier();
		if (STORES_IN_ORDER)
			home->key = 0;
		else
			__sync_lock_test_and_set(&home->key, 0);
		return;
	}
	slot = find_spilled(home, key);
	if (slot) {
		finish(point, slot);
		unspill(home, key);
	} else if (config.counts_strays && (config.crosses || gate_admits(point_task(point)))) {
		__sync_fetch_and_add(&state.strays, 1);
	}
}
