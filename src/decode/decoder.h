/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Turns the kernel's binary trace records into call records for an assembler. Ids, offsets, sizes
 * and byte order all come from the formats, and no length or field is trusted.
 */
#pragma once

#include <event-parse.h>

#include "model/assembler.h"
#include "model/value.h"

/* What only a running kernel, or a file's own tables, can tell. Any function may be NULL. */
struct decoder_host {
	void *data;
	/* Lent for the decoder's life; NULL if unknown. */
	const struct prototype *(*prototype)(void *data, uint64_t function);
	/* Lent until the next call: "name+0x6e/0xe0 [module]", or without `offset` just "name". */
	const char *(*place)(void *data, uint64_t address, bool offset);
	/* Gets each record that is not a call, after the decoder has acted on it. */
	void (*event)(void *data, struct tep_event *event, const void *record, size_t size);
	/* Is told of each loss, and returns a count that replaces the one in the stream. */
	uint64_t (*loss)(void *data, unsigned int cpu);
	/* May replace the values of an entry or exit. Returns false to drop the record. */
	bool (*annotate)(void *data, const struct record *record, struct record_detail *detail);
};

/*
 * `tep` holds the formats, and like `assembler` must outlive the decoder. `pairs` are those of the
 * assembler's setup; one whose events or fields the formats lack is an error.
 */
typedef struct decoder decoder_t;
struct decoder *decoder_new(struct tep_handle *tep, struct assembler *assembler,
			    const struct spec *spec, GStrv pairs, const struct decoder_host *host,
			    GError **error);
void decoder_free(struct decoder *decoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(decoder_t, decoder_free)

/* One record, for a reader that merges the CPUs itself. See decode/merger.h for the other way. */
void decoder_take(struct decoder *decoder, unsigned int cpu, uint64_t time, const void *data,
		  size_t size);
void decoder_lose(struct decoder *decoder, unsigned int cpu, uint64_t time, uint64_t count);
/* Records reach the assembler in batches: call this before asking it anything. */
void decoder_flush(struct decoder *decoder);
/* The number of records and sub-buffers that made no sense. */
uint64_t decoder_unreadable(const struct decoder *decoder);
/* Reads a field that is a number; false if the event or the record lacks it. */
bool decoder_read_field(struct tep_event *event, const char *name, const void *record, size_t size,
			uint64_t *value);
