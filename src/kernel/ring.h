/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The per-CPU buffers of an instance: their size, and the reading of their sub-buffers. */
#pragma once

#include "kernel/instance.h"

#define RING_MAX_TOTAL (UINT64_C(256) << 20)
#define RING_MAX_PER_CPU (UINT64_C(64) << 20)

struct ring {
	int fd; /* readable when some CPU's buffer is filling up */
	unsigned int cpus;
	size_t subbuffer_size;
	int *pipes; /* -1 for a CPU that does not record */
	void **subbuffers;
	uint64_t *lost;
};

/* Records on `cpus` (uint32_t; all if empty) with `size` bytes each, or 0 to choose. */
bool ring_configure(struct instance *instance, const GArray *cpus, uint64_t size, GError **error);

/* While it is open the instance's tracer cannot change. */
struct ring *ring_open(const struct instance *instance, GError **error);
void ring_close(struct ring *ring);
/* The `next` of a merger. */
const void *ring_next(void *ring, unsigned int cpu, size_t *size);
/* The records that the kernel has dropped on a CPU since the last call. */
uint64_t ring_take_lost(struct ring *ring, const struct instance *instance, unsigned int cpu);
