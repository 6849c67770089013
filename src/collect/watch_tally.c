/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collect/watch_tally.h"

#include <bpf/bpf.h>

G_STATIC_ASSERT(WAIT_SLEEPING + AWAY_INTERRUPTS == WAIT_INTERRUPTS);

#define READ(cell) __atomic_load_n(&(cell), __ATOMIC_RELAXED)

static struct row *row_at(const struct hooks *hooks, unsigned int part, unsigned int lane)
{
	size_t index = (size_t)part * hooks->plan->config.lanes + lane;

	return (struct row *)(hooks->rows + index * plan_row_size(hooks->plan));
}

static unsigned int parts_in_use(const struct hooks *hooks)
{
	return MIN(READ(hooks->state->part_count) + 1, hooks->plan->config.parts);
}

static void add_row(struct histogram *histogram, const struct row *row, unsigned int linear_rows)
{
	const uint64_t *buckets = (const uint64_t *)row->buckets;
	uint64_t sum = READ(row->sum);
	uint32_t first = 0, end = MIN(bucket_of(sum) + 1, BUCKET_COUNT);

	while (first < end && !buckets[first])
		first++;
	while (first < end && !buckets[end - 1])
		end--;
	histogram_add_buckets(histogram, first, buckets + first, end - first);
	histogram->sum += sum;
	histogram->max = MAX(histogram->max, READ(row->max));
	histogram->min = MIN(histogram->min, ~READ(row->inverted_min));
	for (unsigned int i = 0; i < linear_rows; i++)
		histogram->exact[i] += READ(row->linear[i]);
}

/* The exact rows are read a moment after the buckets, when a few more calls may have ended. */
static void reconcile(struct histogram *histogram, unsigned int linear_rows)
{
	uint64_t sum = 0, *largest = histogram->exact;

	for (unsigned int i = 0; i < linear_rows; i++) {
		sum += histogram->exact[i];
		if (histogram->exact[i] > *largest)
			largest = &histogram->exact[i];
	}
	if (linear_rows)
		*largest -= MIN(sum - MIN(sum, histogram->count), *largest);
}

static void read_part(const struct hooks *hooks, unsigned int part, struct histogram *histogram,
		      uint64_t *waits)
{
	const struct watch_config *config = &hooks->plan->config;
	struct layout layout = spec_layout(hooks->plan->spec);

	histogram_count_exactly(histogram, &layout);
	histogram->min = UINT64_MAX;
	for (unsigned int lane = 0; lane < config->lanes; lane++) {
		const struct row *row = row_at(hooks, part, lane);

		add_row(histogram, row, config->linear_rows);
		for (size_t i = 0; i < AWAY_STATES; i++)
			waits[WAIT_SLEEPING + i] += READ(row->away[i]);
	}
	reconcile(histogram, config->linear_rows);
}

static bool has_pool(const struct plan *plan)
{
	for (unsigned int i = 0; i < plan->members->len; i++)
		if (((struct member *)plan->members->pdata[i])->mechanism == MECHANISM_KPROBE)
			return true;
	return false;
}

static void read_health(const struct hooks *hooks, struct health *health)
{
	const struct watch_state *state = hooks->state;
	uint64_t misses[2], abandoned = READ(state->abandoned);

	for (size_t i = 0; i < WATCH_SLOTS; i++)
		health->in_flight += !!READ(state->slots[i].key) + READ(state->slots[i].spilled);
	hooks_misses(hooks, misses);
	/* A skipped end leaves its begin behind, and that call must not count twice. */
	abandoned -= MIN(misses[1], abandoned);
	health->lost = misses[0] + misses[1] + READ(state->dropped);
	health->unmatched = READ(state->strays);
	/* A return probe that finds its pool empty says nothing. */
	*(has_pool(hooks->plan) ? &health->lost : &health->unmatched) += abandoned;
}

