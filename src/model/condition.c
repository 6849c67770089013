/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "model/condition.h"

#include <string.h>

#include "model/text.h"
#include "model/value.h"

#define LAST_NAMED_ERRNO 600

/* Longer signs come before those that they begin with. */
static const struct sign {
	const char *text;
	enum comparison comparison;
	bool negated;
} signs[] = {
	{ "==", COMPARE_EQUAL, false },
	{ "!=", COMPARE_EQUAL, true },
	{ "<=", COMPARE_AT_MOST, false },
	{ ">=", COMPARE_AT_LEAST, false },
	{ "=", COMPARE_EQUAL, false },
	{ "<", COMPARE_AT_LEAST, true },
	{ ">", COMPARE_AT_MOST, true },
	{ "&", COMPARE_MASK, false },
	{ NULL },
};

static char *unquote(const char *text)
{
	char *copy = g_strstrip(g_strdup(text));
	size_t length = strlen(copy);

	if (length >= 2 && strchr("\"'", *copy) && copy[length - 1] == *copy) {
		memmove(copy, copy + 1, length - 2);
		copy[length - 2] = '\0';
	}
	return copy;
}

struct condition *condition_parse(const char *text, GError **error)
{
	g_autoptr(condition_t) condition = g_new0(struct condition, 1);
	const char *at = text + strcspn(text, "=!<>&"), *dots;
	const struct sign *sign = signs;

	while (sign->text && !g_str_has_prefix(at, sign->text))
		sign++;
	condition->key = g_strstrip(g_strndup(text, at - text));
	at += sign->text ? strlen(sign->text) : 0;
	if (!sign->text || !*condition->key || !at[strspn(at, " \t")])
		return fail_null(error, ERROR_USAGE,
				 _("'%s' is not KEY OP VALUE, with one of == != < <= > >= and &"),
				 text);
	condition->comparison = sign->comparison;
	condition->negated = sign->negated;
	condition->text = unquote(at);
	dots = sign->comparison == COMPARE_EQUAL ? strstr(condition->text, "..") : NULL;
	condition->value = dots ? g_strstrip(g_strndup(condition->text, dots - condition->text)) :
				  g_strdup(condition->text);
	condition->last = dots ? g_strstrip(g_strdup(dots + 2)) : NULL;
	return g_steal_pointer(&condition);
}

void condition_free(struct condition *condition)
{
	if (!condition)
		return;
	g_free(condition->key);
	g_free(condition->text);
	g_free(condition->value);
	g_free(condition->last);
	g_free(condition);
}

bool condition_parse_number(const char *text, uint64_t *number, GError **error)
{
	const char *digits = text + (*text == '-');
	bool is_hex = g_ascii_strncasecmp(digits, "0x", 2) == 0;

	for (int code = -1; code > -LAST_NAMED_ERRNO; code--) {
		if (g_strcmp0(value_errno_name(code), digits) == 0) {
			*number = code;
			return true;
		}
	}
	if (strcmp(text, "true") == 0 || strcmp(text, "false") == 0)
		*number = *text == 't';
	else if (!g_ascii_string_to_unsigned(digits + (is_hex ? 2 : 0), is_hex ? 16 : 10, 0,
					     UINT64_MAX, number, NULL) &&
		 !text_parse_size(digits, number, NULL))
		return fail(error, ERROR_USAGE,
			    _("'%s' is not a number, a size, or the name of a value"), text);
	if (digits != text)
		*number = -*number;
	return true;
}
