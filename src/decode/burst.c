/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "decode/burst.h"

#include "model/stride.h"

/* Copies of all that the loops read, so that no store of theirs makes them read it again. */
struct burst {
	struct looks looks;
	struct plain_layout plain;
	const uint8_t *event, *last;
	uint64_t time, limit;
	int32_t tid;
};

void looks_learn(struct looks *looks, const struct decoder *decoder, const uint8_t *data,
		 size_t size)
{
	struct record record;

	if (size < COMMON_SIZE || !decode_plain_call(&decoder->plain, data, size, &record))
		return;
	looks->signatures[record.kind] = event_signature(data - EVENT_HEADER);
	looks->lengths[record.kind] = (ptrdiff_t)size + EVENT_HEADER;
	looks->longest = MAX(looks->lengths[RECORD_ENTRY], looks->lengths[RECORD_EXIT]);
}

ALWAYS_INLINE int32_t thread_at(const uint8_t *event)
{
	return (int32_t)load32(event + EVENT_HEADER + COMMON_PID);
}

ALWAYS_INLINE struct burst burst_of(const struct looks *looks, const struct decoder *decoder,
				    const struct events *events, uint64_t limit)
{
	return (struct burst){
		.looks = *looks,
		.plain = decoder->plain,
		.event = events->next,
		.last = events->end - looks->longest,
		.time = events->time,
		.limit = limit,
		.tid = thread_at(events->next),
	};
}

/* Decodes the next event, if it belongs to the burst and is of this kind. */
ALWAYS_INLINE bool peek(const struct burst *burst, enum record_kind kind, struct record *record)
{
	const uint8_t *event = burst->event;

	if (G_UNLIKELY(event > burst->last) ||
	    event_signature(event) != burst->looks.signatures[kind])
		return false;
	record->time = burst_time(event, burst->time);
	if (G_UNLIKELY(thread_at(event) != burst->tid || record->time > burst->limit))
		return false;
	if (kind == RECORD_EXIT)
		return G_LIKELY(decode_plain_exit(&burst->plain, event + EVENT_HEADER, record));
	decode_plain_entry(&burst->plain, event + EVENT_HEADER, record);
	return true;
}

ALWAYS_INLINE void pass(struct burst *burst, enum record_kind kind, const struct record *record)
{
	burst->event += burst->looks.lengths[kind];
	burst->time = record->time;
}

void burst_decode(const struct looks *looks, struct decoder *decoder, struct events *events,
		  uint64_t limit)
{
	struct burst burst = burst_of(looks, decoder, events, limit);
	struct record *record = decoder->free;

	for (; record < decoder->batch + DECODER_BATCH; record++) {
		if (peek(&burst, RECORD_ENTRY, record))
			pass(&burst, RECORD_ENTRY, record);
		else if (peek(&burst, RECORD_EXIT, record))
			pass(&burst, RECORD_EXIT, record);
		else
			break;
		record->cpu = events->cpu;
	}
	events->next = burst.event;
	events->time = burst.time;
	decoder_commit(decoder, record);
}

ALWAYS_INLINE void stride_through(struct burst *burst, struct stride *stride)
{
	struct record entry, exit;
	const struct step *step;

	for (;;) {
		while (peek(burst, RECORD_EXIT, &exit) && stride_leave(stride, &exit))
			pass(burst, RECORD_EXIT, &exit);
		if (!peek(burst, RECORD_ENTRY, &entry))
			return;
		do {
			if (G_UNLIKELY(!stride_expects(stride, &entry)))
				return;
			step = frame_step(stride->tree, stride->top, &entry);
			pass(burst, RECORD_ENTRY, &entry);
			if (peek(burst, RECORD_EXIT, &exit) &&
			    stride_leaf(stride, &entry, step, &exit))
				pass(burst, RECORD_EXIT, &exit);
			else
				stride_enter(stride, &entry, step);
		} while (peek(burst, RECORD_ENTRY, &entry));
	}
}

void burst_stride(const struct looks *looks, struct decoder *decoder, struct events *events,
		  uint64_t limit)
{
	struct burst burst = burst_of(looks, decoder, events, limit);
	struct thread *thread;
	struct stride stride;

	decoder_flush(decoder);
	thread = assembler_lend_thread(decoder->assembler, burst.tid, events->cpu);
	if (!thread) {
		burst_decode(looks, decoder, events, limit);
		return;
	}
	stride = stride_begin(assembler_tree(decoder->assembler), thread);
	stride_through(&burst, &stride);
	stride_end(&stride);
	events->next = burst.event;
	events->time = burst.time;
}
