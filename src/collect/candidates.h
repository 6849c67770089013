/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The functions that the tracer has seen, and the hooking of those whose values are wanted. */
#pragma once

#include "collect/lookup.h"
#include "collect/probes.h"
#include "collect/selection.h"

/* All three must outlive it. */
struct candidates *candidates_new(struct probes *probes, const struct selection *selection,
				  struct lookup *lookup);
void candidates_free(struct candidates *candidates);

/* For each entry and exit in order. Returns false for a call that the hooks make themselves. */
bool candidates_observe(struct candidates *candidates, const struct record *record);
/* Why an exit has no result: MARK_VOID, MARK_UNREAD, or 0 if no hook will ever read it. */
uint8_t candidates_excuse(struct candidates *candidates, const struct record *record);
/* Begins to hook some more in another thread, unless that is still busy. */
void candidates_hook_more(struct candidates *candidates);
/* Whether it has hooked as many as it will. */
bool candidates_are_too_many(const struct candidates *candidates);
