/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The assembler's watches: histograms of functions and of event pairs. */
#pragma once

#include "model/thread.h"
#include "model/watch.h"

#define METER_MAX_PARTS 1024 /* rows of a breakdown; the rest share one */
#define METER_MAX_OPEN 65536 /* begun pairs of one watch; the oldest become unmatched */

/* Returns NULL without watches. `spec` must outlive it. */
struct meter *meter_new(const struct spec *spec, GStrv functions, GStrv pairs);
void meter_free(struct meter *meter);
void meter_reset(struct meter *meter);
/* Whether it can break a watch down by this key. */
bool meter_has_key(const char *key);

void meter_add_call(struct meter *meter, struct callee *callee, const struct thread *thread,
		    const struct record *exit, uint64_t origin);
void meter_add_unmatched(struct meter *meter, struct callee *callee);
/* `counts` says whether the thread is a target, which matters only where a pair begins. */
void meter_add_half(struct meter *meter, const struct thread *thread, const struct record *half,
		    bool counts, uint64_t origin);
/* Begun pairs become unmatched. */
void meter_break(struct meter *meter);

/* Tells the next report of a call that is still open. */
void meter_note_open(struct meter *meter, struct callee *callee, bool will_end);
void meter_report(struct meter *meter, GPtrArray *watches, uint64_t elapsed,
		  const struct health *health);
