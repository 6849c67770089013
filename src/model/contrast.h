/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slow calls against fast ones: the call trees of both, merged by path. */
#pragma once

#include "model/call.h"

#define CONTRAST_ROOT UINT32_MAX

enum pace { PACE_FAST, PACE_SLOW, PACES };

struct contrast_node {
	uint32_t parent; /* an earlier node, or CONTRAST_ROOT */
	char *function;
	bool cut; /* some call was too long to keep its callees, so those below are incomplete */
	uint64_t count[PACES], time[PACES]; /* summed over the kept calls of each pace */
};

struct contrast {
	uint64_t boundary; /* calls from this duration up are the slow ones */
	uint64_t calls[PACES];
	GArray *nodes; /* struct contrast_node */
};

/*
 * Compares those of `calls` that have a tree. With a `boundary` of 0 it finds the one that parts
 * their durations best. Returns NULL unless there is a call on each side.
 */
struct contrast *contrast_new(const GPtrArray *calls, uint64_t boundary);
void contrast_free(struct contrast *contrast);

/* The node's time in the mean call of that pace. */
double contrast_per_call(const struct contrast *contrast, const struct contrast_node *node,
			 enum pace pace);
