/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How a result was measured, and how far it can be trusted. */
#pragma once

#include "model/error.h"

struct health {
	uint64_t lost; /* calls or records that the kernel dropped */
	uint64_t unmatched; /* halves whose partner never came, or came before the start */
	uint64_t in_flight;
	uint64_t unreadable; /* lines of a file that were not understood */
	char *engine; /* "fentry", "ftrace", "file" */
	char *reason; /* why this engine; may be NULL */
	uint64_t cost; /* ns that the hooks add to each call; 0 if unknown */
	uint64_t floor; /* the part of `cost` that lies inside the call's own measured time */
	GStrv skipped; /* "function: why it is not hooked" */
	GStrv notes; /* whatever else a reader must know, a sentence each */
};

void health_merge(struct health *into, const struct health *from);
void health_clear(struct health *health);
/* "exact: 0 lost, 0 unmatched, 1 in flight" */
char *health_summary(const struct health *health);
/* "fentry, adds about 45ns a call, floor 20ns" */
char *health_method(const struct health *health);
