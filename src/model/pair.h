/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Event pairs: the text of -e, and the table of ready-made ones. */
#pragma once

#include "model/error.h"

struct preset {
	const char *name;
	const char *events; /* BEGIN[.FIELD],END[.FIELD] */
	const char *help; /* untranslated */
	const char *also_begin; /* a second event that begins it, or NULL */
	const char *by; /* the breakdown that it comes with, or NULL */
	bool keep_first; /* a repeated begin does not restart the clock */
	bool per_thread; /* both the field and the thread must match */
	bool requeues; /* the end event also begins it, for a task that it preempts */
};

extern const struct preset presets[]; /* ends with a NULL name */

struct pair_end {
	char *system; /* NULL if it was not given */
	char *event;
	char *field; /* NULL: matched by thread */
};

struct pair {
	struct pair_end begin, end;
	struct pair_end also_begin; /* its `event` is usually NULL */
	const struct preset *preset; /* or NULL */
};

typedef struct pair pair_t;
struct pair *pair_parse(const char *text, GError **error);
void pair_free(struct pair *pair);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(pair_t, pair_free)
