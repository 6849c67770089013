/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "export/quote.h"

#include "export/append.h"
#include "model/text.h"

void quote_number(GString *out, uint64_t number)
{
	append_number(out, number, 0, 0);
}

void quote_decimal(GString *out, uint64_t number, unsigned int decimals)
{
	uint64_t one = 1, fraction;

	for (unsigned int i = 0; i < decimals; i++)
		one *= 10;
	quote_number(out, number / one);
	fraction = number % one;
	if (!fraction)
		return;
	for (; fraction % 10 == 0; fraction /= 10)
		decimals--;
	append_number(append_text(out, "."), fraction, decimals, '0');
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

		while (*text >= ' ' && *text <= '~' && *text != '"' && *text != '\\')
			text++;
		append_bytes(out, plain, text - plain);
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
