/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads what a BPF watch has counted, straight from the mapped memory. */
#pragma once

#include "collect/watch_hooks.h"
#include "collect/watch_labels.h"

/*
 * Adds the total, the parts, the waits and the losses since the hooks were loaded. The minimum and
 * the maximum are those since tally_reset_extremes().
 */
void tally_read(const struct hooks *hooks, struct labels *labels, struct watch *watch);
/* Counts cannot be zeroed under a running program, but the minimum and the maximum can. */
void tally_reset_extremes(const struct hooks *hooks);

/* Where the search for calls of dead tasks has got to. */
struct sweep {
	unsigned int slot;
	uint64_t spilled_key;
};

/* Gives up on calls whose task has ended. It looks at no more than `budget` of them. */
void tally_sweep(const struct hooks *hooks, struct sweep *sweep, unsigned int budget);
/* While detached: gives up on every call in flight. */
void tally_abandon(const struct hooks *hooks);
