/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The assembler keeps one stack for each thread, and turns call records into a graph, lines of
 * trace, kept calls and watches. It applies the spec's function filters, roots, depth, threshold,
 * noirqs, nosleep-time, CPUs and task name. Its memory does not grow with the number of records.
 */
#pragma once

#include "model/record.h"
#include "model/snapshot.h"

struct assembler_setup {
	const struct spec *spec; /* copied. There is a graph unless its `graph` is GRAPH_OFF */
	GStrv functions, pairs; /* the watches to serve; copied */
	struct labeller labeller; /* asked once for each key */
	const struct line_sink *sink; /* or NULL */
	bool lone_exits; /* an exit without its entry counts, as in a file that starts mid-call */
	bool forgetful; /* a thread is named again before each root call, and none is said to end */
	bool listed; /* only admitted threads count */
};

typedef struct assembler assembler_t;
struct assembler *assembler_new(const struct assembler_setup *setup);
void assembler_free(struct assembler *assembler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(assembler_t, assembler_free)

/* One call for many records is faster than a call for each. */
void assembler_feed(struct assembler *assembler, const struct record *records, size_t count);

/* What is known of threads. Each holds for the records that are fed after it. */
void assembler_name_thread(struct assembler *assembler, int32_t tid, const char *name);
void assembler_place_thread(struct assembler *assembler, int32_t tid, int32_t pid);
void assembler_admit_thread(struct assembler *assembler, int32_t tid, bool admitted);
void assembler_admit_process(struct assembler *assembler, int32_t pid, bool admitted);
/* A new thread, which takes its name and admission from its parent. */
void assembler_fork_thread(struct assembler *assembler, int32_t parent, int32_t tid,
			   bool same_process);
void assembler_end_thread(struct assembler *assembler, int32_t tid);
/* For text that names no threads: the task of one CPU goes on on the other. */
void assembler_swap_cpus(struct assembler *assembler, uint16_t first, uint16_t second);
/* Whether the threads count of which nothing was said. */
void assembler_admit_others(struct assembler *assembler, bool admitted);

/* Writes the opening line of each call that began before `time` and still waits to be a leaf. */
void assembler_flush(struct assembler *assembler, uint64_t time);
/* At a gap in the records, such as the end of one file: open calls become unmatched. */
void assembler_break(struct assembler *assembler);
/* Zeroes the totals. Kept calls count their time from `origin`; before, from the first record. */
void assembler_reset(struct assembler *assembler, uint64_t origin);

/*
 * Appends the watches to the snapshot and sets its graph, with totals so far. Each gets `elapsed`,
 * and `health` (engine, reason, notes and so on) added to what the assembler has counted itself.
 */
void assembler_report(struct assembler *assembler, struct snapshot *snapshot, uint64_t elapsed,
		      const struct health *health);
