/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How the user likes the screens, and the file that remembers it. It is written only on request. */
#pragma once

#include "model/spec.h"

enum preference_id { PREFER_THEME, PREFER_MOUSE, PREFER_RECENT, PREFER_OUTLIERS, PREFERENCES };

struct preference {
	const char *name, *help; /* the help is untranslated */
	const char *const *choices; /* the first is the default */
};

extern const struct preference preference_table[PREFERENCES];

struct preferences {
	unsigned int choice[PREFERENCES];
	char *path; /* NULL if there is nowhere to keep them */
	GKeyFile *file;
	bool unreadable; /* a file is there, and saving would lose what it holds */
};

/* Fills in what the spec leaves open. A fault gives an error, and the rest is still taken. */
bool preferences_load(struct preferences *preferences, const char *folder, struct spec *spec,
		      GError **error);
void preferences_clear(struct preferences *preferences);
void preferences_cycle(struct preferences *preferences, enum preference_id id);

/* These change `file`, which is what gets saved. */
void preferences_note(struct preferences *preferences, const struct spec *spec);
bool preferences_note_list(struct preferences *preferences, const char *name,
			   const struct spec *spec, GError **error);

GStrv preferences_lists(const struct preferences *preferences);
void preferences_add_list(const struct preferences *preferences, const char *name,
			  struct spec *spec);
