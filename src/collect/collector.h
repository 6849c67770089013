/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The collector: specs go in and snapshots come out. It owns every kernel handle, and works in
 * threads of its own, so no call here waits, except collector_free(). Orders are carried out one
 * after another, while the running sources are still drained.
 */
#pragma once

#include "collect/source.h"
#include "model/catalog.h"

enum notice_kind {
	NOTICE_SNAPSHOT,
	NOTICE_MOMENT, /* a snapshot that closes an interval */
	NOTICE_PROGRESS, /* a few times a second, while a collector_apply() is under way */
	NOTICE_ANSWER, /* to collector_apply() */
	NOTICE_FINISHED, /* a source has ended by itself */
	NOTICE_CUT, /* each of these four answers the order of its name */
	NOTICE_STOPPED,
	NOTICE_SUSPENDED,
	NOTICE_RESUMED,
	NOTICE_CATALOG,
	NOTICE_ACTIVITY,
};

/* Any of the values may be NULL. */
struct notice {
	enum notice_kind kind;
	struct snapshot *snapshot;
	struct catalog *catalog;
	GHashTable *activity;
	GError *error;
	unsigned int done,
		total; /* steps of attaching; `total` is 0 where they cannot be counted */
};

enum order_kind {
	ORDER_REPORT,
	ORDER_RESET,
	ORDER_CUT, /* report and reset in one step */
	ORDER_STOP,
	ORDER_SUSPEND,
	ORDER_RESUME,
	ORDER_RENEW, /* the collector gives this one to itself */
	ORDER_APPLY, /* these three have functions of their own */
	ORDER_LIST,
	ORDER_COUNT,
};

/* `listen` is called from GLib's default main context, and the notice is only lent. */
struct collector *collector_new(const struct line_sink *sink,
				void (*listen)(void *data, const struct notice *notice),
				void *data);
void collector_free(struct collector *collector);

void collector_apply(struct collector *collector, const struct spec *spec,
		     const struct launch *launch);
/* Ends the applies that are not yet answered. Each is answered with ERROR_CANCELLED, unless it is done. */
void collector_cancel(struct collector *collector);
void collector_order(struct collector *collector, enum order_kind kind);
/* The names that can be watched, with the functions of the spec's processes. */
void collector_list(struct collector *collector, const struct spec *spec,
		    const struct launch *launch);
/* Counts the calls that the spec's target makes of its functions, for a moment. */
void collector_count(struct collector *collector, const struct spec *spec,
		     const struct launch *launch);
