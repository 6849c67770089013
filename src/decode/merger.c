/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The ring's format is walked here and not by kbuffer, which trusts every length, misses a loss
 * that is followed by a time record, and would take more time than all the rest.
 */
#include "decode/merger.h"

#include "decode/decoding.h"

/* The first word of an event holds a type or a length in 5 bits, and a time delta in 27. */
#define TYPE_BITS 5
#define TYPE_MASK 31
#define DELTA_BITS 27
enum { TYPE_LONG = 0, TYPE_LAST_SHORT = 28, TYPE_PADDING, TYPE_TIME_EXTEND, TYPE_TIME_STAMP };

#define COMMIT_LOST (1U << 31)
#define COMMIT_LOST_COUNTED (1U << 30)
#define COMMIT_LENGTH (COMMIT_LOST_COUNTED - 1)
#define TIME_STAMP_MASK ((UINT64_C(1) << 59) - 1)

/* One CPU. While it is in the heap, `data` is its next record. */
struct cursor {
	uint64_t time;
	const uint8_t *data;
	size_t size;
	const uint8_t *next, *end; /* the rest of the sub-buffer */
	uint16_t cpu;
	bool is_short; /* its length is in its first word */
	bool lost;
	uint64_t lost_count;
};

struct rank {
	uint64_t time;
	struct cursor *cursor;
};

/* How the ring's events of one kind begin, and their length. */
struct look {
	uint64_t signature;
	size_t length;
};

struct merger {
	struct look looks[RECORD_EXIT + 1];
	struct merger_setup setup;
	unsigned int long_size;
	bool big_endian, swapped;
	size_t taken; /* bytes */
	struct cursor *cursors;
	struct rank *heap;
	unsigned int ranked;
};

struct merger *merger_new(const struct merger_setup *setup)
{
	struct merger *merger = g_new0(struct merger, 1);
	struct tep_handle *tep = setup->decoder->tep;
	int long_size = tep_get_header_page_size(tep);

	merger->setup = *setup;
	merger->looks[RECORD_ENTRY].signature = merger->looks[RECORD_EXIT].signature = UINT64_MAX;
	merger->long_size = (long_size > 0 ? long_size : tep_get_long_size(tep)) == 4 ? 4 : 8;
	merger->big_endian = tep_is_file_bigendian(tep);
	merger->swapped = merger->big_endian != (G_BYTE_ORDER == G_BIG_ENDIAN);
	merger->cursors = g_new0(struct cursor, setup->cpus);
	merger->heap = g_new(struct rank, setup->cpus + 1);
	for (unsigned int cpu = 0; cpu < setup->cpus; cpu++)
		merger->cursors[cpu].cpu = cpu;
	return merger;
}

void merger_free(struct merger *merger)
{
	g_free(merger->cursors);
	g_free(merger->heap);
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
	size_t size, header = 8 + merger->long_size, length;
	const uint8_t *bytes = merger->setup.next(merger->setup.data, cursor->cpu, &size);
	uint32_t commit;

	cursor->next = cursor->end = bytes;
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
	cursor->time = read_number(merger, bytes, 8);
	cursor->next = bytes + header;
	cursor->end = cursor->next + length;
	cursor->lost |= (commit & COMMIT_LOST) != 0;
	if (commit & COMMIT_LOST_COUNTED && header + length + merger->long_size <= size)
		cursor->lost_count += read_number(merger, cursor->end, merger->long_size);
	return true;
}

/* Passes one event of the ring, and returns whether it is a record. */
static bool pass_event(struct merger *merger, struct cursor *cursor)
{
	const uint8_t *event = cursor->next;
	size_t left = cursor->end - event, length = 8;
	uint32_t word = read_number(merger, event, 4);
	uint32_t type = merger->big_endian ? word >> DELTA_BITS : word & TYPE_MASK;
	uint64_t delta = merger->big_endian ? word & ((1 << DELTA_BITS) - 1) : word >> TYPE_BITS;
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
		cursor->next = cursor->end;
		return false;
	}
	cursor->next += length;
	if (type == TYPE_TIME_STAMP)
		cursor->time = (cursor->time & ~TIME_STAMP_MASK) | second << DELTA_BITS | delta;
	else
		cursor->time += delta + (type == TYPE_TIME_EXTEND ? second << DELTA_BITS : 0);
	cursor->data = event + (type == TYPE_LONG ? 8 : 4);
	cursor->is_short = type != TYPE_LONG;
	cursor->size = cursor->next - cursor->data;
	return type <= TYPE_LAST_SHORT;
}

static bool advance(struct merger *merger, struct cursor *cursor)
{
	for (;;) {
		if (cursor->end - cursor->next >= 8) {
			if (pass_event(merger, cursor))
				return true;
		} else if (!load_subbuffer(merger, cursor)) {
			cursor->data = NULL;
			return false;
		}
	}
}

