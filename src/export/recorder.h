/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The files of one run: -o and --format, rewriting at each --interval, SIGUSR2 and
 * --switch-output. Every run has a recorder, as SIGUSR2 saves a snapshot even without -o.
 * Only the sink may be used outside the main thread.
 */
#pragma once

#include "model/record.h"
#include "model/snapshot.h"

typedef struct recorder recorder_t;
/* Checks the options and the path, so that a long run does not fail at its end. */
struct recorder *recorder_new(const struct spec *spec, GError **error);
void recorder_free(struct recorder *recorder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(recorder_t, recorder_free)

/* Not NULL if the output takes the trace line by line. */
const struct line_sink *recorder_sink(struct recorder *recorder);

/* SIGUSR2 came. The next recorder_update() acts on it. */
void recorder_signal(struct recorder *recorder);

/*
 * Takes each snapshot. A failure need not end the run: the next write tries again. If it sets
 * `*cut`, a period is over: report and reset in one step, so that no call falls between two
 * files, and give that report to recorder_cut().
 */
bool recorder_update(struct recorder *recorder, const struct snapshot *snapshot, bool *cut,
		     GError **error);
bool recorder_cut(struct recorder *recorder, const struct snapshot *snapshot, GError **error);

/* Once the sink is idle. If the write fails, the error names where the data went instead. */
bool recorder_finish(struct recorder *recorder, const struct snapshot *snapshot, GError **error);

/* The name of a file written on a signal or at a cut, once, to tell the user; or NULL. */
char *recorder_take_saved(struct recorder *recorder);
