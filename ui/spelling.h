/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Four ways in which a name may hold a query. Names are short and many, so these plain loops are
 * quicker than the C library's searches and GLib's patterns, which are made for long texts.
 */
#pragma once

#include <stdbool.h>
#include <string.h>

static inline bool holds_in_order(const char *name, const char *letters)
{
	for (; *letters; letters++, name++) {
		while (*name && *name != *letters)
			name++;
		if (!*name)
			return false;
	}
	return true;
}

static inline const char *find_text(const char *name, const char *text)
{
	for (char first = *text; *name; name++) {
		size_t same = 1;

		if (*name != first)
			continue;
		while (text[same] && text[same] == name[same])
			same++;
		if (!text[same])
			return name;
	}
	return NULL;
}

static inline int ascii_lower(char character)
{
	return character >= 'A' && character <= 'Z' ? character | ' ' : character;
}

/* In either case. `name` may be NULL, and `text` may not be empty. */
static inline bool holds_text(const char *name, const char *text)
{
	for (char first = *text | ' '; name && *name; name++) {
		size_t same = 0;

		if ((*name | ' ') != first)
			continue;
		while (text[same] && ascii_lower(text[same]) == ascii_lower(name[same]))
			same++;
		if (!text[same])
			return true;
	}
	return false;
}

static inline bool fits_glob(const char *name, const char *glob)
{
	const char *after_star = NULL, *retry = NULL;

	while (*name) {
		if (*glob == '*') {
			after_star = ++glob;
			if (!*glob)
				return true;
			if (*glob != '?' && *glob != '*')
				name = strchrnul(name, *glob);
			retry = name + 1;
		} else if (*glob == *name || *glob == '?') {
			glob++;
			name++;
		} else if (after_star) {
			glob = after_star - 1;
			name = retry;
		} else {
			return false;
		}
	}
	while (*glob == '*')
		glob++;
	return !*glob;
}
