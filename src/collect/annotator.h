/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Gives the records of function_graph the arguments, results and callers that the kernel was built
 * without. BPF hooks read them: on the roots from the start, and on each other function soon after
 * its first call. The tree itself never depends on them.
 */
#pragma once

#include "collect/lookup.h"
#include "collect/selection.h"
#include "kernel/tasks.h"

/* A hook's record may be written this long after the tracer's own. */
#define ANNOTATOR_LAG (25 * NS_PER_MS)

/* `selection` and `lookup` must outlive it. */
struct annotator *annotator_open(struct kernel *kernel, const struct spec *spec,
				 const struct launch *launch, const struct selection *selection,
				 struct lookup *lookup, GError **error);
void annotator_close(struct annotator *annotator);

/* Reads what the hooks have written, and forgets what is older than `stale`. */
void annotator_fetch(struct annotator *annotator, uint64_t stale);
/* Hooks some of the functions that were seen, unless it is still busy with others. */
void annotator_learn(struct annotator *annotator);
/*
 * For each entry and exit in order. Fills in `detail` if a hook has seen that call, and returns
 * false if the call is one that the hooks make themselves.
 */
bool annotator_detail(struct annotator *annotator, const struct record *record,
		      struct record_detail *detail);
/* Adds the functions that have no values, and why. */
void annotator_report(struct annotator *annotator, struct health *health);
