/* SPDX-License-Identifier: GPL-2.0-or-later */
/* All that is known of one watched function, glob or event pair. It owns all that it points to. */
#pragma once

#include "model/call.h"
#include "model/health.h"
#include "model/histogram.h"

#define HISTORY_LENGTH 240
#define MOMENT_OCTAVES 42

/* One interval of a watch's history. */
struct moment {
	uint64_t end, length; /* `end` counts from the start of the run */
	uint64_t count, sum, p50, p99, max;
	uint32_t octaves[MOMENT_OCTAVES]; /* [n] counts 2^(n-1) <= ns < 2^n, and [0] counts 0 */
};

/* One row of a breakdown. The parts of a watch sum to its total. */
struct part {
	char *label;
	char *where; /* the filter that narrows to this row; NULL for "other" */
	struct histogram histogram;
};

enum wait_state {
	WAIT_ON_CPU,
	WAIT_SLEEPING,
	WAIT_IO,
	WAIT_RUNNABLE, /* preempted, or woken and waiting for a CPU */
	WAIT_INTERRUPTS,
	WAIT_STATES
};

/* A place where calls left the CPU. */
struct blockage {
	GStrv stack; /* innermost first */
	enum wait_state state;
	uint64_t count, time;
};

struct watch {
	char *name; /* its string in the spec, and its id across snapshots */
	bool is_pair;
	GStrv members; /* what is hooked: "name [module]", or the two events */
	GStrv keys; /* what `by` and `where` may name for this watch */
	uint64_t elapsed; /* the time over which `total` was counted */
	struct histogram total;
	struct histogram recent; /* of the newest moment */
	GArray *history; /* struct moment, oldest first */
	struct health health;

	char *by; /* NULL without a breakdown */
	GPtrArray *parts; /* struct part */
	GHashTable *part_index; /* private to watch_part() */
	GPtrArray *calls; /* struct call, slowest first */
	bool has_waits;
	uint64_t waits[WAIT_STATES]; /* they sum to total.sum */
	GPtrArray *blockages; /* struct blockage, longest first */
};

typedef struct watch watch_t;
struct watch *watch_new(const char *name);
/* Adds an owner, after which nobody may change the watch. It lasts until each has freed it. */
struct watch *watch_share(struct watch *watch);
struct watch *watch_copy(const struct watch *watch);
void watch_free(struct watch *watch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(watch_t, watch_free)

/* Adds all but `recent` and `history`. Of the two `elapsed`, the longer stays. */
void watch_merge(struct watch *into, const struct watch *from);
/* Takes away an earlier state of the same watch. */
void watch_subtract(struct watch *watch, const struct watch *earlier);
/* Both return the row that is there, or else a new and empty one. */
struct part *watch_part(struct watch *watch, const char *label, const char *where);
struct blockage *watch_blockage(struct watch *watch, GStrv stack, enum wait_state state);
/* Puts parts, calls and blockages in order, the most time first. */
void watch_sort(struct watch *watch);

const char *wait_state_name(enum wait_state state); /* untranslated */
struct moment moment_of(const struct histogram *histogram, uint64_t end, uint64_t length);
