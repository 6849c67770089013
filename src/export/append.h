/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Appending to a GString in line, for the writers that take millions of lines. */
#pragma once

#include "model/error.h"

/* Lengthens the string, and returns the new bytes to fill in. */
static inline char *append_room(GString *out, size_t length)
{
	size_t old = out->len;

	if (G_LIKELY(old + length < out->allocated_len)) {
		out->len += length;
		out->str[out->len] = '\0';
	} else {
		g_string_set_size(out, old + length);
	}
	return out->str + old;
}

static inline GString *append_bytes(GString *out, const char *bytes, size_t length)
{
	memcpy(append_room(out, length), bytes, length);
	return out;
}

static inline GString *append_text(GString *out, const char *text)
{
	return append_bytes(out, text, strlen(text));
}

static inline void append_spaces(GString *out, size_t count)
{
	memset(append_room(out, count), ' ', count);
}

/* At least `width` wide, with `fill` before it. printf would take most of the time of a line. */
static inline void append_number(GString *out, uint64_t number, unsigned int width, char fill)
{
	unsigned int digits = 1;
	char *start, *end;

	for (uint64_t rest = number; rest >= 10; rest /= 10)
		digits++;
	start = append_room(out, MAX(width, digits));
	for (end = out->str + out->len; digits--; number /= 10)
		*--end = (char)('0' + number % 10);
	while (end > start)
		*--end = fill;
}
