/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The ring's format is walked here and not by kbuffer, which trusts every length, misses a loss
 * that is followed by a time record, and would take more time than all the rest.
 */
#include "decode/merger.h"

#include "decode/burst.h"
#include "model/stride.h"

#define DELTA_BITS 27
enum { TYPE_LONG = 0, TYPE_LAST_SHORT = 28, TYPE_PADDING, TYPE_TIME_EXTEND, TYPE_TIME_STAMP };

#define COMMIT_LOST (1U << 31)
#define COMMIT_LOST_COUNTED (1U << 30)
#define COMMIT_LENGTH (COMMIT_LOST_COUNTED - 1)
#define TIME_STAMP_MASK ((UINT64_C(1) << 59) - 1)
#define NEVER UINT64_MAX
#define PREFETCH_BYTES 128

/* One CPU. Its next record is `data`, or if that is NULL the first of a burst. */
struct cursor {
	struct events events;
	const uint8_t *data;
	size_t size;
	bool is_short; /* its length is in its first word */
	bool lost;
	uint64_t lost_count;
};

struct merger {
	struct looks looks;
	struct merger_setup setup;
	unsigned int long_size;
	bool big_endian, swapped, strides;
	size_t taken; /* bytes */
	struct cursor *cursors;
	const struct cursor *previous; /* the last to be taken from */
	/*
	 * A tournament: [n] is the earlier of [2n] and [2n + 1], and the CPUs begin at [leaves]. A
	 * time is that of the CPU's next record, or NEVER.
	 */
	uint64_t *times;
	uint32_t *winners;
	size_t leaves;
};

struct merger *merger_new(const struct merger_setup *setup)
{
	struct merger *merger = g_new0(struct merger, 1);
	struct tep_handle *tep = setup->decoder->tep;
	int long_size = tep_get_header_page_size(tep);

	merger->setup = *setup;
	merger->looks = LOOKS_UNKNOWN;
	merger->long_size = (long_size > 0 ? long_size : tep_get_long_size(tep)) == 4 ? 4 : 8;
	merger->big_endian = tep_is_file_bigendian(tep);
	merger->swapped = merger->big_endian != (G_BYTE_ORDER == G_BIG_ENDIAN);
	merger->strides = setup->by_thread && assembler_allows_strides(setup->decoder->assembler);
	merger->cursors = g_new0(struct cursor, setup->cpus);
	for (unsigned int cpu = 0; cpu < setup->cpus; cpu++)
		merger->cursors[cpu].events.cpu = cpu;
	for (merger->leaves = 1; merger->leaves < setup->cpus;)
		merger->leaves *= 2;
	merger->times = g_new(uint64_t, 2 * merger->leaves);
	merger->winners = g_new0(uint32_t, 2 * merger->leaves);
	for (size_t i = 0; i < 2 * merger->leaves; i++)
		merger->times[i] = NEVER;
	return merger;
}

void merger_free(struct merger *merger)
{
	g_free(merger->cursors);
	g_free(merger->times);
	g_free(merger->winners);
	g_free(merger);
}

static uint64_t read_number(const struct merger *merger, const uint8_t *bytes, unsigned int size)
{
	if (size == 4)
		return merger->swapped ? GUINT32_SWAP_LE_BE(load32(bytes)) : load32(bytes);
	return merger->swapped ? GUINT64_SWAP_LE_BE(load64(bytes)) : load64(bytes);
}

/* A sub-buffer is a time, a commit word, the events, and perhaps the count of those lost before. */
static bool load_subbuffer(struct merger *merger, struct cursor *cursor)
{
	struct events *events = &cursor->events;
	size_t size, header = 8 + merger->long_size, length;
	const uint8_t *bytes = merger->setup.next(merger->setup.data, events->cpu, &size);
	uint32_t commit;

	events->next = events->end = bytes;
	if (!bytes)
		return false;
	commit = size < header ? 0 : read_number(merger, bytes + 8, merger->long_size);
	length = commit & COMMIT_LENGTH;
	if (header + length > size) {
		merger->setup.decoder->unreadable++;
		cursor->lost = true;
		return true;
	}
	merger->taken += header + length;
	events->time = read_number(merger, bytes, 8);
	events->next = bytes + header;
	events->end = events->next + length;
	cursor->lost |= (commit & COMMIT_LOST) != 0;
	if (commit & COMMIT_LOST_COUNTED && header + length + merger->long_size <= size)
		cursor->lost_count += read_number(merger, events->end, merger->long_size);
	return true;
}

