/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collect/ledger.h"

struct ledger *ledger_new(const char *name, const char *key)
{
	struct ledger *ledger = g_new0(struct ledger, 1);

	ledger->key = g_strdup(key);
	ledger->carried = watch_new(name);
	ledger->history = g_array_new(false, false, sizeof(struct moment));
	return ledger;
}

void ledger_reset(struct ledger *ledger)
{
	struct watch *empty = watch_new(ledger->carried->name);

	watch_free(ledger->carried);
	ledger->carried = empty;
	g_array_set_size(ledger->history, 0);
	histogram_clear(&ledger->recent);
	histogram_clear(&ledger->before);
	ledger->moment_end = 0;
}

void ledger_free(struct ledger *ledger)
{
	ledger_reset(ledger);
	watch_free(ledger->carried);
	g_array_unref(ledger->history);
	g_free(ledger->key);
	g_free(ledger);
}

void ledger_carry(struct ledger *ledger, const struct watch *watch)
{
	struct watch *carried = ledger->carried;
	uint64_t elapsed = carried->elapsed + watch->elapsed;

	watch_merge(carried, watch);
	carried->elapsed = elapsed;
	/* The next source did not see these calls begin. */
	carried->health.unmatched += carried->health.in_flight;
	carried->health.in_flight = 0;
	if (carried->calls->len > KEEPER_SLOWEST)
		g_ptr_array_set_size(carried->calls, KEEPER_SLOWEST);
}

static void close_moment(struct ledger *ledger, const struct watch *watch, uint64_t now)
{
	struct moment moment;

	histogram_clear(&ledger->recent);
	histogram_merge(&ledger->recent, &watch->total);
	histogram_subtract(&ledger->recent, &ledger->before);
	histogram_clear(&ledger->before);
	histogram_merge(&ledger->before, &watch->total);
	moment = moment_of(&ledger->recent, now, watch->elapsed - ledger->moment_end);
	ledger->moment_end = watch->elapsed;
	if (ledger->history->len == HISTORY_LENGTH)
		g_array_remove_index(ledger->history, 0);
	g_array_append_val(ledger->history, moment);
}

void ledger_complete(struct ledger *ledger, struct watch *watch, bool moment, uint64_t now)
{
	uint64_t elapsed = watch->elapsed + ledger->carried->elapsed;

	watch_merge(watch, ledger->carried);
	watch->elapsed = elapsed;
	if (moment && elapsed > ledger->moment_end)
		close_moment(ledger, watch, now);
	histogram_clear(&watch->recent);
	histogram_merge(&watch->recent, &ledger->recent);
	g_array_set_size(watch->history, 0);
	g_array_append_vals(watch->history, ledger->history->data, ledger->history->len);
}
