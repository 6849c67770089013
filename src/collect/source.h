/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A source is one running engine, or one set of files. The collector opens, stops and closes it in
 * one thread, which may take long, and drains it in another. It never makes two calls on one
 * source at the same time.
 */
#pragma once

#include "collect/progress.h"
#include "kernel/kernel.h"
#include "kernel/tasks.h"
#include "model/record.h"
#include "model/snapshot.h"

struct source_request {
	struct kernel *kernel; /* outlives the source; NULL for files */
	const struct spec *spec; /* lent: a source copies what it keeps */
	GStrv functions, pairs; /* the watches that this source is to serve */
	struct launch launch;
	const struct line_sink *sink; /* outlives the source; NULL if no text streams */
	bool careful; /* the source that served this before was outgrown */
	struct progress *progress; /* lent while the source opens; may be NULL */
};

struct source {
	const struct source_ops *ops;
	int fd; /* readable when drain() has work, or -1; drain() is also called on a timer */
	bool exclusive; /* must be closed before another of its kind can open */
	bool finished; /* it will give no more: the files are read, or the sink is closed */
	bool outgrown; /* the kernel skips its hooks: it asks to be replaced by a careful one */
	GError *failure; /* set with `finished` if the cause is a fault; freed by the collector */
};

struct source_ops {
	/* Takes in what has arrived, but returns within some 50 ms. May be NULL. */
	void (*drain)(struct source *source);
	/* Adds its watches or its graph, with totals since the start or the last reset. */
	void (*report)(struct source *source, struct snapshot *snapshot);
	/* Unhooks, and takes in all that is left, so that a report is complete. */
	void (*stop)(struct source *source);
	/* After stop(): hooks again, and keeps the totals. */
	bool (*resume)(struct source *source, GError **error);
	/* Leaves the kernel as it was found, and frees the source. */
	void (*close)(struct source *source);
	/* Reports and starts the totals again, in one step, so that no call falls between. */
	void (*cut)(struct source *source, struct snapshot *snapshot);
};

/* Whether another engine may try after this failure. */
static inline bool source_gives_way(const GError *error)
{
	return g_error_matches(error, FNTOP_ERROR, ERROR_UNSUPPORTED) ||
	       g_error_matches(error, FNTOP_ERROR, ERROR_BUSY);
}

/* Each is recording when it returns. */

/* The spec's graph, by the best engine that the spec allows. */
struct source *source_open_graph(const struct source_request *request, GError **error);
/* All of the request's watches, through ftrace. */
struct source *source_open_ftrace_watches(const struct source_request *request, GError **error);
/* The request's one watch, through BPF. With `last_resort` it may use slow or lossy hooks. */
struct source *source_open_bpf_watch(const struct source_request *request, bool last_resort,
				     GError **error);
/* The spec's inputs, which serve its watches and its graph alike. */
struct source *source_open_files(const struct source_request *request, GError **error);
