/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Makes the sub-buffers that a kernel would, for the tests and benchmarks of the decoder. */
#pragma once

#include "decode/merger.h"

#define PAGE_BYTES 4096

/* The ids and layouts are those of Linux 6.1 on a 64-bit machine. */
enum { ID_EXIT = 10, ID_ENTRY = 11, ID_SWITCH = 300, ID_BEGIN = 301, ID_END = 302 };
struct tep_handle *pages_formats(void);

struct pages *pages_new(unsigned int cpus);
void pages_free(struct pages *pages);
/* A CPU's records must be added in the order of time. */
void pages_add(struct pages *pages, unsigned int cpu, uint64_t time, const void *data, size_t size);
/* An entry, exit or switch; or, as ID_BEGIN or ID_END, a half whose field `key` is `duration`. */
void pages_add_record(struct pages *pages, const struct record *record);
/* Starts a new sub-buffer that tells of a loss. */
void pages_add_loss(struct pages *pages, unsigned int cpu, uint64_t count);
GByteArray *pages_of(struct pages *pages, unsigned int cpu);

/* The `next` of a merger, and a way to start again. */
const void *pages_next(void *pages, unsigned int cpu, size_t *size);
void pages_rewind(struct pages *pages);
