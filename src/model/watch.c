/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "model/watch.h"

#include <string.h>

#include "model/text.h"

static void part_free(void *data)
{
	struct part *part = data;

	g_free(part->label);
	g_free(part->where);
	histogram_clear(&part->histogram);
	g_free(part);
}

static void blockage_free(void *data)
{
	struct blockage *blockage = data;

	g_strfreev(blockage->stack);
	g_free(blockage);
}

struct watch *watch_new(const char *name)
{
	struct watch *watch = g_atomic_rc_box_new0(struct watch);

	watch->name = g_strdup(name);
	watch->history = g_array_new(false, false, sizeof(struct moment));
	watch->parts = g_ptr_array_new_with_free_func(part_free);
	watch->part_index = g_hash_table_new(g_str_hash, g_str_equal);
	watch->calls = g_ptr_array_new_with_free_func((GDestroyNotify)call_unref);
	watch->blockages = g_ptr_array_new_with_free_func(blockage_free);
	return watch;
}

struct watch *watch_share(struct watch *watch)
{
	return g_atomic_rc_box_acquire(watch);
}

struct watch *watch_copy(const struct watch *from)
{
	struct watch *watch = watch_new(from->name);

	watch_merge(watch, from);
	histogram_merge(&watch->recent, &from->recent);
	g_array_append_vals(watch->history, from->history->data, from->history->len);
	return watch;
}

static void watch_clear(void *data)
{
	struct watch *watch = data;

	g_free(watch->name);
	g_strfreev(watch->members);
	g_strfreev(watch->keys);
	histogram_clear(&watch->total);
	histogram_clear(&watch->recent);
	g_array_unref(watch->history);
	health_clear(&watch->health);
	g_free(watch->by);
	g_hash_table_unref(watch->part_index);
	g_ptr_array_unref(watch->parts);
	g_ptr_array_unref(watch->calls);
	g_ptr_array_unref(watch->blockages);
}

void watch_free(struct watch *watch)
{
	if (watch)
		g_atomic_rc_box_release_full(watch, watch_clear);
}

struct part *watch_part(struct watch *watch, const char *label, const char *where)
{
	struct part *part = g_hash_table_lookup(watch->part_index, label);

	if (part)
		return part;
	part = g_new0(struct part, 1);
	part->label = g_strdup(label);
	part->where = g_strdup(where);
	g_ptr_array_add(watch->parts, part);
	g_hash_table_insert(watch->part_index, part->label, part);
	return part;
}

static bool same_stack(GStrv a, GStrv b)
{
	return a && b ? g_strv_equal((const char *const *)a, (const char *const *)b) : a == b;
}

struct blockage *watch_blockage(struct watch *watch, GStrv stack, enum wait_state state)
{
	struct blockage *blockage;

	for (unsigned int i = 0; i < watch->blockages->len; i++) {
		blockage = watch->blockages->pdata[i];
		if (blockage->state == state && same_stack(blockage->stack, stack))
			return blockage;
	}
	blockage = g_new0(struct blockage, 1);
	blockage->stack = g_strdupv(stack);
	blockage->state = state;
	g_ptr_array_add(watch->blockages, blockage);
	return blockage;
}

static void merge_waits(struct watch *into, const struct watch *from)
{
	into->has_waits |= from->has_waits;
	for (size_t i = 0; i < WAIT_STATES; i++)
		into->waits[i] += from->waits[i];
	for (unsigned int i = 0; i < from->blockages->len; i++) {
		const struct blockage *blockage = from->blockages->pdata[i];
		struct blockage *sum = watch_blockage(into, blockage->stack, blockage->state);

		sum->count += blockage->count;
		sum->time += blockage->time;
	}
}

