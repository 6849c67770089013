/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Quantities to and from text, and text from outside made harmless. None uses the locale. */
#pragma once

#include "model/error.h"

#define NS_PER_US UINT64_C(1000)
#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_S UINT64_C(1000000000)

/* "250us", "1.5 ms", "2s", "5m", "1h". A bare number counts `bare_unit` nanoseconds. */
bool text_parse_time(const char *text, uint64_t bare_unit, uint64_t *ns, GError **error);

/* "64K", "1.5 MB". The unit is required. */
bool text_parse_size(const char *text, uint64_t *bytes, GError **error);

/* Returned by value, so that `text_time(ns).text` can stand in an argument list. */
struct figure {
	char text[32];
};

struct figure text_time(uint64_t ns); /* three digits at most: "340us", "7.61ms" */
struct figure text_exact_time(uint64_t ns); /* reads back the same: "1500us" */
struct figure text_count(uint64_t count); /* "2014", "12.1k" */

/* Control characters and invalid UTF-8 become \xNN; all else stays as it is. */
void text_append_printable(GString *out, const char *text);
char *text_printable(const char *text);

/* Finds the few names that are closest to a mistyped one. */
struct nearest;
struct nearest *nearest_new(const char *typed);
void nearest_offer(struct nearest *nearest, const char *name);
/* Frees the search. Returns " Did you mean a, b?", or an empty string. */
char *nearest_finish(struct nearest *nearest);

/* Lists of strings, where NULL is the empty list. */
unsigned int list_length(GStrv list);
bool list_has(GStrv list, const char *text);
void list_append(GStrv *list, const char *text);
void list_add(GStrv *list, const char *text); /* unless it is there */
void list_remove(GStrv *list, const char *text);