void tally_read(const struct hooks *hooks, struct labels *labels, struct watch *watch)
{
	uint64_t away = 0;

	if (!hooks->state)
		return;
	for (unsigned int part = 0; part < parts_in_use(hooks); part++) {
		auto_histogram histogram = { 0 };
		const struct label *label;

		read_part(hooks, part, &histogram, watch->waits);
		histogram_merge(&watch->total, &histogram);
		if (!hooks->plan->by || !histogram.count)
			continue;
		label = labels_get(labels, part, &hooks->state->parts[part]);
		histogram_merge(&watch_part(watch, label->text, label->where)->histogram,
				&histogram);
	}
	watch->has_waits = hooks->plan->config.waits;
	for (size_t i = WAIT_SLEEPING; i < WAIT_STATES; i++)
		away += watch->waits[i];
	if (watch->has_waits)
		watch->waits[WAIT_ON_CPU] = watch->total.sum - MIN(away, watch->total.sum);
	read_health(hooks, &watch->health);
}

void tally_reset_extremes(const struct hooks *hooks)
{
	for (unsigned int part = 0; hooks->state && part < parts_in_use(hooks); part++) {
		for (unsigned int lane = 0; lane < hooks->plan->config.lanes; lane++) {
			struct row *row = row_at(hooks, part, lane);

			__atomic_store_n(&row->max, 0, __ATOMIC_RELAXED);
			__atomic_store_n(&row->inverted_min, 0, __ATOMIC_RELAXED);
		}
	}
}

static void abandon_slot(const struct hooks *hooks, struct slot *slot, __u64 key)
{
	__atomic_store_n(&slot->tid, 0, __ATOMIC_RELAXED);
	if (__atomic_compare_exchange_n(&slot->key, &key, 0, false, __ATOMIC_RELAXED,
					__ATOMIC_RELAXED))
		__atomic_fetch_add(&hooks->state->abandoned, 1, __ATOMIC_RELAXED);
}

static void abandon_spilled(const struct hooks *hooks, uint64_t key)
{
	if (bpf_map_delete_elem(hooks->spill, &key) != 0)
		return;
	__atomic_fetch_sub(&hooks->state->slots[slot_index(key)].spilled, 1, __ATOMIC_RELAXED);
	__atomic_fetch_add(&hooks->state->abandoned, 1, __ATOMIC_RELAXED);
}

void tally_sweep(const struct hooks *hooks, struct sweep *sweep, unsigned int budget)
{
	unsigned int left = budget;
	bool any_spilled = false;
	struct slot copy;
	uint64_t key;

	/* What one task begins, another may end. */
	if (!hooks->state || hooks->plan->config.crosses)
		return;
	for (unsigned int i = 0; i < WATCH_SLOTS && left; i++) {
		struct slot *slot = &hooks->state->slots[sweep->slot++ % WATCH_SLOTS];

		key = READ(slot->key);
		any_spilled |= READ(slot->spilled);
		left -= !!key;
		if (key && tasks_has_ended(READ(slot->tid)))
			abandon_slot(hooks, slot, key);
	}
	for (left = budget; any_spilled && left; left--) {
		if (bpf_map_get_next_key(hooks->spill, &sweep->spilled_key, &key) != 0) {
			sweep->spilled_key = 0;
			break;
		}
		if (bpf_map_lookup_elem(hooks->spill, &key, &copy) == 0 &&
		    tasks_has_ended(copy.tid))
			abandon_spilled(hooks, key);
		else
			sweep->spilled_key = key;
	}
}

void tally_abandon(const struct hooks *hooks)
{
	uint64_t key;

	if (!hooks->state)
		return;
	for (size_t i = 0; i < WATCH_SLOTS; i++)
		if (hooks->state->slots[i].key)
			abandon_slot(hooks, &hooks->state->slots[i], hooks->state->slots[i].key);
	while (bpf_map_get_next_key(hooks->spill, NULL, &key) == 0)
		abandon_spilled(hooks, key);
}
