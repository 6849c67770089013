/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A burst is a row of events in a sub-buffer that are all entries and exits of one thread, and look
 * like the last that went the long way through the decoder. Nearly all records lie in bursts.
 */
#pragma once

#include "decode/decoding.h"

/* The first word of an event holds a type or a length in 5 bits, and a time delta in 27. */
#define EVENT_TYPE_BITS 5
#define EVENT_TYPE_MASK 31
#define EVENT_HEADER 4

/* How the events of entries and of exits begin, and their lengths; by enum record_kind. */
struct looks {
	uint64_t signatures[RECORD_EXIT + 1];
	ptrdiff_t lengths[RECORD_EXIT + 1], longest;
};

#define LOOKS_UNKNOWN ((struct looks){ { UINT64_MAX, UINT64_MAX }, .longest = sizeof(uint64_t) })

/* What is left of a sub-buffer. */
struct events {
	const uint8_t *next, *end;
	uint64_t time; /* of the event before */
	uint16_t cpu;
};

/* What the first eight bytes of an event say of its length and its record's type. */
static inline uint64_t event_signature(const uint8_t *event)
{
	return load64(event) & (UINT64_C(0xffff) << 32 | EVENT_TYPE_MASK);
}

/* For the record of an event whose length is in its first word. */
void looks_learn(struct looks *looks, const struct decoder *decoder, const uint8_t *data,
		 size_t size);

static inline bool burst_begins(const struct looks *looks, const struct events *events)
{
	return events->end - events->next >= looks->longest &&
	       (event_signature(events->next) == looks->signatures[RECORD_ENTRY] ||
		event_signature(events->next) == looks->signatures[RECORD_EXIT]);
}

static inline uint64_t burst_time(const uint8_t *event, uint64_t before)
{
	return before + (load32(event) >> EVENT_TYPE_BITS);
}

/* Decodes only the first event of what burst_begins() has accepted, and returns whether it did. */
static inline bool burst_decode_first(struct decoder *decoder, struct events *events)
{
	size_t size = (size_t)(*events->next & EVENT_TYPE_MASK) * 4;
	struct record *record = decoder->free;

	if (!decode_plain_call(&decoder->plain, events->next + EVENT_HEADER, size, record))
		return false;
	record->time = events->time = burst_time(events->next, events->time);
	record->cpu = events->cpu;
	events->next += EVENT_HEADER + size;
	decoder_commit(decoder, record + 1);
	return true;
}

/*
 * Both take the burst that begins `events`, up to time `limit`. They may stop anywhere, even at
 * once. The first fills the decoder's batch; the second goes straight to an assembler that allows
 * strides.
 */
void burst_decode(const struct looks *looks, struct decoder *decoder, struct events *events,
		  uint64_t limit);
void burst_stride(const struct looks *looks, struct decoder *decoder, struct events *events,
		  uint64_t limit);
