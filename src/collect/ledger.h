/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the collector remembers of one watch, whichever source serves it at the time. */
#pragma once

#include "model/watch.h"

struct ledger {
	char *key; /* names what is summed; the ledger ends when it changes */
	unsigned int place; /* among the watches of the spec */
	struct watch *carried; /* the totals of sources that have been replaced */
	GArray *history;
	struct histogram recent, before; /* of the last moment, and the total at its end */
	uint64_t moment_end; /* in the watch's elapsed time */
};

struct ledger *ledger_new(const char *name, const char *key);
void ledger_free(struct ledger *ledger);
void ledger_reset(struct ledger *ledger);

/* Takes over the last report of a source that is being replaced. */
void ledger_carry(struct ledger *ledger, const struct watch *watch);
/* Adds the carried totals and the history to a report; first closing a moment at `now`, if asked. */
void ledger_complete(struct ledger *ledger, struct watch *watch, bool moment, uint64_t now);