void watch_merge(struct watch *into, const struct watch *from)
{
	into->is_pair |= from->is_pair;
	if (!into->members)
		into->members = g_strdupv(from->members);
	if (!into->keys)
		into->keys = g_strdupv(from->keys);
	if (!into->by)
		into->by = g_strdup(from->by);
	into->elapsed = MAX(into->elapsed, from->elapsed);
	histogram_merge(&into->total, &from->total);
	health_merge(&into->health, &from->health);
	for (unsigned int i = 0; i < from->parts->len; i++) {
		const struct part *part = from->parts->pdata[i];

		histogram_merge(&watch_part(into, part->label, part->where)->histogram,
				&part->histogram);
	}
	for (unsigned int i = 0; i < from->calls->len; i++)
		g_ptr_array_add(into->calls, call_ref(from->calls->pdata[i]));
	merge_waits(into, from);
	watch_sort(into);
}

static void take(uint64_t *from, uint64_t amount)
{
	*from -= MIN(*from, amount);
}

void watch_subtract(struct watch *watch, const struct watch *earlier)
{
	take(&watch->elapsed, earlier->elapsed);
	take(&watch->health.lost, earlier->health.lost);
	take(&watch->health.unmatched, earlier->health.unmatched);
	histogram_subtract(&watch->total, &earlier->total);
	for (unsigned int i = watch->parts->len; i--;) {
		struct part *part = watch->parts->pdata[i];
		const struct part *before = g_hash_table_lookup(earlier->part_index, part->label);

		if (before)
			histogram_subtract(&part->histogram, &before->histogram);
		if (!part->histogram.count) {
			g_hash_table_remove(watch->part_index, part->label);
			g_ptr_array_remove_index_fast(watch->parts, i);
		}
	}
	for (unsigned int i = 0; i < earlier->calls->len; i++)
		g_ptr_array_remove(watch->calls, earlier->calls->pdata[i]);
	for (size_t i = 0; i < WAIT_STATES; i++)
		take(&watch->waits[i], earlier->waits[i]);
	for (unsigned int i = 0; i < earlier->blockages->len; i++) {
		const struct blockage *before = earlier->blockages->pdata[i];
		struct blockage *blockage = watch_blockage(watch, before->stack, before->state);

		take(&blockage->count, before->count);
		take(&blockage->time, before->time);
		if (!blockage->count)
			g_ptr_array_remove_fast(watch->blockages, blockage);
	}
	watch_sort(watch);
}

static int part_compare(const void *left, const void *right)
{
	const struct part *a = *(struct part *const *)left, *b = *(struct part *const *)right;

	if (a->histogram.sum != b->histogram.sum)
		return a->histogram.sum < b->histogram.sum ? 1 : -1;
	return strcmp(a->label, b->label);
}

static int blockage_compare(const void *left, const void *right)
{
	uint64_t a = (*(struct blockage *const *)left)->time;
	uint64_t b = (*(struct blockage *const *)right)->time;

	return (a < b) - (a > b);
}

void watch_sort(struct watch *watch)
{
	g_ptr_array_sort(watch->parts, part_compare);
	g_ptr_array_sort(watch->calls, call_compare);
	g_ptr_array_sort(watch->blockages, blockage_compare);
}

const char *wait_state_name(enum wait_state state)
{
	static const char *const names[] = {
		[WAIT_ON_CPU] = N_("on CPU"),	      [WAIT_SLEEPING] = N_("sleeping"),
		[WAIT_IO] = N_("I/O wait"),	      [WAIT_RUNNABLE] = N_("waiting for a CPU"),
		[WAIT_INTERRUPTS] = N_("interrupts"),
	};

	return names[state];
}

struct moment moment_of(const struct histogram *histogram, uint64_t end, uint64_t length)
{
	struct moment moment = {
		.end = end,
		.length = length,
		.count = histogram->count,
		.sum = histogram->sum,
		.p50 = histogram_percentile(histogram, 50),
		.p99 = histogram_percentile(histogram, 99),
		.max = histogram->max,
	};

	for (uint32_t i = 0; i < histogram->length; i++) {
		uint64_t low = bucket_low(histogram->first + i);
		uint32_t *cell = &moment.octaves[low ? g_bit_storage(low) : 0];

		*cell = MIN(*cell + histogram->buckets[i], UINT32_MAX);
	}
	return moment;
}
