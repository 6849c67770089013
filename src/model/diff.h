/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The change between two results. */
#pragma once

#include "model/snapshot.h"

/* All zero on a side that lacks the row. */
struct amount {
	uint64_t count, total, mean;
};

/* It borrows its name and watches from the results that were compared. */
struct change {
	const char *name;
	struct amount old, new;
	int64_t total; /* new less old */
	int64_t mean; /* per call; 0 unless both sides have calls */
	const struct watch *old_watch, *new_watch; /* NULL for a profile row or a missing side */
};

/* Both return struct change, the largest absolute change of the total first. */
GArray *diff_watches(const struct snapshot *old, const struct snapshot *new);
GArray *diff_functions(const struct snapshot *old, const struct snapshot *new);

/*
 * Totals are cumulative, so a live run holds its own baseline. This returns what `now` counted
 * after `mark`, to compare with `mark`: the watches' totals and the profile rows, without their
 * extremes. What has restarted since, or comes from another run, is taken whole.
 */
struct snapshot *diff_since(const struct snapshot *mark, const struct snapshot *now);

struct figure diff_time(int64_t ns); /* "+1.20ms", "-340us", "0" */
struct figure diff_percent(uint64_t old, uint64_t new); /* "+12.5%", "x40", "new", "gone" */
