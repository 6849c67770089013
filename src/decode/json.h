/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * JSON, read where it lies. One pass checks the text and notes eight bytes for each value. A tree of
 * json-c's objects would take 3 GB for the largest snapshot.
 */
#pragma once

#include "model/error.h"

#define JSON_MAX_NESTING 32

/* A value or a key. What an array or object holds comes next. */
struct json_token {
	uint32_t offset; /* in the text */
	uint32_t size; /* the number of tokens, with those that it holds */
};

/* A value, lent by its text and its tokens. One that is absent or null has no token. */
struct json {
	const char *text;
	const struct json_token *token;
};

/*
 * Returns the tokens of the first value in `text`, which must be below 4 GB, and sets `end` past
 * that value and any space. Free them with g_free().
 */
struct json_token *json_parse(const char *text, size_t length, size_t *end, GError **error);

static inline bool json_begins(struct json json, char first)
{
	return json.token && json.text[json.token->offset] == first;
}

static inline struct json json_at(struct json within, const struct json_token *token)
{
	return (struct json){ within.text, within.text[token->offset] == 'n' ? NULL : token };
}

/* The elements of an array that are yet to come; none for any other value. */
struct json_items {
	struct json array;
	const struct json_token *next, *end;
};

static inline struct json_items json_items(struct json array)
{
	if (!json_begins(array, '['))
		return (struct json_items){};
	return (struct json_items){ array, array.token + 1, array.token + array.token->size };
}

static inline bool json_has_next(const struct json_items *items)
{
	return items->next != items->end;
}

/* Absent after the last. */
static inline struct json json_next(struct json_items *items)
{
	const struct json_token *token = items->next;

	if (!json_has_next(items))
		return (struct json){};
	items->next += token->size;
	return json_at(items->array, token);
}

/* Each takes a value of any type, and gives 0, an absent value, false or NULL for a wrong one. */
size_t json_length(struct json array);
struct json json_member(struct json object, const char *key);
bool json_flag(struct json json, bool *flag);
/* A signed number comes in two's complement. One that is too large becomes the largest. */
bool json_whole_number(struct json json, bool is_signed, uint64_t *number);
const char *json_string(struct json json, GString *buffer); /* returns the buffer's text */
