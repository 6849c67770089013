/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the parsers of trace text share. A line ends in a newline or a carriage return, which no
 * scanner passes; each takes a position and returns the next, or NULL if the text is otherwise.
 */
#pragma once

#include "decode/text_line.h"
#include "model/text.h"

static inline bool scan_is_digit(char character)
{
	return (unsigned char)(character - '0') < 10;
}

/* Half of a graph is spaces, so they go eight at a time. */
static inline const char *scan_spaces(const char *at)
{
	for (;; at += sizeof(uint64_t)) {
		uint64_t word;

		memcpy(&word, at, sizeof(word));
		word = GUINT64_FROM_LE(word) ^ UINT64_C(0x2020202020202020);
		if (word)
			return at + __builtin_ctzll(word) / 8;
	}
}

static inline const char *scan_word(const char *at, const char *word)
{
	while (*word)
		if (*at++ != *word++)
			return NULL;
	return at;
}

static inline const char *scan_number(const char *at, uint64_t *number)
{
	const char *start = at;

	for (*number = 0; scan_is_digit(*at); at++)
		*number = *number * 10 + (*at - '0');
	return at > start && at - start < 20 ? at : NULL;
}

static inline const char *scan_id(const char *at, int32_t *id, int32_t limit)
{
	uint64_t number;

	at = scan_number(at, &number);
	if (!at || number > (uint64_t)limit)
		return NULL;
	*id = (int32_t)number;
	return at;
}

/* "12" or "12.345" of `unit`, a power of ten. */
static inline const char *scan_decimal(const char *at, uint64_t unit, uint64_t *ns)
{
	at = scan_number(at, ns);
	if (!at || *ns > INT64_MAX / unit)
		return NULL;
	*ns *= unit;
	if (*at != '.')
		return at;
	while (scan_is_digit(*++at)) {
		unit /= 10;
		*ns += (*at - '0') * unit;
	}
	return at;
}

static inline struct span span_of(const char *start, const char *end)
{
	while (end > start && end[-1] == ' ')
		end--;
	return (struct span){ start, end - start };
}

static inline const char *scan_find(const char *at, const char *end, const char *word)
{
	return at < end ? memmem(at, end - at, word, strlen(word)) : NULL;
}

/* "d.h2." */
const char *scan_flags(const char *at, struct text_line *line);
/* What follows the context of a graph line: the duration, if there is one, and the call. */
enum text_kind scan_graph_body(const char *at, const char *end, struct text_line *line);
/* "task-12 [003] 1.234567: ...", as trace-cmd and the kernel's other tracers print it. */
enum text_kind scan_event_line(const char *at, const char *end, struct text_line *line);
