/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The scribe turns the assembler's calls into lines, for the sink, the recent trace and kept calls.
 * An opening line waits until the call is known to be no leaf and to pass the threshold.
 */
#pragma once

#include "model/thread.h"

#define SCRIBE_CALL_LINES 8192 /* of one kept call */
#define SCRIBE_DRAFT_LINES 262144 /* of all open calls that may be kept */

/* Returns NULL if nothing needs lines. `spec` and `sink` must outlive it. */
struct scribe *scribe_new(const struct spec *spec, const struct line_sink *sink);
void scribe_free(struct scribe *scribe);
void scribe_reset(struct scribe *scribe);

/* These concern the thread's top frame. */
void scribe_enter(struct scribe *scribe, struct thread *thread, const struct record *entry);
void scribe_leave(struct scribe *scribe, struct thread *thread, const struct record *exit,
		  uint64_t duration, uint64_t origin);
void scribe_abandon(struct scribe *scribe, struct thread *thread);

/* Writes the opening lines that wait, unless a threshold may still drop them. */
void scribe_flush(struct scribe *scribe, struct thread *thread);
/* Writes a line that is no part of a call's entry or exit. `thread` is NULL for a loss. */
void scribe_note(struct scribe *scribe, struct thread *thread, const struct record *record,
		 struct line line);
void scribe_report(struct scribe *scribe, struct graph *graph);
