/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The one table of actions. The keys, the key bar, the help and the manual are made from it. */
#pragma once

#include "ui/state.h"

enum {
	ACTION_MOVES =
		1, /* it moves the cursor, which it may also do during a search or a filter */
	ACTION_PINNED = 2, /* the key bar always has room for it */
	ACTION_STARTS = 4, /* the key bar offers it on a screen that has no data yet */
	ACTION_LIVE = 8, /* it has no meaning for a file */
	ACTION_IN_PLACE =
		16, /* the view's sheet need not be filled again, unless it asks for that */
};

struct action {
	const char *name;
	const char *keys; /* with blanks between them */
	unsigned int scope; /* the views in which it works */
	const char *label; /* for the key bar; may be NULL. Untranslated, as is the help */
	const char *help;
	void (*run)(struct ui *ui);
	void (*run_with)(struct ui *ui, int argument); /* where `run` is NULL */
	int argument;
	unsigned int flags;
};

/* A row without keys is a heading, and its label is the title. The last row has no label or name. */
extern const struct action actions[];

static inline bool action_exists(const struct action *action)
{
	return action->name || action->label;
}

/* The first row that has this key in this view, or NULL. */
const struct action *action_for_key(enum view_id view, const char *key);
/* The keys that lead to this action in this view, or NULL if none does. */
GStrv action_keys(const struct action *action, enum view_id view);
