/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The columns of a profile: one table for --sort, --fields, the text and the screens. */
#pragma once

#include "model/graph.h"

enum column_unit {
	COLUMN_TIME, /* nanoseconds */
	COLUMN_COUNT,
	COLUMN_SHARE, /* hundredths of a percent */
	COLUMN_RATE, /* hundredths of a call a second */
	COLUMN_NAME, /* the function; it has no value */
};

/* What the value of a row is measured against. */
struct column_scale {
	const struct graph *graph;
	uint64_t whole; /* the time of all root calls */
};

struct column {
	const char *name; /* as --sort and --fields take it */
	const char *title, *help; /* untranslated */
	enum column_unit unit;
	uint64_t (*value)(const struct column_scale *scale, const struct tally *tally);
};

extern const struct column columns[]; /* ends with a NULL name */

struct column_scale column_scale_of(const struct graph *graph);
/* An unknown name is a usage error that lists the known ones. NULL means "total". */
const struct column *column_find(const char *name, GError **error);
/* The columns of a comma list, without the name, which always comes last. NULL means perf's. */
GPtrArray *columns_parse(const char *list, GError **error);
/* Pointers to the functions that have calls: the largest value first, or by name. */
GPtrArray *columns_sort(const struct graph *graph, const struct column *column);