/* Passes one event of the ring, and returns whether it is a record. */
static bool pass_event(struct merger *merger, struct cursor *cursor)
{
	struct events *events = &cursor->events;
	const uint8_t *event = events->next;
	size_t left = events->end - event, length = 8;
	uint32_t word = read_number(merger, event, 4);
	uint32_t type = merger->big_endian ? word >> DELTA_BITS : word & EVENT_TYPE_MASK;
	uint64_t delta =
		merger->big_endian ? word & ((1 << DELTA_BITS) - 1) : word >> EVENT_TYPE_BITS;
	uint64_t second = read_number(merger, event + 4, 4);

	if (type == TYPE_PADDING && !delta)
		length = left;
	else if (type == TYPE_PADDING || type == TYPE_LONG)
		length = (4 + second + 3) & ~(size_t)3;
	else if (type <= TYPE_LAST_SHORT)
		length = 4 + 4 * type;
	if (length > left || length < 8) {
		merger->setup.decoder->unreadable += type != TYPE_PADDING;
		cursor->lost |= type != TYPE_PADDING;
		events->next = events->end;
		return false;
	}
	events->next += length;
	if (type == TYPE_TIME_STAMP)
		events->time = (events->time & ~TIME_STAMP_MASK) | second << DELTA_BITS | delta;
	else
		events->time += delta + (type == TYPE_TIME_EXTEND ? second << DELTA_BITS : 0);
	if (type > TYPE_LAST_SHORT)
		return false;
	cursor->data = event + (type == TYPE_LONG ? 8 : EVENT_HEADER);
	cursor->is_short = type != TYPE_LONG;
	cursor->size = events->next - cursor->data;
	return true;
}

/* Moves on to the next record, and returns its time. */
static inline uint64_t advance(struct merger *merger, struct cursor *cursor)
{
	struct events *events = &cursor->events;

	cursor->data = NULL;
	while (!burst_begins(&merger->looks, events)) {
		if (events->end - events->next >= 8) {
			if (pass_event(merger, cursor))
				return MIN(events->time, NEVER - 1);
		} else if (!load_subbuffer(merger, cursor)) {
			return NEVER;
		}
	}
	/* The processor cannot follow so many streams by itself. */
	__builtin_prefetch(events->next + PREFETCH_BYTES);
	return MIN(burst_time(events->next, events->time), NEVER - 1);
}

/* Advances a CPU, and plays its rounds of the tournament again. */
static inline void rank(struct merger *merger, uint32_t cpu)
{
	uint64_t time = advance(merger, &merger->cursors[cpu]), *times = merger->times;
	uint32_t *winners = merger->winners;

	for (size_t at = merger->leaves + cpu; at > 1; at /= 2) {
		uint64_t rival_time = times[at ^ 1];
		uint32_t rival = winners[at ^ 1];

		times[at] = time;
		winners[at] = cpu;
		cpu = rival_time < time ? rival : cpu;
		time = MIN(time, rival_time);
	}
	times[1] = time;
	winners[1] = cpu;
}

/*
 * The time up to which a burst may run. A thread cannot leave its CPU without a sched_switch, so its
 * calls up to the next other record can overtake those of other CPUs, and no thread's own order is
 * disturbed.
 */
static uint64_t limit_of(const struct merger *merger, uint32_t cpu, uint64_t horizon)
{
	for (size_t at = merger->leaves + cpu; !merger->setup.by_thread && at > 1; at /= 2)
		horizon = MIN(horizon, merger->times[at ^ 1]);
	return horizon;
}

/* Returns whether it took any record. */
static bool take_burst(struct merger *merger, struct cursor *cursor, uint64_t horizon)
{
	const uint8_t *first = cursor->events.next;

	/* While the CPUs take turns record by record, there is no burst to prepare for. */
	if (cursor != merger->previous && !merger->setup.by_thread)
		return burst_decode_first(merger->setup.decoder, &cursor->events);
	if (burst_begins(&merger->looks, &cursor->events))
		(merger->strides ? burst_stride : burst_decode)(
			&merger->looks, merger->setup.decoder, &cursor->events,
			limit_of(merger, cursor->events.cpu, horizon));
	return cursor->events.next != first;
}

static void take_earliest(struct merger *merger, uint64_t horizon)
{
	struct decoder *decoder = merger->setup.decoder;
	struct cursor *cursor = &merger->cursors[merger->winners[1]];
	const struct events *events = &cursor->events;

	if (cursor->lost) {
		decoder_lose(decoder, events->cpu, merger->times[1], cursor->lost_count);
		cursor->lost = false;
		cursor->lost_count = 0;
	}
	if (cursor->data || (!take_burst(merger, cursor, horizon) && pass_event(merger, cursor))) {
		decoder_take(decoder, events->cpu, events->time, cursor->data, cursor->size);
		if (cursor->is_short)
			looks_learn(&merger->looks, decoder, cursor->data, cursor->size);
	}
	merger->previous = cursor;
	rank(merger, events->cpu);
}

bool merger_run(struct merger *merger, uint64_t horizon, size_t budget)
{
	horizon = MIN(horizon, NEVER - 1);
	for (unsigned int cpu = 0; cpu < merger->setup.cpus; cpu++)
		if (merger->times[merger->leaves + cpu] == NEVER)
			rank(merger, cpu);
	merger->taken = 0;
	while (merger->times[1] <= horizon && merger->taken < budget)
		take_earliest(merger, horizon);
	decoder_flush(merger->setup.decoder);
	return merger->times[1] > horizon;
}
