/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tracepoints: their names, and the layout of their records. */
#pragma once

#include <event-parse.h>

#include "kernel/kernel.h"
#include "model/pair.h"

struct event_field {
	char *name;
	unsigned int offset, size;
	bool is_signed;
	bool is_text; /* an array of characters */
	bool is_dynamic; /* the field holds the offset and the length of its data */
	bool is_pointer;
};

struct event {
	char *name, *label; /* "sched_switch", "sched:sched_switch" */
	unsigned int id; /* for perf_event_open(); 0 without tracefs */
	GArray *fields; /* struct event_field: numbers and texts only */
	struct prototype *raw; /* its raw tracepoint's arguments, if BTF knows of one */
};

typedef struct event event_t;
struct event *event_load(struct kernel *kernel, const struct pair_end *end, GError **error);
void event_free(struct event *event);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(event_t, event_free)

GStrv events_list(struct kernel *kernel); /* "system:event"; NULL without tracefs */
/* Adds an event's format to `tep`, which owns the result. A NULL `system` is searched for. */
struct tep_event *events_parse(struct tep_handle *tep, const char *tracefs, const char *system,
			       const char *name, GError **error);
