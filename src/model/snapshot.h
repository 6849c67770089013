/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A snapshot is the whole result of a run so far. Totals are cumulative, so skipping one loses
 * nothing. It is reference-counted, and immutable once its maker has shared it.
 */
#pragma once

#include "model/graph.h"
#include "model/spec.h"
#include "model/watch.h"

struct snapshot {
	struct spec *spec; /* what was measured */
	char *kernel, *host; /* empty if unknown */
	int64_t started; /* microseconds since 1970; 0 if unknown */
	uint64_t elapsed;
	bool live; /* more may follow */
	double progress; /* below 1 while files are being read */
	GPtrArray *watches; /* struct watch */
	struct graph *graph; /* NULL if there is none */
};

typedef struct snapshot snapshot_t;
struct snapshot *snapshot_new(const struct spec *spec); /* copies the spec */
struct snapshot *snapshot_ref(struct snapshot *snapshot);
void snapshot_unref(struct snapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(snapshot_t, snapshot_unref)

struct watch *snapshot_watch(const struct snapshot *snapshot, const char *name); /* or NULL */
/* Replaces one of its watches, which may be shared, by a copy that its maker can change. */
struct watch *snapshot_own_watch(struct snapshot *snapshot, struct watch *watch);
