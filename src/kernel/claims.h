/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * How fntop runs share tracefs with each other and with other tools.
 *
 * Each use of ftrace holds a claim: a locked file in /run/fntop, named as its instance is. The
 * global graph controls are set to suit all living claims, and put back after the last.
 */
#pragma once

#include "model/error.h"

#define CLAIM_PREFIX "fntop-"

/* Every other function here needs this lock, which is held until the descriptor is closed. */
int claims_lock(const char *tracefs, GError **error);

/* Returns the descriptor that keeps the claim alive, or -1. */
int claim_make(const char *name, GError **error);
/* Says that the claim runs a graph tracer, under these words of set_graph_function or anywhere. */
bool claim_graph(int claim, GStrv roots, GError **error);
bool claim_exists(const char *name);
/* The journal of what one claim has changed at the top level. */
char *claim_journal(const char *name);

/* Clears away what dead claims have left, and sets the global controls for the living. */
bool claims_settle(const char *tracefs, GError **error);

/* Turns on an option of an instance. If that shows at the top level, it lasts as long as any graph. */
bool claims_turn_on(const char *tracefs, const char *instance, const char *file, GError **error);

/* Needs no lock. Says which control hides calls under `roots` (names) from an instance, or NULL. */
const char *claims_obstacle(const char *tracefs, const char *instance, GStrv roots);
/* The name of a living claim that has borrowed the top level, or NULL. */
char *claims_borrower(void);
