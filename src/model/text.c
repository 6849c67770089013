/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "model/text.h"

#include <inttypes.h>
#include <string.h>

struct unit {
	const char *name;
	uint64_t size;
};

/* Largest first; the first name of a size is the one that is printed. */
static const struct unit time_units[] = {
	{ "h", 3600 * NS_PER_S },
	{ "m", 60 * NS_PER_S },
	{ "min", 60 * NS_PER_S },
	{ "s", NS_PER_S },
	{ "sec", NS_PER_S },
	{ "ms", NS_PER_MS },
	{ "us", NS_PER_US },
	{ "µs", NS_PER_US },
	{ "μs", NS_PER_US },
	{ "ns", 1 },
	{ NULL, 0 },
};

static const struct unit size_units[] = {
	{ "G", 1 << 30 },   { "GB", 1 << 30 },	{ "GiB", 1 << 30 }, { "M", 1 << 20 },
	{ "MB", 1 << 20 },  { "MiB", 1 << 20 }, { "K", 1 << 10 },   { "KB", 1 << 10 },
	{ "KiB", 1 << 10 }, { "B", 1 },		{ NULL, 0 },
};

/* Decimal arithmetic, because a double cannot hold every time exactly. */
static bool parse_quantity(const char *text, const struct unit *units, uint64_t unit,
			   uint64_t *value)
{
	g_autofree char *copy = g_strstrip(g_strdup(text));
	unsigned __int128 digits = 0, divisor = 1;
	unsigned int count = 0;
	bool fraction = false;
	char *at = copy;

	for (; g_ascii_isdigit(*at) || (*at == '.' && !fraction); at++) {
		if (*at == '.') {
			fraction = true;
			continue;
		}
		if (++count > 24)
			return false;
		digits = digits * 10 + (*at - '0');
		divisor *= fraction ? 10 : 1;
	}
	if (*g_strchug(at)) {
		while (units->name && g_ascii_strcasecmp(units->name, at) != 0)
			units++;
		unit = units->size;
	}
	digits = (digits * unit + divisor / 2) / divisor;
	if (!count || !unit || digits > INT64_MAX)
		return false;
	*value = digits;
	return true;
}

bool text_parse_time(const char *text, uint64_t bare_unit, uint64_t *ns, GError **error)
{
	return parse_quantity(text, time_units, bare_unit, ns) ||
	       fail(error, ERROR_USAGE, _("'%s' is not a time; write one like 250us, 1.5ms or 2s"),
		    text);
}

bool text_parse_size(const char *text, uint64_t *bytes, GError **error)
{
	return parse_quantity(text, size_units, 0, bytes) ||
	       fail(error, ERROR_USAGE, _("'%s' is not a size; write a number with B, K, M or G"),
		    text);
}

/* Three significant digits, in the first of `suffixes` (each 1000 times the last) that fits. */
static struct figure scale(uint64_t whole, const char *const *suffixes)
{
	struct figure figure;
	double value = whole;
	char digits[24];

	for (; value >= 999.5 && suffixes[1]; suffixes++)
		value /= 1000;
	g_ascii_formatd(digits, sizeof(digits), value < 999.5 ? "%.3g" : "%.0f", value);
	g_snprintf(figure.text, sizeof(figure.text), "%s%s", digits, *suffixes);
	return figure;
}

struct figure text_time(uint64_t ns)
{
	return scale(ns, (const char *const[]){ "ns", "us", "ms", "s", NULL });
}

struct figure text_count(uint64_t count)
{
	if (count < 10000)
		return scale(count, (const char *const[]){ "", NULL });
	return scale(count, (const char *const[]){ "", "k", "M", "G", "T", NULL });
}

struct figure text_exact_time(uint64_t ns)
{
	const struct unit *unit = time_units;
	struct figure figure;

	while (ns % unit->size || unit->size > NS_PER_S)
		unit++;
	g_snprintf(figure.text, sizeof(figure.text), "%" PRIu64 "%s", ns / unit->size, unit->name);
	return figure;
}

