/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The inside of the decoder, shared with the merger so that plain calls are decoded in line. */
#pragma once

#include "decode/decoder.h"

#define DECODER_BATCH 256

/* Every record starts with these, at fixed places. */
enum { COMMON_TYPE = 0, COMMON_FLAGS = 2, COMMON_PREEMPT = 3, COMMON_PID = 4, COMMON_SIZE = 8 };

/* Where the fields of entries and exits lie, if they need neither conversion nor details. */
struct plain_layout {
	int entry_type, exit_type; /* -1 if they do */
	uint32_t entry_size, exit_size;
	uint32_t entry_depth, exit_depth, call_time,
		return_time; /* `func` follows the common part */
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

/* Fills in `record` if the data is a plain entry or exit. */
static inline __attribute__((always_inline)) bool
decode_plain_call(const struct plain_layout *plain, const uint8_t *data, size_t size,
		  struct record *record)
{
	int type = load16(data + COMMON_TYPE);

	if (type == plain->entry_type && size >= plain->entry_size) {
		record->kind = RECORD_ENTRY;
		record->depth = load16(data + plain->entry_depth);
	} else if (type == plain->exit_type && size >= plain->exit_size) {
		int64_t duration =
			load64(data + plain->return_time) - load64(data + plain->call_time);

		if (G_UNLIKELY(duration < 0))
			return false;
		record->kind = RECORD_EXIT;
		record->depth = load16(data + plain->exit_depth);
		record->duration = duration;
	} else {
		return false;
	}
	memcpy(&record->context, data + COMMON_FLAGS, 2); /* and the preempt count */
	record->tid = load32(data + COMMON_PID);
	record->function = load64(data + COMMON_SIZE);
	return true;
}