/* What the first eight bytes of an event say of its length and its record's type. */
static uint64_t signature_at(const uint8_t *event)
{
	return load64(event) & (UINT64_C(0xffff) << 32 | TYPE_MASK);
}

/*
 * Decodes the calls of thread `tid` that follow the cursor's record, up to time `limit`, for as long
 * as they look like the last that went the long way. Nearly all records go through this loop.
 */
static __attribute__((noinline)) void take_calls(struct merger *merger, struct cursor *cursor,
						 int32_t tid, uint64_t limit)
{
	struct decoder *decoder = merger->setup.decoder;
	const struct plain_layout *plain = &decoder->plain;
	const struct look entry = merger->looks[RECORD_ENTRY], exit = merger->looks[RECORD_EXIT];
	const uint8_t *event = cursor->next;
	size_t room = decoder->batch + DECODER_BATCH - decoder->free;
	size_t sure = (cursor->end - event) / MAX(entry.length, exit.length);
	struct record *record = decoder->free, *stop = record + MIN(room, sure);
	uint64_t time = cursor->time;

	for (; record < stop && (int32_t)load32(event + 4 + COMMON_PID) == tid; record++) {
		uint64_t then = time + (load32(event) >> TYPE_BITS);

		if (then > limit)
			break;
		if (signature_at(event) == entry.signature) {
			decode_plain_entry(plain, event + 4, record);
			event += entry.length;
		} else if (signature_at(event) == exit.signature &&
			   decode_plain_exit(plain, event + 4, record)) {
			event += exit.length;
		} else {
			break;
		}
		record->time = time = then;
		record->cpu = cursor->cpu;
	}
	decoder->free = record;
	cursor->next = event;
	cursor->time = time;
	if (record == decoder->batch + DECODER_BATCH)
		decoder_flush(decoder);
}

/* Moves an element of the heap down to its place. */
static void sift(struct merger *merger, unsigned int at)
{
	struct rank *heap = merger->heap, moving = heap[at];

	heap[merger->ranked].time = UINT64_MAX;
	for (unsigned int child; (child = 2 * at + 1) < merger->ranked; at = child) {
		child += heap[child + 1].time < heap[child].time;
		if (heap[child].time >= moving.time)
			break;
		heap[at] = heap[child];
	}
	heap[at] = moving;
}

/* The time of the earliest record on any other CPU. */
static uint64_t rival_time(const struct merger *merger)
{
	uint64_t time = UINT64_MAX;

	for (unsigned int i = 1; i <= 2 && i < merger->ranked; i++)
		time = MIN(time, merger->heap[i].time);
	return time;
}

/*
 * A thread cannot leave its CPU without a sched_switch. So its calls up to the next other record
 * can overtake those of other CPUs, and no thread's own order is disturbed.
 */
static void take_first(struct merger *merger, uint64_t horizon)
{
	struct decoder *decoder = merger->setup.decoder;
	struct cursor *cursor = merger->heap->cursor;
	struct record first;

	if (cursor->lost) {
		decoder_lose(decoder, cursor->cpu, cursor->time, cursor->lost_count);
		cursor->lost = false;
		cursor->lost_count = 0;
	}
	decoder_take(decoder, cursor->cpu, cursor->time, cursor->data, cursor->size);
	if (cursor->size >= COMMON_SIZE && cursor->is_short &&
	    decode_plain_call(&decoder->plain, cursor->data, cursor->size, &first)) {
		merger->looks[first.kind] =
			(struct look){ signature_at(cursor->data - 4), cursor->size + 4 };
		take_calls(merger, cursor, first.tid,
			   merger->setup.by_thread ? horizon : MIN(horizon, rival_time(merger)));
	}
	if (advance(merger, cursor))
		merger->heap->time = cursor->time;
	else
		*merger->heap = merger->heap[--merger->ranked];
	sift(merger, 0);
}

bool merger_run(struct merger *merger, uint64_t horizon, size_t budget)
{
	bool done;

	merger->ranked = 0;
	for (unsigned int cpu = 0; cpu < merger->setup.cpus; cpu++) {
		struct cursor *cursor = &merger->cursors[cpu];

		if (cursor->data || advance(merger, cursor))
			merger->heap[merger->ranked++] = (struct rank){ cursor->time, cursor };
	}
	for (unsigned int i = merger->ranked / 2; i-- > 0;)
		sift(merger, i);
	merger->taken = 0;
	while (!(done = !merger->ranked || merger->heap->time > horizon) && merger->taken < budget)
		take_first(merger, horizon);
	decoder_flush(merger->setup.decoder);
	return done;
}