void text_append_printable(GString *out, const char *text)
{
	while (*text) {
		gunichar character = g_utf8_get_char_validated(text, -1);

		if (!g_unichar_validate(character) || !g_unichar_isprint(character)) {
			g_string_append_printf(out, "\\x%02x", (unsigned char)*text++);
			continue;
		}
		g_string_append_unichar(out, character);
		text = g_utf8_next_char(text);
	}
}

char *text_printable(const char *text)
{
	GString *out = g_string_new(NULL);

	text_append_printable(out, text);
	return g_string_free(out, false);
}

enum { NEAREST_NAMES = 3, NEAREST_LENGTH = 64 };

struct nearest {
	char typed[NEAREST_LENGTH];
	char *names[NEAREST_NAMES + 1];
	unsigned int distances[NEAREST_NAMES];
};

struct nearest *nearest_new(const char *typed)
{
	struct nearest *nearest = g_new0(struct nearest, 1);

	g_strlcpy(nearest->typed, typed, sizeof(nearest->typed));
	for (size_t i = 0; i < NEAREST_NAMES; i++)
		nearest->distances[i] = UINT_MAX;
	return nearest;
}

/* The edit distance, or UINT_MAX as soon as it must pass `limit`. */
static unsigned int edit_distance(const char *typed, const char *name, unsigned int limit)
{
	unsigned int row[NEAREST_LENGTH], length = strlen(typed);

	for (unsigned int i = 0; i <= length; i++)
		row[i] = i;
	for (; *name; name++) {
		unsigned int diagonal = row[0]++, best = row[0];

		for (unsigned int i = 1; i <= length; i++) {
			unsigned int changed = diagonal + (typed[i - 1] != *name);

			diagonal = row[i];
			row[i] = MIN(changed, MIN(row[i], row[i - 1]) + 1);
			best = MIN(best, row[i]);
		}
		if (best > limit)
			return UINT_MAX;
	}
	return row[length] > limit ? UINT_MAX : row[length];
}

void nearest_offer(struct nearest *nearest, const char *name)
{
	size_t length = strlen(nearest->typed), at = NEAREST_NAMES - 1;
	unsigned int distance = edit_distance(nearest->typed, name, MIN(3, length / 3 + 1));

	if (length > 2 && strstr(name, nearest->typed))
		distance = strlen(name) - length;
	if (distance >= nearest->distances[at] || list_has(nearest->names, name))
		return;
	g_free(nearest->names[at]);
	for (; at && nearest->distances[at - 1] > distance; at--) {
		nearest->names[at] = nearest->names[at - 1];
		nearest->distances[at] = nearest->distances[at - 1];
	}
	nearest->names[at] = g_strdup(name);
	nearest->distances[at] = distance;
}

char *nearest_finish(struct nearest *nearest)
{
	g_autofree char *names = g_strjoinv(", ", nearest->names);

	for (size_t i = 0; i < NEAREST_NAMES; i++)
		g_free(nearest->names[i]);
	g_free(nearest);
	return *names ? g_strdup_printf(_(" Did you mean %s?"), names) : g_strdup("");
}

unsigned int list_length(GStrv list)
{
	return list ? g_strv_length(list) : 0;
}

bool list_has(GStrv list, const char *text)
{
	return list && g_strv_contains((const char *const *)list, text);
}

void list_append(GStrv *list, const char *text)
{
	unsigned int length = list_length(*list);

	*list = g_renew(char *, *list, length + 2);
	(*list)[length] = g_strdup(text);
	(*list)[length + 1] = NULL;
}

void list_add(GStrv *list, const char *text)
{
	if (!list_has(*list, text))
		list_append(list, text);
}

void list_remove(GStrv *list, const char *text)
{
	for (char **item = *list; item && *item; item++) {
		if (strcmp(*item, text) != 0)
			continue;
		g_free(*item);
		memmove(item, item + 1, (g_strv_length(item + 1) + 1) * sizeof(*item));
		if (!**list)
			g_clear_pointer(list, g_free);
		return;
	}
}
