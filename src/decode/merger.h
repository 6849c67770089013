/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Walks the sub-buffers of all CPUs, and hands their records to a decoder in order. */
#pragma once

#include "decode/decoder.h"

struct merger_setup {
	struct decoder *decoder;
	unsigned int cpus;
	/* The next sub-buffer of a CPU, lent until the next call for that CPU; NULL if none yet. */
	const void *(*next)(void *data, unsigned int cpu, size_t *size);
	void *data;
	/*
	 * Keep order only within each thread, which is much faster with many CPUs. It needs every
	 * sched_switch of the traced threads among the records.
	 */
	bool by_thread;
};

typedef struct merger merger_t;
/* The long size and byte order are those of the decoder's formats. */
struct merger *merger_new(const struct merger_setup *setup);
void merger_free(struct merger *merger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(merger_t, merger_free)

/*
 * Decodes the records up to time `horizon`, all of which must be there to be had, and flushes the
 * decoder. Returns false if it stopped early, after about `budget` bytes; then call it again.
 */
bool merger_run(struct merger *merger, uint64_t horizon, size_t budget);
