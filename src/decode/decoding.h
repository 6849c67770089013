/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The inside of the decoder, shared with its readers so that plain calls are decoded in line. */
#pragma once

#include "decode/decoder.h"

#define DECODER_BATCH 256

/* Every record starts with these, at fixed places. */
enum { COMMON_TYPE = 0, COMMON_FLAGS = 2, COMMON_PREEMPT = 3, COMMON_PID = 4, COMMON_SIZE = 8 };

/* Where the fields of entries and exits lie, if they need neither conversion nor details. */
struct plain_layout {
	int entry_type, exit_type; /* -1 if they do */
	size_t entry_size, exit_size;
	size_t entry_depth, exit_depth;
	size_t call_time; /* the time of return follows it, as `func` does the common part */
};

struct decoder {
	struct tep_handle *tep;
	struct assembler *assembler;
	struct decoder_host host;
	bool arguments, results, callers, comments;
	GHashTable *shapes; /* event id to struct shape */
	GString *text;
	uint64_t unreadable;
	struct plain_layout plain;
	struct record *free; /* in `batch` */
	struct record batch[DECODER_BATCH];
};

#define DEFINE_LOAD(bits)                                             \
	static inline uint##bits##_t load##bits(const uint8_t *bytes) \
	{                                                             \
		uint##bits##_t value;                                 \
                                                                      \
		memcpy(&value, bytes, sizeof(value));                 \
		return value;                                         \
	}
DEFINE_LOAD(16)
DEFINE_LOAD(32)
DEFINE_LOAD(64)

/* The batch is now filled up to `end`. */
static inline void decoder_commit(struct decoder *decoder, struct record *end)
{
	decoder->free = end;
	if (end == decoder->batch + DECODER_BATCH)
		decoder_flush(decoder);
}

static inline void decode_plain_start(const uint8_t *data, enum record_kind kind,
				      struct record *record)
{
	record->kind = kind;
	record->context = data[COMMON_FLAGS];
	record->preempt_count = data[COMMON_PREEMPT];
	record->tid = (int32_t)load32(data + COMMON_PID);
	record->function = load64(data + COMMON_SIZE);
}

static inline void decode_plain_entry(const struct plain_layout *plain, const uint8_t *data,
				      struct record *record)
{
	decode_plain_start(data, RECORD_ENTRY, record);
	record->depth = load16(data + plain->entry_depth);
}

static inline bool decode_plain_exit(const struct plain_layout *plain, const uint8_t *data,
				     struct record *record)
{
	decode_plain_start(data, RECORD_EXIT, record);
	record->depth = load16(data + plain->exit_depth);
	record->duration = load64(data + plain->call_time + 8) - load64(data + plain->call_time);
	return (int64_t)record->duration >= 0;
}

/* Fills in `record` if the data is a plain entry or exit. */
static inline bool decode_plain_call(const struct plain_layout *plain, const uint8_t *data,
				     size_t size, struct record *record)
{
	int type = load16(data + COMMON_TYPE);

	if (type != plain->entry_type || size < plain->entry_size)
		return type == plain->exit_type && size >= plain->exit_size &&
		       decode_plain_exit(plain, data, record);
	decode_plain_entry(plain, data, record);
	return true;
}
