/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The text of --where: KEY OP VALUE. */
#pragma once

#include "model/error.h"

/* With `negated` these are !=, > and <. */
enum comparison { COMPARE_EQUAL, COMPARE_AT_MOST, COMPARE_AT_LEAST, COMPARE_MASK };

struct condition {
	char *key;
	enum comparison comparison;
	bool negated;
	char *text; /* all that follows the operator, without quotes */
	char *value, *last; /* the same, split at the ".." of a range; `last` may be NULL */
};

typedef struct condition condition_t;
struct condition *condition_parse(const char *text, GError **error);
void condition_free(struct condition *condition);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(condition_t, condition_free)

/* "-100", "0x1f", "4K", "true", and "ENOENT" for -2. */
bool condition_parse_number(const char *text, uint64_t *number, GError **error);
