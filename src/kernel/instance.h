/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A place in tracefs that is fntop's own until it is closed or fntop dies: a private instance, or
 * the borrowed top level on a kernel whose instances have no graph tracer.
 */
#pragma once

#include <event-parse.h>

#include "kernel/guardian.h"

struct instance {
	char *tracefs;
	char *name;
	char *folder; /* where its controls are */
	bool borrowed;
	char *journal;
	int claim, buffer_guard;
	struct guardian guardian;
};

/* It starts with recording off, and with no tracer, filter or event. */
struct instance *instance_open(const char *tracefs, bool for_graph, GError **error);
/* Its ring must have been closed. */
void instance_close(struct instance *instance);
/* Clears away what killed runs have left, if there is any. */
void instance_sweep(const char *tracefs);

bool instance_set(struct instance *instance, const char *file, const char *value, GError **error);
/* Adds threads to one of the lists of them. */
bool instance_extend(struct instance *instance, const char *file, const char *tids, GError **error);
/* Turns on a graph option that on some kernels is the same for all instances. */
bool instance_set_graph_option(struct instance *instance, const char *file, GError **error);
/* Lets the kernel skip all that is not under these words of set_graph_function; NULL skips none. */
bool instance_claim_graph(struct instance *instance, GStrv roots, GError **error);

/* The formats of the ring's pages and of the tracers' own records. */
struct tep_handle *instance_formats(const struct instance *instance, GError **error);
/* Adds an event's format, and enables the event. A NULL `system` is searched for. */
bool instance_add_event(struct instance *instance, struct tep_handle *tep, const char *system,
			const char *name, GError **error);
