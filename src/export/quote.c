/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "export/quote.h"

#include "model/text.h"

#define MAX_DIGITS 20

/* printf would take most of the time of a save. */
static char *digits_before(char *end, uint64_t number, unsigned int at_least)
{
	char *start = end;

	do {
		*--start = (char)('0' + number % 10);
		number /= 10;
	} while (number || end - start < at_least);
	return start;
}

void quote_number(GString *out, uint64_t number)
{
	char digits[MAX_DIGITS];
	const char *start = digits_before(digits + MAX_DIGITS, number, 1);

	g_string_append_len(out, start, digits + MAX_DIGITS - start);
}

void quote_decimal(GString *out, uint64_t number, unsigned int decimals)
{
	char digits[MAX_DIGITS] = "";
	char *end = digits + MAX_DIGITS, *point = end - decimals;
	const char *start = digits_before(end, number, decimals + 1);

	g_string_append_len(out, start, point - start);
	while (end > point && end[-1] == '0')
		end--;
	if (end > point)
		g_string_append_len(g_string_append_c(out, '.'), point, end - point);
}

/* Appends the character or stray byte at `text`, and returns what follows it. */
static const char *append_json_special(GString *out, const char *text)
{
	gunichar character = g_utf8_get_char_validated(text, -1);
	const char *next = g_utf8_next_char(text);

	if (!g_unichar_validate(character)) {
		g_string_append_printf(out, "\\\\x%02x", (unsigned char)*text);
		return text + 1;
	}
	if (character == '"' || character == '\\')
		g_string_append_c(g_string_append_c(out, '\\'), *text);
	else if (g_unichar_iscntrl(character))
		g_string_append_printf(out, "\\u%04x", character);
	else
		g_string_append_len(out, text, next - text);
	return next;
}

void quote_json(GString *out, const char *text)
{
	if (!text) {
		g_string_append(out, "null");
		return;
	}
	g_string_append_c(out, '"');
	while (*text) {
		const char *plain = text;

		while (g_ascii_isprint(*text) && *text != '"' && *text != '\\')
			text++;
		g_string_append_len(out, plain, text - plain);
		if (*text)
			text = append_json_special(out, text);
	}
	g_string_append_c(out, '"');
}

/* Puts `escape` before each of the `special` characters. */
static void append_escaped(GString *out, const char *text, const char *special, char escape)
{
	for (; *text; text++) {
		if (strchr(special, *text))
			g_string_append_c(out, escape);
		g_string_append_c(out, *text);
	}
}

void quote_csv(GString *out, const char *text)
{
	g_autofree char *printable = text_printable(text);
	char first = printable[strspn(printable, " ")];
	bool quoted = strpbrk(printable, ",;\"");

	if (quoted)
		g_string_append_c(out, '"');
	if (first && strchr("=+-@", first))
		g_string_append_c(out, '\'');
	append_escaped(out, printable, "\"", '"');
	if (quoted)
		g_string_append_c(out, '"');
}

void quote_html(GString *out, const char *text)
{
	g_autofree char *printable = text_printable(text);
	g_autofree char *escaped = g_markup_escape_text(printable, -1);

	g_string_append(out, escaped);
}

void quote_label(GString *out, const char *text)
{
	g_autofree char *printable = text_printable(text);

	g_string_append_c(out, '"');
	append_escaped(out, printable, "\"\\", '\\');
	g_string_append_c(out, '"');
}
